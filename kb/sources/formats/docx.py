"""Word documents, through mammoth's HTML."""

import io
import zipfile

import mammoth
from lxml import etree

from kb.sources.document import Document
from kb.sources.formats.archive import open_archive, read_properties, read_xml
from kb.sources.formats.docx_numbering import insert_labels, move_labels
from kb.sources.formats.html_blocks import parse_html, write_html
from kb.sources.formats.writer import Writer

_BODY = "word/document.xml"
_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
p[style-name^='toc '] => !
"""


def read(content: bytes) -> Document:
    archive = open_archive(content)
    properties = read_properties(archive)
    converted = mammoth.convert_to_html(
        io.BytesIO(_prepared(archive) or content),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda _: [],
    )
    root = parse_html(converted.value)
    move_labels(root)
    for mark in root.xpath("//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"):
        mark.drop_tree()
    writer = Writer()
    write_html(writer, root)
    for title in root.find_class("title")[:1]:
        properties["title"] = title.text_content()
    return writer.document(properties)


def _prepared(archive: zipfile.ZipFile) -> bytes | None:
    """A copy in which mammoth sees list numbers and double strikes, if the document has any."""
    names = archive.namelist()
    if _BODY not in names:
        return None
    body = read_xml(archive, _BODY)
    strikes = [each for each in body.iter("{*}dstrike") if not {"0", "false"} & {*each.values()}]
    for strike in strikes:
        strike.tag = strike.tag.replace("dstrike", "strike")
        strike.getparent().insert(0, strike)  # before one that is switched off
    parts = [read_xml(archive, name) for name in ("word/numbering.xml", "word/styles.xml") if name in names]
    if not (len(parts) == 2 and insert_labels(body, *parts)) and not strikes:
        return None
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as copy:
        for name in dict.fromkeys(names):
            if name.endswith((".xml", ".rels")):
                copy.writestr(name, etree.tostring(body) if name == _BODY else archive.read(name))
    return buffer.getvalue()
