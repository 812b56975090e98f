"""A page links the topics that it names."""

from collections.abc import Iterator

from kb.audit.model import LintFinding, OpenPage, is_as_compiled, is_main_topic, warning
from kb.pages.linking import insert_links
from kb.pages.model import Link
from kb.pages.targets import split_anchor


def check(opened: OpenPage) -> Iterator[LintFinding]:
    for line, _, link in missing_links(opened):
        yield warning("missing-link", opened.path, f'"{link.text}" is not linked to {link.target}.', line)


def missing_links(opened: OpenPage) -> Iterator[tuple[int, str, Link]]:
    """Each with the line and the text of its statement."""
    # The compiler has linked a page as it is, knowing the aliases too.
    if is_as_compiled(opened.text, opened.record):
        return
    page = opened.page
    sources = {each.source for each in opened.cited.values()}
    # Without a source in common, a single word may well mean another thing.
    titles = {
        record.title: record.path
        for record in opened.auditor.records.values()
        if is_main_topic(record) and (" " in record.title or not sources.isdisjoint(record.uses))
    }
    present = [link for each in page.statements() for link in each.links]
    linked = {split_anchor(link.target)[0] for link in present} | {page.path}
    # A part does not link its own topic in the text.
    own = (page.path.rpartition("/")[0] + ".md", opened.record.owner if opened.record else "")
    for block, relinked in zip(page.blocks, insert_links(page.blocks, titles), strict=True):
        for statement, offered in zip(block.statements, relinked.statements, strict=True):
            for link in offered.links:
                end = link.start + len(link.text)
                taken = any(
                    each.start < end and link.start < each.start + len(each.text) for each in statement.links
                )
                if not taken and link.target not in linked and link.target not in own:
                    yield statement.line, statement.text, link
