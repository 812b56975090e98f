"""Text as one indexed run of tokens."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise

from kb.checks.model import Evidence
from kb.checks.reading.tokens import END, Token, excerpt, read
from kb.checks.reading.typography import canonical
from kb.text.cells import split_cells

_LONGEST_SENTENCE = 300
_LONGEST_ROW = 160  # characters, to be quoted whole
_LONGEST_RUN = 6
_REACH = 7  # tokens on each side that count as a token's surroundings


class Text:
    """Tokens with `END` at both ends, so that every real token has two neighbours."""

    def __init__(self, parts: Iterable[Sequence[Token]], context: Iterable[Sequence[Token]] = ()) -> None:
        tokens = [END]
        for part in parts:
            tokens += _bounded(part)
        self.context_start = len(tokens)
        for part in context:
            tokens += [*part, END]
        self.tokens = tuple(tokens)
        self.places: dict[str, list[int]] = {}
        self.sentence_of: list[int] = []
        self.sentences: list[range] = []
        start = 0
        for position, token in enumerate(tokens):
            self.sentence_of.append(len(self.sentences))
            if token is END:
                self.sentences.append(range(start, position))
                start = position + 1
            else:
                self.places.setdefault(token.key, []).append(position)
        self._surroundings: dict[int, dict[str, float]] = {}

    @cached_property
    def figures(self) -> list[int]:
        return [position for position, token in enumerate(self.tokens) if token.figure]

    @cached_property
    def amounts(self) -> dict[Fraction, list[int]]:
        """The places of figures by value, as written and in base units."""
        amounts: dict[Fraction, list[int]] = {}
        for position, token in enumerate(self.tokens):
            for amount in {token.figure.value, token.figure.amount} if token.figure else ():
                amounts.setdefault(amount, []).append(position)
        return amounts

    @cached_property
    def marks(self) -> list[int]:
        return [position for position, token in enumerate(self.tokens) if token.mark]

    @cached_property
    def roots(self) -> dict[str, list[str]]:
        """Keys by their first four letters, to find "Italian" from "Italy"."""
        roots: dict[str, list[str]] = {}
        for key in self.places:
            roots.setdefault(key[:4], []).append(key)
        return roots

    @cached_property
    def _initials(self) -> tuple[str, list[int]]:
        places = [place for place, token in enumerate(self.tokens) if token.kind != "filler"]
        letters = (
            t.text[0].lower()[0] if (t := self.tokens[place]).kind == "name" else " " for place in places
        )
        return "".join(letters), places

    def abbreviated(self, letters: str) -> list[int]:
        """The places of capitalised words in a row that begin with these letters."""
        initials, places = self._initials
        start = initials.find(letters)
        return places[start : start + len(letters)] if start >= 0 else []

    def sentence(self, position: int) -> range:
        return self.sentences[self.sentence_of[position]]

    def clause(self, position: int) -> range:
        following = bisect_right(self._clause_starts, position)
        return range(self._clause_starts[following - 1], self._clause_starts[following])

    @cached_property
    def _clause_starts(self) -> list[int]:
        tokens = self.tokens
        return [at for at, token in enumerate(tokens) if token.opens or tokens[at - 1] is END] + [len(tokens)]

    def next_content(self, position: int, step: int) -> int | None:
        """The nearest token with content in one direction, within the sentence."""
        position += step
        while self.tokens[position] is not END:
            if self.tokens[position].weight:
                return position
            position += step
        return None

    def surroundings(self, position: int) -> dict[str, float]:
        """The content near a token, by how near it is."""
        if position not in self._surroundings:
            near: dict[str, float] = {}
            for step in (-1, 1):
                closeness = 1.0
                for at in range(position + step, position + step * (_REACH + 1), step):
                    token = self.tokens[at]
                    if token is END:
                        break
                    if self.tokens[at + (step < 0)].opens:
                        closeness *= 0.6
                    if token.weight:
                        near[token.key] = max(near.get(token.key, 0), closeness)
                        closeness *= 0.9 if token.kind == "letter" else 0.8
            self._surroundings[position] = near
        return self._surroundings[position]

    def quote(self, position: int, margin: int = 6) -> str:
        tokens = self.tokens[self.sentence(position).start : self.sentence(position).stop]
        if margin >= 6 and any(token.header for token in tokens):  # a cell alone says nothing
            cells = (token.line for before, token in pairwise((END, *tokens)) if before.header > token.header)
            if len(row := " | ".join(cells)) <= _LONGEST_ROW and self.tokens[position].line in row:
                return row
        return excerpt(
            self.tokens, position, margin=margin * (2 if self.tokens[position].line[-1:] > "\u3000" else 1)
        )


def _bounded(part: Sequence[Token]) -> Iterator[Token]:
    """Ends each sentence, and breaks up text without punctuation, which would be slow to align."""
    length = 0
    for at, token in enumerate(part):
        length = 0 if token is END else length + 1
        if length > _LONGEST_SENTENCE + (_REACH if part[at - 1].mark else 0):
            length = 0
            yield END
        yield token
    yield END


def shared_run(one: Sequence[Token], at: int, other: Sequence[Token], place: int, step: int) -> float:
    """How much wording two texts share directly before (-1) or after (1) two positions."""
    total = 0.0
    for distance in range(step, step * (_LONGEST_RUN + 1), step):
        token = one[at + distance]
        if token.key != other[place + distance].key:
            break
        total += 0.6 if token.kind == "letter" else 1.0 if token.weight else 0.4
        if token is END:
            break
    return total


def read_row(text: str, columns: Sequence[str]) -> Sequence[Token]:
    """A row with each column's name before its cell, so that a value is near what it is the value of."""
    cells = split_cells(text)
    if len(cells) != len(columns) or len(cells) < 2:
        return read(text)
    tokens: list[Token] = []
    for column, cell in zip(columns, cells, strict=True):
        names = [token for token in read(column) if token is not END]
        tokens += [replace(token, header=True, mark="", opens=not n) for n, token in enumerate(names)]
        values = [token for token in read(cell) if token is not END]
        tokens += [
            replace(token, opens=False) if names and not n else token for n, token in enumerate(values)
        ]
    return tokens


@lru_cache(maxsize=256)
def read_evidence(evidence: tuple[Evidence, ...]) -> Text:
    lines = dict.fromkeys(line for item in evidence for line in item.context.splitlines())
    return Text(map(_read_passage, evidence), map(read, lines))


def _read_passage(evidence: Evidence) -> Sequence[Token]:
    if " | " in evidence.text and "\n" not in evidence.text:
        return read_row(evidence.text, split_cells(evidence.header))
    return read(evidence.text)


@lru_cache(maxsize=256)
def wording(evidence: tuple[Evidence, ...]) -> str:
    """All the evidence as one string, for what must be found letter by letter."""
    return canonical(" ".join([*(item.text for item in evidence), *(item.context for item in evidence)]))
