"""A label that restates a passage agrees with it in negation and direction."""

from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.typography import canonical
from kb.checks.rules import direction, negation, roles

_LEAST_SHARE = 0.5  # of the label's content, in one sentence
_LEAST_COPIED = 0.5
_SHORTEST_ASSERTION = 3  # words of content


def check(pair: Alignment) -> Iterator[Finding]:
    if max(pair.shares.values(), default=0) < _LEAST_SHARE or len(pair.content) < 2:
        return
    if canonical(pair.claim.text).casefold() in canonical(_headings(pair)).casefold():
        return
    yield from direction.check(pair)
    # "Night sailings" names a subject, and does not say that there are any.
    negates = any(pair.said.tokens[at].mark == "not" for at in pair.said.marks)
    size = sum(0.5 if pair.said.tokens[at].kind == "letter" else 1 for at in pair.content)
    if pair.copied >= _LEAST_COPIED and (negates or size >= _SHORTEST_ASSERTION):
        yield from negation.check(pair)
    yield from roles.check(pair)


def _headings(pair: Alignment) -> str:
    return "\n".join([pair.question, *(item.context for item in pair.claim.evidence)])
