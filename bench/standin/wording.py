"""Changes to one statement: those that keep its meaning, and those that do not."""

import re
from random import Random
from zlib import crc32

from bench.standin.material import STOP_WORDS

NEGATION = re.compile(r"\b(?:not|no|never|cannot)\b|n't\b|ない|ません", re.I)

_SYNONYMS = {
    "in order to": "to",
    "also": "additionally",
    "however": "though",
    "because": "since",
    "although": "though",
    "whenever": "when",
    "for example": "for instance",
    "such as": "like",
    "inside": "within",
    "via": "through",
}
_SWAPPABLE = re.compile(rf"(?<= )(?:{'|'.join(_SYNONYMS)})(?=[ ,])")
_VERBATIM = re.compile(r'(`[^`]*`|"[^"]*"|“[^”]*”)')
_JAPANESE = re.compile(r"[\u3040-\u30ff]")
_VERB = re.compile(r"\b(?:is|are|was|were|can|must|may|will|should)\b")
_INVENTED_NAMES = ("Quillon Varga", "Ostrava Dynamics", "Brindlemoor")


def reword(text: str) -> str:
    """Four sentences in five get a synonym or a connective, so that they are no longer quotes."""
    choice = crc32(text.encode())
    if choice % 5 == 0:
        return text
    parts = _VERBATIM.split(text)
    parts[::2] = [_SWAPPABLE.sub(lambda match: _SYNONYMS[match[0]], part) for part in parts[::2]]
    if (swapped := "".join(parts)) != text:
        return swapped
    if _JAPANESE.search(text):
        return ("また、", "なお、")[choice % 2] + text
    if not text.endswith("."):
        return text
    if text.split()[0].lower().rstrip(",") in STOP_WORDS - {"i"}:
        text = text[0].lower() + text[1:]
    return ("In addition, ", "Moreover, ", "Notably, ", "Further, ")[choice % 4] + text


def corrupt(text: str, random: Random) -> str:
    """Changes a number, a name or a negation, or adds an invention."""
    stranger = random.choice(_INVENTED_NAMES)
    figure = random.randrange(311, 987)
    if _JAPANESE.search(text):
        changes = [f"{text.rstrip('。')}と{stranger}が{figure}回報告した。"]
    else:
        changes = [f"{text.rstrip('.')}, as {stranger} found in {figure} trials."]
    if number := re.search(r"\d{1,9}", text):
        changes.append(_replace(number, str(int(number[0]) + figure)))
    if name := re.search(r"(?<=[a-z] )[A-Z][a-z]{2,}", text):
        changes.append(_replace(name, stranger))
    if denial := re.search(r" (?:not|never)\b", text):
        changes.append(_replace(denial, ""))
    elif not NEGATION.search(text) and (verb := _VERB.search(text)):
        changes.append(_replace(verb, f"{verb[0]} not"))
    return random.choice(changes)


def _replace(match: re.Match[str], new: str) -> str:
    return match.string[: match.start()] + new + match.string[match.end() :]
