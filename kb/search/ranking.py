"""Ranks passages for a question. The store finds likely paragraphs; this looks at each sentence in them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kb.search.terms import phrases, term_set
from kb.sources.model import Passage

P = dict(title=.7, prev=.45, next=.25, para=.25, window=.35, phrase=.15, length=.15, kind=.1, hop=.6, hopw=1., page=.9, link=.5, named=.1, again=1.0, bridges=2, first=.05, windows=20)

_WANTS_NUMBER = re.compile(
    r"\b(?:when|how (?:many|much|long|old|far|high|tall)|wh(?:at|ich) (?:year|date|day|century|percent\w*))\b"
    r"|いつ|いくつ|いくら|何[年月日人個回歳%]",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|hundred|thousand|million|half)\b",
    re.IGNORECASE,
)


class Window(NamedTuple):
    """Passages that stand together."""

    title: str
    passages: Sequence[Passage]
    relevance: float = 0.0  # of the whole, from 0 to 1
    similarity: float = 0.0  # of its vector to the question's, if there are vectors


class Scored(NamedTuple):
    score: float
    passage: Passage
    title: str


@dataclass(frozen=True)
class Question:
    text: str
    weights: Mapping[str, float]

    def rank(self, windows: Iterable[Window]) -> list[Scored]:
        return best_first(each for window in windows for each in self.score(window))

    def score(self, window: Window) -> Iterator[Scored]:
        """About 1 for a sentence with all of the question's terms. A term nearby counts in part."""
        total = sum(self.weights.values()) or 1.0
        pairs = phrases(self.text)
        wants_number = bool(_WANTS_NUMBER.search(self.text))
        own = [term_set(passage.text) for passage in window.passages]
        nearby = {term for term in self.weights if any(term in terms for terms in own)}
        for number, passage in enumerate(window.passages):
            above = term_set(" ".join([window.title, *passage.headings, passage.lead_in]))
            places = (
                (own[number], 1.0),
                (above, P["title"]),
                (own[number - 1] if number else (), P["prev"]),
                (own[number + 1] if number + 1 < len(own) else (), P["next"]),
                (nearby, P["para"]),
            )
            score = sum(
                weight * next((share for terms, share in places if term in terms), 0.0)
                for term, weight in self.weights.items()
            )
            if not score and not window.similarity:
                continue
            score = score / total + P["phrase"] * len(pairs & own[number]) / (len(pairs) or 1)
            score *= 1 - P["length"] * min(1.0, len(passage.text) / 600)
            if wants_number and _NUMBER.search(passage.text):
                score *= 1 + P["kind"]
            score += P["window"] * window.relevance + 0.5 * window.similarity
            yield Scored(score, passage, window.title)

    def rest(self, scored: Scored) -> "Question":
        """What is still asked once this passage is known."""
        known = term_set(scored.passage.text) | term_set(scored.title)
        return Question(self.text, {term: weight for term, weight in self.weights.items() if term not in known})


def best_first(scored: Iterable[Scored]) -> list[Scored]:
    """Each passage once, with its best score."""
    best: dict[str, Scored] = {}
    for each in sorted(scored, key=lambda each: (-each.score, each.passage.source, each.passage.start)):
        best.setdefault(each.passage.id, each)
    return list(best.values())
