"""Finds the table in a grid of cells as people lay it out, with titles above and empty margins."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from kb.sources.formats.writer import Row, Writer, escape

_FIGURE = re.compile(r"[-+$€£¥]?\d[\d.,:/ -]*%?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d){0,2}")
_MAX_TITLE_ROWS = 10


def write_grid(writer: Writer, grid: Iterable[Row]) -> None:
    """Cells are plain text, and are written as they are."""
    rows = [row._replace(cells=[cell.strip() for cell in row.cells]) for row in grid]
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        return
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
            return index
    return 0


def _is_header(row: Row) -> bool:
    names = [cell for cell in row.cells if cell]
    figures = [cell for cell in names if _FIGURE.fullmatch(cell)]
    is_series = len(figures) > 1 and all(_YEAR.fullmatch(cell) for cell in figures)
    return is_series or 3 * len(figures) < len(names)
