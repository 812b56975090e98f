"""Who does what to whom stays as it is: two things do not change places around the same words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.tokens import END, Token, excerpt
from kb.checks.reading.vocabulary import DIRECTED, MUTUAL

_LONG_MIDDLE = 3  # words
_LONGEST_PARTY = 6  # tokens
_MOST_PLACES = 8
_LISTING = frozenset({"and", "or", "と", "や"})
_ARTICLES = ("the", "a")


def check(pair: Alignment) -> Iterator[Finding]:
    if swap := find_swap(pair):
        first, second, sentence = swap
        yield Finding("roles", f'"{first}" and "{second}" have changed places. The source says "{sentence}".')


def find_swap(pair: Alignment) -> tuple[str, str, str] | None:
    """The two, in the statement's order, and the source's words."""
    said = _without_articles(pair.said.tokens)
    spans = (pair.source.sentences[n] for n in pair.used[:3])
    sentences = [_without_articles(pair.source.tokens[span.start : span.stop]) for span in spans]
    wording = "".join(map(_keys, sentences))
    for sentence in sentences:
        for at, place, size in _shared_stretches(said, sentence):
            first, middle, second = said[at - 1], said[at : at + size], said[at + size]
            before, after = _party(sentence, place - 1, -1), _party(sentence, place + size, 1)
            if (
                second.key in before - after
                and first.key in after - before
                and not (first.figure and second.figure)  # figures have their own rule
                and _has_direction(middle, second)
                and not (_keys([first, *middle]) in wording and _keys([*middle, second]) in wording)
            ):
                return first.text, second.text, excerpt(sentence, place, place + size - 1, _LONGEST_PARTY)
    return None


def _without_articles(tokens: Sequence[Token]) -> tuple[Token, ...]:
    kept: list[Token] = []
    for before, token in pairwise((END, *tokens)):
        if token.key not in _ARTICLES:
            kept.append(replace(token, opens=True) if before.key in _ARTICLES and before.opens else token)
    return tuple(kept)


def _keys(tokens: Sequence[Token]) -> str:
    return "\t" + "\t".join(token.key for token in tokens) + "\t"


def _shared_stretches(said: Sequence[Token], sentence: Sequence[Token]) -> Iterator[tuple[int, int, int]]:
    """Where the two have the same words after different ones: each one's start, and the length."""
    places: dict[str, list[int]] = {}
    for place, token in enumerate(sentence[1:], 1):
        places.setdefault(token.key, []).append(place)
    for at in range(1, len(said)):
        for place in places.get(said[at].key, ())[:_MOST_PLACES] if said[at - 1].weight else ():
            if said[at - 1].key != sentence[place - 1].key:
                size = 1
                while place + size < len(sentence) and said[at + size].key == sentence[place + size].key:
                    size += 1
                yield at, place, size


def _has_direction(middle: Sequence[Token], second: Token) -> bool:
    """Whether the order matters around these words, as it does not in a list or around "married"."""
    keys = {token.key for token in middle}
    words = sum(token.kind == "word" for token in middle)
    if middle[0].opens or middle[0].key in _LISTING:
        return words >= 2 and not second.opens and middle[-1].key not in _LISTING
    if words >= _LONG_MIDDLE:
        return True
    return not second.opens and not keys & (MUTUAL | _LISTING) and bool(words or keys & DIRECTED)


def _party(sentence: Sequence[Token], position: int, step: int) -> set[str]:
    """The keys of the run of content that begins here."""
    keys: set[str] = set()
    for at in range(position, position + step * _LONGEST_PARTY, step):
        if (
            not 0 <= at < len(sentence)
            or not sentence[at].weight
            or (keys and step > 0 and sentence[at].opens)
        ):
            break
        keys.add(sentence[at].key)
        if step < 0 and sentence[at].opens:
            break
    return keys
