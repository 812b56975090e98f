"""Table rows, each about the thing in its first cell."""

from dataclasses import dataclass
from functools import lru_cache

from kb.checks.model import Evidence
from kb.checks.reading.alignment import relatives
from kb.checks.reading.passages import Text
from kb.checks.reading.tokens import Token, read
from kb.text.cells import split_cells

Cell = tuple[Token, ...]  # its content


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    key: Cell
    values: tuple[Cell, ...]
    table: str  # the same for the rows of one table


@lru_cache(maxsize=1024)
def rows_of(evidence: Evidence) -> tuple[Row, ...]:
    rows = []
    for line in evidence.text.splitlines() if " | " in evidence.text else ():
        key, *values = map(_content, split_cells(line.strip().removeprefix("| ").removesuffix(" |")) or [""])
        if key and values:
            rows.append(Row(line.strip(), key, tuple(values), f"{len(values)} {evidence.context}"))
    return tuple(rows)


def _content(text: str) -> Cell:
    return tuple(token for token in read(text) if token.weight)


def mentions(text: Text, cell: Cell) -> list[int]:
    """Where the text has all of a cell in its order, as it has "Berth 2" in "berths 1 and 2" too."""
    found = []
    for start in text.places.get(cell[0].key, ()) if cell else ():
        at: int | None = start
        for token in cell[1:]:
            at = _following(text, at, token) if at else None
        if at and is_same(text.tokens[start], cell[0]):
            found.append(at)
    return found


def _following(text: Text, position: int, wanted: Token) -> int | None:
    at = text.next_content(position, 1)
    while at and not is_same(text.tokens[at], wanted):
        listed = wanted.figure and (figure := text.tokens[at].figure) and not figure.unit
        at = text.next_content(at, 1) if listed else None
        if at and not (text.tokens[at].opens or text.tokens[at - 1].key in ("and", "or", "to", "と")):
            return None
    return at if at and not (wanted.figure and text.tokens[at - 1].key in ("is", "has")) else None


def is_same(one: Token, other: Token) -> bool:
    return one.figure.equals(other.figure) if one.figure and other.figure else one.key == other.key


def is_named(row: Row, text: Text) -> bool:
    """Whether the text says which row it means: by the key, in any wording, or by two other cells."""
    if mentions(text, row.key) or sum(bool(mentions(text, cell)) for cell in row.values) >= 2:
        return True
    if any(token.figure for token in row.key):
        return False
    return 2 * sum(token.key in text.places or bool(relatives(token, text)) for token in row.key) >= len(
        row.key
    )
