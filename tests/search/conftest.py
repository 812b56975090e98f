from contextlib import ExitStack, closing

import pytest

from kb.pages.model import Block, Footnote, Page, Statement
from kb.pages.render import render
from kb.search.index import Index
from kb.sources.corpus import Corpus

FILES = {
    "raw/winch.md": "# Slip winch\n\nThe slip winch was made by Orla Venn. It pulls 9 tonnes.\n\n"
    "Grease goes on the drum every week.\n",
    "raw/venn.md": "# Orla Venn\n\nOrla Venn is an engineer from Skerry. She keeps bees.\n",
    "raw/tower.md": "# Signal tower\n\nThe signal tower is 31 metres high. Its café opens in May.\n\n"
    "The yard raised capital for the tower with C++ lessons.\n",
    "raw/bell.md": "# 霧鐘\n\n霧鐘は岬の先にある。重さは八十キロである。\n",
}


class Wiki:
    def __init__(self, root, stack):
        self.root, self._stack = root, stack
        self.write(FILES)
        self.index = self.open()

    def open(self, embed=None):
        corpus = self._stack.enter_context(closing(Corpus(self.root)))
        return self._stack.enter_context(closing(Index(self.root, corpus, embed)))

    def write(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text, "utf-8")

    def change(self, files):
        self.write(files)
        self.index.refresh()

    def page(self, path, title, text, quote, links=()):
        """A page of one statement, which cites the raw passage most like `quote`."""
        (cited,) = self.index.passages(quote, 1)
        footnotes = {cited.id: Footnote(cited.source, cited.place, cited.anchor, cited.text)}
        blocks = (Block("paragraph", (Statement(text, (cited.id,), links=links),)),)
        return {path: render(Page(path, "topic", title, blocks=blocks, footnotes=footnotes))}


@pytest.fixture
def wiki(tmp_path):
    with ExitStack() as stack:
        yield Wiki(tmp_path, stack)
