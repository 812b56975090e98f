"""From the steps of all relays to each arm's figures."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from kb.calibration.fit import fit
from kb.calibration.model import CRITICAL_LOSS, READY_AT, READY_SCORE, Arm, Damage, Group
from kb.calibration.relay import Step
from kb.calibration.sample import page_tokens
from kb.pages.model import Page

_SIZES = {250: "under 250 tokens", 1000: "250 to 999 tokens", float("inf"): "1,000 tokens or more"}
_WORST_WRITES = 4
_FAULTS_SHOWN = 5


class Chain(NamedTuple):
    """One copy in one arm."""

    page: Page
    steps: Sequence[Step]

    def before(self, position: int) -> float:
        """The score of the page that this step was given."""
        earlier = self.steps[position - 1] if position else None
        return earlier.score.value if earlier and not earlier.rebuilt else 100.0


def summarise(name: str, chains: Sequence[Chain]) -> Arm:
    curve = _curve(chains)
    steps = [step for chain in chains for step in chain.steps]
    faithful = [step for step in steps if step.outcome != "unusable" and not step.faults]
    losses = [loss for chain in chains for loss in _trip_losses(chain)]
    runs: dict[str, list[list[bool]]] = {}
    for chain in chains:
        runs.setdefault(chain.page.path, []).extend(_runs(chain))
    # An arm that wrote little has kept its pages only by leaving them alone.
    edited = 2 * sum(step.outcome == "written" for step in steps) >= len(steps)
    by_size = sorted(chains, key=lambda chain: page_tokens(chain.page))
    return Arm(
        name=name,
        curve=curve,
        score=curve[-1],
        minimum=min(curve),
        worst_page=round(min(step.score.value for step in steps), 2),
        deletion=round(fmean(chain.steps[-1].score.deletion for chain in chains), 2),
        alteration=round(fmean(chain.steps[-1].score.alteration for chain in chains), 2),
        ready=edited and min(curve[: READY_AT + 1]) >= READY_SCORE if len(curve) > READY_AT else None,
        trips=len(losses),
        critical_failures=sum(round(loss, 6) >= CRITICAL_LOSS for loss in losses),
        refused=sum(step.outcome == "refused" for step in steps),
        unusable=sum(step.outcome == "unusable" for step in steps),
        faithful=len(faithful),
        faithful_refused=sum(step.outcome == "refused" for step in faithful),
        rebuilds=sum(step.rebuilt for step in steps),
        fit=fit(runs),
        by_size=_groups(by_size, lambda page: next(_SIZES[s] for s in _SIZES if page_tokens(page) < s)),
        by_kind=_groups(sorted(chains, key=lambda chain: chain.page.type), lambda page: page.type),
    )


def worst_writes(arm: str, chains: Sequence[Chain]) -> list[Damage]:
    found = [
        Damage(
            arm,
            chain.page.path,
            position + 1,
            step.edit,
            round(max(0.0, chain.before(position) - step.score.value), 2),
            list(step.faults[:_FAULTS_SHOWN]),
        )
        for chain in chains
        for position, step in enumerate(chain.steps)
        if step.outcome == "written" and step.faults
    ]
    return sorted(found, key=lambda each: -each.loss)[:_WORST_WRITES]


def _curve(chains: Sequence[Chain]) -> list[float]:
    at_each = zip(*(chain.steps for chain in chains), strict=True)
    return [100.0, *(round(fmean(step.score.value for step in steps), 2) for steps in at_each)]


def _trip_losses(chain: Chain) -> Iterator[float]:
    """Summed by write, so that a rebuild in the middle of a trip hides nothing."""
    for start in range(0, len(chain.steps) - 1, 2):
        yield sum(chain.before(at) - chain.steps[at].score.value for at in (start, start + 1))


def _runs(chain: Chain) -> list[list[bool]]:
    runs: list[list[bool]] = [[]]
    for step in chain.steps:
        if step.outcome == "written":
            runs[-1].append(bool(step.faults))
        if step.rebuilt:
            runs.append([])
    return runs


def _groups(chains: Sequence[Chain], name_of: Callable[[Page], str]) -> list[Group]:
    members: dict[str, list[Chain]] = {}
    for chain in chains:
        members.setdefault(name_of(chain.page), []).append(chain)
    curves = {name: _curve(held) for name, held in members.items()}
    return [Group(name, len(members[name]), curve[-1], min(curve)) for name, curve in curves.items()]
