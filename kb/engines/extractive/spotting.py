"""Finds where a sentence names a topic, and whether it is about that topic or only mentions it."""

import re
from typing import NamedTuple

from kb.engines.extractive import vocabulary as words
from kb.engines.extractive.candidates import Candidate
from kb.engines.extractive.names import HAS_UNSPACED, TOKEN, Key, key_of, singular, unqualified
from kb.text.words import fold

# "In 1890, the " or "The jib of the ": what may stand before the thing a sentence is about.
_BEFORE = re.compile(
    r"(?:(?:In|On|At|By|After|Before|During|Since|From|Under|As|When|If|Although) [^,]{1,60}, )?"
    r"(?:(?:[Tt]he|[Aa]n?) [a-z]+ of )?(?:(?:[Tt]he|[Aa]n?|Each|Every|All) )?[\"“`]?"
)
_AFTER = re.compile(
    r"[\"”`]?(?: file)?(?: \([^()]{1,80}\))?(?:(['’]s? |, (?:an?|the|which|who) )| ([a-z]+)\b)"
)
_JAPANESE_BEFORE = re.compile("(?:[^、は]{1,20}、)?「?")
_JAPANESE_AFTER = re.compile("」?(?:（[^（）]{1,80}）)?(?:(?:の[^、。はが]{1,8})?(?:とは|では|には|は)|が)")
_PREDICATE = words.VERBS | {"also", "then", "now", "later", "never", "still", "often", "first"}
_AFTER_NOUN = _PREDICATE | {"of", "and", "or", "which", "in", "for"}


class Spot(NamedTuple):
    topic: Candidate
    about: bool  # it is the sentence's grammatical subject


class Spotter:
    def __init__(self, known: dict[Key, Candidate]) -> None:
        self._known = known
        self._longest: dict[str, int] = {}
        for key in known:
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))
        # Without spaces a name may end inside a run of letters, so the few sure ones are sought whole.
        self._unspaced = [
            (fold(unqualified(topic.name)), topic)
            for topic in dict.fromkeys(known.values())
            if topic.origin in ("subject", "wanted") and HAS_UNSPACED.search(topic.name)
        ]

    def spots(self, text: str) -> list[Spot]:
        """The longest names in the text, from left to right."""
        key = key_of(text)
        starts = [i for i, word in enumerate(key) if word in self._longest]
        tokens = list(TOKEN.finditer(text)) if starts else []
        found: list[Spot] = []
        free = 0
        for i in starts:
            for end in range(min(len(key), i + self._longest[key[i]]), i, -1) if i >= free else ():
                topic = self._known.get(key[i:end])
                if topic and _is_spelled(topic, tokens[i][0]):
                    found.append(Spot(topic, _is_about(text, tokens[i].start(), tokens[end - 1].end())))
                    free = end
                    break
        if self._unspaced:
            folded = fold(text)
            seen = {spot.topic for spot in found}
            found += [Spot(t, False) for name, t in self._unspaced if name in folded and t not in seen]
        return found


def _is_spelled(topic: Candidate, first: str) -> bool:
    """ "WHO" is not "who"."""
    if not first.islower():
        return True
    if topic.origin == "name":
        return False
    return not any(singular(alias) == first for alias in topic.aliases if alias.isupper())


def _is_about(text: str, start: int, end: int) -> bool:
    if start > 100:
        return False
    if _JAPANESE_AFTER.match(text, end):
        return bool(_JAPANESE_BEFORE.fullmatch(text, 0, start))
    after = _AFTER.match(text, end)
    if not after or not _BEFORE.fullmatch(text, 0, start):
        return False
    word = after[2]
    if after[1] or word in _PREDICATE or word.endswith(("ed", "ly")):
        return True
    # "The tide gauge reads low" has a verb here; "Tide gauge readings are" has a noun.
    following = text[after.end() :].split(maxsplit=1)[:1]
    is_noun = not following or following[0] in _AFTER_NOUN or not following[0][0].isalnum()
    return word.endswith("s") and word not in words.FUNCTION_WORDS and not is_noun
