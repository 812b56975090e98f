"""A heading with nothing under it would be in no passage, though it may be all that the source says."""

import re
import sys
from collections.abc import Iterator

from kb.sources.document import Block
from kb.sources.sentences import flatten

_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|(?i:chapter|part|section|appendix) \w+[.:]?) ")
_WORD = re.compile(r"[ぁ-ー一-鿿]{1,3}|[^\W_][^\sぁ-ー一-鿿]*")  # a Japanese word has about three characters
_AMOUNT = re.compile(r"\d ?[%％円€]|[$€£¥] ?\d")


def with_bare_headings_as_text(blocks: list[Block], title: str) -> Iterator[Block]:
    filled = [block for block in blocks if block.kind in ("heading", "code") or _WORD.search(block.marked)]
    has_text = any(block.kind != "heading" for block in filled)
    bare = {
        block.start
        for block, after in zip(filled, [*filled[1:], None], strict=False)
        if block.kind == "heading"
        and (not after or (after.kind == "heading" and after.number <= block.number))
    }
    for block in blocks:
        name = flatten(block.marked) if block.kind == "heading" and block.start in bare else ""
        if name and _is_statement(name) and not (has_text and name == title):
            yield block._replace(marked="")  # it still ends the section before it
            yield Block("sentence", block.start, block.marked, sys.maxsize - block.start)
        else:
            yield block


def _is_statement(heading: str) -> bool:
    """Unlike a label such as "References" or "Version 2"."""
    text = _NUMBERING.sub("", heading)
    needed = 2 if _AMOUNT.search(text) else 3 if re.search(r"\d", text) else 4
    return len(_WORD.findall(text)) >= needed
