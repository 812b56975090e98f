"""Picks the few passages that stand for many."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from kb.engines.extractive.definitions import DEFINES, definition_score
from kb.engines.extractive.names import key_of
from kb.engines.extractive.threads import follows, is_aside, is_opening, speaks_of_itself, stands_alone
from kb.engines.extractive.vocabulary import FUNCTION_WORDS
from kb.sources.model import Passage

_OPENING_SENTENCES = 3


def opener(passages: Sequence[Passage], names: Sequence[str], is_subject: bool) -> Passage | None:
    """The sentence to begin with. A source's own first words introduce its subject, however they are put."""
    sentences = [each for each in passages if each.kind == "sentence"]
    if is_subject:
        opening = [each for each in sentences if is_opening(each)][:6] or sentences[:6]
        defining = (e for e in opening if speaks_of_itself(e) or definition_score(e, names) >= DEFINES)
        first = next((each for each in opening if stands_alone(each)), None)
        if first and not first.headings:
            return first
        if chosen := next(defining, first):
            return chosen
    return max(sentences[:40], key=lambda each: definition_score(each, names), default=None)


def key_passages(passages: Sequence[Passage], first: Passage | None, limit: int) -> list[Passage]:
    """`first` and the sentences after it, then the most typical sentence of each stretch of the rest."""
    if first is None:
        return list(passages[:limit])
    chosen = [first]
    at = passages.index(first)
    for passage in passages[at + 1 : at + _OPENING_SENTENCES]:
        if passage.block != first.block or not follows(chosen[-1], passage) or passage.text.endswith(":"):
            break
        chosen.append(passage)
    rest = [each for each in passages if each not in chosen and stands_alone(each)]
    room = limit - len(chosen)
    central = [each for each in rest if not is_aside(each)]
    rest = central if len(central) >= room // 2 else rest
    if len(rest) <= room:
        return chosen + rest
    # A sentence that opens a paragraph, or better a section, was written to be read first.
    places = {
        after.id: 3.0 if after.headings != before.headings else 1.6
        for before, after in pairwise(passages)
        if after.block != before.block
    }
    openers = [each for each in rest if each.id in places]
    rest = openers if len(openers) >= 2 * room else rest
    keys = {each.id: frozenset(key_of(each.text)) - FUNCTION_WORDS for each in (*chosen, *rest)}
    counts = Counter(word for key in keys.values() for word in key)

    def worth(passage: Passage) -> float:
        key = keys[passage.id]
        typical = sum(min(counts[word] - 1, 8) for word in key) / (len(key) + 6)
        readable = 1.0 if 30 <= len(passage.text) <= 280 else 0.3
        return (1 + typical) * readable * places.get(passage.id, 1.0) / (1 + len(passage.headings) / 2)

    stretches = (rest[len(rest) * i // room : len(rest) * (i + 1) // room] for i in range(room))
    return chosen + [max(stretch, key=worth) for stretch in stretches]
