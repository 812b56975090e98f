"""Whether a statement is the source's own words."""

from textwrap import dedent

from kb.checks.model import Claim, Evidence
from kb.checks.reading.typography import canonical
from kb.text.cells import split_cells

_STOPS = " .。"


def is_quoted(claim: Claim) -> bool:
    """True for one whole passage, or several in order. A part of one may have lost its "not"."""
    if claim.columns and any(_moves_column(claim, item) for item in claim.evidence):
        return False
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


def _moves_column(claim: Claim, evidence: Evidence) -> bool:
    """The same cells say something else under another order of columns."""
    header = split_cells(evidence.header.casefold())
    columns = [column.casefold() for column in claim.columns]
    return len(header) > 1 and any(
        column in header and header[n : n + 1] != (column,) for n, column in enumerate(columns)
    )


def _lines(code: str) -> list[str]:
    return [line.rstrip() for line in dedent(code).splitlines() if line.strip()]
