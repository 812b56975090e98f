"""A calculation is right, and its operands come from the evidence."""

from collections.abc import Iterator

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.calculations import rounds_to
from kb.checks.reading.typography import canonical

# Percentages, and the lengths of hours, days, weeks and years. They may scale a figure, not be added to it.
_FACTORS = frozenset({100, 1000, 60, 24, 7, 12, 365})


def check(pair: Alignment) -> Iterator[Finding]:
    known = [t.figure for text in (pair.source, pair.asked) for t in text.tokens if t.figure]
    for calculation in pair.calculations:
        text = calculation.text
        if canonical(text) in pair.wording:
            continue
        scales = any(sign in text for sign in "*/×÷x")
        for n, operand in enumerate(calculation.operands):
            count = n == len(calculation.operands) - 1 and operand.value == n  # the divisor of a mean
            constant = scales and n and not operand.unit and (operand.value in _FACTORS or count)
            if not constant and not any(map(operand.equals, known)):
                yield Finding(
                    "arithmetic", f'{float(operand.value):.12g} in "{text}" is not in the cited passages.'
                )
        result = calculation.result.value
        if not calculation.values:
            yield Finding("arithmetic", f'"{text}" cannot be worked out.')
        elif not any(v == result or (v.denominator > 1 and rounds_to(v, result)) for v in calculation.values):
            yield Finding(
                "arithmetic", f'"{text}" is wrong: it comes to {float(calculation.values[0]):.12g}.'
            )
        known.append(calculation.result)
