"""Picks the few passages that bear on a label, without reading the others."""

from dataclasses import replace
from functools import lru_cache
from heapq import nlargest

from kb.checks.model import Claim, Evidence
from kb.checks.reading.typography import plain

_FEW = 6
_CLOSEST = 3
_ROOT = 4  # letters


def narrowed(claim: Claim) -> Claim:
    """With the passages that share most words with it, and the best one for each of its words."""
    if len(claim.evidence) <= _FEW:
        return claim
    from kb.checks.reading.tokens import read

    texts = _searchable(claim.evidence)
    roots = {
        token.text.lower()[: max(_ROOT, len(token.text) - 3) if token.kind == "word" else None]
        for token in read(claim.text)
        if token.weight
    }
    holders = [[n for n, text in enumerate(texts) if root in text] for root in roots]
    shared = [0] * len(texts)
    for found in holders:
        for n in found:
            shared[n] += 1
    chosen = set(nlargest(_CLOSEST, range(len(texts)), key=shared.__getitem__))
    chosen.update(max(found, key=shared.__getitem__) for found in holders if found)
    return replace(claim, evidence=tuple(claim.evidence[n] for n in sorted(chosen)))


@lru_cache(maxsize=16)
def _searchable(evidence: tuple[Evidence, ...]) -> list[str]:
    return [plain(f"{item.text}\n{item.context}").lower() for item in evidence]
