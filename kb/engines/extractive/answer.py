"""Answers a question with whole passages, or not at all."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from math import fsum

from kb.engines.model import Brief, Draft
from kb.pages.model import CELL_SEPARATOR, Block, Form, Statement
from kb.sources.model import Passage
from kb.text.words import UNSPACED, fold, terms

_MAX_CHARS = 600
_ENOUGH = 0.33  # of the question, in the best passage and its paragraph
_NAME = re.compile(r"(?<=\s)[A-Z]\w+")
_FORMS: dict[str, Form] = {"item": "list", "row": "table", "code": "code"}
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[\u3400-\u9fff]{{2,}}|[\u30a1-\u30fa\u30fc]{{2,}}|[^\W_{UNSPACED}]{{2,}}[+#]*")


def answer(brief: Brief) -> Draft:
    weights = brief.weights or dict.fromkeys(terms(brief.title), 1.0)
    chosen = _fitting(brief.passages)
    absent = weights.keys() - _found(brief, brief.passages, weights)
    blocks = _blocks(brief, chosen) if chosen and _covers(brief, chosen, weights, absent) else ()
    return Draft(blocks, missing=_words_of(brief.title, absent))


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


def _covers(brief: Brief, chosen: list[Passage], weights: Mapping[str, float], absent: set[str]) -> bool:
    """Most of the question must be known at all, and enough of it in one place."""
    # Another word may stand for a verb, but hardly for a name.
    unknown_names = absent.intersection(terms(" ".join(_NAME.findall(brief.title))))
    worth = {term: weight * (2 if term in unknown_names else 1) for term, weight in weights.items()}

    def share(passages: Iterable[Passage]) -> float:
        return fsum(worth[term] for term in _found(brief, passages, worth)) / (fsum(worth.values()) or 1.0)

    paragraph = (each for each in brief.passages if _place(each) == _place(chosen[0]))
    together = (max(share([each]) for each in chosen) + share(paragraph)) / 2
    return share(brief.passages) > 0.5 and together >= _ENOUGH


def _place(passage: Passage) -> tuple[str, int]:
    return passage.source, passage.block


def _words_of(question: str, absent: set[str]) -> str:
    words = [word for word in _WORD.findall(question) if terms(word) and set(terms(word)) <= absent]
    return ", ".join(f"“{word}”" for word in dict.fromkeys(words))


def _blocks(brief: Brief, chosen: list[Passage]) -> tuple[Block, ...]:
    """The best paragraph first, and each in its own order, so that "it" follows what it stands for."""
    places = list(dict.fromkeys(map(_place, chosen)))
    ordered = sorted(chosen, key=lambda each: (places.index(_place(each)), each.start))
    blocks = []
    for (_, kind, lead_in), group in groupby(ordered, lambda each: (_place(each), each.kind, each.lead_in)):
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
