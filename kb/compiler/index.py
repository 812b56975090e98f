"""wiki/index.md: every page with one line, through sub-indexes when there are many."""

from collections.abc import Iterator, Mapping, Sequence
from zlib import crc32

from kb.compiler.splitting import split_stably
from kb.pages.labels import label
from kb.pages.model import Link, LinkList, Page
from kb.pages.render import render
from kb.text.digest import digest
from kb.text.printable import shorten
from kb.text.words import fold
from kb.workspace.layout import INDEX, OVERVIEW, SUB_INDEXES
from kb.workspace.settings import WikiSettings
from kb.workspace.state import PageRecord

_KINDS = ("topics", "sources", "answers", "parts")
_MOST_LINES = 300
_MOST_PARTS = 20


def index_pages(
    records: Mapping[str, PageRecord], settings: WikiSettings, changed: Sequence[str] | None = None
) -> dict[str, str | None]:
    """Every index page by path. Given the `changed` pages, the sub-indexes of other kinds are None."""
    overview = records.get(OVERVIEW)
    language = "ja" if overview and overview.title == label("overview", "ja") else "en"
    lists = [LinkList("", (_line(overview),))] if overview else []
    pages: dict[str, str | None] = {}
    by_kind: dict[str, list[tuple[str, str]]] = {kind: [] for kind in _KINDS}
    for path, record in records.items():
        if path != OVERVIEW:
            by_kind[_kind(record)].append((fold(record.title), path))
    for kind, held in by_kind.items():
        held.sort()
        heading = label(kind, language)
        # Readers reach a part from its topic, so many parts would only bury the topics.
        if len(held) <= (_MOST_PARTS if kind == "parts" else _MOST_LINES):
            lists.append(LinkList(heading, tuple(_line(records[path]) for _, path in held)))
            continue
        wanted = changed is None or any(
            path not in records or _kind(records[path]) == kind for path in changed
        )
        links = []
        for run in _runs([path for _, path in held]):
            span = f"{shorten(records[run[0]].title, 30)} – {shorten(records[run[-1]].title, 30)}"
            links.append(Link(span, f"{SUB_INDEXES}{kind}-{digest(run[0], length=6)}.md", note=str(len(run))))
            pages[links[-1].target] = None
            if wanted:
                lines = LinkList("", tuple(_line(records[path]) for path in run))
                pages[links[-1].target] = _render(links[-1].target, f"{heading}: {span}", [lines], settings)
        lists.append(LinkList(heading, tuple(links)))
    return pages | {INDEX: _render(INDEX, label("index", language), lists, settings)}


def _kind(record: PageRecord) -> str:
    if record.owner or record.path.count("/") > 2:
        return "parts"
    return record.path.split("/")[1]


def _runs(paths: Sequence[str]) -> Iterator[Sequence[str]]:
    strengths = [crc32(path.encode("utf-8", "replace")) for path in paths]
    return (paths[run.start : run.stop] for run in split_stably([1] * len(paths), strengths, _MOST_LINES))


def _line(record: PageRecord) -> Link:
    return Link(record.title, record.path, note=record.description)


def _render(path: str, title: str, lists: Sequence[LinkList], settings: WikiSettings) -> str:
    return render(Page(path, "index", title, navigation=tuple(lists)), settings.links == "wikilinks")
