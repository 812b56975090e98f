"""Amid copied wording, "and" does not become "or", nor "unless" become "if"."""

from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.passages import Text, shared_run

_CONTRASTS = (
    (
        ("and", "および", "及び", "かつ", "並びに", "ならびに", "と"),
        ("or", "または", "又は", "もしくは", "あるいは", "か"),
    ),
    (("unless",), ("if", "when", "whenever")),
    (("except", "excluding"), ("including",)),
)
_OTHERS = {word: other for pair in _CONTRASTS for one, other in (pair, pair[::-1]) for word in one}
_LEAST_RUN = 3.0  # of wording shared around it
_LEAST_COPIED = 0.75


def check(pair: Alignment) -> Iterator[Finding]:
    said, source = pair.said, pair.source
    for at in range(1, len(said.tokens) - 1) if pair.original else ():
        word, last = _word(said, at)
        if word not in _OTHERS or pair.copied < _LEAST_COPIED:
            continue
        runs: dict[bool, tuple[float, int]] = {}
        for place in pair.original:
            other, end = _word(source, place)
            if other == word or other in _OTHERS[word]:
                before = shared_run(said.tokens, at, source.tokens, place, -1)
                after = shared_run(said.tokens, last, source.tokens, end, 1)
                run = before + after if min(before, after) >= 1 else 0
                runs[other == word] = max(runs.get(other == word, (0, 0)), (run, place))
        run, place = runs.get(False, (0, 0))
        if run >= _LEAST_RUN and run > runs.get(True, (0, 0))[0] and not _may_differ(pair, at, place):
            says = f'"{_word(source, place)[0]}": "{source.quote(place)}"'
            yield Finding("qualifier", f'"{word}" stands where the source has {says}.')


def _word(text: Text, position: int) -> tuple[str, int]:
    """The word that starts here, and its last token: 及び is two."""
    token = text.tokens[position]
    if token.kind == "letter":
        return token.text + text.tokens[position + 1].text, position + 1
    return token.text.lower(), position


def _may_differ(pair: Alignment, at: int, place: int) -> bool:
    """As "not … unless" does from "only if", and "may not fish or swim" from "bans fishing and swimming"."""
    mine, theirs = (
        [
            text.tokens[near].mark
            for near in text.sentence(position)
            if text.tokens[near].mark in ("not", "only")
        ]
        for text, position in ((pair.said, at), (pair.source, place))
    )
    return mine != theirs or any(other != at for other in pair.novel)
