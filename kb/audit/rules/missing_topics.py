"""What many sources name, or the schema wants, has a page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kb.audit.model import LintFinding, WholeWiki, warning
from kb.checks.reading.vocabulary import is_ordinary
from kb.compiler.topics import name_key
from kb.sources.model import Passage
from kb.text.words import STOPWORDS
from kb.workspace.settings import SETTINGS_PATH

_LEAST_SOURCES = 3
_MOST_REPORTED = 5
# Two or more capitalised words, or katakana words joined as in a foreign name. One word is too often common.
_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+(?: [IVX]{2,4})?\b|[ァ-ヺー]{2,}(?:・[ァ-ヺー]{2,})+")


def names_in(passages: Iterable[Passage]) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for passage in passages:
        for match in _NAME.finditer(passage.text) if passage.kind in ("sentence", "item") else ():
            first, _, rest = match[0].partition(" ")
            only_opens = first.lower() in STOPWORDS or (match.start() == 0 and is_ordinary(first.lower()))
            name = rest if only_opens else match[0]
            if " " in name or "・" in name:
                found[name][passage.source] = None
    return {name: list(sources) for name, sources in found.items()}


def check(wiki: WholeWiki) -> Iterator[LintFinding]:
    lists = wiki.session.settings.topics
    names = [record.title for record in wiki.records.values()]
    names += [alias for facts in wiki.pages.values() for alias in facts.aliases]
    settled = {name_key(name.partition(" (")[0]) for name in names} | set(map(name_key, names))
    settled.update(map(name_key, (*lists.ignore, *(name for group in lists.merge for name in group))))
    for name in lists.wanted if wiki.records else ():
        if name_key(name) not in settled:
            message = (
                f'"{name}" is in topics.wanted, but has no page. Add a source on it, or run `kb compile`.'
            )
            yield warning("missing-topic", SETTINGS_PATH, message)
            settled.add(name_key(name))
    sources: dict[str, set[str]] = defaultdict(set)
    first_page: dict[str, str] = {}
    for path in sorted(wiki.pages):
        for name, holders in wiki.pages[path].names.items():
            sources[name].update(holders)
            first_page.setdefault(name, path)
    common = [
        name for name in sources if len(sources[name]) >= _LEAST_SOURCES and name_key(name) not in settled
    ]
    for name in sorted(common, key=lambda name: (-len(sources[name]), name))[:_MOST_REPORTED]:
        message = f'{len(sources[name])} sources name "{name}", which has no page. See topics.wanted.'
        yield warning("missing-topic", first_page[name], message)
