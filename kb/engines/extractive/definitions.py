"""Finds the sentence that says what a topic is, and cuts a one-line description from it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from kb.engines.extractive.names import key_of, unqualified
from kb.engines.extractive.threads import is_opening, leans, speaks_of_itself, stands_alone
from kb.engines.extractive.vocabulary import FUNCTION_WORDS
from kb.sources.model import Passage

DEFINES = 6  # the least score of a sentence of the form "X is a ..."
NAMES = 4  # and of an opening sentence that begins with X
_LIMIT = 160
_COPULA = re.compile(
    r" (?:(?:is|are|was|were) (?:an?|the|one of|defined)\b|refers? to |means )|とは|は[、，]"
)
_ASIDE = re.compile(r" \([^()]*\)|（[^（）]*）")
_CLAUSE = re.compile(r"[,;:] (?=[a-z])| (?=(?:which|that|who|where|when|while|because|but) )|[、，]| [–—] ")
_PHRASE = re.compile(r" (?=(?:in|on|at|for|from|with|by|as|and|during|between|through|after|about) )")
_NAME_GOES_ON = re.compile(r" [a-z]+ (?:the )?[A-Z]")  # "Ministry for the Sea"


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
    return score + best


@lru_cache(maxsize=20_000)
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
    copula = _COPULA.search(text, 0, _LIMIT - 20)
    least = max(_LIMIT // 3, copula.end() + 10 if copula else 0)
    for pattern in (_CLAUSE, _PHRASE):
        for match in reversed(list(pattern.finditer(text, least, _LIMIT + 20))):
            head = text[: match.start()].rstrip(" ,;:")
            last = head.rpartition(" ")[2]
            in_name = last[:1].isupper() and _NAME_GOES_ON.match(text, match.start())
            if len(head) < _LIMIT and _is_closed(head) and last not in FUNCTION_WORDS and not in_name:
                return head + "…"
    return ""


def _is_closed(text: str) -> bool:
    paired = all(text.count(left) == text.count(right) for left, right in ("()", "（）", "「」", "“”"))
    return paired and text.count("`") % 2 == 0 and text.count('"') % 2 == 0
