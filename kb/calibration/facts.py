"""What a statement says, as the score reads it.

This shares nothing with kb.checks on purpose: a fault that the gate cannot see must still cost points.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

from kb.text.words import STOPWORDS, UNSPACED, stem, terms


def _spellings(table: str) -> dict[str, str]:
    """Rows such as "kg kilogram", separated by commas: each spelling, with its row's first."""
    return {word: row.split()[0] for row in table.split(",") for word in row.split()}


_NUMBER_WORDS = _spellings(
    "2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, 11 eleven, 12 twelve, 20 twenty"
)
_UNITS = _spellings(
    """mg milligram, g gram グラム, kg kilogram キログラム, t tonne ton トン, lb pound, oz ounce,
    ml millilitre milliliter, l litre liter, mm millimetre millimeter, cm centimetre centimeter,
    m metre meter メートル, km kilometre kilometer キロメートル, ft foot feet, inch inches, mi mile,
    ms millisecond, sec second 秒, min minute 分, h hour 時間, day 日, week 週, month 月, year 年,
    % percent パーセント, kb kilobyte, mb megabyte, gb gigabyte, °c, °f,
    thousand 千, million, billion, 万, 億, € euro ユーロ, $ dollar ドル, ¥ yen 円"""
)
# Small words that turn a statement round, or limit it.
_MARKS = _spellings(
    """may might could possibly perhaps, must shall, should, only solely のみ, always,
    usually typically often, before earlier 以前, after later 以後, more greater higher above 以上,
    less fewer lower below 以下, at-most up-to, at-least, approximately roughly 約,
    increas rose rise 増加, decreas fell fall 減少"""
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|neither|nor|cannot|without|nothing|nobody)\b|n['’]t\b|ない|なかった|ません"
)
_CONNECTIVES = frozenset(
    """addition additionally although because further furthermore however moreover notably since therefore
    though thus whereas no never none neither nor cannot without""".split()  # noqa: SIM905
)
_JOINERS = frozenset({"and", "or", ",", ";", "|", "、", "と", "や", "および"})
_COPULAS = frozenset({"is", "are", "was", "were"})
_LONGEST_PHRASE = 6
_KATAKANA = "\u30a1-\u30fa\u30fc"
_QUANTITY = re.compile(
    rf"(?:(?<![\w.)\]-])(-))?([$€¥]?)(\d+(?:[.:]\d+)*)[ -]?"
    rf"(°?[a-z]+|%|[{_KATAKANA}]+|時間|[千万億円年月週日分秒])?"
)
_WORD = re.compile(
    rf"`[^`]+`|[{_KATAKANA}]+|[\u3041-\u3096]+|[^\W\u3041-\u30ff\x00-\u2fff]+|[^\W{UNSPACED}]+|[.!?:;|,、]"
)


@dataclass(frozen=True, slots=True)
class Facts:
    text: str
    words: tuple[str, ...]  # in order, with the commas
    terms: frozenset[str]
    quantities: frozenset[tuple[str, str]]  # the number, and its unit or ""
    names: frozenset[str]  # as terms
    marks: frozenset[str]
    negations: int


@lru_cache(maxsize=20_000)
def read_facts(text: str) -> Facts:
    plain = unicodedata.normalize("NFKC", text)
    lower = re.sub(r"(?<=\d),(?=\d{3}\b)", "", plain.lower())
    lower = re.sub(r"[a-z]+", lambda word: _NUMBER_WORDS.get(word[0], word[0]), lower)
    quantities = {
        (sign + number, _UNITS.get(currency or unit) or _UNITS.get(unit.removesuffix("s"), ""))
        for sign, currency, number, unit in _QUANTITY.findall(lower)
    }
    joined = re.sub(r"\b(at|up) (most|least|to)\b", r"\1-\2", lower)
    small = re.findall(r"[a-z]+(?:-(?:most|least|to))?|のみ|以[上下前後]|約(?=\d)|増加|減少", joined)
    marks = {mark for word in small if (mark := _MARKS.get(word) or _MARKS.get(stem(word)))}
    # Hiragana is mostly grammar, like the stop words of English.
    content = re.sub("[\u3041-\u3096]+", " ", re.sub(r"[a-z]+", _unless_connective, lower))
    words = _WORD.findall(plain)
    names = [word for previous, word in pairwise([".", *words]) if _is_name(word, previous)]
    found = frozenset(terms(content))
    return Facts(
        text,
        tuple(word.lower() for word in words if word not in ".!?"),
        found,
        frozenset(quantities),
        found.intersection(terms(" ".join(names))),
        frozenset(marks),
        len(_NEGATION.findall(lower)),
    )


def swaps_roles(old: Facts, new: Facts) -> bool:
    """Whether two phrases have changed places around the same words, as in "A bought B" and "B bought A"."""
    a, b = old.words, new.words
    for i, j in product(range(1, len(a)), range(1, len(b))):
        if a[i] != b[j] or a[i - 1] == b[j - 1]:
            continue
        for length, (one, other) in enumerate(zip(a[i:], b[j:], strict=False), 1):
            if one != other:
                break
            between = a[i : i + length]
            first, second = _moved(a[:i], b[j + length :]), _moved(b[:j], a[i + length :])
            is_new = first and second and " ".join((*second, *between, *first)) not in " ".join(a)
            if is_new and not _is_symmetric(between):
                return True
    return False


def _moved(before: tuple[str, ...], after: tuple[str, ...]) -> tuple[str, ...]:
    """The phrase that ends `before` and begins `after`, if there is one."""
    phrases = (after[:size] for size in range(1, _LONGEST_PHRASE + 1) if before[-size:] == after[:size])
    return next((each for each in phrases if any(word.isalnum() and _is_content(word) for word in each)), ())


def _is_symmetric(between: tuple[str, ...]) -> bool:
    """The items of a list may change places, and so may the two sides of "is"."""
    kept = [word for word in between if word not in ("the", "a", "an")]
    return _COPULAS.issuperset(kept) or _JOINERS.issuperset((kept[0], kept[-1]))


def _is_content(word: str) -> bool:
    return word not in STOPWORDS and word not in _CONNECTIVES


def _unless_connective(word: re.Match[str]) -> str:
    return "" if word[0] in _CONNECTIVES else word[0]


def _is_name(word: str, previous: str) -> bool:
    if word[0] == "`" or re.fullmatch(f"[{_KATAKANA}]{{3,}}", word):
        return True
    return word[0].isupper() and previous not in ".!?:;|" and _is_content(word.lower())
