"""A figure or name belongs to the same thing as in the source."""

from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.passages import Text
from kb.checks.reading.tokens import Token
from kb.checks.rules.figures import sources_of

# How much better another figure or name must fit the statement's wording than the one it gives.
_FIGURE_MARGIN = 1.0
_NAME_MARGIN = 1.5


def check(pair: Alignment) -> Iterator[Finding]:
    source = pair.source
    for at in pair.content:
        token = pair.said.tokens[at]
        if token.figure and not token.figure.loose:
            own, margin = sources_of(pair, at), _FIGURE_MARGIN
        elif token.kind in ("name", "identifier"):
            own, margin = source.places.get(token.key, []), _NAME_MARGIN
        else:
            continue
        if not own:
            continue
        needed = max(pair.fit(at, place) for place in own) + margin
        rivals = [
            (fit, place)
            for sentence in pair.used
            for place in source.sentences[sentence]
            if _is_rival(token, source.tokens[place])
            and place not in own
            and (fit := pair.fit(at, place)) >= needed
            and not _is_harmless(pair, at, place, own)
        ]
        if rivals:
            place = max(rivals)[1]
            yield Finding(
                "attachment",
                f'"{token.text}" belongs to something else. Here the source has '
                f'"{source.tokens[place].text}": "{source.quote(place)}".',
            )


def _is_rival(token: Token, other: Token) -> bool:
    if token.kind != other.kind or other.header:
        return False
    if token.figure and other.figure:
        named = ("month", "weekday")
        return token.figure.kind == other.figure.kind or not (
            token.figure.kind in named or other.figure.kind in named
        )
    return True


def _is_harmless(pair: Alignment, at: int, place: int, own: list[int]) -> bool:
    """Whether the two are parts of one name, date or list, which a rewording may shorten or reorder."""
    said, source = pair.said, pair.source
    rival = source.tokens[place]
    if any(_listed_together(said, at, other) for other in said.places.get(rival.key, ())):
        return True
    figure = said.tokens[at].figure
    if figure and rival.figure:
        # "5 miles (8 km)" gives one quantity twice.
        converted = figure.unit and rival.figure.unit and figure.unit != rival.figure.unit
        return any(
            (rival.figure.date and (mine := source.tokens[other].figure) and mine.date is rival.figure.date)
            or (converted and abs(other - place) == 1)
            for other in own
        )
    return any(_listed_together(source, place, other) for other in own)


def _listed_together(text: Text, one: int, other: int) -> bool:
    between = text.tokens[min(one, other) + 1 : max(one, other)]
    if text.tokens[one].figure and len(between) > 1:
        return False
    return all(token.kind == text.tokens[one].kind or token.key in ("and", "or", "the") for token in between)
