"""What a negation or qualifier governs, and what answers it in another text."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kb.checks.reading.marks import ALIKE, BOUNDS, TRAILING
from kb.checks.reading.passages import Text, shared_run
from kb.checks.reading.tokens import END, Token
from kb.checks.reading.vocabulary import NEGATIVE_PREFIXES, word_key

CLOSE = 4  # tokens


@dataclass(frozen=True)
class Sides:
    """The text that has a mark, the text that may lack it, and the way from the one to the other."""

    text: Text
    other: Text
    links: dict[int, int]

    def governed(self, position: int) -> int | None:
        """The first token that a mark governs and the other side has too."""
        tokens = self.text.tokens
        token = tokens[position]
        trails = _trails(token)
        clause = self.text.clause(position)
        after, before = range(position + 1, clause.stop), range(position - 1, clause.start - 1, -1)
        if not trails and not after and len(clause) == 1:
            after = range(position + 1, self.text.sentence(position).stop)  # "Usually, ..."
        if trails and not before:
            before = range(position - 1, self.text.sentence(position).start - 1, -1)  # after a bracket
        passed = 0.0
        for at in before if trails or not after else after:
            if at in self.links:
                return at
            passed = 0 if tokens[at].key == "that" else passed + tokens[at].weight
            if passed > (0 if token.mark in BOUNDS else 0.5 if trails else 1):
                break
        return None

    def gap(self, position: int) -> int | None:
        """Where in the other text the wording around a mark stands without it."""
        tokens, theirs = self.text.tokens, self.other.tokens
        left = position - (tokens[position - 1].key in ("do", "does", "did"))
        nearest = [self.text.next_content(position, step) for step in (-1, 1)]
        if _trails(tokens[position]) and nearest[0]:
            left = nearest[0] + 1  # the ending before it is inflected
        best, found = 0.0, None
        for anchor in (self.links[at] for at in nearest if at in self.links):
            span = self.other.sentence(anchor)
            for start in range(max(span.start, anchor - CLOSE), min(span.stop, anchor + CLOSE) + 1):
                before = shared_run(tokens, left, theirs, start, -1)
                for end in range(start, min(start + 2, span.stop) + 1):
                    if end > start and theirs[end - 1].weight:
                        break
                    after = shared_run(tokens, position, theirs, end - 1, 1)
                    fit = before + after - 0.3 * (end - start)
                    governed_side = before if _trails(tokens[position]) else after
                    if fit > best and (fit >= 1.5 if before and after else governed_side >= 3):
                        best, found = fit, min(start, span.stop - 1)
        return found

    def is_answered_at(self, position: int, gap: int) -> bool:
        """Whether the other side says what the mark says, in words that are not copies of other words."""
        mark = self.text.tokens[position].mark
        mine, theirs = self.text.sentence(position), self.other.sentence(gap)
        near = sum(self.text.tokens[at].mark == mark for at in mine if abs(at - position) < CLOSE)
        if sum(self.other.tokens[at].mark == mark for at in theirs if abs(at - gap) < CLOSE) >= near:
            return True
        beside = {self.text.tokens[position + step].key for step in (-1, 1)}
        if self.says(gap, mark) and self.other.tokens[gap].key not in beside:
            return True
        spare = Counter(self.other.tokens[at].key for at in theirs)
        spare.subtract(self.text.tokens[at].key for at in mine if at != position)
        reach = range(self.other.clause(gap).start - CLOSE, gap + CLOSE)
        return any(
            spare[self.other.tokens[at].key] > 0 and self.says(at, mark)
            for at in theirs
            if at in reach or (self.other.tokens[at].mark == mark and at in self.other.clause(gap))
        )

    def is_answered_in(self, position: int, reach: Iterable[int]) -> bool:
        """Whether any token in reach says what the mark says, and is not there for something else."""
        mark = self.text.tokens[position].mark
        copied = {self.text.tokens[at].key for at in self.text.sentence(position)}
        return any(
            not self._answers_another(position, at) if token.mark == mark else token.key not in copied
            for at in reach
            if (token := self.other.tokens[at]) is not END and self.says(at, mark)
        )

    def _answers_another(self, position: int, place: int) -> bool:
        clause = self.other.clause(place)
        if self.links.get(self.governed(position) or 0) in clause:
            return False
        return any(
            at != position
            and target in clause
            and self.text.tokens[at].mark == self.text.tokens[position].mark
            for at, target in self._targets.items()
        )

    @cached_property
    def _targets(self) -> dict[int, int]:
        """For each mark, where the other side has what it governs."""
        return {at: self.links[head] for at in self.text.marks if (head := self.governed(at))}

    def says(self, place: int, mark: str) -> bool:
        token = self.other.tokens[place]
        if token.key in ALIKE[mark]:
            return True
        return mark in ("not", "unless") and _is_negative_word(token, self.text)


def _trails(mark: Token) -> bool:
    return mark.text.startswith(TRAILING) or mark.text.lower().startswith(("or ", "and "))


def _is_negative_word(token: Token, other: Text) -> bool:
    word = token.text.lower()
    return (word.endswith("less") and len(word) > 6) or any(
        word.startswith(prefix) and (prefix in ("un", "non") or word_key(word[len(prefix) :]) in other.places)
        for prefix in NEGATIVE_PREFIXES
        if not word.startswith(("under", "uni", "until"))
    )
