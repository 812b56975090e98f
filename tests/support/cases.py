"""Tables of statements for the checks, and the rules that a statement breaks."""

import pytest

from kb.checks.checker import Checker
from kb.checks.model import Claim, Evidence
from kb.workspace.settings import CheckSettings

CHECKER = Checker(CheckSettings())


def cases(table):
    """A block starts with its passages, parted by "//"; one may end in "@" and a line of context.

    Then "ok:" is a faithful statement, and "RULE:" one that the rule stops.
    """
    params = []
    for block in table.strip().split("\n\n"):
        source, *lines = block.splitlines()
        evidence = tuple(Evidence(*passage.split(" @ ")) for passage in source.split(" // "))
        for line in lines:
            rule, text = line.split(": ", 1)
            params.append(pytest.param(evidence, rule, text, id=line))
    return params


def broken(text, *evidence, **fields):
    return {finding.rule for finding in CHECKER.check(Claim(text, evidence, **fields)).findings}
