"""Line charts as SVG. They hold no style or script, so they work under a strict content security policy."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from kb.calibration.model import ARMS, Calibration
from kb.text.printable import printable

if TYPE_CHECKING:
    from kb.calibration.drift import DriftPoint

# RS at 2, 10 and 20 interactions in DELEGATE-52 (Laban, Schnabel and Neville, arXiv:2604.15597).
PUBLISHED = {
    "Gemini 3.1 Pro": (96.8, 86.6, 80.9),
    "Claude 4.6 Opus": (94.2, 79.5, 73.1),
    "GPT 5.4": (94.3, 79.4, 71.5),
}
_PUBLISHED_AT = (2, 10, 20)
_COLOURS = ("#d55e00", "#3b8ed0", "#009e73")  # apart on light and dark, and to colour-blind eyes
_WIDTH, _HEIGHT = 795, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 590, 16, 292
_LABEL_HEIGHT = 15


class _Line(NamedTuple):
    label: str
    points: Sequence[tuple[float, float]]
    colour: str = "currentColor"
    width: float = 2
    is_reference: bool = False


class _Scale(NamedTuple):
    last: int  # on the x axis
    floor: int  # on the y axis, which ends at 100

    def x(self, value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * value / self.last, 1)

    def y(self, value: float) -> float:
        return round(_TOP + (_BOTTOM - _TOP) * (100 - value) / (100 - self.floor), 1)


def calibration_chart(calibration: Calibration) -> str:
    lines = [
        _Line(name, [(0, 100), *zip(_PUBLISHED_AT, scores, strict=True)], width=1, is_reference=True)
        for name, scores in PUBLISHED.items()
    ]
    # Each thinner than the last, so that all show where they run together.
    for arm, colour, width in zip(calibration.arms, _COLOURS, (4.5, 3, 1.8), strict=True):
        lines.append(_Line(ARMS[arm.name], list(enumerate(arm.curve)), colour, width))
    title = f"Reconstruction score of {calibration.model} by interactions. Dashed: published curves."
    return _chart(title, "interactions", "reconstruction score", lines, _scale(lines))


def drift_chart(points: "Sequence[DriftPoint]") -> str:
    """An empty string if there is nothing to draw."""
    if not points:
        return ""
    line = _Line("supported", [(at, 100 * each.share) for at, each in enumerate(points)], _COLOURS[1])
    scale = _scale([line])
    marks = []
    for at, each in enumerate(points):
        x, rebuilt = scale.x(at), each.operation == "rebuild"
        if rebuilt:
            marks.append(f'<path d="M{x} {_TOP}V{_BOTTOM}" stroke="{_COLOURS[2]}" stroke-dasharray="2 3"/>')
        about = (
            f"{each.commit[:8]}, {each.date[:10]}, {each.operation}, round {each.rounds}: "
            f"{each.supported} of {each.statements} supported"
        )
        marks.append(
            f'<circle cx="{x}" cy="{scale.y(100 * each.share)}" r="3" fill="{_COLOURS[2 if rebuilt else 1]}">'
            f"<title>{_escaped(about)}</title></circle>"
        )
    title = "The share of statements that raw supports, write by write"
    return _chart(title, "writes (dotted: a rebuild)", "statements supported, %", [line], scale, marks)


def _scale(lines: Sequence[_Line]) -> _Scale:
    points = [point for line in lines for point in line.points]
    lowest = min(y for _, y in points)
    floor = next((floor for floor in (95, 90, 75, 50) if floor <= lowest), 0)
    return _Scale(max(1, int(max(x for x, _ in points))), floor)


def _chart(
    title: str, across: str, up: str, lines: Sequence[_Line], scale: _Scale, marks: Sequence[str] = ()
) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="{_escaped(title)}" font-family="system-ui, sans-serif" font-size="13" '
        'fill="currentColor">',
        *_axes(scale, across, up),
    ]
    for line in lines:
        points = " ".join(f"{scale.x(x)},{scale.y(y)}" for x, y in line.points)
        faint = ' stroke-dasharray="4 4" opacity="0.55"' if line.is_reference else ""
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{line.colour}" stroke-width="{line.width}" '
            f'stroke-linejoin="round"{faint}/>'
        )
    return "\n".join([*parts, *marks, *_labels(lines, scale), "</svg>"])


def _axes(scale: _Scale, across: str, up: str) -> list[str]:
    parts = []
    for value in range(scale.floor, 101, (100 - scale.floor) // 5):
        y = scale.y(value)
        parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="currentColor" opacity="0.15"/>')
        parts.append(f'<text x="{_LEFT - 8}" y="{y + 4:.1f}" text-anchor="end">{value}</text>')
    steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    for value in range(0, scale.last + 1, next(step for step in steps if scale.last <= 10 * step)):
        parts.append(f'<text x="{scale.x(value)}" y="{_BOTTOM + 19}" text-anchor="middle">{value}</text>')
    return [
        *parts,
        f'<text x="{(_LEFT + _RIGHT) // 2}" y="{_HEIGHT - 8}" text-anchor="middle">{across}</text>',
        f'<text transform="translate(15 {(_TOP + _BOTTOM) // 2}) rotate(-90)" text-anchor="middle">'
        f"{up}</text>",
    ]


def _labels(lines: Sequence[_Line], scale: _Scale) -> list[str]:
    """Beside the chart at the height of each line's end, moved apart where they would overlap."""
    ordered = sorted(lines, key=lambda line: -line.points[-1][1])
    parts, y = [], 0.0
    for position, line in enumerate(ordered):
        lowest = _BOTTOM + 4 - _LABEL_HEIGHT * (len(ordered) - 1 - position)
        y = min(max(y + _LABEL_HEIGHT, scale.y(line.points[-1][1]) + 4), lowest)
        look = 'opacity="0.65"' if line.is_reference else f'fill="{line.colour}" font-weight="600"'
        end, value = line.points[-1]
        text = f"{line.label} {value:.1f}" + (f" at {end}" if end < scale.last and len(lines) > 1 else "")
        parts.append(f'<text x="{_RIGHT + 10}" y="{y:.1f}" {look}>{_escaped(text)}</text>')
    return parts


def _escaped(text: str) -> str:
    return escape(printable(text))
