"""PowerPoint decks: text, tables, chart data and speaker notes, by slide."""

import io
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from kb.sources.document import Document
from kb.sources.formats.archive import open_archive, read_properties
from kb.sources.formats.writer import Row, Writer, escape

_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER)


def read(content: bytes) -> Document:
    properties = read_properties(open_archive(content))
    writer = Writer()
    for number, slide in enumerate(Presentation(io.BytesIO(content)).slides, 1):
        writer.place(f"slide {number}")
        title = slide.shapes.title
        name = escape(title.text_frame.text) if title is not None and title.has_text_frame else ""
        shapes = [shape for shape in slide.shapes if shape != title]
        # An empty heading ends the one before it.
        writer.heading(1, name) if name.strip() else writer.markdown("#")
        _write_shapes(writer, shapes)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            for paragraph in notes.paragraphs:
                writer.paragraph(escape(paragraph.text))
    return writer.document(properties)


def _write_shapes(writer: Writer, shapes: Any) -> None:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            _write_shapes(writer, shape.shapes)
        elif shape.is_placeholder and shape.placeholder_format.type in _FURNITURE:
            continue
        elif shape.has_text_frame:
            paragraphs = [paragraph for paragraph in shape.text_frame.paragraphs if paragraph.text.strip()]
            for paragraph in paragraphs:
                if len(paragraphs) > 1:
                    writer.item(escape(paragraph.text), paragraph.level)
                else:
                    writer.paragraph(escape(paragraph.text))
        elif getattr(shape, "has_table", False):
            rows = [[escape(cell.text) for cell in row.cells] for row in shape.table.rows]
            writer.table(rows[0], [Row(cells) for cells in rows[1:]])
        elif getattr(shape, "has_chart", False):
            _write_chart(writer, shape.chart)


def _write_chart(writer: Writer, chart: Any) -> None:
    if chart.has_title and chart.chart_title.has_text_frame:
        writer.paragraph(escape(chart.chart_title.text_frame.text))
    try:
        plots = [
            (list(plot.categories), [(line.name, line.values) for line in plot.series])
            for plot in chart.plots
        ]
    except (ValueError, NotImplementedError):  # python-pptx does not know 3-D and stock charts
        return
    for categories, series in plots:
        columns = [["" if value is None else f"{value:.15g}" for value in values] for _, values in series]
        if rows := [Row(cells) for cells in zip(map(escape, categories), *columns, strict=False)]:
            writer.table(["", *(escape(name) for name, _ in series)], rows)
