"""The example plug-in: Beancount entries balance, use known accounts and are not duplicates."""

import re
from collections.abc import Iterator
from importlib import import_module
from textwrap import dedent
from typing import Any

from kb.checks.model import Claim, Finding
from kb.errors import MissingExtra

_ACCOUNT = re.compile(r"\b(?:Assets|Liabilities|Equity|Income|Expenses)(?::[\w-]+)+")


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
    known = {name for item in claim.evidence for name in _ACCOUNT.findall(f"{item.text}\n{item.context}")}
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
        postings = frozenset((posting.account, posting.units) for posting in entry.postings)
        identity = (entry.date, entry.payee, entry.narration, postings)
        if identity in seen:
            yield Finding("beancount", f"{title} is a duplicate.")
        seen.add(identity)
