"""The terms of a text, and what each term of a question is worth."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from kb.text.words import fold, terms

_HAN = re.compile("[\u3400-\u9fff]")
_HIRAGANA = re.compile("[\u3041-\u309f]")
# Words that shape a question and name nothing that a source must mention.
_ASKING = frozenset(
    terms(
        """according anything called compare describe difference example explain give happen kind know me mean my
        name please say sort something tell thing type us"""
    )
)
_ASKING_JA = re.compile(
    "について|教えて(?:ください|下さい)?|でしょうか|ですか|ますか|どのような|どんな|どちら|どこ|いつ|いくつ|なぜ|[何誰]"
)
# "How tall", "what colour": an answer gives the height or the colour, and seldom the word.
_ASKED_FOR = re.compile(r"\b(?i:how|what|which) ([a-z]+)")
_PREFIX = 5
# Counted as if the wiki had this many more entries, so that no term is worthless in a wiki of one note.
_UNSEEN_ENTRIES = 20


def search_terms(text: str) -> list[str]:
    """A Han character is often a word by itself, so each counts beside the pairs."""
    found = terms(text)
    return found if text.isascii() else found + _HAN.findall(fold(text))


@lru_cache(maxsize=20_000)
def term_set(text: str) -> frozenset[str]:
    """The terms, their prefixes and their phrases."""
    found = search_terms(text)
    return phrases(text).union(found, map(prefix, found))


def prefix(term: str) -> str:
    """Joins what the stemmer leaves apart: "invent" and "inventor", and most forms in other languages."""
    return f"{term[:_PREFIX]}*" if len(term) >= _PREFIX and term.isalpha() else term


def phrases(text: str) -> frozenset[str]:
    return frozenset(map(" ".join, pairwise(terms(text))))


def question_terms(question: str) -> list[str]:
    found = [term for term in search_terms(_ASKING_JA.sub(" ", question)) if term not in _ASKING]
    return list(dict.fromkeys(found or search_terms(question)))


def weigh(question: str, frequencies: Mapping[str, int], entries: int) -> dict[str, float]:
    asked_for = terms(" ".join(_ASKED_FOR.findall(question)))
    return {
        term: (0.5 if term in asked_for else _share(term))
        * math.log((entries + _UNSEEN_ENTRIES) / (count + 0.5))
        for term, count in frequencies.items()
    }


def name_key(title: str) -> str:
    """A title as running text would mention it: "Quay (harbour)" and "Quay, Leith" are both "quay"."""
    return " ".join(terms(re.split(r"\s\(|（|,\s", title)[0]))


def _share(term: str) -> float:
    """Hiragana mostly spell grammar, and a lone Han character is counted in its pairs as well."""
    if term.isascii():
        return 1.0
    if len(term) == 1 and _HAN.match(term):
        return 0.5
    return 0.4 if _HIRAGANA.search(term) else 1.0
