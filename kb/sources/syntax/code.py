"""Source code: one block for each definition or paragraph at the top level."""

import re
from itertools import pairwise

from kb.sources.document import Block, Outline

_TOP_LEVEL = re.compile(r"\n[ \t]*+\n(?=[^\s)\]}])")


def parse_code(text: str, language: str) -> Outline:
    borders = [0, *(match.end() for match in _TOP_LEVEL.finditer(text)), len(text)]
    spans = enumerate(pairwise(borders))
    return Outline(
        [Block("code", start, text[start:end], number, language) for number, (start, end) in spans]
    )
