"""Every rule, in order, and how they are applied to one statement."""

from collections.abc import Callable, Iterable

from kb.checks.model import PROSE, Claim, Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.languages import differ, language_of
from kb.checks.rules import (
    arithmetic,
    attachment,
    attribution,
    blocks,
    direction,
    figures,
    gaps,
    literals,
    names,
    negation,
    qualifiers,
    restating,
    roles,
    substitution,
    support,
)

Rule = Callable[[Alignment], Iterable[Finding]]
_ANY_TEXT = PROSE | {"label", "gap"}

# In order: the rule, the roles it applies to, and whether it holds across languages.
RULES: tuple[tuple[Rule, frozenset[str], bool], ...] = (
    (arithmetic.check, _ANY_TEXT, True),
    (figures.check, _ANY_TEXT, True),
    (names.check, _ANY_TEXT, True),
    (literals.check, _ANY_TEXT, True),
    (attachment.check, PROSE, False),
    (roles.check, frozenset({"statement"}), False),
    (attribution.check, PROSE, True),
    (negation.check, PROSE, False),
    (direction.check, PROSE, False),
    (qualifiers.check, PROSE, False),
    (substitution.check, PROSE, False),
    (support.check, PROSE, False),
    (restating.check, frozenset({"label"}), False),
    (gaps.check, frozenset({"gap"}), True),
    (blocks.check, frozenset({"code"}), True),
)


def broken_rules(claim: Claim, judged: bool) -> tuple[list[Finding], Alignment]:
    """The findings, and the alignment that gave them."""
    language = language_of(claim.text) if claim.role != "code" else ""
    foreign = [differ(language, language_of(item.text)) for item in claim.evidence]
    pair = Alignment(claim, judged=judged)
    # A row of names and figures is in no language, and among mixed passages those in its own may suffice.
    if not any(foreign) or not all(foreign) or language == "latin":
        findings = _run(pair)
        if not any(foreign) or not findings or pair.coverage > 0.8:
            return findings, pair
    pair = Alignment(claim, translated=True)
    return _run(pair), pair


def _run(pair: Alignment) -> list[Finding]:
    rules = (
        rule
        for rule, scope, anywhere in RULES
        if pair.claim.role in scope and (anywhere or not pair.translated)
    )
    return list(dict.fromkeys(finding for rule in rules for finding in rule(pair)))
