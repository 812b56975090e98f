"""A calibration as one HTML file that loads nothing."""

import re
from difflib import SequenceMatcher
from html import escape

from kb.calibration.charts import calibration_chart
from kb.calibration.model import ARMS, Calibration, Damage, Fault
from kb.calibration.tables import Table, introduction, tables, warnings
from kb.text.printable import printable

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>kb calibration</title>
<style>
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
figure { margin: 1.5rem 0 }
figcaption, .note { font-size: .875rem; opacity: .75 }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #8883; white-space: nowrap }
th:first-child { text-align: left }
th[scope=row] { font-weight: normal }
th[scope=col] { padding-top: 1.4rem; border-color: #888 }
.warning { border-left: 4px solid #e69f00; padding-left: .75rem }
h3 { font-size: 1rem; margin: 1.5rem 0 .25rem; overflow-wrap: anywhere }
.fault { margin: .4rem 0; white-space: pre-wrap; overflow-wrap: anywhere }
.fault b { font-size: .75rem; text-transform: uppercase; opacity: .65; margin-right: .5rem }
del { background: #d55e0033 }
ins { background: #009e7333 }
</style>
"""
_CAPTION = (
    "The mean score of the pages after each interaction, taken before any rebuild. The dashed curves are "
    "from DELEGATE-52 (Laban, Schnabel and Neville, arXiv:2604.15597). They are for reference only: "
    "other documents, another score."
)
_KEY = (
    "p is the chance that one write does no damage. A run is whole if none of its first n writes did any. "
    "A critical failure is a round trip that loses 10 points or more."
)


def html_report(calibration: Calibration) -> str:
    parts = [
        "<h1>How fast pages rot</h1>",
        f"<p>{_text(introduction(calibration))}</p>",
        *(f'<p class="warning">{_text(each)}</p>' for each in warnings(calibration)),
        f"<figure>{calibration_chart(calibration)}<figcaption>{_CAPTION}</figcaption></figure>",
        f'<div class="scroll"><table>{"".join(map(_table, tables(calibration)))}</table></div>',
        f'<p class="note">{_KEY}</p>',
        "<h2>The worst changes</h2>",
        *(map(_damage, calibration.worst) if calibration.worst else ["<p>No write did any damage.</p>"]),
    ]
    return _HEAD + "\n".join(parts) + "\n</html>\n"


def _table(table: Table) -> str:
    head = "".join(f'<th scope="col">{_text(cell)}</th>' for cell in (table.title, *ARMS.values()))
    rows = (
        f'<tr><th scope="row">{_text(label)}</th>'
        f"{''.join(f'<td>{_text(cell)}</td>' for cell in cells)}</tr>\n"
        for label, *cells in table.rows
    )
    return f"<tbody><tr>{head}</tr>\n{''.join(rows)}</tbody>"


def _damage(damage: Damage) -> str:
    title = f"{ARMS[damage.arm].capitalize()}: {damage.loss:.1f} points of {damage.path}"
    faults = "".join(f'<p class="fault"><b>{each.kind}</b>{_diff(each)}</p>' for each in damage.faults)
    when = f"Interaction {damage.interaction}, {damage.edit}"
    return f'<h3>{_text(title)}</h3><div class="note">{_text(when)}</div>{faults}'


def _diff(fault: Fault) -> str:
    old, new = (re.findall(r"[A-Za-z0-9]+|.", text, re.DOTALL) for text in (fault.before, fault.after))
    parts = []
    for tag, a, b, c, d in SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes():
        gone, come = _text("".join(old[a:b])), _text("".join(new[c:d]))
        parts.append(
            gone if tag == "equal" else (gone and f"<del>{gone}</del>") + (come and f"<ins>{come}</ins>")
        )
    return "".join(parts)


def _text(text: str) -> str:
    return escape(printable(text))
