"""Tells a number that names a thing, as in "Berth 2", from one that counts things."""

import re

from kb.checks.reading.passages import Text
from kb.checks.reading.tokens import Token
from kb.checks.reading.vocabulary import word_key

_NUMBERED = """step stage phase part chapter section paragraph clause article rule item page line figure fig
table appendix annex volume issue version level grade class type tier zone room floor gate berth pier dock
platform track route terminal building unit block lane option question note episode season round exhibit"""
_NOUNS = frozenset(map(word_key, _NUMBERED.split()))
_SIGN_BEFORE = re.compile(r"(?:\b[Nn]o\. ?|[#§第図表] ?|ステップ ?|手順 ?)$")
_SIGN_AFTER = re.compile(r"番|号")
_HEADING = re.compile(r"\d+(?:(?:\.\d+)+\.?|[.):]) ?[^\d\sa-z]")
_ORDINAL = re.compile(r"(?:st|nd|rd|th)$", re.IGNORECASE)
_COUNTER = re.compile(r"[つ個本台基隻件枚冊匹頭社](?!目)|[かヶカ箇]所")
_PLURALS = frozenset({"people", "children", "men", "women", "staff", "crew"})
_JOINTS = frozenset({"and", "or", "to"})
_REACH = 3  # words from a number to what it counts


def counted(text: Text, at: int) -> list[Token]:
    """The words that a whole number counts, as "deep berths" after "two"."""
    token, words = text.tokens[at], []
    if _ORDINAL.search(token.text) and token.text.lower() != "thousand":
        return []
    if _COUNTER.match(token.line, token.end) and not _follows_sign(token):
        return [text.tokens[at + 1]]
    for word in text.tokens[at + 1 : at + 1 + _REACH]:
        if word.kind not in ("word", "name") or word.opens:
            break
        words.append(word)
        if word.text.endswith("s") or word.text in _PLURALS:
            return words
    return []


def numbered(text: Text, at: int) -> Token | None:
    """The word right before a number, or before the list that it is in, as "Berths" in "Berths 1 and 2"."""
    tokens = text.tokens
    while tokens[at - 1].figure or (tokens[at - 1].key in _JOINTS and tokens[at - 2].figure):
        at -= 1
    noun = tokens[at - 1]
    is_beside = noun.line is tokens[at].line and noun.line[noun.end : tokens[at].start] == " "
    return noun if is_beside and noun.kind in ("word", "name") else None


def is_label(text: Text, at: int) -> bool:
    """Whether the number surely counts and measures nothing."""
    token = text.tokens[at]
    figure, line = token.figure, token.line
    if not figure or figure.unit or figure.is_year:
        return False
    if figure.date or _follows_sign(token) or _SIGN_AFTER.match(line, token.end):
        return True
    if at >= text.context_start and (not token.start or line.endswith("> ", 0, token.start)):
        return bool(_HEADING.match(line, token.start)) or text.tokens[at + 1].kind == "name"
    noun = numbered(text, at)
    if not noun or figure.spelled or noun.key not in _NOUNS:
        return False
    # "Berths 3" alone is a count, as on a fact sheet.
    return not noun.text.endswith("s") or noun is not text.tokens[at - 1] or _is_listed(text, at)


def _follows_sign(token: Token) -> bool:
    return bool(_SIGN_BEFORE.search(token.line, max(0, token.start - 6), token.start))


def _is_listed(text: Text, at: int) -> bool:
    following = text.tokens[at + 1]
    return bool(following.figure) or following.key in _JOINTS


def is_label_for(said: Text, at: int, source: Text, place: int) -> bool:
    """Whether the statement counts or measures with a number that the source has only as a label."""
    token, other = said.tokens[at], source.tokens[place]
    figure = token.figure
    if not figure or figure.kind != "number" or figure.loose or figure.is_year or figure.date:
        return False
    if figure.unit:
        return is_label(source, place) and not _ORDINAL.search(token.text)
    things = {word.key for word in counted(said, at)}
    own, noun = numbered(said, at), numbered(source, place)
    if not things or (own and noun and own.key == noun.key) or is_label(said, at):
        return False
    if _HEADING.match(other.line, other.start) and is_label(source, place):
        return True
    if things & {word.key for word in counted(source, place)} and not (noun and noun.key in _NOUNS):
        return False
    if is_label(source, place):
        return True
    if not noun or not other.text.isdecimal() or (own and own.kind == "name" and not own.initial):
        return False
    is_named = noun.kind == "name" and not noun.initial and not source.tokens[place + 1].weight
    return is_named or (noun.key in things and not noun.text.endswith("s"))
