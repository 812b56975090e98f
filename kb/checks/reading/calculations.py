"""Finds and works out calculations such as "40 - 25 = 15"."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from fractions import Fraction

from kb.checks.reading.figures import Figure, find_figures

_OPERATORS = str.maketrans({"×": "*", "x": "*", "÷": "/", "≈": "="})
_SCALES = (10**3, 10**4, 10**6, 10**8, 10**9, 10**12)
# In the outline of a text each figure is one "N".
_CALCULATION = re.compile(r"[( ]*N[ )]*(?:[-+*/][( ]*N[ )]*){1,40}= ?N")


@dataclass(frozen=True, slots=True)
class Calculation:
    text: str
    operands: tuple[Figure, ...]
    result: Figure
    values: tuple[Fraction, ...]  # what it comes to, with and without regard to units; empty if to nothing


def find_calculations(text: str) -> list[Calculation]:
    # Spaces keep "40/25" from being read as a fraction, and "2000-25" as a span of years.
    spaced = re.sub(r"(?<=[\d)%])([-/x])(?=[\d(])", r" \1 ", text)
    origin = _origins(text, spaced)
    figures = find_figures(spaced)
    outline, spans, position = "", [], 0
    for figure in [*figures, None]:
        gap = spaced[position : figure.start if figure else None]
        outline += gap.replace("N", "n").translate(_OPERATORS)
        spans += [(at, at + 1) for at in range(position, position + len(gap))]
        if figure:
            outline, position = outline + "N", figure.end
            spans.append((figure.start, figure.end))
    found = []
    for match in _CALCULATION.finditer(outline):
        expression = match[0].partition("=")[0].lstrip()
        while expression.count("(") > expression.count(")") and expression[0] == "(":
            expression = expression[1:].lstrip()
        first = match.start() + match[0].index("=") - len(expression)
        *operands, result = figures[outline.count("N", 0, first) : outline.count("N", 0, match.end())]
        size = result.unit.size if result.unit else 1
        plain = _evaluate(expression, [operand.value for operand in operands])
        measured = _evaluate(expression, [_in_base_units(operand) for operand in operands])
        mixed = len({o.unit for o in operands if o.unit}) > 1 and not set(expression) & set("*/")
        values = [None if mixed else plain, measured and measured / size]
        if result.unit and result.unit.measure == "percent" and "/" in expression and plain is not None:
            values.append(plain * 100)
        written = text[origin[spans[first][0]] : origin[result.end - 1] + 1]
        found.append(Calculation(written, tuple(operands), result, tuple(v for v in values if v is not None)))
    return found


def in_scale_of(calculation: Calculation, known: Container[Fraction]) -> Calculation:
    """Reads "9 - 6 = 3" in millions, if the source has "9 million" and "6 million"."""
    values = [operand.value for operand in calculation.operands]
    if set(calculation.text) & set("*/×÷x") or all(value in known for value in values):
        return calculation
    for scale in _SCALES:
        if all(value * scale in known for value in values):
            *operands, result = (
                replace(each, value=each.value * scale)
                for each in (*calculation.operands, calculation.result)
            )
            scaled = tuple(value * scale for value in calculation.values)
            return Calculation(calculation.text, tuple(operands), result, scaled)
    return calculation


def _in_base_units(figure: Figure) -> Fraction:
    return figure.amount / 100 if figure.unit and figure.unit.measure == "percent" else figure.amount


def _origins(text: str, spaced: str) -> list[int]:
    origins, position = [], 0
    for character in spaced:
        origins.append(position)
        position += text[position : position + 1] == character
    return origins


def _evaluate(expression: str, numbers: list[Fraction]) -> Fraction | None:
    symbols = list(expression.replace(" ", ""))[::-1]
    numbers = numbers[::-1]

    def factor() -> Fraction:
        if symbols.pop() == "N":
            return numbers.pop()
        value = total()
        symbols.pop()
        return value

    def product() -> Fraction:
        value = factor()
        while symbols and symbols[-1] in "*/":
            value = value * factor() if symbols.pop() == "*" else value / factor()
        return value

    def total() -> Fraction:
        value = product()
        while symbols and symbols[-1] in "+-":
            value = value + product() if symbols.pop() == "+" else value - product()
        return value

    try:
        value = total()
    except (IndexError, ZeroDivisionError, RecursionError):
        return None
    return None if symbols else value


def rounds_to(exact: Fraction, written: Fraction) -> bool:
    """Whether `written` is `exact` to as many digits as it shows."""
    if not written or exact == written:
        return exact == written
    step = Fraction(1, 10**12)
    while (written / (step * 10)).denominator == 1:
        step *= 10
    return abs(exact - written) <= min(step / 2, abs(exact) / 10)
