"""A topic's evidence by source, and its division into parts when there is too much for one page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kb.compiler.outline import Outline
from kb.compiler.splitting import split_stably, strength
from kb.compiler.topics import Topic
from kb.text.printable import shorten


class Budget(NamedTuple):
    """Tokens of evidence."""

    whole: int  # a larger topic is planned as a lead and parts
    part: int


class Holding(NamedTuple):
    """A source's passages for a page, by position."""

    outline: Outline
    passages: list[int]
    key: list[int]  # the most wanted first


class _Piece(NamedTuple):
    holding: Holding
    size: int
    strength: int


def in_turns(lists: Sequence[Sequence[int]]) -> list[int]:
    """Every list's first, then every list's second, so that a budget never leaves out the end of a source."""
    if len(lists) == 1:
        return list(lists[0])
    turns = range(max(map(len, lists), default=0))
    return list(dict.fromkeys(each[turn] for turn in turns for each in lists if turn < len(each)))


def holdings_of(topic: Topic) -> list[Holding]:
    """Current sources first. What two sources say alike is held once."""
    seen: set[int] = set()
    holdings = []
    for _, group in groupby(
        sorted(topic.shares, key=lambda held: held[0].precedence), lambda held: held[0].path
    ):
        held = list(group)
        outline = held[0][0]
        marks = outline.marks
        new = {index for _, share in held for index in share.passages if marks[index] not in seen}
        seen.update(map(marks.__getitem__, new))
        if new:
            key = [index for index in in_turns([share.key for _, share in held]) if index in new]
            holdings.append(Holding(outline, sorted(new), key))
    return holdings


def parts_of(holdings: Sequence[Holding], budget: Budget) -> list[list[Holding]]:
    sizes = [_size(holding) for holding in holdings]
    if sum(sizes) <= budget.whole:
        return [list(holdings)]
    pieces: list[_Piece] = []
    for holding, size in zip(holdings, sizes, strict=True):
        if size <= budget.part // 3:  # small enough never to be divided
            pieces.append(_Piece(holding, size, _strength(3, holding.outline, holding.passages[0])))
        else:
            pieces += _by_passage(holding)
    runs = split_stably([piece.size for piece in pieces], [piece.strength for piece in pieces], budget.part)
    return [_joined(pieces[run.start : run.stop]) for run in runs]


def part_names(title: str, parts: Sequence[Sequence[Holding]]) -> list[tuple[str, str]]:
    """For each part, where it begins, which names its file and seldom changes, and its whole span."""
    spread = Counter(holding.outline.path for part in parts for holding in part)

    def place(holding: Holding, end: int) -> tuple[str, str]:
        outline = holding.outline
        source = shorten(outline.title, 60) if len(spread) > 1 and outline.title != title else ""
        section = outline.headings[outline.sections[holding.passages[end]]][0]
        return source, "" if source and spread[outline.path] == 1 else section

    names = []
    seen: Counter[str] = Counter()
    for part in parts:
        first, last = place(part[0], 0), place(part[-1], -1)
        if first[0] == last[0]:
            last = ("", "" if last == first or first[1].endswith("…") else last[1])
        start, end = (", ".join(filter(None, each)) for each in (first, last))
        seen[start] += 1
        start = start if start and seen[start] == 1 else f"{start} §{seen[start]}".strip()
        names.append((start, f"{start} – {end}" if end else start))
    return names


def _size(holding: Holding) -> int:
    outline, passages, _ = holding
    headings = sum(
        outline.headings[section][1] for section in set(map(outline.sections.__getitem__, passages))
    )
    return sum(map(outline.sizes.__getitem__, passages)) + headings + outline.card_size


def _strength(border: int, outline: Outline, index: int) -> int:
    # Repeated lines have one mark. Mixing in the line before keeps ties, and deep splitting, rare.
    return strength(border, outline.marks[index] ^ (outline.marks[index - 1] >> 1 if index else 0))


def _by_passage(holding: Holding) -> Iterator[_Piece]:
    outline, key, previous = holding.outline, set(holding.key), -1
    for index in holding.passages:
        size, border = outline.sizes[index], int(outline.blocks[index] != outline.blocks[previous])
        if previous < 0 or outline.sections[index] != outline.sections[previous]:
            size, border = size + outline.headings[outline.sections[index]][1], 2
        if previous < 0:
            size, border = size + outline.card_size, 3
        yield _Piece(
            Holding(outline, [index], [index] if index in key else []),
            size,
            _strength(border, outline, index),
        )
        previous = index


def _joined(pieces: Sequence[_Piece]) -> list[Holding]:
    joined: list[Holding] = []
    for (outline, passages, key), _, _ in pieces:
        if joined and joined[-1].outline is outline:
            joined[-1].passages.extend(passages)
            joined[-1].key.extend(key)
        else:
            joined.append(Holding(outline, list(passages), list(key)))
    return joined
