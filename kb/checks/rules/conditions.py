"""A near-copy keeps the condition on which its sentence holds: "when the wind exceeds…", 会員に限り."""

import re
from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.passages import Text
from kb.checks.reading.tokens import excerpt
from kb.checks.reading.vocabulary import is_past

_OPENS = re.compile(
    r"(?i)when(?:ever)?\b|(?:provided|providing|assuming)(?= (?:the|an?|it|they|you) )|in case\b"
)
_CLOSES = re.compile(
    "(?:場合|とき|時)に?(?:のみ|だけ|に限[りっ])|(?:場合|とき)に?は|に限(?:り|って)|(?<=[るい])限り|ならば"
    "|(?<!なけ)(?<!よ)(?<!例)[れえ]ば|(?<!よ)(?<!す)ると(?=、|[ァ-ヺ])"
)
_CONDITIONAL = re.compile(
    r"(?i)\b(?:when(?:ever)?|if|unless|while|during|once|may|might|can|could|sometimes|case|certain|some)\b"
    "|場合|とき|時|際|限|なら|ば|たら|ると|こと[がも]あ"
)
_PRESENT = frozenset("is are be been being has have does do".split())  # noqa: SIM905
# After these, "when" asks for a time and sets no condition.
_TAKES_TIME = re.compile(
    r"(?i)(?:know|say|tell|show|ask|decide|record|state|explain|specif|determine|describe|about|of|and|or|even"
    r"|time|day|year|especially|particularly|example|as|including)\w{0,3},? $"
)
_LEAST_KEPT = 0.7


def check(pair: Alignment) -> Iterator[Finding]:
    source, span = pair.source, pair.original
    if not span or pair.claim.role == "row" or _CONDITIONAL.search(pair.claim.text):
        return
    kept = set(pair.matches.values())
    for condition, result in _japanese(source, span) if pair.language == "ja" else _english(source, span):
        total = sum(source.tokens[at].weight for at in result)
        held = sum(source.tokens[at].weight for at in result if at in kept)
        is_lost = any(source.tokens[at].weight >= 0.5 for at in condition) and kept.isdisjoint(condition)
        if is_lost and total and held >= _LEAST_KEPT * total:
            words = excerpt(source.tokens, condition[0], condition[-1])
            yield Finding(
                "qualifier",
                f'The condition "{words}" is lost. The source says "{source.quote(condition[0], 12)}".',
            )


def _english(text: Text, span: range) -> Iterator[tuple[range, range]]:
    """Each condition, and the clause that depends on it."""
    for at in span:
        token = text.tokens[at]
        if not _OPENS.match(token.line, token.start) or _TAKES_TIME.search(token.line[: token.start][-20:]):
            continue
        clause = text.clause(at)
        condition = range(at, clause.stop)
        leads = at == span.start and clause.stop < span.stop
        # It binds only the last of several predicates, and after a comma it merely adds a remark.
        start = max(
            near
            for near in range(clause.start, at + 1)
            if near == clause.start or text.tokens[near].key == "and"
        )
        result = text.clause(clause.stop) if leads else range(start, at)
        if not _narrates(text, condition) and not _narrates(text, result):
            yield condition, result


def _narrates(text: Text, span: range) -> bool:
    """In the past tense, "when" dates an event, which happened all the same."""
    for token in text.tokens[span.start : span.stop]:
        if token.key in _PRESENT or token.mark in ("must", "should", "may"):
            return False
        if token.key in ("was", "were", "had", "did") or is_past(token.text):
            return True
    return False


def _japanese(text: Text, span: range) -> Iterator[tuple[range, range]]:
    tokens = text.tokens
    first, last = tokens[span.start], tokens[span[-1]]
    if last.text.endswith("た") or first.line is not last.line:
        return
    for match in _CLOSES.finditer(first.line, first.start, last.end):
        stop = next((at for at in span if tokens[at].start >= match.end()), span.stop)
        start = max(at for at in span if tokens[at].start <= max(first.start, match.start() - 1))
        while not tokens[start].opens and not tokens[start - 1].key.endswith("は"):
            start -= 1
        if stop < span.stop:
            yield range(start, stop), range(stop, text.clause(stop).stop)
