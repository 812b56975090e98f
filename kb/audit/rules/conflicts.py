"""Two current sources that one topic cites say the same thing with different figures, or with a "not"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from kb.audit.model import LintFinding, OpenPage, warning
from kb.audit.support import place_of
from kb.checks.model import Claim, Evidence
from kb.sources.model import Passage
from kb.text.printable import shorten
from kb.text.words import terms
from kb.workspace.layout import TOPICS

_ALIKE = 0.7  # the share of their words, figures aside, that two passages have in common
_LEAST_WORDS = 3
_CONTRADICTIONS = frozenset({"number", "date", "negation", "direction"})
_DIGIT = re.compile(r"\d")


def check(opened: OpenPage) -> Iterator[LintFinding]:
    passages = [each for each in opened.cited.values() if each.kind in ("sentence", "item")]
    if not opened.path.startswith(TOPICS) or len({each.source for each in passages}) < 2:
        return
    cards = opened.auditor.library.cards(passages)
    subject = set(terms(opened.page.title.partition(":")[0]))
    by_source = defaultdict(list)
    for passage in sorted(passages, key=lambda each: (each.source, each.start)):
        words = {word for word in terms(passage.text) if not _DIGIT.search(word)}
        # "It was built in 1987" may be about anything, unless its source is about the topic.
        named = subject <= words or subject <= set(
            terms(" ".join((cards[passage.source].title, *passage.headings)))
        )
        # "The 2012 season had ten clubs" is about another season than "The 2015 season had twelve".
        own_figures = set(filter(_DIGIT.search, terms(cards[passage.source].title))) - subject
        named = named and own_figures.isdisjoint(terms(passage.text))
        if named and len(words) >= _LEAST_WORDS and not cards[passage.source].superseded:
            by_source[passage.source].append((passage, words))
    for ours, theirs in combinations(by_source.values(), 2):
        for first, words in ours:
            for second, others in theirs:
                if len(words & others) >= _ALIKE * len(words | others) and _contradict(opened, first, second):
                    message = (
                        f'It says "{shorten(first.text, 200)}", but {place_of(second)} says '
                        f'"{shorten(second.text, 200)}".'
                    )
                    yield warning("conflict", first.source, message, first.line or 1)


def _contradict(opened: OpenPage, first: Passage, second: Passage) -> bool:
    """Each must fail against the other, or one merely says more. Other names make other subjects."""
    for one, other in ((first, second), (second, first)):
        verdict = opened.auditor.checker.check_by_rules(Claim(one.text, (Evidence(other.text),)))
        rules = {finding.rule for finding in verdict.findings}
        if not rules & _CONTRADICTIONS or "name" in rules:
            return False
    return True
