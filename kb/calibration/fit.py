"""p, the chance that one write does no damage, and how well p^n describes a run of writes."""

import math
from collections.abc import Mapping, Sequence
from statistics import linear_regression, median_low

from kb.calibration.model import Fit, Horizon
from kb.guard.budget import ENOUGH_WRITES

Run = Sequence[bool]  # for each write since the page was compiled, whether it did damage
_Z = 1.959964
_SURPRISE = 0.05


def fit(runs_by_page: Mapping[str, Sequence[Run]]) -> Fit:
    tallies = [(sum(map(sum, runs)), sum(map(len, runs))) for runs in runs_by_page.values()]
    damaged, writes = sum(bad for bad, _ in tallies), sum(count for _, count in tallies)
    if not writes:
        return Fit(0, 0, None, 0.0, 1.0, [], None, ["No edit was written, so p is unknown."])
    p = (writes - damaged) / writes
    low, high = _wilson(p, writes / _design_effect(tallies, damaged / writes))
    runs = [run for each in runs_by_page.values() for run in each if run]
    horizons = _horizons(runs, p)
    warnings = []
    if writes < ENOUGH_WRITES:
        warnings.append(f"The sample is small: {writes} of the {ENOUGH_WRITES} writes that a limit needs.")
    if misfits := [each for each in horizons if _tail(each) < _SURPRISE / len(horizons)]:
        worst = min(misfits, key=_tail)
        warnings.append(
            f"The geometric law fits badly: {worst.observed:.0%} of runs were whole "
            f"after {worst.writes} writes, where p^n gives {worst.predicted:.0%}."
        )
    # Rounded outwards, since the limit rests on the lower end.
    low, high = math.floor(low * 1e4) / 1e4, math.ceil(high * 1e4) / 1e4
    return Fit(writes, damaged, round(p, 4), low, high, horizons, _logit_slope(runs), warnings)


def _wilson(p: float, writes: float) -> tuple[float, float]:
    pull = _Z**2 / writes
    margin = math.sqrt(pull * p * (1 - p) + pull**2 / 4)
    return max(0.0, (p + pull / 2 - margin) / (1 + pull)), min(1.0, (p + pull / 2 + margin) / (1 + pull))


def _design_effect(tallies: Sequence[tuple[int, int]], rate: float) -> float:
    """Where damage gathers on a few pages, the writes count as so many times fewer."""
    written = [(bad, count) for bad, count in tallies if count]
    if len(written) < 2 or rate in (0, 1):
        return 1.0
    spread = sum((bad - rate * count) ** 2 for bad, count in written) * len(written) / (len(written) - 1)
    return max(1.0, spread / (sum(count for _, count in written) * rate * (1 - rate)))


def _whole(runs: Sequence[Run], writes: int) -> tuple[int, int]:
    """Of the runs that are so long: how many did no damage that far, and how many there are."""
    reached = [run for run in runs if len(run) >= writes]
    return sum(not any(run[:writes]) for run in reached), len(reached)


def _horizons(runs: Sequence[Run], p: float) -> list[Horizon]:
    long = median_low(map(len, runs))
    names = {long: "long", max(1, long // 2): "medium"} | {min(2, long): "short"}
    horizons = []
    for writes, name in sorted(names.items()):
        whole, reached = _whole(runs, writes)
        horizons.append(Horizon(name, writes, reached, round(whole / reached, 4), round(p**writes, 4)))
    return horizons


def _tail(horizon: Horizon) -> float:
    """The two-sided binomial chance of a share so far from the predicted one."""
    n, whole = horizon.runs, round(horizon.observed * horizon.runs)
    p = min(max(horizon.predicted, 1e-4), 1 - 1e-4)

    def chance(k: int) -> float:
        ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
        return math.exp(ways + k * math.log(p) + (n - k) * math.log(1 - p))

    return 2 * min(sum(map(chance, range(whole + 1))), sum(map(chance, range(whole, n + 1))))


def _logit_slope(runs: Sequence[Run]) -> float | None:
    """Over 1, 2, 4 … writes. Where all runs are whole, or none, the logit is infinite and says nothing."""
    logits = {}
    for doublings in range(median_low(map(len, runs)).bit_length()):
        whole, reached = _whole(runs, 2**doublings)
        if 0 < whole < reached:
            logits[doublings] = math.log(whole / (reached - whole))
    if len(logits) < 2:
        return None
    return round(linear_regression(list(logits), list(logits.values())).slope, 2)
