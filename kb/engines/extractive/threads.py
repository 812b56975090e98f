"""Passages that must stay together: a sentence, those that lean on it, and the list or code it introduces."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kb.engines.extractive.vocabulary import BOILERPLATE_HEADINGS, OPENING_HEADINGS
from kb.sources.model import Passage

Thread = list[Passage]

_SELF = "PEP|RFC|document|paper|article|page|guide|command|proposal|specification|report|note|chapter"
_LEANS = re.compile(
    rf"[\"“(]?(?:It(?! is \w+ (?:to|that) )|Its|They|Their|He|His|She|Her|This(?! (?:{_SELF})\b)"
    r"|These|That|Those|Such|Both|Here(?!.*:$)|There(?! (?:is|are|was|were|ha))"
    r"|However|But|And|Or|So|Yet|Also|Then|Thus|Hence"
    r"|Therefore|Instead|Otherwise|Furthermore|Moreover|Additionally|Similarly|Likewise|Conversely|Finally"
    r"|Nevertheless|Consequently|Another|Others|For (?:example|instance)|As (?:a result|such)"
    r"|In (?:addition|contrast|particular|other words)|The (?:latter|former|same)"
    r"|(?:\w+ ){1,2}(?:it|them|this|these|those|he|she|they|his|her|their))\b"
    r"|(?:[\w`-]+ ){3,5}(?:it|them)\b|(?:and|or|but|where|which|then|to|with) "
    r"|[^,]{3,40}, (?:it|he|she|they|this|these)\b"
    r"|(?:Yes|No)[.,!]|はい[、。]|いいえ[、。]"
    r"|[^。]{1,30}(?:これら|それら)|同じ|同様に"
    r"|(?:こ|そ)(?:れ|の|こ|う|して)|また|しかし|ただし|なお|さらに|一方|だが|つまり|例えば|たとえば|したがって|よって|彼|同[年社氏国]"
)
_ITSELF = re.compile(rf"This (?:{_SELF}) ")
_NOTICE = re.compile(
    r"copyright (?:©|\(c\)|\d{4})|©|all rights reserved|this document (?:has been|is) placed in the public",
    re.IGNORECASE,
)
# Sections on one option, or on what was not done, say little about the whole.
_ASIDE = re.compile(
    r"`[^`]+`$|appendi|rejected|alternatives?\b|examples?\b|open (?:issues|questions)|change ?log", re.I
)
_LARGEST_GAP = 12  # line breaks and indentation between two sentences


def is_content(passage: Passage) -> bool:
    if passage.kind == "field" or (passage.kind != "code" and _NOTICE.match(passage.text)):
        return False
    return not any(title.lower().strip(" :0123456789.") in BOILERPLATE_HEADINGS for title in passage.headings)


def is_opening(passage: Passage) -> bool:
    """Whether it stands where a source says what it is about."""
    return all(title.lower() in OPENING_HEADINGS for title in passage.headings)


def is_aside(passage: Passage) -> bool:
    return any(map(_ASIDE.match, passage.headings))


def leans(passage: Passage) -> bool:
    """Whether it is unclear without the sentence before it."""
    return passage.kind == "sentence" and _opens_leaning(passage.text)


@lru_cache(maxsize=20_000)
def _opens_leaning(text: str) -> bool:
    return bool(_LEANS.match(text))


def speaks_of_itself(passage: Passage) -> bool:
    """Whether the source is saying what it is, as in "This report describes"."""
    return bool(_ITSELF.match(passage.text)) and stands_alone(passage)


def stands_alone(passage: Passage) -> bool:
    """Whether it is a whole sentence that needs neither the one before nor what follows."""
    ends = passage.text.rstrip('"”’)」）').endswith((".", "。", "．", "।"))
    return passage.kind == "sentence" and ends and not leans(passage)


def follows(before: Passage, after: Passage) -> bool:
    """Whether nothing was left out between the two, as far as their places tell."""
    if before.source != after.source or before.headings != after.headings:
        return False
    if before.kind == after.kind == "sentence":
        return after.start - before.end <= (3 if 0 < before.line == after.line else _LARGEST_GAP)
    return after.block - before.block in (0, 1)


def threads(passages: Iterable[Passage]) -> list[Thread]:
    found: list[Thread] = []
    for passage in passages:
        if found and follows(found[-1][-1], passage) and _continues(found[-1][-1], passage):
            found[-1].append(passage)
        else:
            found.append([passage])
    return found


def _continues(before: Passage, after: Passage) -> bool:
    return after.kind != "sentence" or before.introduces or leans(after)
