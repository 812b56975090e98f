"""PDF: lines joined into paragraphs, headings, lists and tables, by page."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from kb.sources.document import Document
from kb.sources.formats.pdf_layout import in_reading_order, without_running_lines
from kb.sources.formats.pdf_pages import Line, read_pages, read_slowly
from kb.sources.formats.writer import Row, Writer, escape
from kb.sources.limits import UnreadableSource
from kb.sources.markers import is_finished, is_label, read_marker
from kb.sources.sentences import flatten

_BULLET = re.compile(r"[•●◦▪■‣・\uf0b7\uf0a7] ?|[-–*] |\(?(\d{1,2})[.)] ")
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")  # and the radicals that stand in for kanji
_ENDS_SENTENCE = re.compile(r"[.!?:。！？][\"”')」]?$")
_COMPOUND_STARTS = ("self", "non", "well", "cross", "half", "high", "low", "long", "short", "third")


def read(content: bytes) -> Document:
    pages, metadata = read_pages(content)
    created = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", metadata["CreationDate"])
    properties = {
        "title": metadata["Title"],
        "author": metadata["Author"],
        "date": "-".join(created.groups()) if created else "",
    }
    writer = Writer()
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[line.size] += sum(map(str.isalnum, line.text))
    vertical = sum(len(line.text) for page in pages for line in page if line.is_vertical)
    if sizes.total() > 2 * vertical:
        body_size = sizes.most_common(1)[0][0]
        lines = [line for page in without_running_lines(pages, body_size) for line in in_reading_order(page)]
        _write(writer, lines, body_size)
    else:
        _write_unplaced(writer, read_slowly(content))
    blank = [str(number) for number, page in enumerate(pages, 1) if not page]
    if not blank or len(blank) == len(pages):
        return writer.document(properties)
    listed = ", ".join(blank[:10]) + ("…" if len(blank) > 10 else "")
    warning = (
        f"There is no text on page {listed}. If that is a scan, run OCR on the file, e.g. with ocrmypdf."
    )
    return replace(writer.document(properties), warning=warning)


def _write_unplaced(writer: Writer, pages: list[list[str]]) -> None:
    if not any(text.strip() for page in pages for text in page):
        raise UnreadableSource(
            "It has no text layer, so it is probably scanned. Run OCR on it, e.g. with ocrmypdf."
        )
    for number, page in enumerate(pages, 1):
        _place(writer, number)
        for text in page:
            writer.paragraph(_markdown(flatten(text)))


def _write(writer: Writer, lines: list[Line], body_size: float) -> None:
    words = Counter(word for line in lines for word in re.findall(r"\w+(?:-\w+)*", line.text.lower()))
    larger = sorted({line.size for line in lines if line.size > 1.12 * body_size}, reverse=True)
    for block in _blocks(lines):
        first = block[0]
        _place(writer, first.page)
        if _is_row(first) and len(block) > 1:
            widest = max(block, key=lambda line: len(line.cells))
            rows = [Row(_aligned(line, widest), *_page(line.page)) for line in block]
            has_header = not any(re.fullmatch(r"[\d.,%]+", cell) for cell in rows[0].cells)
            writer.table(rows[0].cells if has_header else [], rows[has_header:])
            continue
        texts = _unhyphenated([line.text for line in block], words)
        whole = flatten("\n".join(texts))
        if first.size in larger and len(whole) < 200 and not whole.endswith((".", "。")):
            writer.heading(larger.index(first.size) + 1, _markdown(whole))
        elif bullet := _BULLET.match(whole):
            writer.item(_markdown(whole[bullet.end() :]), step=int(bullet[1] or 0))
        else:
            # One line of markdown a page, so that a sentence may run over the page's end.
            for page, group in groupby(zip(block, texts, strict=True), key=lambda pair: pair[0].page):
                text = _markdown(flatten("\n".join(text for _, text in group)))
                _place(writer, page)
                (writer.paragraph if page == first.page else writer.continue_paragraph)(text)


def _aligned(line: Line, widest: Line) -> list[str]:
    """A row's cells, each in the column that it stands in, though others are empty."""
    if len(line.cells) == len(widest.cells):
        return [_markdown(cell.text) for cell in line.cells]
    cells = [""] * len(widest.cells)
    for cell in line.cells:
        overlaps = [min(cell.right, other.right) - max(cell.left, other.left) for other in widest.cells]
        cells[overlaps.index(max(overlaps))] += " " + _markdown(cell.text)
    return cells


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    steps = Counter(round((below.top - line.top) / line.size, 1) for line, below in pairwise(lines))
    leading = next((step for step, count in steps.most_common() if 0.8 < step < 2.6 and count > 1), 1.3)
    block: list[Line] = []
    right = 0.0
    for line in lines:
        if block and not _continues(block, line, leading, right):
            yield block
            block = []
        right = (
            max(right, line.cells[-1].right) if block and line.top > block[-1].top else line.cells[-1].right
        )
        block.append(line)
    if block:
        yield block


def _continues(block: list[Line], line: Line, leading: float, right: float) -> bool:
    last = block[-1]
    step = (line.top - last.top) / last.size
    if _is_row(line) and _is_row(block[0]):
        return step < 4
    if (_is_row(line) or _is_row(last)) and not line.text[0].islower():
        return False
    if _is_row(block[0]) and len(block) > 1:
        return False
    ended = bool(_ENDS_SENTENCE.search(last.text))
    if abs(line.size - last.size) > 0.1 * last.size:
        return False
    if _starts_item(block, line):
        return False
    if line.page != last.page or step < 0:  # the next page or column
        return not ended
    if step > 1.25 * leading:
        return not ended and line.text[0].islower()
    # Had the paragraph gone on, the next word would have fitted on the line above.
    cell = line.cells[0]
    word = (
        (cell.right - cell.left) * (len(cell.text.split()[0][:20]) + 1) / len(cell.text) if cell.text else 0
    )
    is_short = last.cells[-1].right + word + 2 * last.size < max(right, line.cells[-1].right)
    return not is_short or (not ended and not line.text[0].isupper()) or _is_unfinished(last.text)


def _starts_item(block: list[Line], line: Line) -> bool:
    """A wrap may put "45." at the start of a line."""
    above, first = block[-1].text, read_marker(block[0].text)
    bullet, marker = _BULLET.match(line.text), read_marker(line.text)
    if not marker or not (marker.number or marker.letter):
        in_list = first is not None or _BULLET.match(block[0].text) is not None
        return bullet is not None and (in_list or is_finished(above) or bullet[0][0] > "z")
    if marker.letter:
        return marker.style.endswith(")") and (
            is_finished(above) or bool(first and first.style == marker.style)
        )
    if is_finished(above) or marker.style in ("circled", "wide") or (marker.number == 1 and is_label(above)):
        return True
    if first and first.style == marker.style and marker.number - first.number in (0, 1):
        return True
    # The list around a nested one goes on.
    is_outdented = line.cells[0].left < block[0].cells[0].left - line.size / 2
    return bool(first or _BULLET.match(block[0].text)) and (is_outdented or is_label(above))


def _is_unfinished(text: str) -> bool:
    return bool(re.search(r"(?:[,-]|\b(?:the|an?|of|in|at|to|by|for|and|or|with|from|is|was))$", text))


def _is_row(line: Line) -> bool:
    return len(line.cells) > 1 and not re.fullmatch(r"\W|\(?\d{1,2}[.)]", line.cells[0].text)


def _unhyphenated(texts: list[str], words: Counter[str]) -> list[str]:
    """Each word broken over two lines, whole on the first. The document's own spelling decides the hyphen."""
    target = 0
    for index in range(1, len(texts)):
        head = re.search(r"([^\W_]+)([-\u00ad])$", texts[target][-60:])
        tail = re.match(r"\w+", texts[index])
        if head and tail and tail[0] not in ("and", "or"):
            start, end = head[1].lower(), tail[0].lower()
            is_compound = words[f"{start}-{end}"] > 0 or start in _COMPOUND_STARTS
            is_broken = head[1][-1].islower() and tail[0][0].islower() and not is_compound
            rest, _, texts[index] = texts[index].partition(" ")
            drops_hyphen = is_broken or head[2] != "-" or (words[start + end] and not start.isdigit())
            texts[target] = (texts[target][:-1] if drops_hyphen else texts[target]) + rest
        if texts[index]:
            target = index
    return texts


def _markdown(text: str) -> str:
    return escape(_LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text))


def _page(number: int) -> tuple[str, str]:
    return f"page {number}", f"page={number}"


def _place(writer: Writer, page: int) -> None:
    writer.place(*_page(page))
