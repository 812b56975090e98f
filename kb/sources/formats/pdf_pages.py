"""The lines of a PDF's pages, with where they stand."""

import ctypes
import io
import logging
import re
import threading
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from kb.sources.limits import MAX_PDF_PAGES, MAX_TEXT_CHARS, UnreadableSource, too_large

_PDFIUM = threading.Lock()  # the library must not be entered by two threads
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # PDFium marks a hyphen at a line's end
_DIGIT = re.compile(r"[-−+]?\d")
_CELL_GAP = 0.95  # in font sizes


class Cell(NamedTuple):
    text: str
    left: float
    right: float


class Line(NamedTuple):
    cells: list[Cell]  # stretches of text with wide gaps between them
    top: float  # from the top of the page
    size: float
    page: int
    in_margin: bool
    is_vertical: bool

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)


def read_pages(content: bytes) -> tuple[list[list[Line]], dict[str, str]]:
    """Each page's lines in the order they were drawn, and the document's properties."""
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError as error:
            if getattr(error, "err_code", None) in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise UnreadableSource("It is encrypted. Save a copy without a password.") from None
            raise
        try:
            if len(document) > MAX_PDF_PAGES:
                raise UnreadableSource(f"It has over {MAX_PDF_PAGES:,} pages. Split it into smaller files.")
            pages, length = [], 0
            for index in range(len(document)):
                page = document[index]
                pages.append(_lines(page, index + 1))
                page.close()
                if (length := length + sum(len(line.text) for line in pages[-1])) > MAX_TEXT_CHARS:
                    raise too_large("Its text", MAX_TEXT_CHARS)
            return pages, {
                name: document.get_metadata_value(name) for name in ("Title", "Author", "CreationDate")
            }
        finally:
            document.close()


def read_slowly(content: bytes) -> list[list[str]]:
    """Each page's paragraphs by pdfminer, which knows vertical writing and fonts that are not embedded."""
    from pdfminer.high_level import extract_pages
    from pdfminer.layout import LAParams, LTTextContainer

    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    return [
        _paragraphs([box for box in page if isinstance(box, LTTextContainer) and box.get_text().strip()])
        for page in extract_pages(io.BytesIO(content), laparams=LAParams(detect_vertical=True))
    ]


def _paragraphs(boxes: list[Any]) -> list[str]:
    """Vertical writing runs from right to left, in tiers from the top."""
    texts = {id(box): re.sub(r"\(cid:\d+\)", "", box.get_text()) for box in boxes}
    if 2 * sum(box.height > box.width for box in boxes) <= len(boxes):
        return list(texts.values())
    tiers: list[list[Any]] = []
    for box in sorted(boxes, key=lambda box: -box.y1):
        if not tiers or box.y1 < min(other.y0 for other in tiers[-1]):
            tiers.append([])
        tiers[-1].append(box)
    paragraphs = [""]
    for tier in tiers:
        foot = min(box.y0 for box in tier)
        for box in sorted(tier, key=lambda box: -box.x1):
            paragraphs[-1] += texts[id(box)]
            if box.y0 > foot + 15:  # a line that stops short ends its paragraph
                paragraphs.append("")
    return paragraphs


def _lines(page: Any, number: int) -> list[Line]:
    letters = page.get_textpage()
    _, bottom, _, height = page.get_bbox()
    codes = (pdfium.FPDFText_GetUnicode(letters, index) for index in range(letters.count_chars()))
    text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
    lines: list[Line] = []
    previous_end, was_raised = 0, False
    for word in _WORD.finditer(text):
        left, low, _, high = letters.get_charbox(word.start(), loose=True)
        _, _, right, last_high = letters.get_charbox(word.end() - 1, loose=True)
        spelt, ends_raised = _with_powers(letters, text, word, previous_end - 1)
        follows_raised, was_raised = was_raised, ends_raised
        starts_raised = spelt[0] != word[0][0]
        # Characters beyond the basic plane arrive as surrogate pairs.
        spelt = spelt.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        spelt = spelt[:-1] + "-" if spelt.endswith(("\x02", "\ufffe")) else spelt
        between, previous_end = text[previous_end : word.start()], word.end()
        last = lines[-1] if lines else None
        is_level = (
            last
            and left > last.cells[-1].left
            and (starts_raised or abs(height - high - last.top) < last.size / 2)
        )
        if not last or not (is_level or (between and "\n" not in between and left > last.cells[-1].right)):
            in_margin = not 0.1 < (low - bottom) / max(height - bottom, 1) < 0.9
            size = _size(letters, word.start())
            is_vertical = high - last_high > 2 * size > right - left and not spelt.isascii()
            lines.append(
                Line([Cell(spelt, left, right)], height - high, size, number, in_margin, is_vertical)
            )
        elif left - (cell := last.cells[-1]).right > _CELL_GAP * last.size:
            last.cells.append(Cell(spelt, left, right))
        else:
            # A raised figure is a footnote's mark or a power, and no part of the number before it.
            joint = "^" if spelt.isdigit() and high - low < 0.75 * last.size else " "
            touches = follows_raised and left - cell.right < 0.1 * last.size and not spelt[:1].isalnum()
            joint = "" if touches or starts_raised else joint
            last.cells[-1] = Cell(cell.text + joint + spelt, cell.left, right)
    return lines


def _with_powers(letters: Any, text: str, word: re.Match[str], before: int) -> tuple[str, bool]:
    """The word with ^ before each raised figure, and whether it ends in one. `before` is the letter before it."""
    if not _DIGIT.search(word[0]):
        return word[0], False
    spelt, is_raised = [], False
    for index in range(*word.span()):
        if is_raised and not _is_raised(letters, index, before):
            is_raised = False
            spelt.append(" " * text[index].isdigit())
        elif (
            not is_raised and before >= 0 and _DIGIT.match(text, index) and _is_raised(letters, index, before)
        ):
            is_raised = True
            spelt.append("^")
        spelt.append(text[index])
        before = before if is_raised else index
    return "".join(spelt), is_raised


def _is_raised(letters: Any, index: int, base: int) -> bool:
    left, low, _, _ = letters.get_charbox(index, loose=True)
    _, base_low, base_right, base_high = letters.get_charbox(base, loose=True)
    height = base_high - base_low
    is_beside = -height < left - base_right < 4 * height
    is_higher = 0.2 * height < low - base_low < 0.8 * height
    return bool(is_beside and is_higher and _size(letters, index) < 0.9 * _size(letters, base))


def _size(letters: Any, index: int) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(letters, index, ctypes.byref(matrix))
    return (
        round(float(pdfium.FPDFText_GetFontSize(letters, index) * abs(complex(matrix.c, matrix.d))), 1)
        or 10.0
    )
