"""One subject has one topic."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from kb.audit.model import LintFinding, WholeWiki, is_main_topic, warning
from kb.compiler.topics import name_key
from kb.text.words import fold, stem

_LEAST_SHARED = 3
_ALIKE = 0.8
_WORD = re.compile(r"[\w+#]+")
_FILLERS = frozenset({"a", "an", "the", "of", "s"})
_MOST_HOLDERS = 10  # a name or passage that more topics have says little of any two


def check(wiki: WholeWiki) -> Iterator[LintFinding]:
    titles = {
        path: wiki.records[path].title
        for path in sorted(wiki.records.keys() & wiki.pages.keys())
        if is_main_topic(wiki.records[path])
    }
    apart = {
        frozenset(map(name_key, pair))
        for group in wiki.session.settings.topics.split
        for pair in combinations(group, 2)
    }
    reasons = dict.fromkeys(_same_passages(wiki, titles), "cites nearly the same passages")
    reasons |= dict.fromkeys(_same_names(titles), "has nearly the same name")
    for (first, second), reason in reasons.items():
        names = [titles[first], titles[second]]
        if frozenset(map(name_key, names)) not in apart:
            pair = json.dumps(names, ensure_ascii=False)
            yield warning(
                "duplicate", first, f"{second} {reason}. Put {pair} in topics.merge or topics.split."
            )


def _same_names(titles: dict[str, str]) -> Iterator[tuple[str, str]]:
    holders = defaultdict(list)
    for path, title in titles.items():
        if words := frozenset(map(stem, _WORD.findall(fold(title)))) - _FILLERS:
            holders[words].append(path)
    return (pair for paths in holders.values() for pair in combinations(paths[:_MOST_HOLDERS], 2))


def _same_passages(wiki: WholeWiki, titles: dict[str, str]) -> Iterator[tuple[str, str]]:
    holders = defaultdict(list)
    for path in titles:
        for cite in wiki.pages[path].cites:
            holders[cite].append(path)
    shared = Counter(
        pair for paths in holders.values() if len(paths) <= _MOST_HOLDERS for pair in combinations(paths, 2)
    )
    for (first, second), count in shared.items():
        either = len(wiki.pages[first].cites) + len(wiki.pages[second].cites) - count
        if count >= max(_LEAST_SHARED, _ALIKE * either):
            yield first, second
