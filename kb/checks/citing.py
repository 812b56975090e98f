"""Finds the passages that support a statement."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from kb.checks.checker import Checker
from kb.checks.model import Claim, Evidence, Verdict
from kb.checks.reading.tokens import read

_MOST_PASSAGES = 4
_SHORTLIST = 6


def find_support(
    checker: Checker, claim: Claim, candidates: Sequence[Evidence]
) -> tuple[tuple[int, ...], Verdict]:
    """The fewest candidates under which the claim passes the rules, or else the closest and their verdict."""

    def verdict(chosen: Sequence[int]) -> Verdict:
        return checker.check_by_rules(replace(claim, evidence=tuple(candidates[n] for n in chosen)))

    weights = {token.key: token.weight for token in read(claim.text) if token.weight}
    held = [weights.keys() & {token.key for token in read(item.text)} for item in candidates]
    framed = [weights.keys() & {token.key for token in read(item.context)} for item in candidates]

    def share(chosen: Sequence[int]) -> float:
        keys = set[str]().union(*(held[n] | framed[n] for n in chosen))
        return sum(weight for key, weight in weights.items() if key in keys)

    ranked = sorted(range(len(candidates)), key=lambda n: (-share([n]), -len(held[n])))[:_SHORTLIST]
    if not ranked:
        return (), verdict(())
    closest: tuple[tuple[int, ...], Verdict] = (ranked[0],), verdict(ranked[:1])
    if closest[1].level == "quoted":
        return closest
    total = sum(weights.values())
    for size in range(1, _MOST_PASSAGES + 1):
        sets = sorted(map(sorted, combinations(ranked, size)), key=lambda chosen: -share(chosen))
        for chosen in sets[:_SHORTLIST]:
            # Leaving out the closest passage would only hide what it says against the statement.
            if share(chosen) < share(ranked[:1]) or not _each_adds(claim, chosen, held, framed):
                continue
            result = verdict(chosen)
            if result.supported and (
                size == _MOST_PASSAGES or share(chosen) >= min(share(ranked) - 1.5, total)
            ):
                return tuple(chosen), result
            if result.supported or len(result.findings) < len(closest[1].findings):
                closest = closest if closest[1].supported else (tuple(chosen), result)
    return closest


def _each_adds(claim: Claim, chosen: Sequence[int], held: list[set[str]], framed: list[set[str]]) -> bool:
    """Whether each passage gives a phrase of the statement, not just a stray figure or name."""
    if len(chosen) == 1:
        return True
    said = [token for token in read(claim.text) if token.weight]
    for n in chosen:
        own = held[n].difference(*(held[other] for other in chosen if other != n))
        known = held[n] | framed[n]
        if not any(
            token.key in own
            and any(
                near.key in known
                and near.kind != token.kind
                or near.key in own
                and near.kind in ("word", "letter")
                for near in (*said[max(0, at - 2) : at], *said[at + 1 : at + 3])
            )
            for at, token in enumerate(said)
        ):
            return False
    return True
