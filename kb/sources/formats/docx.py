"""Word documents, through mammoth's HTML."""

import io

import mammoth

from kb.sources.document import Document
from kb.sources.formats.archive import open_archive, read_properties
from kb.sources.formats.html_blocks import parse_html, write_html
from kb.sources.formats.writer import Writer

_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
p[style-name^='toc '] => !
"""


def read(content: bytes) -> Document:
    properties = read_properties(open_archive(content))
    converted = mammoth.convert_to_html(
        io.BytesIO(content), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
    )
    root = parse_html(converted.value)
    for title in root.find_class("title")[:1]:
        properties["title"] = title.text_content()
    for mark in root.xpath("//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"):
        mark.drop_tree()
    writer = Writer()
    write_html(writer, root)
    return writer.document(properties)
