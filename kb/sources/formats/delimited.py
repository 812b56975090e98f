"""CSV and TSV. Cells stay as written: 00123 and 1,50 are never retyped."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from kb.sources.document import Document
from kb.sources.encoding import decode, without_fence
from kb.sources.formats.grid import write_grid
from kb.sources.formats.writer import Row, Writer
from kb.sources.limits import MAX_TEXT_CHARS, UnreadableSource

_DELIMITERS = "\t;,|"  # a tie goes to the first: semicolons with decimal commas are common
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_EXCEL_TEXT = re.compile(r'="([^"]*)"')


def read(content: bytes) -> Document:
    text = without_fence(decode(content))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARS))
    if hint := _EXCEL_HINT.match(text):
        delimiter, text = hint[1], text[hint.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text[:50_000], candidate))
    writer = Writer()
    write_grid(writer, _rows(text, delimiter))
    return writer.document()


def _regularity(sample: str, delimiter: str) -> float:
    rows = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return (max(widths.values()) + widths.total()) / 2 if widths else 0


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    # The last line shows whether a quote was left open, which would swallow every row after it.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for cells in reader:
        rows.append((line, cells))
        line = reader.line_num + 1
    if rows[-1][1]:
        if delimiter != "\t":
            raise UnreadableSource(
                f"The quote opened on line {rows[-1][0]} is never closed. Close or double it."
            )
        rows = list(enumerate((row.split("\t") for row in text.split("\n")), 1))
    for line, cells in rows:
        shown = [
            match[1] if cell[:1] == "=" and (match := _EXCEL_TEXT.fullmatch(cell)) else cell for cell in cells
        ]
        yield Row(shown, f"line {line}", f"L{line}")
