"""Answers a question with whole passages, or not at all."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby

from kb.engines.model import Brief, Draft
from kb.pages.model import CELL_SEPARATOR, Block, Form, Statement
from kb.sources.model import Passage
from kb.text.words import UNSPACED, fold, terms

_MAX_CHARS = 600
_ENOUGH = 0.4
_FORMS: dict[str, Form] = {"item": "list", "row": "table", "code": "code"}
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[\u3400-\u9fff]{{2,}}|[\u30a1-\u30fa\u30fc]{{2,}}|[^\W_{UNSPACED}]{{2,}}[+#]*")


def answer(brief: Brief) -> Draft:
    weights = brief.weights or dict.fromkeys(terms(brief.title), 1.0)
    chosen = _fitting(brief.passages)
    if not chosen or _coverage(brief, chosen, weights) < _ENOUGH:
        return Draft(missing=_missing(brief, weights))
    return Draft(_blocks(brief, chosen), missing=_missing(brief, weights))


def _fitting(passages: Iterable[Passage]) -> list[Passage]:
    chosen: list[Passage] = []
    room = _MAX_CHARS + 1
    for passage in passages:
        if len(passage.text) < room or not chosen:
            chosen.append(passage)
            room -= len(passage.text) + 1
    return chosen


def _found(brief: Brief, passages: Iterable[Passage], wanted: Iterable[str]) -> set[str]:
    """The wanted terms that these passages hold, with their titles, headings and lead-ins."""
    parts = []
    for passage in passages:
        card = brief.cards.get(passage.source)
        parts += [card.title if card else "", *passage.headings, passage.lead_in, passage.text]
    text = fold(" ".join(parts))
    held = set(terms(text))
    return {term for term in wanted if term in held or (_UNSPACED.match(term) and term in text)}


def _coverage(brief: Brief, chosen: list[Passage], weights: Mapping[str, float]) -> float:
    best = chosen[0]
    near = [each for each in brief.passages if (each.source, each.block) == (best.source, best.block)]
    return sum(weights[term] for term in sorted(_found(brief, near, weights))) / (sum(weights.values()) or 1.0)


def _missing(brief: Brief, weights: Mapping[str, float]) -> str:
    absent = weights.keys() - _found(brief, brief.passages, weights)
    words = [word for word in _WORD.findall(brief.title) if terms(word) and set(terms(word)) <= absent]
    return ", ".join(f"“{word}”" for word in dict.fromkeys(words))


def _blocks(brief: Brief, chosen: list[Passage]) -> tuple[Block, ...]:
    """The best paragraph first, and each in its own order, so that "it" follows what it stands for."""
    places = list(dict.fromkeys((passage.source, passage.block) for passage in chosen))
    ordered = sorted(chosen, key=lambda each: (places.index((each.source, each.block)), each.start))
    blocks = []
    for (_, _, kind, lead_in), group in groupby(ordered, lambda each: (each.source, each.block, each.kind, each.lead_in)):
        statements = tuple(_statement(brief, passage) for passage in group)
        if kind == "code":
            blocks += [Block("code", (each,), language=lead_in) for each in statements]
        else:
            columns = tuple(lead_in.split(CELL_SEPARATOR)) if kind == "row" and lead_in else ()
            blocks.append(Block(_FORMS.get(kind, "paragraph"), statements, columns))
    return tuple(blocks)


def _statement(brief: Brief, passage: Passage) -> Statement:
    card = brief.cards.get(passage.source)
    attribution = card.title if card and (card.superseded or passage.kind == "field") else ""
    return Statement(passage.text, (passage.id,), attribution=attribution)
