"""Borders that follow content: a change moves those next to it, and no others."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate


def split_stably(sizes: Sequence[int], strengths: Sequence[int], budget: int) -> list[range]:
    """Runs within `budget`. A run that is too large is cut before its strongest item, away from its ends.

    Packing greedily would fill the runs better, but one insertion would shift every later border.
    """
    offsets = [0, *accumulate(sizes)]
    margin = budget // 3
    runs = []
    pending = [(0, len(sizes))] if sizes else []
    while pending:
        start, stop = pending.pop()
        if offsets[stop] - offsets[start] <= budget or stop - start == 1:
            runs.append(range(start, stop))
            continue
        first = max(start + 1, bisect_left(offsets, offsets[start] + margin))
        last = min(stop, bisect_right(offsets, offsets[stop] - margin))
        cut = max(range(first, last) or range(start + 1, stop), key=strengths.__getitem__)
        pending += [(cut, stop), (start, cut)]
    return runs


def strength(border: int, mark: int) -> int:
    """A greater kind of border wins, and a 40-bit hash of the content decides among equals."""
    return border << 40 | mark
