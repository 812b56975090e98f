"""Finds the sentence that says what a topic is, and cuts a one-line description from it."""

import re
from collections.abc import Sequence

from kb.engines.extractive.names import key_of, unqualified
from kb.engines.extractive.threads import is_opening, leans, speaks_of_itself, stands_alone
from kb.engines.extractive.vocabulary import FUNCTION_WORDS
from kb.sources.model import Passage

DEFINES = 6  # the least score of a sentence of the form "X is a ..."
_LIMIT = 160
_COPULA = re.compile(
    r" (?:(?:is|are|was|were) (?:an?|the|one of|defined)\b|refers? to |means )|とは|は[、，]"
)
_ASIDE = re.compile(r" \([^()]*\)|（[^（）]*）")
_CLAUSE = re.compile(
    r"[,;:] (?=[a-z])| (?=(?:which|that|who|where|when|while|because|with|and|but) )|[、，]| [–—] "
)


def definition_score(passage: Passage, names: Sequence[str]) -> int:
    """How well the passage would open a page on the topic with these names."""
    if passage.kind != "sentence" or leans(passage):
        return -9
    score = (0 if stands_alone(passage) else -5) + is_opening(passage)
    if speaks_of_itself(passage) and is_opening(passage):
        score += 2
    text = _ASIDE.sub("", passage.text[:300])
    copula = _COPULA.search(text)
    head = _bare(text[: copula.start()]) if copula else ""
    start = _bare(text[:80])
    best = 0
    for name in names:
        sought = _bare(unqualified(name))
        if head == sought:
            best = max(best, DEFINES + 1)
        elif start.startswith(sought):
            best = max(best, 3)
        elif sought in start:
            best = max(best, 1)
    return score + best


def _bare(text: str) -> str:
    key = key_of(text)
    return " ".join(key[1:] if key[:1] in (("the",), ("a",), ("an",)) else key) + " "


def describe(sentence: str) -> str:
    """The sentence, or its start up to a clause or a small word, so that no number or name is cut."""
    if len(sentence) <= _LIMIT:
        return sentence
    text = sentence if "`" in sentence else _ASIDE.sub("", sentence)
    if len(text) <= _LIMIT:
        return text
    clauses = [match.start() for match in _CLAUSE.finditer(text, _LIMIT // 3, _LIMIT + 8)]
    spaces = [
        match.start()
        for match in re.finditer(r" (?=([a-z]+) )", text[: _LIMIT + 8])
        if match[1] in FUNCTION_WORDS and match[1] not in ("of", "the", "to", "per")
    ]
    for end in (*reversed(clauses), *reversed(spaces)):
        head = text[:end].rstrip(" ,;:")
        if end < _LIMIT and _is_closed(head) and head.rpartition(" ")[2] not in FUNCTION_WORDS:
            return head + "…"
    return ""


def _is_closed(text: str) -> bool:
    paired = all(text.count(left) == text.count(right) for left, right in ("()", "（）", "「」", "“”"))
    return paired and text.count("`") % 2 == 0 and text.count('"') % 2 == 0
