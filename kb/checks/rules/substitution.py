"""A near-copy of the source swaps no word for an unrelated one."""

from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.tokens import excerpt
from kb.checks.reading.vocabulary import EMPTY_VERBS

_MOST_NOVELTY = 2.0  # beyond this much new content the statement is a rewording, not a copy
_LEAST_COPIED = 0.8
_LONGEST_SWAP = 4


def check(pair: Alignment) -> Iterator[Finding]:
    if swap := find_swap(pair):
        old, new = swap
        closest = pair.closest(next(at for at in pair.novel if pair.said.tokens[at].weight >= 0.5))
        yield Finding("substitution", f'"{new}" stands where the source has "{old}": "{closest}".')


def find_swap(pair: Alignment) -> tuple[str, str] | None:
    """The source's words, and those that took their place."""
    said, source = pair.said, pair.source
    novel = [at for at in pair.novel if said.tokens[at].weight >= 0.5]
    if (
        not novel
        or sum(said.tokens[at].weight for at in novel) > _MOST_NOVELTY
        or pair.copied < _LEAST_COPIED
    ):
        return None
    first, last = novel[0], novel[-1]
    while first - 1 in pair.novel and said.tokens[first - 1].kind == "letter":
        first -= 1
    while last + 1 in pair.novel and said.tokens[last + 1].kind == "letter":
        last += 1
    if last - first >= _LONGEST_SWAP or any(
        said.tokens[at].kind == "name" and not said.tokens[at].initial for at in novel
    ):
        return None
    for sentence in pair.used[:2]:
        span = source.sentences[sentence]
        for start in span:
            before = pair.runs(first, start)[0]
            for end in range(start, min(start + _LONGEST_SWAP, span.stop)) if before else ():
                closes = said.tokens[last + 1].opens and source.tokens[end + 1].opens
                after = pair.runs(last, end)[1] or 0.4 * closes
                gone = {t.key for t in source.tokens[start : end + 1] if t.weight} - said.places.keys()
                if after and before + after >= 1.4 and gone - EMPTY_VERBS:
                    return excerpt(source.tokens, start, end), excerpt(said.tokens, first, last)
    return None
