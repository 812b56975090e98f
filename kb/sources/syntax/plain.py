"""Plain text: paragraphs, bullets and underlined or #-marked headings. Nothing else is markup."""

import re

from kb.sources.document import Block, Outline
from kb.sources.sentences import flatten, introduces, last_sentence
from kb.sources.syntax.header import read_fields, read_frontmatter

_PARAGRAPH = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*+", re.MULTILINE)
_HEADING = re.compile(r"(?:(#{1,6}) +(.{1,200})|(.{1,200})\n([=-])\4{2,} *)(?:\n|\Z)")
# A short first line that stands alone, is no sentence and holds no figure, which only a passage could cite.
_TITLE = re.compile(r"[^\W\d][^\n\d.:,!?。、：！？]{1,80}\n\s*\n\s*\S")
_BULLET = re.compile(r"^[ \t]*+(?:(?:[-*+•]|\d{1,2}[.)])[ \t]+|[・●■])", re.MULTILINE)
_RECORD = re.compile(r"^(?=\[?\d{1,4}[:/-]\d\d|[^\W\d][\w .]{0,24}(?:: |：))", re.MULTILINE)


def parse_plain(text: str) -> Outline:
    outline = Outline()
    introduction = ""
    for group, paragraph in enumerate(_PARAGRAPH.finditer(text, read_frontmatter(text, outline))):
        start, end = paragraph.span()
        if heading := _HEADING.match(text, start, end):
            level, name = (len(heading[1]), 2) if heading[1] else ("=-".index(heading[4]) + 1, 3)
            outline.blocks.append(Block("heading", heading.start(name), heading[name], level))
            start, introduction = heading.end(), ""
        elif not group and _TITLE.match(text, start) and len(paragraph[0].split()) <= 12:
            outline.blocks.append(Block("heading", start, paragraph[0], 1))
            continue
        if read_fields(start, text[start:end], outline):
            continue
        bullets = list(_BULLET.finditer(text, start, end))
        borders = [*(bullet.start() for bullet in bullets), end]
        if prose := text[start : borders[0]]:
            outline.blocks += _prose(start, prose, group)
            introduction = prose
        sentence = last_sentence(flatten(introduction[-2000:])) if bullets else ""
        lead_in = sentence if introduces(sentence) else ""
        for bullet, stop in zip(bullets, borders[1:], strict=True):
            outline.blocks.append(Block("item", bullet.end(), text[bullet.end() : stop], -2 - group, lead_in))
    return outline


def _prose(start: int, prose: str, group: int) -> list[Block]:
    """One block, or one a line for a log or a transcript, whose line ends are no hard wraps."""
    records = [match.start() for match in _RECORD.finditer(prose)]
    if len(records) < 2 or records[0] or 2 * len(records) <= prose.count("\n"):
        records = [0]
    ends = [*records[1:], len(prose)]
    return [
        Block("sentence", start + at, prose[at:end], group) for at, end in zip(records, ends, strict=True)
    ]
