"""The numbers of list items, which every syntax writes just before the item's text."""

import re

from kb.sources.document import Block

_MARKER = re.compile(r"\(?([0-9]{1,3}|#)[.)][ \t]")
_LONGEST_MARKER = 200


class Numbering:
    """Must see every block of the text, in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._open: dict[
            int, tuple[str, int]
        ] = {}  # by indentation: the last number as written, and as meant

    def step(self, block: Block) -> int:
        """0 for anything but a numbered item."""
        if block.kind != "item" and not self._open:
            return 0
        margin = self._text[max(0, block.start - _LONGEST_MARKER) : block.start].rpartition("\n")[2]
        line = margin + block.marked[:_LONGEST_MARKER]  # a code block may begin with its indentation
        indent = len(line) - len(line.lstrip(" \t>"))
        before, count = self._open.get(indent, ("", 0))
        self._open = {outer: last for outer, last in self._open.items() if outer < indent}
        if block.kind != "item" or not (marker := _MARKER.match(margin, indent)):
            return 0
        written = marker[1]
        # Writers put "1." or "#." before every item, and leave the counting to the renderer.
        step = count + 1 if written == "#" or written == before == "1" else int(written)
        self._open[indent] = written, step
        return step
