"""The example plug-in: Beancount entries balance, are no duplicates and follow their passages."""

import re
from collections.abc import Iterator
from datetime import date
from importlib import import_module
from textwrap import dedent
from typing import Any

from kb.checks.model import Claim, Finding
from kb.checks.reading.passages import read_evidence
from kb.errors import MissingExtra

_ACCOUNT = re.compile(r"\b(?:Assets|Liabilities|Equity|Income|Expenses)(?::[\w-]+)+")
_REVERSAL = re.compile(r"refund|reimburs|revers|rebate|return|credit(?! card)|返金|返品|取消", re.I)
_USUAL_SIGNS = {"Expenses": {1}, "Income": {-1}}


def check(claim: Claim) -> Iterator[Finding]:
    if claim.role != "code" or claim.language.lower() not in ("beancount", "bean"):
        return
    try:
        data, interpolate, booking, parser = (
            import_module(f"beancount.{name}")
            for name in ("core.data", "core.interpolate", "parser.booking", "parser.parser")
        )
    except ImportError as error:
        raise MissingExtra("The beancount check", "beancount") from error
    # Not the loader: it obeys `plugin` and `include` lines, running code and reading files.
    entries, errors, options = parser.parse_string(dedent(claim.text))
    entries, booking_errors = booking.book(entries, options)
    for problem in (*errors, *booking_errors):
        yield Finding("beancount", f"The entry is not valid: {problem.message}")
    cited = "\n".join(f"{item.text}\n{item.context}" for item in claim.evidence)
    known = set(_ACCOUNT.findall(cited))
    seen: set[Any] = set()
    for entry in entries:
        if not isinstance(entry, data.Transaction):
            continue
        title = f'The entry of {entry.date}, "{entry.narration}",'
        residual = interpolate.compute_residual(entry.postings)
        if not residual.is_small(interpolate.infer_tolerances(entry.postings, options)):
            yield Finding("beancount", f"{title} does not balance: it is off by {residual}.")
        for account in sorted({posting.account for posting in entry.postings} - known):
            yield Finding("beancount", f"{title} uses {account}, which the cited passages do not name.")
        if not _is_cited(entry.date, claim):
            yield Finding("beancount", f"{title} has a date that the cited passages do not give.")
        for posting in entry.postings:
            amount = posting.units.number
            if amount and (1 if amount > 0 else -1) not in _signs(posting.account, cited):
                yield Finding(
                    "beancount",
                    f"{title} posts {posting.units} to {posting.account}. "
                    "By the cited passages the sign is the opposite.",
                )
        postings = frozenset((posting.account, posting.units) for posting in entry.postings)
        identity = (entry.date, entry.payee, entry.narration, postings)
        if identity in seen:
            yield Finding("beancount", f"{title} is a duplicate.")
        seen.add(identity)


def _is_cited(day: date, claim: Claim) -> bool:
    figures = (token.figure for token in read_evidence(claim.evidence).tokens)
    dates = {figure.date for figure in figures if figure and figure.date}
    return any((year, day.month, day.day) in dates for year in (day.year, 0))


def _signs(account: str, cited: str) -> set[int]:
    """The signs that the passages allow for an account: both, where they do not tell."""
    name = rf"`?{re.escape(account)}(?![A-Za-z\d:-])`?"
    signs: set[int] = set()
    for minus, digit in re.findall(rf"^[ \t]*{name}(?:[ \t]+(-?)(\d)|[ \t]*$)", cited, re.M):
        signs |= {-1 if minus else 1} if digit else {-1, 1}
    if signs or _REVERSAL.search(cited):
        return signs or {-1, 1}
    if re.search(rf"\b(?:from|out of) (?:the )?{name}|{name} ?から", cited, re.I):
        signs.add(-1)
    # "Charged to" an asset or a liability takes money out of it.
    if re.search(rf"(?<!charged )(?<!billed )\b(?:in)?to (?:the )?{name}|{name} ?へ", cited, re.I):
        signs.add(1)
    kind = account.partition(":")[0]
    if kind in _USUAL_SIGNS:
        return _USUAL_SIGNS[kind] | (signs & {-1})
    # An account that is named again may be used the other way there.
    is_told = len(re.findall(name, cited)) == 1 and (kind == "Assets" or signs == {-1})
    return signs if signs and is_told else {-1, 1}
