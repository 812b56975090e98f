"""Puts a slide's shapes in reading order, by cutting it along the gaps between them."""

import re
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from kb.sources.formats.slide_text import Paragraph

_FIGURE = re.compile(r"\W{0,3}\d[\d.,]*+ ?[^\s\d]{0,8}")
_OVERLAP = 0.12  # boxes are drawn larger than their text, so this share of each side may overlap
_FAR = 1_400_000  # about 4 cm
_MAX_SHAPES = 300  # finding columns takes quadratic time
_MAX_DEPTH = 8


class Box(NamedTuple):
    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0


class Shape(NamedTuple):
    box: Box
    paragraphs: list[Paragraph]  # none for a table or chart
    element: Any

    @property
    def is_figure(self) -> bool:
        return len(self.paragraphs) == 1 and is_figure(self.paragraphs[0].text)


class Stack(NamedTuple):
    """Shapes that are read together."""

    shapes: list[Shape]
    is_panel: bool  # one column or row of several


_Span = Callable[[Shape], tuple[float, float]]


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def arrange(shapes: list[Shape], depth: int = 0) -> list[Stack]:
    if len(shapes) > _MAX_SHAPES or depth > _MAX_DEPTH:
        return [Stack(_from_the_top(shapes), False)]
    stacks: list[Stack] = []
    is_open = False
    for bands in _regions(_cut(shapes, _down)):
        columns = _cut([shape for band in bands for shape in band], _across)
        if len(columns) == 1:
            if not is_open:
                stacks.append(Stack([], depth > 0))
            stacks[-1].shapes.extend(_from_the_top(columns[0]))
        elif _is_read_across(bands, columns):
            stacks += (
                Stack([shape for cell in _cut(band, _across) for shape in _from_the_top(cell)], True)
                for band in bands
            )
        else:
            stacks += (stack for column in columns for stack in arrange(column, depth + 1))
        is_open = len(columns) == 1
    return stacks


def _regions(bands: list[list[Shape]]) -> list[list[list[Shape]]]:
    """Bands go together while the same gaps run down through them."""
    regions: list[list[list[Shape]]] = []
    for band in bands:
        above = [shape for each in regions[-1] for shape in each] if regions else []
        count, own = len(_cut(above, _across)), len(_cut(band, _across))
        gap = min(shape.box.top for shape in band) - max((s.box.top + s.box.height for s in above), default=0)
        # A lone box further down is a footnote to the whole slide.
        is_near = gap < (_FAR if own > 1 else _FAR / 5)
        if count > 1 and is_near and len(_cut(above + band, _across)) == max(count, own):
            regions[-1].append(band)
        else:
            regions.append([band])
    return regions


def _is_read_across(bands: list[list[Shape]], columns: list[list[Shape]]) -> bool:
    """Shapes that look alike are peers, and each belongs with the unlike ones beside or under it."""
    beside = [pair for band in bands for pair in pairwise(cell[0] for cell in _cut(band, _across))]
    under = [pair for column in columns for pair in pairwise(_from_the_top(column))]
    if len(bands) < 2 or not beside or not under:
        return False
    return fmean(_unlikeness(*pair) for pair in beside) > fmean(_unlikeness(*pair) for pair in under)


def _unlikeness(one: Shape, other: Shape) -> float:
    return sum(abs(a - b) / (max(a, b) or 1) for a, b in zip(_traits(one), _traits(other), strict=True))


def _traits(shape: Shape) -> tuple[float, ...]:
    size, is_bold = shape.paragraphs[0].font if shape.paragraphs else (0, False)
    length = sum(len(each.text) for each in shape.paragraphs)
    return *shape.box[2:], size, is_bold, shape.is_figure, len(shape.paragraphs), length**0.5


def _cut(shapes: list[Shape], span: _Span) -> list[list[Shape]]:
    parts: list[list[Shape]] = []
    reach = 0.0
    for shape in sorted(shapes, key=span):
        start, end = span(shape)
        if not parts or start > reach:
            parts.append([])
            reach = end
        parts[-1].append(shape)
        reach = max(reach, end)
    return parts


def _down(shape: Shape) -> tuple[float, float]:
    return _core(shape.box.top, shape.box.height)


def _across(shape: Shape) -> tuple[float, float]:
    return _core(shape.box.left, shape.box.width)


def _core(start: float, length: float) -> tuple[float, float]:
    margin = min(_OVERLAP * length, _FAR / 5)
    return start + margin, start + length - margin


def _from_the_top(shapes: list[Shape]) -> list[Shape]:
    return sorted(shapes, key=lambda shape: (shape.box.top, shape.box.left))
