"""A figure credited to one source does not come from another."""

import re
from collections.abc import Iterator, Sequence

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.figures import Figure, are_alike
from kb.checks.reading.tokens import read

_CONTRAST = re.compile(r"; |\. (?=[A-Z])|\b(?:whereas|while|but|and)\b|。|が、|一方|に対し")


def check(pair: Alignment) -> Iterator[Finding]:
    # A context begins with the source's card: its title, and details in brackets.
    titles: dict[str, list[str]] = {}
    for item in pair.claim.evidence:
        titles.setdefault(item.context.partition("\n")[0].partition(" (")[0], []).append(
            f"{item.context}\n{item.text}"
        )
    if len(titles) < 2:
        return
    texts = {title: "\n".join(parts) for title, parts in titles.items()}
    signs = {title: _keys(title).difference(*(_keys(o) for o in titles if o != title)) for title in titles}
    for part in _CONTRAST.split(pair.claim.text):
        named = [title for title in titles if signs[title] & _keys(part)]
        if len(named) != 1:
            continue
        title = named[0]
        own = _figures(texts[title].removeprefix(title))
        said = [token for token in read(part) if token.figure and token.key not in _keys(title)]
        kept = [token.figure for token in said if token.figure and _is_among(token.figure, own)]
        for token in said:
            figure = token.figure
            if not figure or figure in kept or any(are_alike(figure, other) for other in kept):
                continue
            origins = [other for other, text in texts.items() if _is_among(figure, _figures(text))]
            # One source may well report what another says.
            reported = any(signs[title] & _keys(texts[origin]) for origin in origins)
            if origins and not reported and any(are_alike(figure, other) for other in own):
                yield Finding("attribution", f'"{token.text}" is from "{origins[0]}", not from "{title}".')


def _keys(text: str) -> set[str]:
    return {token.key for token in read(text) if token.weight}


def _figures(text: str) -> list[Figure]:
    return [token.figure for token in read(text) if token.figure]


def _is_among(figure: Figure, others: Sequence[Figure]) -> bool:
    return any(map(figure.equals, others))
