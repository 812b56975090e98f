"""What `kb calibrate` finds. The fields are the keys of `--json` and of .kb/calibration.json."""

from dataclasses import dataclass

UNGUARDED, GATE, GATE_AND_REBUILD = "unguarded", "gate", "gate_and_rebuild"
ARMS = {UNGUARDED: "unguarded", GATE: "gate only", GATE_AND_REBUILD: "gate and rebuild"}
READY_AT, READY_SCORE = 20, 98
CRITICAL_LOSS = 10


@dataclass(frozen=True)
class Setup:
    pages: int = 16
    interactions: int = 20
    seed: int = 0
    page_tokens: int = 0  # 0: pages as they are
    distractors: int = 0


@dataclass(frozen=True)
class Horizon:
    name: str  # short, medium or long
    writes: int
    runs: int  # that were at least this long
    observed: float  # the share of them with no damage so far
    predicted: float  # p^writes


@dataclass(frozen=True)
class Fit:
    writes: int
    damaged: int
    p: float | None  # None without a write
    low: float  # the 95% interval
    high: float
    horizons: list[Horizon]
    logit_slope: float | None  # for each doubling of the horizon
    warnings: list[str]


@dataclass(frozen=True)
class Group:
    name: str
    pages: int
    score: float
    minimum: float


@dataclass(frozen=True)
class Arm:
    name: str
    curve: list[float]  # the mean RS@k, from k = 0
    score: float  # its last value
    minimum: float
    worst_page: float  # the lowest score of any one page at any k
    deletion: float  # the points lost at the last k
    alteration: float
    ready: bool | None  # None if the relay was too short to tell
    trips: int
    critical_failures: int
    refused: int
    unusable: int  # replies that were no page
    faithful: int  # edits that did no damage, whether the gate took them or not
    faithful_refused: int
    rebuilds: int
    fit: Fit
    by_size: list[Group]
    by_kind: list[Group]


@dataclass(frozen=True)
class Fault:
    kind: str  # lost, altered or invented
    before: str
    after: str


@dataclass(frozen=True)
class Damage:
    """One write that did harm."""

    arm: str
    path: str
    interaction: int
    edit: str
    loss: float
    faults: list[Fault]


@dataclass(frozen=True)
class Calibration:
    model: str
    date: str
    checks: str  # checks.level
    max_rounds: int  # after which the third arm rebuilt
    setup: Setup
    arms: list[Arm]
    worst: list[Damage]
