"""A page stays small, since models corrupt long texts sooner."""

from collections.abc import Iterator

from kb.audit.model import LintFinding, OpenPage, warning
from kb.text.size import estimate_tokens

_LEEWAY = 1.1  # for the headings that the compiler keeps with their text


def check(opened: OpenPage) -> Iterator[LintFinding]:
    sizes = [estimate_tokens(each.text) for each in opened.page.statements()]
    limit = opened.auditor.settings.wiki.max_page_tokens
    if len(sizes) > 1 and sum(sizes) > limit * _LEEWAY:
        message = f"It has about {sum(sizes):,} tokens, and wiki.max_page_tokens is {limit:,}."
        yield warning("oversized", opened.path, message)
