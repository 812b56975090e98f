"""Reads what an amount is counted by: the "per day" of "£12 per day"."""

import re
from functools import lru_cache

from kb.checks.reading.units import UNITS, find_unit
from kb.checks.reading.vocabulary import FUNCTION_WORDS

OTHER = "item"  # per person, per vessel: too many words say the same for them to be told apart

_PERIODS = {
    "second": "s sec 秒",
    "minute": "min 分",
    "hour": "h hr hourly 時間 時",
    "day": "d daily diem night nightly 日 泊",
    "week": "wk weekly 週間 週",
    "month": "mo monthly か月 ヶ月 カ月 月",
    "quarter": "quarterly",
    "year": "y yr yearly annual annually annum 年間 年",
}
_PERIOD_OF = {word: period for period, words in _PERIODS.items() for word in (period, *words.split())}
_WIDE = "|".join(sorted((w for w in {*_PERIOD_OF, *UNITS} if w[0] > "\u3000"), key=len, reverse=True))
_SPANS = "minute|hour|day|night|week|month|year"
_AFTER = re.compile(
    rf"""(?:/|[ -]per[ -](?:(?:square|cubic|calendar|working|business|full)\ )?)(?P<by>[A-Za-zμ]+|{_WIDE})
    |\ (?:an?|each|every)\ (?P<span>{_SPANS})\b(?!-|\ (?:later|earlier|ago|before|after|apart|and\ a\ half))
    |\ (?P<adverb>hourly|daily|nightly|weekly|monthly|quarterly|yearly|annually)\b""",
    re.VERBOSE,
)
_COUNTED = re.compile(r" ([a-z]+)\b")
_BEFORE = re.compile(
    rf"(?:毎([秒分時日週月年])|([時日週月年])[額給収]|(?<![\d.])[1一]({_WIDE})(?:あたり|当たり|につき))[はで約、 ]*$"
)
_WORD = re.compile(rf"[A-Za-zμ]+|{_WIDE}")
_EACH = re.compile(
    r"\b(?:per|each|every|apiece)\b|\d(?: \w+)? an? |/|あたり|当たり|につき|ごと", re.IGNORECASE
)
_MOST_WORDS = 2  # between a number and its rate, as in "4 return trips a day"


def rates_of(line: str, start: int, end: int, has_unit: bool) -> frozenset[str]:
    """Of the figure at this span."""
    before = None if line.isascii() else _BEFORE.search(line, max(0, start - 12), start)
    rates = {_name(before[before.lastindex or 0])} if before else set()
    position = end
    for _ in range(_MOST_WORDS):
        word = _COUNTED.match(line, position)
        if word and word[1] not in FUNCTION_WORDS and not _AFTER.match(line, position):
            position = word.end()
    while match := _AFTER.match(line, position):
        by = match[match.lastgroup or 0]
        is_adjective = match["adverb"] and position == end and not has_unit  # "two weekly papers"
        is_choice = match[0][0] == "/" and _name(by) == OTHER and not has_unit  # "3 input/output ports"
        if is_adjective or is_choice or by in ("the", "cent", "se"):
            break
        rates.add(_name(by))
        position = match.end()
    return frozenset(rates)


def _name(word: str) -> str:
    lower = word.lower()
    if period := _PERIOD_OF.get(lower) or (len(word) > 3 and _PERIOD_OF.get(lower.removesuffix("s"))):
        return period
    unit = find_unit(word)
    return f"{unit.size} {unit.measure}" if unit and unit.measure != "people" else OTHER


def conflict(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one - other - {OTHER} and other - one - {OTHER})


@lru_cache(maxsize=64)
def rates_named(text: str) -> frozenset[str]:
    """All that a text could be giving apart from the figure, as in "the daily fee is £12"."""
    names = {_name(word) for word in _WORD.findall(text) if word not in ("s", "d") or f"/{word}" in text}
    return frozenset(names - {OTHER} | ({OTHER} if _EACH.search(text) else set()))
