"""The reconstruction score: how much of a page another version still says. It uses no verdict of the gate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kb.calibration.facts import Facts, read_facts, swaps_roles
from kb.calibration.model import Fault
from kb.pages.model import Page

_SAME_SUBJECT = 0.4  # the part of the shorter statement's terms that two must share
_REWORDING = 0.04  # the cost of replacing all of a statement's terms, where losing it costs 1
_CLAUSE = 4  # so many terms more, or fewer, are a clause and no longer a way of putting it


@dataclass(frozen=True)
class Score:
    deletion: float = 0.0  # points out of 100
    alteration: float = 0.0
    faults: tuple[Fault, ...] = ()

    @property
    def value(self) -> float:
        return max(0.0, 100 - self.deletion - self.alteration)


@dataclass
class _Match:
    """Statements that say the same thing: one on each side, or more if they were split or joined."""

    old: list[Facts] = field(default_factory=list)
    new: list[Facts] = field(default_factory=list)


def score(original: Page, page: Page) -> Score:
    old, new = _statements(original), _statements(page)
    gone = [read_facts(text) for text in old if text not in new]
    come = [read_facts(text) for text in new if text not in old]
    labels = _terms([*_labels(original), *_labels(page)])
    known = _terms([*map(read_facts, old), *_labels(original)])
    faults, reworded = [], 0.0
    for match in _matches(gone, come):
        is_code = any(old[each.text] for each in match.old) or any(new[each.text] for each in match.new)
        if kind := _fault(match, is_code, labels, known):
            faults.append(Fault(kind, _text(match.old), _text(match.new)))
        elif said := _terms(match.old):
            reworded += _REWORDING * len(match.old) * len(said - _terms(match.new) - labels) / len(said)
    lost = sum(fault.kind == "lost" for fault in faults)
    each = 100 / max(1, len(old) + sum(not fault.before for fault in faults))
    return Score(lost * each, (len(faults) - lost + reworded) * each, tuple(faults))


def _statements(page: Page) -> dict[str, bool]:
    """Each text, and whether it is code."""
    return {
        "\n".join(line.rstrip() for line in each.text.strip().splitlines()): block.form == "code"
        for block in page.blocks
        if block.form != "heading"
        for each in block.statements
    }


def _labels(page: Page) -> list[Facts]:
    """Words may move between a statement and its title, heading or column."""
    headings = [block.statements[0].text for block in page.blocks if block.form == "heading"]
    columns = [column for block in page.blocks for column in block.columns]
    return [read_facts(text) for text in (page.title, *headings, *columns)]


def _matches(gone: Sequence[Facts], come: Sequence[Facts]) -> list[_Match]:
    """The closest pairs first. A statement joins a pair only if it explains what the pair leaves over."""
    pairs = sorted(
        (-shared / len(old.terms | new.terms), a, b)
        for a, old in enumerate(gone)
        for b, new in enumerate(come)
        if (shared := len(old.terms & new.terms)) >= _SAME_SUBJECT * min(len(old.terms), len(new.terms))
        and shared
    )
    matches: list[_Match] = []
    of_old: dict[int, _Match] = {}
    of_new: dict[int, _Match] = {}
    for _, a, b in pairs:
        if a not in of_old and b not in of_new:
            matches.append(_Match([gone[a]], [come[b]]))
            of_old[a] = of_new[b] = matches[-1]
        elif a not in of_old and _explains(gone[a], of_new[b].old, of_new[b].new):
            of_old[a] = of_new[b]
            of_old[a].old.append(gone[a])
        elif b not in of_new and _explains(come[b], of_old[a].new, of_old[a].old):
            of_new[b] = of_old[a]
            of_new[b].new.append(come[b])
    matches += [_Match(old=[each]) for a, each in enumerate(gone) if a not in of_old]
    return matches + [_Match(new=[each]) for b, each in enumerate(come) if b not in of_new]


def _explains(part: Facts, siblings: Sequence[Facts], whole: Sequence[Facts]) -> bool:
    own = part.terms - _terms(siblings)
    if not own:  # it adds no term, so only its very words can show that it is in there
        return " ".join(part.words) in " ".join(word for each in whole for word in each.words)
    return 2 * len(own & _terms(whole)) > len(own)


def _fault(match: _Match, is_code: bool, labels: frozenset[str], known: frozenset[str]) -> str:
    if not (match.old and match.new):
        return "lost" if match.old else "invented"
    if is_code:
        return "altered"
    said, says = _terms(match.old), _terms(match.new)
    old_names, new_names = (frozenset().union(*(s.names for s in side)) for side in (match.old, match.new))
    dropped_names, added_names = old_names - says, new_names - said
    # "It" may become a name from elsewhere on the page, and the title "it"; but no name may become another.
    if dropped_names - labels or added_names - known or (dropped_names and added_names):
        return "altered"
    old_marks, new_marks = ({mark for s in side for mark in s.marks} for side in (match.old, match.new))
    if (
        old_marks != new_marks
        or sum(s.negations for s in match.old) != sum(s.negations for s in match.new)
        or _quantities_differ(match, labels)
        or any(swaps_roles(old, new) for old in match.old for new in match.new)
    ):
        return "altered"
    growth = len(says - said - labels) - len(said - says - labels)
    return "invented" if growth >= _CLAUSE else "lost" if growth <= -_CLAUSE else ""


def _quantities_differ(match: _Match, labels: frozenset[str]) -> bool:
    old, new = ({each for s in side for each in s.quantities} for side in (match.old, match.new))
    dropped, added = (
        {number for number, _ in one} - {number for number, _ in other}
        for one, other in ((old, new), (new, old))
    )
    if (dropped and added) or (dropped | added) - labels:
        return True
    # A unit may move to the head of its column, so only two that are given can differ.
    return any(
        unit and (units := {u for n, u in new if n == number}) and units.isdisjoint({unit, ""})
        for number, unit in old
    )


def _terms(statements: Iterable[Facts]) -> frozenset[str]:
    return frozenset().union(*(each.terms for each in statements))


def _text(statements: Iterable[Facts]) -> str:
    return " ".join(each.text for each in statements)
