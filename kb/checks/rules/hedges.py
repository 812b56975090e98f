"""What a sentence only reports as planned, alleged or denied, its near-copy does not state as fact."""

import re
from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.passages import Text
from kb.checks.reading.vocabulary import is_past, word_key

# Word -> what joins it to the thing that it leaves open. "ing" is a verb in that form.
_GOVERNORS = {
    "to": """plan intend intention propose proposal aim hope want wish try attempt seek threaten promise pledge
        offer decline refusal due schedule expect prepare pretend""",
    "of": "accuse suspect",
    "with": "charge",
    "ing": "deny consider propose avoid",
    "that": "deny claim allege suspect doubt fear hope speculate rumour allegation",
}
_JOINTS = {(word_key(word), joint) for joint, words in _GOVERNORS.items() for word in words.split()}
_DOUBTING = {key for key, _ in _JOINTS} | {
    word_key(word)
    for word in "according say report believe think argue goal effort call reject refuse".split()  # noqa: SIM905
}
_MODALS = frozenset({"will", "would", "can", "could"})
# What follows the predicate in the source, and what can stand for it in the statement.
_JAPANESE = tuple(
    (re.compile(f"[ぁ-ん]{{0,8}}?({ending})"), re.compile(alike))
    for ending, alike in (
        (
            "(?<=[ただ])と(?:も?(?:され|言われ|いわれ|[見み]られ|伝えられ|考えられ)|いう噂)|(?<=た)(?:らしい|そうだ)",
            "と(?:も?され|いわれ|みられ|いう|の)|らしい|そう|よう|よる|よれ|[言見伝考噂説思推可]",
        ),
        (
            "(?<=[るう])(?:予定|見込み|見通し|計画|方針|つもり)",
            "予定|見込|見通|計画|方針|つもり|目指|[るすう][。.]?$",
        ),
        ("疑い|容疑|ことを否[定認]", "疑|否|ない|ません|とされ|可能性"),
    )
)
_LEAST_KEPT = 0.6


def check(pair: Alignment) -> Iterator[Finding]:
    if pair.original and pair.claim.role != "row":
        for word, place in _japanese(pair) if pair.language == "ja" else _english(pair):
            yield Finding("qualifier", f'"{word}" is lost. The source says "{pair.source.quote(place)}".')


def _english(pair: Alignment) -> Iterator[tuple[str, int]]:
    said, source = pair.said, pair.source
    if any(
        token.key in _DOUBTING or token.key in _MODALS or token.mark in ("not", "may", "alleged", "should")
        for token in said.tokens
    ):
        return
    kept = {place: at for at, place in pair.matches.items()}
    for place in pair.original:
        start = _complement(source, place)
        if not start or start not in kept or len(source.places[source.tokens[start].key]) > 1:
            continue
        rest = [at for at in range(start, source.clause(start).stop) if source.tokens[at].weight]
        verb, before = said.tokens[kept[start]], said.tokens[kept[start] - 1]
        if source.tokens[place + 1].key == "that":
            is_asserted = sum(at in kept for at in rest) >= max(2, _LEAST_KEPT * len(rest))
        else:
            is_finite = is_past(verb.text) or (verb.text.endswith("s") and source.tokens[place].key != "will")
            is_asserted = is_finite and before.key not in ("the", "a", "be", "being", "is", "are")
        if is_asserted:
            yield source.tokens[place].text, place


def _complement(text: Text, position: int) -> int | None:
    """The first content of what this word leaves open, if it is such a word."""
    word, following = text.tokens[position], text.tokens[position + 1]
    if following.opens or not (start := text.next_content(position, 1)):
        return None
    joint = "ing" if following.kind == "word" and following.text.endswith("ing") else following.key
    if joint in ("of", "with") and not text.tokens[start].text.endswith("ing"):
        return None
    if joint == "to" and text.tokens[position + 2].key not in ("be", text.tokens[start].key):
        return None  # "due to the storm"
    is_future = word.kind == "filler" and word.key == "will"
    return start if is_future or (word.key, joint) in _JOINTS else None


def _japanese(pair: Alignment) -> Iterator[tuple[str, int]]:
    said, source = pair.said, pair.source
    predicate = pair.content[-1]
    place = pair.matches.get(predicate)
    if place is None or place not in pair.original or said.tokens[predicate].figure:
        return
    token = source.tokens[place]
    for ending, alike in _JAPANESE:
        if (match := ending.match(token.line, token.end)) and not alike.search(pair.claim.text):
            yield match[1], place
