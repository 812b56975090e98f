"""A page's statements in the shape of passages, so that one ranking serves for both."""

from typing import NamedTuple

from kb.pages.model import CELL_SEPARATOR, Footnote, Form, Page, Statement
from kb.search.ranking import Window
from kb.sources.model import Passage, PassageKind
from kb.text.digest import digest

_KINDS: dict[Form, PassageKind] = {"list": "item", "steps": "item", "table": "row", "code": "code"}


class ReadPage(NamedTuple):
    page: Page
    windows: tuple[Window, ...]  # one for each block
    statements: dict[str, Statement]  # by the id of its passage

    def footnotes(self, passage: Passage) -> dict[str, Footnote]:
        notes = self.page.footnotes
        return {cite: notes[cite] for cite in self.statements[passage.id].cites if cite in notes}


def read_page(page: Page) -> ReadPage:
    windows = []
    statements: dict[str, Statement] = {}
    headings = {0: page.title}
    for number, block in enumerate(page.blocks):
        if block.form == "heading":
            headings = {depth: text for depth, text in headings.items() if depth < block.depth}
            headings[block.depth] = block.statements[0].text
            continue
        passages = []
        for step, statement in enumerate(block.statements, block.start):
            passage = Passage(
                id=digest(page.path, statement.text, str(len(statements))),
                source=page.path,
                kind=_KINDS.get(block.form, "sentence"),
                text=statement.text,
                headings=tuple(headings.values()),
                lead_in=CELL_SEPARATOR.join(block.columns) or block.language,
                block=number,
                line=statement.line,
                place=f"line {statement.line}",
                anchor=f"L{statement.line}",
                start=len(statements),
                step=step if block.form == "steps" else 0,
            )
            statements[passage.id] = statement
            passages.append(passage)
        windows.append(Window(" ".join([page.title, *page.aliases]), passages))
    return ReadPage(page, tuple(windows), statements)
