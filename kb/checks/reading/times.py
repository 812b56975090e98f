"""Finds times of day, and reads them on the 24-hour clock."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Time(NamedTuple):
    start: int
    end: int
    clock: str  # as "14:00"


_ENGLISH = "one two three four five six seven eight nine ten eleven twelve"
_KANJI = "一 二 三 四 五 六 七 八 九 十 十一 十二"
_HOURS = {word: n for words in (_ENGLISH, _KANJI) for n, word in enumerate(words.split(), 1)}
_HALF = r"\ ?(?:[ap]\.m\b\.?|[ap]m(?![a-z]))"
_TO = r"\ ?(?:-|~|to|until|and|or|から)\ ?"
_TIME = re.compile(
    rf"""(?P<before>午[前後])?(?:(?<![A-Za-z\d_$£€¥十])|(?<=\0T))(?<!\d[.,:])
    (?P<hour>[01]?\d|2[0-4]|{"|".join(_HOURS)})
    (?::(?P<minute>[0-5]\d)(?P<second>:[0-5]\d)?(?!:?\d)
      |(?:\.(?P<dotted>[0-5]\d))?(?={_HALF}|{_TO}\d\d?(?:[:.]\d\d)?{_HALF}|[-~]\d\d?時(?!間))
      |\ o'clock
      |時(?![間代期的点限])(?:(?P<thirty>半)|(?P<counted>[0-5]?\d)分)?)
    (?P<after>{_HALF})?""",
    re.VERBOSE | re.IGNORECASE,
)
_HINT = re.compile(r"\d:\d|時|clock|[ap]\.?m\b", re.IGNORECASE)
_RANGE = re.compile(_TO, re.VERBOSE)
_LATE = re.compile(r"afternoon|evening|night|(?<!\d)(?<!\d )\bp\.?m\b|午後(?!\d)|[夜晩夕]", re.IGNORECASE)


def find_times(text: str) -> Iterator[Time]:
    matches = list(_TIME.finditer(text)) if _HINT.search(text) else []
    matches = [match for match in matches if match[0] != "一時"]  # "for a while"
    for n, match in enumerate(matches):
        hour, late = _hour(match), _is_late(match)
        if late is None and 0 < hour <= 12:
            late = _shared_half(matches, n)
        if late is not None and hour <= 12:
            hour = hour % 12 + 12 * late
        minute = int(match["minute"] or match["dotted"] or match["counted"] or (30 if match["thirty"] else 0))
        yield Time(*match.span(), f"{hour}:{minute:02}{(match['second'] or '').removesuffix(':00')}")


def _hour(match: re.Match[str]) -> int:
    return int(match["hour"]) if match["hour"].isdecimal() else _HOURS.get(match["hour"].lower(), 0)


def _is_late(match: re.Match[str]) -> bool | None:
    half = (match["before"] or match["after"] or "").strip().lower()
    return half.startswith(("p", "午後")) if half else None


def _shared_half(matches: list[re.Match[str]], n: int) -> bool | None:
    """In "2 to 4 pm" and "午後2時から4時" both are in the afternoon; in "9 to 5 pm" only one is."""
    for first, last in ((n, n + 1), (n - 1, n)):
        if first < 0 or last == len(matches):
            continue
        low, high = matches[first], matches[last]
        late = _is_late(high if first == n else low)
        if late is not None and _RANGE.fullmatch(low.string, low.end(), high.start()):
            return late != (_hour(low) % 12 > _hour(high) % 12)
    return None


def may_mean(written: str, text: str, clock: str) -> bool:
    """Whether a time such as "9:30" is this later one, because its text speaks of the evening."""
    match = _TIME.fullmatch(written)
    if not match or _is_late(match) is not None or written[0] == "0" or not _LATE.search(text):
        return False
    return any(time.clock == clock for time in find_times(f"{written} pm"))
