"""Some page other than the index leads to each topic and answer."""

from collections.abc import Iterator

from kb.audit.model import LintFinding, WholeWiki, warning
from kb.audit.rules.broken_links import Targets
from kb.workspace.layout import ANSWERS, TOPICS


def check(wiki: WholeWiki) -> Iterator[LintFinding]:
    targets = Targets(wiki)
    reached = {
        found
        for path, facts in wiki.pages.items()
        for reference in facts.references
        if (found := targets.find(reference.target)) != path
    }
    for path in wiki.pages.keys() - reached:
        if path.startswith((TOPICS, ANSWERS)):
            yield warning("orphan", path, "No other page links to it.")
