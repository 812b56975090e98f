"""A generated page is as kb wrote it."""

from collections.abc import Iterator

from kb.audit.model import LintFinding, OpenPage, warning


def check(opened: OpenPage) -> Iterator[LintFinding]:
    if not opened.is_as_written:
        message = (
            "It was edited outside kb, and a rebuild will drop that. `kb diff` shows what changed."
            if opened.record
            else "kb did not write this page, and a rebuild will remove it. Move it to wiki/notes/."
        )
        yield warning("outside-edit", opened.path, message)
