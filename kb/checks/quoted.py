"""Whether a statement is the source's own words."""

from textwrap import dedent

from kb.checks.model import Claim
from kb.checks.reading.typography import canonical

_STOPS = " .。"


def is_quoted(claim: Claim) -> bool:
    """True for one whole passage, or several in order. A part of one may have lost its "not"."""
    if any(claim.text == item.text for item in claim.evidence):
        return True
    if claim.role == "code":
        return any(_lines(claim.text) == _lines(item.text) for item in claim.evidence)
    text = canonical(claim.text).rstrip(_STOPS)
    rests = {text}
    for item in claim.evidence:
        passage = canonical(item.text).rstrip(_STOPS)
        for rest in [rest.removeprefix(passage) for rest in rests if passage and rest.startswith(passage)]:
            if not rest:
                return True
            # Two passages must not run together into one sentence or one number.
            if rest.startswith((". ", "。")) or (passage[-1] in "!?:;'" and rest[0] == " "):
                rests.add(rest.lstrip(_STOPS))
    return False


def _lines(code: str) -> list[str]:
    return [line.rstrip() for line in dedent(code).splitlines() if line.strip()]
