"""PowerPoint decks: text, tables, chart data and speaker notes, by slide.

Read with lxml, because python-pptx brings 30 MB of libraries for images and charts.
"""

import posixpath
import zipfile
from collections.abc import Iterable
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from lxml import etree

from kb.sources.document import Document
from kb.sources.formats.archive import open_archive, read_properties, read_xml
from kb.sources.formats.charts import write_chart
from kb.sources.formats.writer import Row, Writer, escape

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "ftr", "dt", "hdr")


class _Part:
    """One XML file of the deck, and those that it refers to."""

    def __init__(self, archive: zipfile.ZipFile, name: str, known: "dict[str, _Part]") -> None:
        self._archive, self._name, self._known = archive, name, known

    @cached_property
    def root(self) -> Any:
        return read_xml(self._archive, self._name)

    @cached_property
    def _relations(self) -> dict[str, str]:
        """Names of parts, by the relation's id and by the last word of its type."""
        folder, file = posixpath.split(self._name)
        try:
            relations = read_xml(self._archive, posixpath.join(folder, "_rels", f"{file}.rels"))
        except KeyError:
            return {}
        return {
            key: posixpath.normpath(posixpath.join(folder, unquote(each.get("Target")))).lstrip("/")
            for each in relations.iter("{*}Relationship")
            for key in (each.get("Id"), each.get("Type").rpartition("/")[2])
        }

    def has(self, relation: str) -> bool:
        return relation in self._relations

    def follow(self, relation: str) -> "_Part":
        name = self._relations[relation]
        return self._known.setdefault(name, _Part(self._archive, name, self._known))

    def referred_by(self, element: Any, attribute: str = "id") -> "_Part":
        # The namespace differs between the transitional and the strict format.
        return self.follow(next(value for key, value in element.items() if key.endswith("}" + attribute)))

    def shapes(self) -> list[Any]:
        return _shapes_in(self.root.find("{*}cSld/{*}spTree"))


def read(content: bytes) -> Document:
    archive = open_archive(content)
    deck = _Part(archive, "", {}).follow("officeDocument")
    writer = Writer()
    for number, entry in enumerate(deck.root.findall("{*}sldIdLst/{*}sldId"), 1):
        writer.place(f"slide {number}")
        _write_slide(writer, deck.referred_by(entry))
    return writer.document(read_properties(archive))


def _write_slide(writer: Writer, slide: _Part) -> None:
    shapes = slide.shapes()
    title = next((shape for shape in shapes if _placeholder(shape, "type") in _TITLES), None)
    name = "" if title is None else _text(title)
    # An empty heading ends the one before it.
    writer.heading(1, name) if name.strip() else writer.markdown("#")
    _write_shapes(writer, slide, (shape for shape in shapes if shape is not title))
    for shape in slide.follow("notesSlide").shapes() if slide.has("notesSlide") else ():
        if _placeholder(shape, "type") == "body":
            for paragraph in shape.iter("{*}p"):
                writer.paragraph(_text(paragraph))


def _write_shapes(writer: Writer, slide: _Part, shapes: Iterable[Any]) -> None:
    for shape in sorted(shapes, key=lambda shape: _position(slide, shape)):
        if etree.QName(shape).localname == "grpSp":
            _write_shapes(writer, slide, _shapes_in(shape))
        elif _placeholder(shape, "type") in _FURNITURE:
            continue
        elif rows := [list(map(_text, row.findall("{*}tc"))) for row in shape.iter("{*}tr")]:
            writer.table(rows[0], [Row(cells) for cells in rows[1:]])
        elif (chart := shape.find(".//{*}chart")) is not None:
            write_chart(writer, slide.referred_by(chart).root)
        elif (diagram := shape.find(".//{*}relIds")) is not None:
            _write_paragraphs(writer, slide.referred_by(diagram, "dm").root)
        else:
            _write_paragraphs(writer, shape)


def _write_paragraphs(writer: Writer, element: Any) -> None:
    paragraphs = [(each, text) for each in element.iter("{*}p") if (text := _text(each)).strip()]
    counts: dict[int, int] = {}  # by level
    for paragraph, text in paragraphs:
        style, numbering = paragraph.find("{*}pPr"), paragraph.find("{*}pPr/{*}buAutoNum")
        level = 0 if style is None else int(style.get("lvl", 0))
        before = counts.get(level, 0)
        counts = {outer: count for outer, count in counts.items() if outer < level}
        if numbering is not None and numbering.get("type", "").startswith("arabic"):
            counts[level] = before + 1 if before else int(numbering.get("startAt", 1))
        writer.item(text, level, counts.get(level, 0)) if len(paragraphs) > 1 else writer.paragraph(text)


def _shapes_in(group: Any) -> list[Any]:
    """Of a shape that is saved in several forms, the first."""
    shapes = []
    for child in group.iterchildren("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}AlternateContent"):
        shapes += _shapes_in(child[0]) if etree.QName(child).localname == "AlternateContent" else [child]
    return shapes


def _placeholder(shape: Any, attribute: str) -> str | None:
    """None for a shape that is no placeholder."""
    mark = shape.find("*/{*}nvPr/{*}ph")
    return None if mark is None else str(mark.get(attribute, ""))


def _position(part: _Part, shape: Any) -> tuple[int, int]:
    """Top and left. A placeholder that was never moved has its layout's, and that one its master's."""
    for relation, attribute in (("slideLayout", "idx"), ("slideMaster", "type")):
        if (
            _offset(shape) is None
            and (key := _placeholder(shape, attribute)) is not None
            and part.has(relation)
        ):
            part = part.follow(relation)
            key = key or ("body" if attribute == "type" else "")
            shape = next((each for each in part.shapes() if _placeholder(each, attribute) == key), shape)
    offset = _offset(shape)
    return (0, 0) if offset is None else (int(offset.get("y")), int(offset.get("x")))


def _offset(shape: Any) -> Any:
    return next(iter([*shape.findall("*/{*}xfrm/{*}off"), *shape.findall("{*}xfrm/{*}off")]), None)


def _text(element: Any) -> str:
    pieces = element.iter("{*}p", "{*}br", "{*}t")
    return escape("".join((each.text or "") if each.tag.endswith("}t") else " " for each in pieces).strip())
