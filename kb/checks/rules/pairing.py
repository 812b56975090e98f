"""Figures that a sentence gives in pairs stay in their pairs: "$9 million in 2023 and $6 million in 2022"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.passages import Text
from kb.checks.reading.rows import is_same

_RESPECTIVELY = ("respectively", "それぞれ")
_LONGEST_GAP = 4  # tokens between the two of a pair
_MOST_FIGURES = 24


def check(pair: Alignment) -> Iterator[Finding]:
    said, source = pair.said, pair.source
    for sentence in pair.used[:2] if said.figures and len(source.figures) > 1 else ():
        span = source.sentences[sentence]
        for at, place in _regrouped(pair, span) or _other_verb(pair, span):
            yield Finding(
                "attachment",
                f'"{said.tokens[at].text}" belongs to something else: "{source.quote(place, 12)}".',
            )
            return


def is_in_its_pair(pair: Alignment, at: int) -> bool:
    """Whether the statement has this token with its partner, whatever the wording around it."""
    return any(
        at in both and is_kept
        for n in pair.used[:2]
        for both, _, is_kept in _pairs(pair, pair.source.sentences[n])
    )


def _regrouped(pair: Alignment, span: range) -> list[tuple[int, int]]:
    return [(at, place) for (_, at), place, is_kept in _pairs(pair, span) if not is_kept]


def _pairs(pair: Alignment, span: range) -> Iterator[tuple[tuple[int, int], int, bool]]:
    """Each pair of the statement, where the source has the first one's partner, and whether they agree."""
    families = _families(pair.source, span)
    if families:  # "Ann and Bo scored 3 and 5 respectively"
        families.insert(0, _listed_names(pair.source, range(span.start, families[0][0])))
    for one, other in combinations(families, 2):
        if not _are_paired(pair.source, one, other):
            continue
        firsts, seconds = _taken(pair, one), _taken(pair, other)
        positions = sorted([at for at, _ in taken] for taken in (firsts, seconds))
        if len(firsts) == len(seconds) > 0 and (len(firsts) == 1 or _are_paired(pair.said, *positions)):
            for (first, n), (second, m) in zip(firsts, seconds, strict=True):
                yield (first, second), other[n], n == m


def _families(text: Text, span: range) -> list[list[int]]:
    """The sentence's figures by what they measure, in order of their first appearance."""
    families: dict[str, list[int]] = {}
    for at in [at for at in span if text.tokens[at].figure][:_MOST_FIGURES]:
        if (figure := text.tokens[at].figure) and not figure.loose:
            # In "2023 and $6 million" the year is read as the start of a range.
            is_year = replace(figure, unit=None).is_year if figure.borrowed else figure.is_year
            name = "year" if is_year else figure.unit.measure if figure.unit else figure.kind
            families.setdefault(name, []).append(at)
    return [places for places in families.values() if len(places) > 1]


def _listed_names(text: Text, span: range) -> list[int]:
    """The last word of each name."""
    tokens = text.tokens
    return [
        at
        for at in span
        if tokens[at].kind == "name" and (tokens[at + 1].kind != "name" or tokens[at + 1].opens)
    ]


def _are_paired(text: Text, one: Sequence[int], other: Sequence[int]) -> bool:
    tokens = text.tokens
    if len(one) != len(other):
        return False
    if one[-1] < other[0]:
        return any(word in tokens[at].text for at in text.sentence(one[0]) for word in _RESPECTIVELY)
    pairs = list(zip(one, other, strict=True))
    dates = [figure.date for at in (one[0], other[0]) if (figure := tokens[at].figure)]
    if not all(0 < b - a <= _LONGEST_GAP + 1 for a, b in pairs) or all(dates):
        return False
    # Something must part the pairs more than it parts their halves.
    gaps = {tuple(token.key for token in tokens[a + 1 : b] if not token.weight)[-1:] for a, b in pairs}
    return len(gaps) == 1 and all(b < a for (_, b), (a, _) in pairwise(pairs))


def _taken(pair: Alignment, family: Sequence[int]) -> list[tuple[int, int]]:
    """The statement's tokens that can only be from this family, and which of it each is."""
    source, taken = pair.source, []
    for at in pair.content:
        token = pair.said.tokens[at]
        places = [p for p in source.places.get(token.key, ()) if is_same(token, source.tokens[p])]
        places = [place for place in places if place < source.context_start]
        if (
            len(places) == 1
            and places[0] in family
            and pair.said.tokens[at - 1].key not in ("before", "after")
        ):
            taken.append((at, family.index(places[0])))
    return taken


def _other_verb(pair: Alignment, span: range) -> list[tuple[int, int]]:
    """As "In 1990 it opened" has, where the source says "opened in 1887 and closed in 1990"."""
    source, kept = pair.source, set(pair.matches.values())
    for family in _families(source, span) if span == pair.original and not pair.novel else ():
        words = [at - 2 for at in family]
        is_parallel = len({source.tokens[at - 1].key for at in family}) == 1 and all(
            source.tokens[at].kind == "word" and source.tokens[at + 1].kind == "filler" for at in words
        )
        if is_parallel and len(taken := _taken(pair, family)) == 1:
            at, n = taken[0]
            if (
                source.tokens[words[n]].key not in pair.said.places
                and words[n] not in kept
                and kept & {*words}
            ):
                return [(at, family[n])]
    return []
