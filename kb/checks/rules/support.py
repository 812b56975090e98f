"""The statement's content is in the evidence."""

from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.tokens import excerpt

_LEAST_COVERAGE = 0.6
_LEAST_COVERAGE_UNSPACED = 0.45
_LEAST_COVERAGE_INFERRED = 0.34


def check(pair: Alignment) -> Iterator[Finding]:
    least = _LEAST_COVERAGE_UNSPACED if pair.language in ("ja", "han") else _LEAST_COVERAGE
    if pair.coverage < (_LEAST_COVERAGE_INFERRED if pair.claim.inferred else least):
        yield Finding(
            "support", f'The cited passages do not say {_listed(pair)}. They say "{pair.closest()}".'
        )


def _listed(pair: Alignment) -> str:
    spans: list[list[int]] = []
    for at in pair.novel:
        if spans and spans[-1][1] == at - 1:
            spans[-1][1] = at
        else:
            spans.append([at, at])
    return ", ".join(f'"{excerpt(pair.said.tokens, first, last)}"' for first, last in spans[:8])
