"""Every name is in the evidence."""

from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.languages import FUNCTION_WORDS, language_of
from kb.checks.reading.passages import Text
from kb.checks.reading.tokens import Token, excerpt
from kb.checks.reading.vocabulary import SYNONYMS, is_ordinary
from kb.text.words import fold

_ENDINGS = (
    "",
    "n",
    "an",
    "ian",
    "ese",
    "ish",
    "i",
    "ic",
    "a",
    "ia",
    "y",
    "e",
    "o",
    "s",
    "ns",
    "ans",
    "ians",
    "ern",
)


def check(pair: Alignment) -> Iterator[Finding]:
    tokens = pair.said.tokens
    unknown = [
        at
        for at in pair.content
        if tokens[at].kind == "name"
        and at not in pair.links
        and not _is_known(pair, at)
        and _is_name(pair, at)
    ]
    for at in unknown:
        if at - 1 in unknown:
            continue
        last = at
        while last + 1 in unknown:
            last += 1
        names = (place for place, token in enumerate(pair.source.tokens) if token.kind == "name")
        rival = max(names, key=lambda place: pair.fit(at, place), default=None)
        says = f' The source says "{pair.source.quote(rival)}".' if rival and pair.fit(at, rival) >= 1 else ""
        yield Finding("name", f'"{excerpt(tokens, at, last)}" is not in the cited passages.{says}')


def _is_name(pair: Alignment, at: int) -> bool:
    tokens = pair.said.tokens
    token = tokens[at]
    if pair.translated:
        # Names are translated and transliterated, unless they stay in Latin letters amid another script.
        latin = {"latin", *FUNCTION_WORDS}
        return pair.language not in latin and token.text.isascii() and language_of(pair.wording) in latin
    if not token.text[1:].islower() and len(token.text) > 1:
        return True
    if _takes_a_names_place(pair, at):
        return True
    if pair.language == "de":
        return False  # every noun has a capital
    if pair.claim.role == "label" and not any(other.kind == "word" for other in tokens):
        return not token.initial and not is_ordinary(fold(token.text))
    if token.initial:
        following = tokens[at + 1]
        goes_on = (following.kind == "name" and not following.opens) or following.key == "s"
        return goes_on and not is_ordinary(fold(token.text))
    return True


def _takes_a_names_place(pair: Alignment, at: int) -> bool:
    if is_ordinary(fold(pair.said.tokens[at].text)):
        return False
    return any(
        token.kind == "name"
        and token.key not in pair.said.places
        and not (token.initial and is_ordinary(fold(token.text)))
        and pair.runs(at, place)[1] >= 1
        for place, token in enumerate(pair.source.tokens)
    )


def _is_known(pair: Alignment, at: int) -> bool:
    token = pair.said.tokens[at]
    return any(
        _has_form(token, text) or _is_spelled_out(pair.said, at, text) for text in (pair.source, pair.asked)
    )


def _has_form(token: Token, text: Text) -> bool:
    """As "Italy" is a form of "Italian", and "UN" of "United Nations"."""
    word = fold(token.text).replace(".", "")
    if token.key in text.places or (token.text.isupper() and len(word) > 1 and word in text.initials):
        return True
    others = [text.tokens[text.places[key][0]] for key in text.roots.get(token.key[:4], ())]
    if any(_bases(word) & _bases(fold(other.text)) for other in others):
        return True
    return any(
        text.tokens[place].kind == "name" and not text.tokens[place].initial
        for key in SYNONYMS.get(token.key, ())
        for place in text.places.get(key, ())
    )


def _bases(word: str) -> set[str]:
    return {
        base for ending in _ENDINGS if word.endswith(ending) and len(base := word.removesuffix(ending)) >= 4
    }


def _is_spelled_out(said: Text, at: int, text: Text) -> bool:
    """Whether the word is part of a name that `text` gives by its initials."""
    first = last = at
    while said.tokens[first - 1].kind == "name":
        first -= 1
    while said.tokens[last + 1].kind == "name":
        last += 1
    initials = "".join(token.text[0] for token in said.tokens[first : last + 1]).lower()
    return len(initials) > 1 and any(text.tokens[p].text.isupper() for p in text.places.get(initials, ()))
