"""The sources' own words, attributed: what stands in for a statement that failed."""

from collections.abc import Iterable, Mapping

from kb.pages.model import Block, Statement
from kb.sources.model import Card, Passage
from kb.text.cells import split_cells


def quotation(passage: Passage, card: Card, translation: str = "") -> Block:
    if passage.kind == "code":
        return Block("code", (Statement(passage.text, (passage.id,)),), language=passage.lead_in)
    if passage.kind == "row" and passage.lead_in:
        return Block("table", (Statement(passage.text, (passage.id,)),), split_cells(passage.lead_in))
    quoted = Statement(passage.text, (passage.id,), attribution=card.credit(passage), translation=translation)
    return Block("list", (quoted,))


def join_alike(blocks: Iterable[Block]) -> list[Block]:
    """Neighbouring lists, and tables with the same columns, are one block in markdown."""
    joined: list[Block] = []
    for block in blocks:
        last = joined[-1] if joined else None
        if (
            last
            and block.form in ("list", "table")
            and (last.form, last.columns) == (block.form, block.columns)
        ):
            joined[-1] = Block(block.form, last.statements + block.statements, block.columns)
        else:
            joined.append(block)
    return joined


def quotations(passages: Iterable[Passage], cards: Mapping[str, Card]) -> tuple[Block, ...]:
    return tuple(join_alike(quotation(passage, cards[passage.source]) for passage in passages))
