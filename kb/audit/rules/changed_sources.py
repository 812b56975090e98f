"""Sources are as kb accepted them, and the wiki is compiled from them."""

from collections.abc import Iterator

from kb.audit.model import LintFinding, WholeWiki, error, warning
from kb.workspace.state import compiled_sources


def check(wiki: WholeWiki) -> Iterator[LintFinding]:
    raw = wiki.raw
    report = warning if wiki.session.settings.raw.accept_changes else error
    for verb, paths in (("changed", raw.changed), ("deleted", raw.deleted)):
        for path in paths:
            message = f"It was {verb} behind kb's back. Restore it, or run `kb compile --accept-raw`."
            yield report("changed-source", path, message)
    compiled, (distinct, _) = compiled_sources(wiki.records), raw.distinct()
    for path in {*compiled, *distinct}.difference(raw.changed, raw.deleted):
        if compiled.get(path, [""])[0] != distinct.get(path):
            state = (
                "is not in the wiki as it is now" if path in distinct else "is gone, but still in the wiki"
            )
            yield warning("uncompiled", path, f"This source {state}. Run `kb compile`.")
