"""Writes a slide's shapes so that each text stays with the header or figure that it belongs to."""

from collections.abc import Callable

from kb.sources.formats.slide_layout import Shape, Stack, is_figure
from kb.sources.formats.slide_text import Paragraph
from kb.sources.formats.writer import Writer

_LABEL_CHARS = 60


def write_stack(writer: Writer, stack: Stack, write_graphic: Callable[[Shape], None]) -> None:
    shapes = _with_figures_joined(stack.shapes) if stack.is_panel else stack.shapes
    header: Shape | None = None
    for shape, after in zip(shapes, [*shapes[1:], None], strict=False):
        paragraphs = shape.paragraphs
        if not paragraphs:
            write_graphic(shape)
        elif stack.is_panel and after and _is_header(shape, after, header):
            writer.paragraph(paragraphs[0].text)
            header = shape
        elif stack.is_panel and len(paragraphs) == 2 and _is_tile(*paragraphs):
            writer.paragraph(_joined(*paragraphs).text)
        elif not header and len(paragraphs) == 1 and not paragraphs[0].step:
            writer.paragraph(paragraphs[0].text)
        else:
            if not header and _opens_with_header(paragraphs):
                writer.paragraph(paragraphs[0].text)
                paragraphs = paragraphs[1:]
            for each in paragraphs:
                writer.item(each.text, each.level, each.step)
    writer.separate()


def _with_figures_joined(shapes: list[Shape]) -> list[Shape]:
    """A figure and its label are one passage, because neither says anything alone."""
    pairs = list(zip(shapes[::2], shapes[1::2], strict=False))
    if len(shapes) % 2 or not all(_is_pair(*pair) for pair in pairs):
        opens = pairs and shapes[0].is_figure and _is_pair(*pairs[0])
        pairs = pairs[:1] if opens and not any(shape.is_figure for shape in shapes[2:]) else []
    joined = [one._replace(paragraphs=[_joined(*one.paragraphs, *other.paragraphs)]) for one, other in pairs]
    return joined + shapes[2 * len(pairs) :]


def _is_pair(one: Shape, other: Shape) -> bool:
    return len(one.paragraphs) == len(other.paragraphs) == 1 and one.is_figure != other.is_figure


def _is_tile(one: Paragraph, other: Paragraph) -> bool:
    return is_figure(one.text) != is_figure(other.text) and _is_label(one) and _is_label(other)


def _joined(one: Paragraph, other: Paragraph) -> Paragraph:
    return one._replace(text=f"{one.text.rstrip(':： ')}: {other.text}")


def _is_label(paragraph: Paragraph) -> bool:
    is_sentence = paragraph.text.endswith((".", "。"))
    return len(paragraph.text) <= _LABEL_CHARS and not (is_sentence or paragraph.is_marked)


def _is_header(shape: Shape, after: Shape, header: Shape | None) -> bool:
    """A label above something unlike it. A panel's later headers look like its first."""
    if len(shape.paragraphs) > 1 or not _is_label(shape.paragraphs[0]):
        return False
    if header and _look(header) != _look(shape):
        return False
    return len(after.paragraphs) != 1 or not _is_label(after.paragraphs[0]) or _look(after) != _look(shape)


def _look(shape: Shape) -> tuple[int, tuple[int, bool]]:
    return round(shape.box.height / 100_000), shape.paragraphs[0].font


def _opens_with_header(paragraphs: list[Paragraph]) -> bool:
    """Whether the first line alone is bold, larger or without a bullet."""
    first, *rest = paragraphs
    if not rest or not _is_label(first):
        return False
    size, is_bold = first.font
    return all(each.is_marked or is_bold > each.font[1] or size > each.font[0] > 0 for each in rest)
