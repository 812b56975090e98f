"""A figure keeps the word that governs it: "by 5%" is not "to 5%", nor "until May" "from May"."""

import re
from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.passages import Text
from kb.checks.reading.vocabulary import OPPOSITES
from kb.checks.rules.figures import sources_of

_BEFORE = {"by": "by", "to": "to", "from": "from", "since": "from", "until": "until", "till": "until"}
_AFTER = re.compile(
    " ?(?:(?P<until>まで)|(?P<from>から|以降)|(?P<under>未満|を下回[るりっ])"
    "|(?P<at_most>以下|以内|or (?:under|below)\\b)"
    "|(?P<over>を[超越]え(?!な|ず|ま)|超(?![えす過]))|(?P<at_least>以上|or (?:over|above)\\b)"
    "|(?P<to>に(?=増|減|上昇|低下|下落|[上下]が|引き?[上下]))|(?P<by>(?=増|減|上昇|低下|下落|[上下]が|引き?[上下])))"
)
_CONTRASTS = {
    frozenset(pair.split("/"))
    for pair in ("by/to", "by/from", "from/to", "from/until", "under/at most", "over/at least")
}
_BOUNDS = ("under", "at most", "over", "at least")


def check(pair: Alignment) -> Iterator[Finding]:
    said, source = pair.said, pair.source
    for at in said.figures:
        figure = said.tokens[at].figure
        if not figure or figure.loose or not (mine := _governor(said, at)):
            continue
        places = sources_of(pair, at)
        if not all(frozenset({mine, _governor(source, place)}) in _CONTRASTS for place in places):
            continue
        for place in places:  # "at least" follows from "over", and is wrong only as a copy of a threshold
            if _says_the_same(pair, at, place) and (
                mine not in ("over", "at least") or place in pair.original
            ):
                yield Finding(
                    "direction",
                    f'"{said.quote(at, 2)}" is not what the source says: "{source.quote(place)}".',
                )
                return


def _whole(text: Text, position: int) -> range:
    """The figure, or all of its date."""
    tokens, start, stop = text.tokens, position, position + 1
    if (figure := tokens[position].figure) and figure.date:
        while (other := tokens[start - 1].figure) and other.date == figure.date:
            start -= 1
        while (other := tokens[stop].figure) and other.date == figure.date:
            stop += 1
    return range(start, stop)


def _governor(text: Text, position: int) -> str:
    span = _whole(text, position)
    before, last = text.tokens[span.start - 1], text.tokens[span[-1]]
    if match := _AFTER.match(last.line, last.end):
        return (match.lastgroup or "").replace("_", " ")
    for token in (before, text.tokens[span.stop]):
        if token.mark in _BOUNDS and (token is before or token.text.startswith("or ")):
            return token.mark
    return _BEFORE.get(text.tokens[span.start - 1 - (before.mark == "about")].key, "")


def _says_the_same(pair: Alignment, at: int, place: int) -> bool:
    """Whether the words around agree. "Open from May" may well be true of what is "closed until May"."""
    said, source = pair.said, pair.source
    sides = ((said, at), (source, place))
    if len({any(text.tokens[near].mark == "not" for near in text.clause(p)) for text, p in sides}) > 1:
        return False
    if pair.language == "ja":
        mine, theirs = (_following(text, p) for text, p in sides)
        return bool(mine) and mine == theirs
    one, other = (_preceding(text, p) for text, p in sides)
    return bool(one) and (one == other or other in OPPOSITES.get(one, ((), ()))[0])


def _preceding(text: Text, position: int) -> str:
    at = text.next_content(_whole(text, position).start, -1)
    while at and text.tokens[at].key == "age":
        at = text.next_content(at, -1)
    return text.tokens[at].key if at else ""


def _following(text: Text, position: int) -> str:
    rest = text.tokens[_whole(text, position).stop : text.sentence(position).stop]
    return next((token.key for token in rest if token.weight and token.key not in "超越以降下回"), "")
