"""Finds the tables in a grid of cells as people lay it out, with titles above and empty margins."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, zip_longest

from kb.sources.formats.writer import Row, Writer, escape

_FIGURE = re.compile(r"[-+$€£¥]?\d[\d.,:/ -]*%?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d){0,2}")
_NO_VALUE = re.compile(r"\W*|n/?a|tb[acd]|none|unknown|pending|未定|なし|不明", re.IGNORECASE)
_MAX_TITLE_ROWS = 10


def write_grid(writer: Writer, grid: Iterable[Row]) -> None:
    """Cells are plain text, and are written as they are."""
    rows = [row._replace(cells=[cell.strip() for cell in row.cells]) for row in grid]
    runs = [list(run) for is_filled, run in groupby(rows, lambda row: any(row.cells)) if is_filled]
    for table in _tables(runs):
        _write_table(writer, table)


def _tables(runs: list[list[Row]]) -> list[list[Row]]:
    """Blank rows part tables, but also a title from its table and groups of rows from each other."""
    start = _table_start([row for run in runs[:200] for row in run[:200]])
    tables: list[list[Row]] = []
    titles: list[Row] = []
    columns: set[int] = set()  # that the open table uses
    seen = wide = 0
    for run in runs:
        body = next((index for index, row in enumerate(run) if len(_filled(row)) > 1), len(run))
        titles += run[:body]
        if body < len(run):
            has_table = seen > start + 1 or wide > 1  # and not only notes such as "Author, Ann"
            if not tables or (has_table and _opens_table(run[body : body + 3], tables[-1], columns)):
                tables.append([])
                columns = set()
            tables[-1] += titles + run[body:]
            titles = []
            columns.update(*map(_filled, run))
            wide += sum(len(_filled(row)) > 2 for row in run[:5])
        seen += len(run)
    if titles:
        tables[-1:] = [[*(tables[-1] if tables else []), *titles]]
    return tables


def _opens_table(rows: list[Row], above: list[Row], columns: set[int]) -> bool:
    """Whether the first row is a header: it has names above figures, or in columns not used so far."""
    if len(rows) < 2 or not _is_header(rows[0]):
        return False
    header, figures = rows[0], _figures(rows[0])
    if figures:  # years, unless the rows above or below have them too
        years = [_filled(row, _YEAR) for row in (header, rows[1], above[-1])]
        return years[0] == figures and not figures & (years[1] | years[2])
    names = _filled(header) - _filled(header, _NO_VALUE)
    numeric = set.intersection(*map(_figures, rows[1:]))
    # Words that the column already has, such as "closed", are values. Its header may be repeated.
    body = above[max(1, len(above) - 50) :]
    known = {cell for row in body for column, cell in enumerate(row.cells) if column in numeric}
    return bool(names - columns) or any(header.cells[column] not in known for column in names & numeric)


def _filled(row: Row, pattern: re.Pattern[str] | None = None) -> set[int]:
    return {at for at, cell in enumerate(row.cells) if cell and (not pattern or pattern.fullmatch(cell))}


def _figures(row: Row) -> set[int]:
    return _filled(row, _FIGURE)


def _write_table(writer: Writer, rows: list[Row]) -> None:
    first = _table_start(rows)
    titles = rows[:first]
    if titles and _is_header(rows[first]) and _groups_columns(titles[-1]):
        rows[first] = _under_groups(titles.pop(), rows[first])
    for title in titles:
        writer.place(title.place, title.anchor)
        writer.paragraph(escape(" ".join(title.cells)))
    rows = rows[first:]
    used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
    table = [row._replace(cells=_used_cells(row, used)) for row in rows]
    writer.place(rows[0].place, rows[0].anchor)
    if len(table) > 1 and _is_header(rows[0]):
        writer.table(table[0].cells, [row for row in table[1:] if row.cells != table[0].cells])
    else:
        writer.table([], table)


def _groups_columns(row: Row) -> bool:
    """Whether it is the upper half of a header, as in "2023, , 2024, ,"."""
    filled = [column for column, cell in enumerate(row.cells) if cell]
    return len(filled) > 1 and filled[-1] - filled[0] >= len(filled)


def _under_groups(groups: Row, header: Row) -> Row:
    spread: list[str] = []
    for cell in groups.cells:
        spread.append(cell or "".join(spread[-1:]))
    names = zip_longest(spread[: len(header.cells)], header.cells, fillvalue=spread[-1])
    return header._replace(cells=[f"{group}: {name}" if group and name else name for group, name in names])


def _used_cells(row: Row, used: set[int]) -> list[str]:
    cells = [escape(cell) for column, cell in enumerate(row.cells) if column in used]
    while not cells[-1]:
        cells.pop()
    return cells


def _table_start(rows: list[Row]) -> int:
    filled = [sum(map(bool, row.cells)) for row in rows[:200]]
    widths = Counter(count for count in filled if count > 1)
    if not widths or 3 * widths.total() < len(filled):
        return 0
    usual = max(widths, key=lambda count: (widths[count], count))
    for index, count in enumerate(filled[:_MAX_TITLE_ROWS]):
        is_note = next(filter(None, rows[index].cells)).endswith((":", "："))
        if count > 1 and 2 * count > usual and not is_note:
            return index + _is_upper_half(*rows[index : index + 3])
    return 0


def _is_upper_half(row: Row, *below: Row) -> bool:
    """Whether a row with gaps stands over a full row of names, and that over figures."""
    if len(below) < 2 or not _groups_columns(row) or not _filled(row) < _filled(below[0]):
        return False
    return not _figures(below[0]) and bool(_figures(below[1]) - {0})


def _is_header(row: Row) -> bool:
    names = [cell for cell in row.cells if cell]
    figures = [cell for cell in names if _FIGURE.fullmatch(cell)]
    is_series = len(figures) > 1 and all(_YEAR.fullmatch(cell) for cell in figures)
    return is_series or 3 * len(figures) < len(names)
