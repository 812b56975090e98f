"""Rows of reStructuredText's grid and simple tables."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from kb.sources.document import CELL_BORDER
from kb.sources.sentences import flatten
from kb.sources.syntax.rst_inline import mark_rst

GRID_BORDER = re.compile(r"\+[-=][-=+]*\+$")
SIMPLE_BORDER = re.compile(r"=+(?: +=+)+$")


class Row(NamedTuple):
    first: int  # indexes into the table's lines
    last: int
    cells: list[list[str]]  # each cell's lines

    def text(self) -> str:
        return CELL_BORDER.join(flatten(mark_rst("\n".join(cell))) for cell in self.cells)


def read_table(lines: list[str]) -> tuple[list[Row], list[Row]]:
    """Header rows and body rows."""
    is_grid = lines[0].startswith("+")
    columns = [0, *(match.end() for match in re.finditer(" +", lines[0]))]
    header: list[Row] = []
    rows: list[Row] = []
    is_open = False
    for index, line in enumerate(lines):
        if GRID_BORDER.match(line) or (not is_grid and re.fullmatch(r"[-= ]{3,}", line)):
            is_open = False
            if "=" in line and 0 < index < len(lines) - 1 and not header:
                header, rows = rows, []
        elif line:
            cells = re.split(r"(?<!\S)\||\|(?!\S)", line.strip("|")) if is_grid else _cut(line, columns)
            if is_open and len(cells) == len(rows[-1].cells) and (is_grid or not cells[0].strip()):
                for cell, more in zip(rows[-1].cells, cells, strict=True):
                    cell.append(more.strip())
                rows[-1] = rows[-1]._replace(last=index)
            else:
                rows.append(Row(index, index, [[cell.strip()] for cell in cells]))
            is_open = True
    return header, rows


def _cut(line: str, columns: list[int]) -> list[str]:
    wide = "".join(char + "\0" if unicodedata.east_asian_width(char) in "WF" else char for char in line)
    # Text that runs over a border spans both columns.
    borders = [at for at in columns if not at or not wide[at - 1 : at].strip()]
    return [wide[start:end].replace("\0", "") for start, end in pairwise([*borders, len(wide)])]
