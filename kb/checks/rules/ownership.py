"""A value belongs to the row that the statement names, or to the sentence that opens with that name."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.figures import are_alike
from kb.checks.reading.passages import Text
from kb.checks.reading.rows import Cell, Row, is_same, mentions, rows_of
from kb.checks.reading.subjects import is_part_of_name, subject_of
from kb.checks.reading.tokens import Token, excerpt

_MOST_ROWS = 40
_COMPARING = frozenset({"than", "before", "after", "unlike", "より"})


def check(pair: Alignment) -> Iterator[Finding]:
    said = pair.said
    rows = [row for item in pair.claim.evidence for row in rows_of(item)][:_MOST_ROWS] + _siblings(pair)
    if len(rows) < 2 or pair.calculations:
        return
    named = sorted(((at, row) for row in rows for at in mentions(said, row.key)), key=lambda each: each[0])
    keys = {at - back for at, row in named for back in range(len(row.key))}
    for span, own in _parts(said, named, rows):
        for other in rows:
            for row in (row for row in own if row.table == other.table and other not in own):
                for cell, meant in zip(other.values, row.values, strict=True):
                    at = next((at for at in mentions(said, cell) if at in span and at not in keys), None)
                    if at and _takes_place_of(pair, at, cell, meant, span, own):
                        value = excerpt(said.tokens, at - len(cell) + 1, at)
                        says = f'"{other.text}". The source says "{row.text}"'
                        yield Finding("attachment", f'"{value}" belongs to something else: {says}.')
                        return


def _takes_place_of(pair: Alignment, at: int, cell: Cell, meant: Cell, span: range, own: list[Row]) -> bool:
    said = pair.said
    if not meant or any(place in span for place in mentions(said, meant)):
        return False  # its own value is given too: this is a comparison
    if any(
        said.tokens[near].mark == "not" or said.tokens[near].key in _COMPARING for near in said.clause(at)
    ):
        return False
    if cell[0].figure and meant[0].figure and not are_alike(cell[0].figure, meant[0].figure):
        return False
    held = [token for row in own for value in (row.key, *row.values) for token in value]
    return not all(any(is_same(token, each) for each in held) or _is_in_prose(pair, token) for token in cell)


def _is_in_prose(pair: Alignment, token: Token) -> bool:
    """Whether a passage that is no row, or a heading, may be where the statement has it from."""
    source = pair.source
    return any(rows_of(item) for item in pair.claim.evidence) and any(
        is_same(token, source.tokens[place])
        and not any(source.tokens[near].header for near in source.sentence(place))
        and " | " not in source.tokens[place].line
        for place in source.places.get(token.key, ())
    )


def _parts(
    said: Text, named: Sequence[tuple[int, Row]], rows: Sequence[Row]
) -> list[tuple[range, list[Row]]]:
    """Stretches of the statement and their rows: one for each name if each is followed by a value."""
    values = {at for row in rows for cell in row.values for at in mentions(said, cell)}
    values -= {at for at, _ in named}
    starts = sorted({at for at, _ in named})
    spans = [range(start, stop) for start, stop in pairwise([*starts, len(said.tokens)])]
    if spans and all(values.intersection(span) for span in spans) and min(values) > starts[0]:
        return [(span, [row for at, row in named if at == span.start]) for span in spans]
    return [(range(len(said.tokens)), [row for _, row in named])]


def _siblings(pair: Alignment) -> list[Row]:
    """Sentences such as "Berth 1 is 80 m long" and "Berth 2 is 60 m long", as the rows of a table."""
    source, rows = pair.source, []
    for span in (source.sentences[n] for n in pair.used[:_MOST_ROWS] if pair.said.figures):
        subject = subject_of(source, span)
        if (
            len(subject) != 2
            or source.tokens[subject.start].kind != "name"
            or span.start >= source.context_start
        ):
            continue
        key = source.tokens[subject.start : subject.stop]
        values = tuple((source.tokens[at],) for at in span if at >= subject.stop and source.tokens[at].figure)
        shared = key[0] if is_part_of_name(source, subject[1]) else key[1]
        if values and " | " not in key[0].line and shared.kind == "name":
            rows.append(Row(source.quote(span.start, len(span)), key, values, f"{len(values)} {shared.key}"))
    return rows
