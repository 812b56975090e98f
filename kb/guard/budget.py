"""How many rounds the wiki may take."""

from typing import NamedTuple

from kb.workspace.workspace import Workspace


class Limit(NamedTuple):
    max_rounds: int
    reason: str


def round_limit(workspace: Workspace) -> Limit:
    return Limit(workspace.settings.guard.max_rounds, "guard.max_rounds")
