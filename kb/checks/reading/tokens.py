"""Splits text into the words, names, figures and marks that the rules compare."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from kb.checks.reading import languages, marks
from kb.checks.reading.figures import PRERELEASE, Figure, find_figures
from kb.checks.reading.typography import plain
from kb.checks.reading.vocabulary import FUNCTION_WORDS, LIGHT, LIGHT_COMPOUNDS, word_key
from kb.text.words import UNSPACED, fold

# A "letter" is one character of a script without spaces; a "filler" is a function word.
Kind = Literal["word", "name", "letter", "figure", "identifier", "mark", "filler", "end"]


@dataclass(slots=True)
class Token:
    """Shared through caches: never changed once `read` has returned it."""

    kind: Kind
    key: str
    text: str
    start: int
    end: int
    line: str  # the text that `start` and `end` point into
    weight: float = 0.0  # how much content it carries
    figure: Figure | None = None
    mark: str = ""
    opens: bool = False  # first of its clause
    initial: bool = False  # first of its sentence or cell, where any word has a capital
    header: bool = False  # a column's name, put before its cell


END = Token("end", ".", "", 0, 0, "", opens=True)
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_ABBREVIATIONS = frozenset(
    {"mr", "mrs", "ms", "dr", "st", "prof", "vs", "inc", "jr", "sr", "gen", "rep", "sen", "no"}
)
_CLAUSE_WORDS = frozenset({"but", "while", "whereas", "although", "though", "because", "which", "however"})
_CONTRACTED = {"ca": "can", "wo": "will", "sha": "shall"}
_PHRASE_STARTS = frozenset(phrase[0] for phrase in marks.ENGLISH)
_FOREIGN_FILLERS = {
    language: frozenset(map(fold, words)) for language, words in languages.FUNCTION_WORDS.items()
}
_IDENTIFIER = re.compile(
    r"""https?://[!#-&*-;=?-Z_a-z~]*[\w/](?<![^\0-~])|(?<![\w-])--[A-Za-z][A-Za-z\d-]*
    |(?<![A-Za-z\d_])(?![vV]\d)(?:[A-Za-z][A-Za-z\d]+(?:[.@][a-z][A-Za-z\d_]+)+
      |[A-Za-z\d]*_[A-Za-z\d_]*[A-Za-z\d]_*|(?!USD|EUR|GBP|JPY|T\d\d:)[A-Za-z]+\d[A-Za-z\d]*)""",
    re.VERBOSE,
)
_MAY_HOLD_IDENTIFIER = re.compile(r"[A-Za-z][\d]|[.@][a-z]|_|--|://")


@cache
def _pattern(language: str) -> tuple[re.Pattern[str], list[str]]:
    table = {"ja": marks.JAPANESE, "han": marks.CHINESE}.get(language, {})
    any_mark = "|".join(table.values()) or "(?!)"
    named = "".join(f"(?P<m{n}>{pattern})|" for n, pattern in enumerate(table.values()))
    return re.compile(
        rf"{named}(?P<initials>(?:[A-Za-z]\.){{2,}})|(?P<not>n't\b)"
        rf"|(?P<word>{_LETTER}+?(?=n't\b)|{_LETTER}+(?:\+\+|#(?!\w))?)"
        rf"|(?P<kana>[ァ-ヺー]{{2,}})|(?P<filler>[ぁ-ん](?:(?!{any_mark})[ぁ-ん])*)|(?P<letter>[{UNSPACED}])"
        r"|(?P<stop>[.!?]+(?=[\"')\]]*(?:\s|$|\[))|[。\n])"
        r"|(?P<pause>[,;:()|、—]| - )|(?P<tick>`+)|(?P<sign>[<>]=?|[≤≥≈~])"
    ), list(table)


_SIGNS = {"<": "under", "<=": "at most", "≤": "at most", ">": "over", ">=": "at least", "≥": "at least"}
# Reference marks and list numbers are not content.
_NOISE = re.compile(
    r"(?<![A-Za-z_`])\[(?:\d{1,3}|注釈? ?\d+|要出典|citation needed)\]|^\d\d?[.)](?= \D)"
    r"|(?<![\w`])_(?=[A-Za-z ]+_(?![\w`]))|(?<=[A-Za-z`])_(?![\w`])",
    re.M,
)


@lru_cache(maxsize=8192)
def read(text: str) -> tuple[Token, ...]:
    """The tokens of `text`, with `END` between sentences."""
    line = plain(text)
    language = languages.language_of(text)
    rest = _NOISE.sub(lambda match: " " * len(match[0]), line)
    found: list[Token] = []
    if _MAY_HOLD_IDENTIFIER.search(rest):
        stages = {match.end() for match in PRERELEASE.finditer(rest)}  # the "rc1" of "2.0.0-rc1"
        spans = [m.span() for m in _IDENTIFIER.finditer(rest) if not _is_unit(rest, m)]
        spans = [(a, b) for a, b in spans if b not in stages or not rest[a:b].isalnum()]
        found += [Token("identifier", line[a:b].lower(), line[a:b], a, b, line, 1.0) for a, b in spans]
        rest = _blank(rest, found)
    for figure in find_figures(rest, language):
        start, end = figure.start, figure.end
        found.append(
            Token(
                "figure", figure.key, line[start:end], start, end, line, 0.3 if figure.loose else 1.0, figure
            )
        )
    found.sort(key=lambda token: token.start)
    return tuple(_join_marks(_scan(_blank(rest, found), line, language, found)))


def _is_unit(text: str, match: re.Match[str]) -> bool:
    return match[0] in ("m2", "m3", "km2") and text[: match.start()].rstrip()[-1:].isdigit()


def _blank(text: str, tokens: list[Token]) -> str:
    pieces, position = [], 0
    for token in tokens:
        start = max(token.start, position)
        pieces += [text[position:start], "\0" * (token.end - start)]
        position = max(position, token.end)
    return "".join(pieces) + text[position:]


def _scan(rest: str, line: str, language: str, found: list[Token]) -> list[Token]:
    pattern, mark_names = _pattern(language if language in ("ja", "han") else "")
    fillers = _FOREIGN_FILLERS.get(language, FUNCTION_WORDS) if language != "en" else FUNCTION_WORDS
    light = (
        {at for m in LIGHT_COMPOUNDS.finditer(rest) for at in range(*m.span())} if language == "ja" else ()
    )
    waiting = found[::-1]
    tokens: list[Token] = []
    opens = initial = True
    in_code = False
    for match in pattern.finditer(rest + "\n"):
        (start, end), group, text = match.span(), match.lastgroup or "", match[0]
        while waiting and waiting[-1].start < start:
            tokens.append(waiting.pop())
            tokens[-1].opens, opens, initial = opens, False, False
        if group in ("word", "initials"):
            token = _word(text, start, line, fillers, in_code, initial)
            opens = opens or text in _CLAUSE_WORDS
        elif group == "stop":
            last = tokens[-1] if tokens else END
            shortened = last.end == start and (
                last.text.lower() in _ABBREVIATIONS or (len(last.text) == 1 and last.text.isupper())
            )
            if last is not END and not (text == "." and (shortened or line[end + 1 : end + 2].islower())):
                tokens.append(END)
                opens = initial = True
            continue
        elif group == "pause":
            opens, initial = True, initial or text in "|:"
            continue
        elif group == "tick":
            in_code = not in_code
            continue
        elif group == "sign":
            if rest[end:].lstrip()[:1] != "\0" or (text == "~" and rest[:start].rstrip()[-1:] == "\0"):
                continue
            mark = _SIGNS.get(text, "about")
            token = Token("mark", f"~{mark}", text, start, end, line, mark=mark)
        elif group == "kana":
            token = Token("word", text.rstrip("ー"), text, start, end, line, 0.3 if text in LIGHT else 1.0)
        elif group == "letter":
            token = Token(
                "letter", text, text, start, end, line, 0.15 if text in LIGHT or start in light else 0.5
            )
        elif mark := "not" if group == "not" else "" if group == "filler" else mark_names[int(group[1:])]:
            token = Token("mark", f"~{mark}", text, start, end, line, mark=mark)
        else:
            token = Token("filler", text, text, start, end, line)
        token.opens, token.initial = opens, initial or line[start - 1 : start] == '"'
        opens = initial = False
        tokens.append(token)
    return tokens[:-1]


def _word(text: str, start: int, line: str, fillers: frozenset[str], in_code: bool, initial: bool) -> Token:
    end = start + len(text)
    lower = fold(text).replace(".", "")
    if line.startswith("n't", end):
        lower = _CONTRACTED.get(lower, lower)
    if in_code:
        return Token("identifier", word_key(lower), text, start, end, line, 1.0)
    is_acronym = len(text) > 1 and text.isupper() and lower in ("us", "who", "it", "am")
    is_label = len(text) == 1 and text.isupper() and not initial and text != "I"
    is_name = text in ("May", "Will", "Who") and not initial
    if lower in fillers and not (is_acronym or is_label or is_name):
        return Token("filler", "a" if lower == "an" else lower, text, start, end, line)
    key = word_key(lower)
    if not text.islower() and text.lower() != text:
        return Token("name", key, text, start, end, line, 0.3 if initial and key in LIGHT else 1.0)
    return Token("word", key, text, start, end, line, 0.3 if key in LIGHT else 1.0)


def _join_marks(tokens: list[Token]) -> list[Token]:
    """Makes one token of each phrase that negates or qualifies."""
    words = ["" if token.kind == "identifier" else token.text.lower() for token in tokens]
    joined: list[Token] = []
    position = 0
    while position < len(tokens):
        token, word, size, mark = tokens[position], words[position], 1, None
        following = tokens[position + 1] if position + 1 < len(tokens) else END
        if word in marks.BEFORE_FIGURE and following.figure and not following.figure.date:
            mark = None if _spans_time(words, position, following.figure) else marks.BEFORE_FIGURE[word]
        elif word in _PHRASE_STARTS and not _is_no_mark(token, following):
            for size in (4, 3, 2, 1):
                if (mark := marks.ENGLISH.get(tuple(words[position : position + size]))) is not None:
                    break
        if mark is not None:
            size = min(size, len(tokens) - position)
            end = tokens[position + size - 1].end
            text = token.line[token.start : end]
            kind: Kind = "mark" if mark else "filler"
            token = Token(kind, f"~{mark}", text, token.start, end, token.line, mark=mark, opens=token.opens)
        joined.append(token)
        position += size
    return joined


def _spans_time(words: list[str], position: int, figure: Figure) -> bool:
    """As in "dredged over three weeks", but not "for over three weeks" or "over three weeks ago"."""
    if words[position] != "over" or not figure.unit or figure.unit.measure not in ("time", "age"):
        return False
    return not marks.BESIDE_DURATION & {*words[position - 1 : position], *words[position + 2 : position + 3]}


def _is_no_mark(token: Token, following: Token) -> bool:
    """As in "No. 5", "Theresa May" and "all-time"."""
    if token.text.lower() == "no" and following.figure and token.line[token.end : token.end + 1] == ".":
        return True
    if token.text.istitle() and not token.initial:
        return True
    if token.line.startswith("up to ", token.start):
        return not re.match(
            r"\W?\d|an? |about|around|half|one|t(?:w|en|hr|hi|hou)|f[oi]|s[ie]|e[il]|nin",
            token.line[token.end + 4 :],
        )
    return token.line[token.end : token.end + 1] == "-" and token.text.lower() not in ("not", "no", "never")


def excerpt(tokens: tuple[Token, ...], first: int, last: int | None = None, margin: int = 0) -> str:
    """The text from one token to another, with up to `margin` more of the same sentence on each side."""
    last = first if last is None else last
    line = tokens[first].line
    for _ in range(margin):
        first -= first > 0 and tokens[first - 1].line is line
        last += last + 1 < len(tokens) and tokens[last + 1].line is line
    return line[tokens[first].start : tokens[last].end] if tokens[last].line is line else tokens[first].text
