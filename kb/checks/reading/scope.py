"""Finds the negations and qualifiers that one side has and the other lacks.

Where the wording on both sides of a mark is copied, only a mark close by can stand for it. Where the
statement is reworded, anything of like meaning in the sentence can.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from kb.checks.reading.alignment import Alignment
from kb.checks.reading.marks import ALIKE, BOUNDS, TRAILING
from kb.checks.reading.passages import Text
from kb.checks.reading.tokens import END, Token
from kb.checks.reading.vocabulary import NEGATIVE_PREFIXES, word_key

# Rewording brings these in freely, so they count as added only amid copied wording.
_WEAK = frozenset(
    {"if", "unless", "some", "all", "should", "must", "may", "often", "sometimes", "about", "most"}
)


def dropped_marks(pair: Alignment, marks: Collection[str]) -> Iterator[int]:
    """Places of the source's marks that the statement leaves out, though it keeps what they govern."""
    said, source = pair.said, pair.source
    places = [place for place in source.marks if source.tokens[place].mark in marks]
    back = {place: at for at, place in pair.links.items()} if places else {}
    for place in places:
        token = source.tokens[place]
        if place >= source.context_start:
            continue
        head = _governed(source, place, back)
        if head is None:
            continue
        at = back[head]
        copied = _is_copied_around(source, place, said, back)
        if not copied and (not _is_carried(pair, at, head) or _is_also_unmarked(pair, at, head, token.mark)):
            continue
        reach = _own_words(said, said.clause(at), source, place) if copied else said.sentence(at)
        if not _expresses(said, reach, token.mark, source, near=None if copied else source.sentence(place)):
            yield place


def added_marks(pair: Alignment, marks: Collection[str]) -> Iterator[int]:
    """Positions of the statement's marks for which the source has nothing."""
    said, source = pair.said, pair.source
    for at in said.marks:
        token = said.tokens[at]
        if token.mark not in marks or (pair.claim.role == "row" and said.tokens[at + 1].opens):
            continue
        head = _governed(said, at, pair.links)
        if head is not None and _is_copied_around(said, at, source, pair.links):
            place = pair.links[head]
            reach: Iterable[int] = _own_words(source, source.clause(place), said, at)
            lead_in = [p for p in source.marks if p >= source.context_start]
            if not _expresses(source, [*reach, *lead_in], token.mark, said) and not _is_rounding(pair, at):
                yield at
        elif token.mark not in _WEAK and not pair.claim.inferred and not _is_rounding(pair, at):
            if head is None and (token.mark != "not" or pair.language == "ja"):
                continue
            sentences = [source.sentences[n] for n in pair.used]
            reach = [
                p for span in (*sentences, range(source.context_start, len(source.tokens))) for p in span
            ]
            if not _expresses(source, reach, token.mark, said):
                yield at


def _is_rounding(pair: Alignment, at: int) -> bool:
    following = pair.said.tokens[at + 1]
    return bool(following.figure) and following.key not in pair.source.places


def _step(token: Token) -> int:
    trails = token.text.startswith(TRAILING) or token.text.lower().startswith(("or ", "and "))
    return -1 if trails else 1


def _governed(text: Text, position: int, links: dict[int, int]) -> int | None:
    """The token that a mark governs, if the other side has it."""
    token = text.tokens[position]
    step = _step(token)
    head = text.next_content(position, step)
    if head is None or (step > 0 and text.tokens[position + 1].opens and not token.opens):
        head = text.next_content(position, -step) if head is None or token.mark == "not" else head
    if head is None or head in links:
        return head
    if token.mark in BOUNDS or step < 0:
        return None
    # The verb may be reworded while its object stays.
    second = text.next_content(head, step)
    return (
        second
        if second in links and second in text.clause(position) and text.tokens[head].weight < 1
        else None
    )


def _is_copied_around(text: Text, position: int, other: Text, links: dict[int, int]) -> bool:
    """Whether the content before and after a mark stands side by side in the other text too."""
    before, after = text.next_content(position, -1), text.next_content(position, 1)
    if before is not None and after is not None:
        if before not in links or after not in links:
            return False
        following = other.next_content(links[before], 1)
        return following == links[after]
    inner, step = (after, 1) if before is None else (before, -1)
    if inner is None or inner not in links or other.next_content(links[inner], -step) is not None:
        return False
    further = text.next_content(inner, step)
    return further in links and other.next_content(links[inner], step) == links[further]


def _is_carried(pair: Alignment, at: int, place: int) -> bool:
    """Whether the statement takes the word from this place, and does not merely use it too."""
    figure = pair.said.tokens[at].figure
    return bool(figure and not figure.loose) or pair.nearness(at, place) >= 1.0


def _is_also_unmarked(pair: Alignment, at: int, head: int, mark: str) -> bool:
    """Whether the source says much the same elsewhere without the mark."""
    source = pair.source
    return any(
        place != head
        and pair.fit(at, place) >= pair.fit(at, head) - 1
        and all(source.tokens[p].mark != mark for p in source.clause(place))
        for place in source.places[source.tokens[head].key]
    )


def _own_words(text: Text, span: range, other: Text, mark_position: int) -> list[int]:
    """The positions in and just before `span` that are not copies of something else near the other's mark."""
    taken = [other.tokens[p] for p in other.sentence(mark_position) if p != mark_position]
    keys = [token.key for token in taken]
    sentence = text.sentence(span.start)
    return [
        position
        for position in sentence
        if sum(text.tokens[p].key == text.tokens[position].key for p in sentence)
        > keys.count(text.tokens[position].key)
        and (position < span.stop + 3 or text.tokens[position].mark)
    ]


@cache
def _alike_keys(mark: str) -> frozenset[str]:
    words = ALIKE[mark][1]
    return frozenset([*words, *map(word_key, words)])


def _expresses(text: Text, reach: Iterable[int], mark: str, other: Text, near: range | None = None) -> bool:
    """Whether any of these tokens says what the mark says. Words copied from `near` in the other text do not."""
    copied = {other.tokens[p].key for p in near or ()}
    for position in reach:
        token = text.tokens[position]
        if token is END:
            continue
        if token.mark == mark:
            return True
        if token.key in copied:
            continue
        if token.mark in ALIKE[mark][0] or token.key in _alike_keys(mark):
            return True
        if mark == "not" and _is_negative_word(token, other):
            return True
    return False


def _is_negative_word(token: Token, other: Text) -> bool:
    word = token.text.lower()
    return word.endswith("less") or any(
        word.startswith(prefix) and (prefix in ("un", "non") or word_key(word[len(prefix) :]) in other.places)
        for prefix in NEGATIVE_PREFIXES
        if not word.startswith(("under", "uni"))
    )
