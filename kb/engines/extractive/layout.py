"""Turns passages into paragraphs, lists, tables and code under their source's headings."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from kb.engines.extractive.names import key_of, unqualified
from kb.engines.extractive.threads import is_opening
from kb.pages.model import Block, Statement, heading
from kb.sources.model import Passage
from kb.text.cells import split_cells

_DEEPEST = 4


def quote(passage: Passage, attribution: str = "") -> Statement:
    return Statement(passage.text, (passage.id,), attribution=attribution)


def sections(passages: Sequence[Passage], title: str, depth: int) -> Iterator[Block]:
    """One source's passages, with its headings from `depth` down."""
    own = key_of(unqualified(title))
    shown: tuple[str, ...] = ()
    for headings, group in groupby(passages, key=lambda each: each.headings):
        run = list(group)
        path = _below(headings, own)
        if not shown and is_opening(run[0]):
            path = ()
        elif shown and not path:
            path = headings[-1:]  # or the text would seem to belong to the section before
        path = path[-(_DEEPEST - depth + 1) :]
        shared = 0
        while shared < min(len(path), len(shown)) and path[shared] == shown[shared]:
            shared += 1
        if path != shown:
            for level in range(max(0, min(shared, len(path) - 1)), len(path)):
                yield heading(path[level], depth + level)
        shown = path
        yield from blocks(run)


def _below(headings: tuple[str, ...], own: tuple[str, ...]) -> tuple[str, ...]:
    """The headings under the one that is the page's own title."""
    for i, title in enumerate(headings):
        if key_of(title) in (own, ("the", *own)):
            return headings[i + 1 :]
    return headings


def blocks(passages: Sequence[Passage], credit: Callable[[Passage], str] = lambda _: "") -> Iterator[Block]:
    for (kind, _, lead_in), group in groupby(passages, key=_block_of):
        run = list(group)
        statements = tuple(quote(each, credit(each)) for each in run)
        if kind == "code":
            yield from (Block("code", (each,), language=lead_in) for each in statements)
        elif kind == "row" and lead_in:
            yield Block("table", statements, columns=split_cells(lead_in))
        elif kind == "sentence":
            yield Block("paragraph", statements)
        else:
            yield from _lists(run, statements)


def _lists(items: Sequence[Passage], statements: Sequence[Statement]) -> Iterator[Block]:
    """Each run of bullets, and each run of rising numbers, so that every step has its source's number."""
    for _, group in groupby(range(len(items)), lambda n: items[n].step - n if items[n].step else None):
        run = list(group)
        first = items[run[0]].step
        yield Block("steps" if first else "list", tuple(statements[n] for n in run), start=first or 1)


def _block_of(passage: Passage) -> tuple[str, tuple[str, int], str]:
    block = 0 if passage.kind == "field" else passage.block
    return passage.kind, (passage.source, block), passage.lead_in if passage.kind in ("code", "row") else ""
