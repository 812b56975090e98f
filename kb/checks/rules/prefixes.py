"""No Japanese word loses or gains a negative prefix: 非公開 and 公開, 不要 and 必要."""

import re
from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.passages import Text

_PREFIXES = frozenset("不非未無")
_POSITIVE_PREFIXES = frozenset("必有既")
_NO_NEGATION = re.compile("非常(?!勤)|未[来満明]|不動産|無論|不思議|不可欠|無数")
_DENIALS = frozenset("不非未無否禁欠難避防除失困止拒前")


def check(pair: Alignment) -> Iterator[Finding]:
    said, source = pair.said, pair.source
    for at, place in pair.links.items() if pair.language in ("ja", "han") else ():
        if said.tokens[at].kind != "letter" or place >= source.context_start:
            continue
        if _is_prefixed(source, place) and _lacks_prefix(source, place, said, at):
            word = source.tokens[place - 1].text + source.tokens[place].text
            yield Finding(
                "negation", f'The negation in "{word}" is lost. The source says "{source.quote(place)}".'
            )
        elif _is_prefixed(said, at) and _lacks_prefix(said, at, source, place):
            word = said.tokens[at - 1].text + said.tokens[at].text
            yield Finding("negation", f'"{word}" negates what the source does not: "{source.quote(place)}".')


def _is_prefixed(text: Text, position: int) -> bool:
    prefix = text.tokens[position - 1]
    joined = prefix.key in _PREFIXES and prefix.end == text.tokens[position].start
    return joined and not _NO_NEGATION.match(prefix.line, prefix.start)


def _lacks_prefix(text: Text, position: int, other: Text, place: int) -> bool:
    """Whether the other side has the bare word in the same company, and denies it in no other way."""
    mine, theirs = text.tokens, other.tokens
    if any(_is_prefixed(other, each) for each in other.places[mine[position].key]):
        return False
    is_turned = theirs[place - 1].key in _POSITIVE_PREFIXES
    rest, other_rest = (t.key if t.kind == "letter" else "" for t in (mine[position + 1], theirs[place + 1]))
    if not is_turned and (
        rest != other_rest or (not rest and mine[position - 2].key != theirs[place - 1].key)
    ):
        return False  # another word with the same letter
    company = {mine[at].key for at in range(max(0, position - 5), position - 1) if mine[at].weight}
    near = {theirs[at].key for at in range(max(0, place - 4 - is_turned), place) if theirs[at].weight}
    if (company or near) and not company & near:
        return False
    return _denials(text, position) == _denials(other, place)


def _denials(text: Text, position: int) -> int:
    rest = text.tokens[position + 1 : text.clause(position).stop]
    return sum(token.mark == "not" or token.key in _DENIALS for token in rest)
