"""A difference points the right way: what has the larger operand is not "15 t less (40 - 25 = 15)"."""

import re
from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.figures import Figure

_COMPARATIVE = re.compile(
    r"\b(?:(?P<more>more|higher|larger|bigger|greater|longer|deeper|wider|taller|heavier)"
    r"|less|fewer|lower|smaller|shorter|shallower|narrower|lighter)\b"
    "|(?P<ja_more>多|高|長|深|重|大き)(?=い|く|かっ)|(?:少な|低|短|浅|軽|安|小さ)(?=い|く|かっ)"
)
_DIFFERENCE = re.compile(r"[^-+*/×÷]+-[^-+*/×÷]+")


def check(pair: Alignment) -> Iterator[Finding]:
    if len(pair.calculations) != 1:
        return
    calculation, said = pair.calculations[0], pair.said
    if len(calculation.operands) != 2 or not _DIFFERENCE.fullmatch(calculation.text):
        return
    at = next((at for at in said.figures if said.tokens[at].key == calculation.result.key), None)
    if not at or not (word := _COMPARATIVE.search(said.tokens[at].line, said.tokens[at].end)):
        return
    before = said.tokens[said.clause(at).start : at]
    topic = next((n for n, token in enumerate(before) if token.key in ("は", "が")), len(before))
    if word.start() - said.tokens[at].end > 12 or any("より" in token.key for token in before[:topic]):
        return
    subject = {token.key for token in before[:topic] if token.weight}
    smaller, larger = (_company(pair, each) for each in sorted(calculation.operands, key=lambda f: f.amount))
    own, other = (larger, smaller) if word.lastgroup else (smaller, larger)
    if own and subject & (other - own) and not subject & (own - other):
        yield Finding(
            "direction", f'"{word[0]}" is the wrong way round. The source says "{pair.closest(at)}".'
        )


def _company(pair: Alignment, operand: Figure) -> set[str]:
    """The content of the sentences that have this figure."""
    source = pair.source
    places = source.amounts.get(operand.value, ())
    return {source.tokens[near].key for place in places for near in source.sentence(place)}
