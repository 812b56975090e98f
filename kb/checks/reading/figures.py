"""Finds quantities, versions, dates and times, however they are written."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from kb.checks.reading.dates import Date, find_dates
from kb.checks.reading.times import find_times
from kb.checks.reading.units import UNITS, Unit, find_unit, may_be_same


@dataclass(frozen=True, slots=True)
class Figure:
    start: int
    end: int
    value: Fraction
    kind: Literal["number", "version", "time", "month", "day", "weekday"] = "number"
    unit: Unit | None = None
    digits: str = ""  # where the spelling matters: version 3.10 is not 3.1
    date: Date | None = None  # the whole of which this is the year, month or day
    spelled: bool = False
    loose: bool = False  # "one", "first", "half": as often a manner of speaking as a count
    borrowed: bool = False  # its unit is that of the next figure
    is_share: bool = False  # "half" or "a quarter", but not "the first half"

    @property
    def key(self) -> str:
        family = self.kind if self.kind in ("month", "weekday") else ""
        return f"#{family}{self.digits or abs(self.value)}"

    @property
    def is_year(self) -> bool:
        return (
            self.kind == "number"
            and not self.unit
            and self.value.denominator == 1
            and 1000 < self.value < 2100
        )

    @property
    def amount(self) -> Fraction:
        return self.value * self.unit.size if self.unit else self.value

    @property
    def percentage(self) -> Fraction | None:
        """50 for both "50%" and "half"."""
        if self.unit:
            return self.amount if self.unit.measure == "percent" else None
        return self.value * 100 if self.is_share else None

    def equals(self, other: "Figure") -> bool:
        """The same value, and the same unit if both have one."""
        if self.unit and other.unit:
            if self.unit.measure == other.unit.measure:
                return self.amount == other.amount
            return self.value == other.value and may_be_same(self.unit, other.unit)
        if self.percentage and self.percentage == other.percentage:
            return True
        return self.value == other.value and self.key == other.key


def are_alike(one: Figure, other: Figure) -> bool:
    if one.loose or other.loose or one.kind != other.kind or one.is_year != other.is_year:
        return False
    return not one.unit or not other.unit or one.unit.measure == other.unit.measure


_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"""
_RANKS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth
fiftieth sixtieth seventieth eightieth ninetieth"""
_VALUES = [*range(20), *range(20, 100, 10)]
_CARDINALS = dict(zip(_SMALL.split(), _VALUES, strict=True))
_ORDINALS = dict(zip(_RANKS.split(), _VALUES, strict=True))
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7}
_SCALES |= {"billion": 10**9, "trillion": 10**12}
_FOREIGN_SCALES = dict.fromkeys(("millionen", "millions", "millones", "milioni", "milhões", "млн"), 10**6)
_FOREIGN_SCALES |= dict.fromkeys(("milliarden", "milliards", "milliard", "miliardi", "млрд"), 10**9)
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_PARTS = {"half": 2, "halve": 2, "quarter": 4} | {word: n for word, n in _ORDINALS.items() if 2 < n <= 10}
_KANJI = {digit: n for n, digit in enumerate("〇一二三四五六七八九")}
_KANJI_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "億": 10**8, "亿": 10**8, "兆": 10**12}
_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}

_WORD = "|".join(sorted([*_CARDINALS, *_SCALES], key=len, reverse=True))
_DIGITS = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
_COUNTERS = "人つ年回台匹頭本個枚件倍円歳日月名度割種階番点羽冊社国世週時分秒代機隻両色次位条章線かヶカ%"
_STAGES = {"alpha": "a", "beta": "b"}
PRERELEASE = re.compile(
    r"(?P<release>\d+(?:\.\d+)+)"
    r"(?P<stage>(?i:[-.]?(?:alpha|beta|rc|dev|pre|preview|post|canary|nightly|snapshot)(?:[-.]?\d+)?"
    r"|[ ](?:alpha|beta|rc)[ ]?\d\d?)|[ab]\d+)(?![A-Za-z\d])"
)
_NUMBER = re.compile(
    rf"""(?P<era>{"|".join(_ERAS)})(?P<reign>\d{{1,2}}|元)年
    |(?<![A-Za-z_\d.])[vV]?{PRERELEASE.pattern}
    |(?P<bc>紀元前\ ?|\bBCE?\ (?=\d{{1,4}}\b))?(?P<currency>(?:US|[AC])?\$|[€£¥₹]|\b(?:USD|EUR|GBP|JPY|CHF)\ ?)?
     (?P<sign>(?:(?<![\w)%°.+\-/])(?<!\d\ )|(?<=[ぁ-ん]))-|\bminus\ |マイナス|[▲△▼])?(?P<late>[$€£¥])?
     (?<![A-Za-z_\d])(?:
        [vV]?(?P<version>\d+(?:\.\d+){{2,}}|\d\d?(?::\d\d){{1,2}}(?!\d))
       |(?:(?P<whole>\d+)\ )?(?P<over>\d\d?)/(?P<under>[1-9]\d?)(?![\d/])
       |(?P<kanji>(?:(?:{_DIGITS})[十百千万億亿兆]+)+(?:{_DIGITS})?
           |(?<![数何唯統同均第])[一二三四五六七八九十百千][〇一二三四五六七八九十百千万億兆]*(?=[{_COUNTERS}])
           |(?<=第)[一二三四五六七八九十]+)
       |[vV]?(?P<digits>{_DIGITS}|(?<![\w.)\]])\.\d+)(?P<power>[eE][-+]?\d\d?\b)?(?P<rank>(?:st|nd|rd|th)\b)?
     )
    |(?<![A-Za-z])(?i:
        (?P<count>a|one|two|three|four|five)[ -](?P<part>{"|".join(_PARTS)})s?(?:(?<=s)|(?<=half)|(?=\ of\b))
       |(?P<ordinal>(?:(?:twenty|thirty|forty|fifty)-)?(?:{"|".join(_ORDINALS)}))
       |(?P<words>(?:{_WORD})(?:(?:[ -]|(?<=hundred)\ and\ )(?:{_WORD})\b)*)
       |(?P<idiom>half|twice|both)
     )(?![A-Za-z])""",
    re.VERBOSE,
)
_HINT = re.compile(
    rf"[\d〇一二三四五六七八九十百千元]|\b(?:{_WORD}|{'|'.join(_ORDINALS)}|hal[fv]|twice|both|quarter)"
)
_SCALE = re.compile(rf"[ -]?({'|'.join([*_FOREIGN_SCALES, *_SCALES])})\b|(k|K|mn?|M|bn?|B|tn)\b", re.I)
_WIDE_UNITS = "|".join(sorted((u for u in UNITS if u[0] > "\u3000"), key=len, reverse=True))
_UNIT_WORD = r"[A-Za-zμ]+(?:/[a-z]\b|[23]\b)?"
_UNIT = re.compile(
    rf"[ -]?(?:({_WIDE_UNITS}|[%€£$]|° ?[CF](?![a-z])|°|B\.C\.(?:E\.)?|A\.D\.)"
    rf"|({_UNIT_WORD})([ -]{_UNIT_WORD})?( {_UNIT_WORD})?)"
)
_RANGE = re.compile(r" ?(?:-|~|to|and|or|から) ?")
_COMMA_DECIMAL = re.compile(r"(?<![\d.,])\d{1,3}(?:[. ]\d{3})+(?:,\d+)?(?![\d.]\d)|(?<![\d.,])\d+,\d+")
_IDIOMS = {"half": Fraction(1, 2), "twice": Fraction(2), "both": Fraction(2)}
_WHICH_HALF = re.compile(r"(?:first|second|last|latter)[ -]$", re.I)
_DURATIONS = ("time", "age")
_AND_A_HALF = re.compile("半(?![ば期分数減額導島])")
_LONGEST = 60  # digits; more is an identifier, and Python refuses to convert thousands


def find_figures(text: str, language: str = "en") -> list[Figure]:
    """In order. `text` is `plain`."""
    figures: list[Figure] = []
    rest = text
    for start, end, kind, value, date in find_dates(text, language):
        figures.append(Figure(start, end, Fraction(value), kind, date=date))
        rest = rest[:start] + "\0" * (end - start) + rest[end:]
    for start, end, clock in find_times(rest):
        figures.append(Figure(start, end, Fraction(0), "time", digits=clock))
        rest = rest[:start] + "\0" * (end - start) + rest[end:]
    if language in ("de", "fr", "es", "it", "pt", "nl", "cyrillic"):
        rest = _COMMA_DECIMAL.sub(lambda m: m[0].translate({46: 44, 32: 44, 44: 46}), rest)
    if _HINT.search(rest.lower()):
        figures.extend(_share_units(_join_parts(_numbers(rest), text), text))
    return sorted(figures, key=lambda figure: figure.start)


def _numbers(text: str) -> Iterator[Figure]:
    position = 0
    while match := _NUMBER.search(text, position):
        position = match.end()
        if len(match[0]) <= _LONGEST and not text.startswith("十分", match.start()):
            figure = _figure(match)
            position = figure.end
            yield figure
        elif len(match[0]) > _LONGEST:
            yield Figure(*match.span(), Fraction(0), "version", digits=match[0])


def _figure(match: re.Match[str]) -> Figure:
    text, (start, end) = match.string, match.span()
    if match["era"]:
        return Figure(start, end, Fraction(_ERAS[match["era"]] + int(match["reign"].replace("元", "1"))))
    if match["release"]:
        stage = re.sub("alpha|beta|[-. ]", lambda word: _STAGES.get(word[0], ""), match["stage"].lower())
        return Figure(start, end, Fraction(0), "version", digits=match["release"] + stage)
    if match["version"]:
        return Figure(start, end, Fraction(0), "version", digits=match["version"].removeprefix("0"))
    value = _value(match)
    currency = (match["currency"] or match["late"] or "").strip()
    scale = _SCALE.match(text, end)
    if scale and (scale[1] or currency or scale[2] in ("k", "M", "bn")):
        value *= (_SCALES | _FOREIGN_SCALES | _SHORT_SCALES).get((scale[1] or scale[2]).lower(), 1)
        end = scale.end()
    unit = UNITS.get(currency)
    if not unit and not match["idiom"]:
        unit, end = _unit(text, end)
    if match["bc"]:
        unit = UNITS["century bc" if unit == UNITS["century"] else "BC"]
    if unit == UNITS["年"] and text[end - 1] == "年" and value > 300:
        unit = None  # a year of the calendar
    if unit and unit.measure in _DURATIONS and _AND_A_HALF.match(text, end):
        value, end = value + Fraction(1, 2), end + 1
    digits = match["digits"] or ""
    exact = not unit and end == match.end() and re.fullmatch(r"\d+\.\d+0", digits) and value.denominator > 1
    spelled = not any(map(str.isdigit, match[0]))
    loose = (
        spelled and bool(value <= 1 or match["idiom"] or match[0].lower() == "second") and not match["part"]
    )
    return Figure(
        start,
        end,
        -value if match["sign"] else value,
        "number",
        unit,
        digits if exact else "",
        None,
        spelled,
        loose,
        is_share=spelled and 0 < value < 1 and not _WHICH_HALF.search(text, max(0, start - 8), start),
    )


def _value(match: re.Match[str]) -> Fraction:
    if match["digits"]:
        return Fraction(match["digits"].replace(",", "") + (match["power"] or ""))
    if match["over"]:
        return int(match["whole"] or 0) + Fraction(int(match["over"]), int(match["under"]))
    if match["kanji"]:
        return _kanji_value(match["kanji"])
    if match["part"]:
        return Fraction(_CARDINALS.get(match["count"].lower(), 1), _PARTS.get(match["part"].lower(), 1))
    if match["idiom"]:
        return _IDIOMS.get(match["idiom"].lower(), Fraction(2))
    total = group = 0
    for word in re.split("[ -]", (match["words"] or match["ordinal"]).lower()):
        if word in ("hundred", "dozen"):
            group = (group or 1) * _SCALES[word]
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _CARDINALS.get(word) or _ORDINALS.get(word, 0)
    return Fraction(total + group)


def _kanji_value(text: str) -> Fraction:
    total = group = current = Fraction(0)
    for piece in re.findall(r"[\d,.]+|.", text):
        scale = _KANJI_SCALES.get(piece)
        if not scale:
            current = current * 10 + _KANJI[piece] if piece in _KANJI else Fraction(piece.replace(",", ""))
        elif scale < 10**4:
            group, current = group + (current or 1) * scale, Fraction(0)
        else:
            total, group, current = total + (group + current or 1) * scale, Fraction(0), Fraction(0)
    return total + group + current


def _unit(text: str, position: int) -> tuple[Unit | None, int]:
    match = _UNIT.match(text, position)
    if not match:
        return None, position
    if match[1]:
        return UNITS[match[1]], match.end()
    if match[2] == "s" and text[position] == "s" and text[position - 1] == "0":
        return None, match.end(2)  # the 1990s
    if "/" in match[2] and not find_unit(match[2]):
        amount = match[2].partition("/")[0]
        if unit := find_unit(amount):
            return unit, match.start(2) + len(amount)
        return Unit(match[2], Fraction(1)), match.end(2)  # any rate is at least unlike the others
    for group in (4, 3, 2):
        if match[group] and (unit := find_unit(text[match.start(2) : match.end(group)])):
            return unit, match.end(group)
    return None, position


def _join_parts(figures: Iterable[Figure], text: str) -> list[Figure]:
    """Makes one figure of "two and a half years", and of "1 hour 30 minutes"."""
    joined: list[Figure] = []
    for part in figures:
        if joined and (value := _sum(joined[-1], part, text)):
            whole = joined.pop()
            part = replace(whole, end=part.end, value=value, unit=whole.unit or part.unit, loose=False)
        joined.append(part)
    return joined


def _sum(whole: Figure, part: Figure, text: str) -> Fraction | None:
    gap = text[whole.end : part.start]
    if gap == " and " and text.startswith("a half", part.start) and not (whole.unit and part.unit):
        return whole.value + part.value
    if gap not in ("", " ", " and ") or not whole.unit or not part.unit:
        return None
    fits = whole.unit.measure == part.unit.measure in _DURATIONS and 0 < part.amount < whole.unit.size
    return whole.value + part.amount / whole.unit.size if fits else None


def _share_units(figures: list[Figure], text: str) -> list[Figure]:
    """In "20 to 30 km" both are kilometres, and "1914-18" ends in 1918."""
    for n in range(len(figures) - 1):
        low, high = figures[n], figures[n + 1]
        if low.kind != "number" or high.kind != "number" or not _RANGE.fullmatch(text, low.end, high.start):
            continue
        is_year = low.is_year and low.end - low.start == 4
        if is_year and high.end - high.start == 2 and not high.unit and text[low.end] == "-":
            if high.value > low.value % 100:
                figures[n + 1] = replace(high, value=low.value // 100 * 100 + high.value)
        elif not (is_year and high.value < low.value):
            scale = re.search("|".join([*_SCALES, "万", "億"]), text[high.start : high.end])
            factor = (_SCALES | _KANJI_SCALES)[scale[0]] if scale else 1
            value = low.value * factor if low.value * factor < high.value else low.value
            figures[n] = replace(low, value=value, unit=low.unit or high.unit, borrowed=not low.unit)
    return figures
