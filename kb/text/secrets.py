"""Finds keys, tokens and passwords, so that they reach no prompt, store or page."""

import re
from collections.abc import Iterator

MASK = "[secret]"

# Each pattern starts with a literal, which lets the regex engine skip through ordinary text.
_TOKENS = [
    re.compile(rf"{prefix}(?<![A-Za-z0-9]{prefix}){rest}", re.ASCII)
    for prefix, rest in [
        ("sk", r"(?:-[\w-]{20,}|_(?:live|test)_[A-Za-z0-9]{16,})"),
        ("rk_live_", r"[A-Za-z0-9]{16,}"),
        ("whsec_", r"[A-Za-z0-9]{24,}"),
        ("AKIA", r"[A-Z0-9]{16}(?![A-Z0-9])"),
        ("ASIA", r"(?=[A-Z]{0,15}\d)[A-Z0-9]{16}(?![A-Z0-9])"),
        ("AIza", r"[\w-]{35}"),
        ("ya29", r"\.[\w-]{30,}"),
        ("gh", r"[pousr]_[A-Za-z0-9]{30,}"),
        ("github_pat_", r"\w{30,}"),
        ("glpat-", r"[\w-]{20,}"),
        ("xox", r"[abeprs]-[A-Za-z0-9-]{16,}"),
        ("npm_", r"[A-Za-z0-9]{36}"),
        ("hf_", r"[A-Za-z0-9]{30,}"),
        ("gsk_", r"[A-Za-z0-9]{30,}"),
        ("pypi-Ag", r"[\w-]{40,}"),
        ("SG", r"\.[\w-]{20,24}\.[\w-]{40,}"),
        ("eyJ", r"(?<![-_]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"),
    ]
]
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[\s>\"]|\\[rn])*+(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n]{0,200}|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:[\s>\"A-Za-z0-9+/=]|\\[rn]){0,200}+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)
_IN_CONTEXT = [
    re.compile(r"://[^\s/:@]{0,100}:([^\s/?#]{1,200})@(?=[\w\[])"),
    re.compile(r"Bearer +([A-Za-z0-9._~+/-]{20,}=*)"),
    re.compile(r"Authorization: *Basic +([A-Za-z0-9+/]{12,}=*)"),
    re.compile(r"hooks\.slack\.com/services/([A-Za-z0-9/]{30,})"),
]
_PASSWORD_NAMES = ("password", "passwd", "passphrase", "パスワード")
_KEY_NAMES = ("secret", "token", "key", "_auth")
_KEY_QUALIFIER = re.compile(r"(?:api|access|secret|private|account|auth|signing|encryption|master)[-_ ]?$")
_ASSIGNED = re.compile(
    r"""[*_`"']{0,3}[ \t]{0,20}(?:=>|:=|[:=：]|is |は)(?:\*\*)?[ \t]{0,20}"""
    r"""(?:"([^"\n]{4,300})"|'([^'\n]{4,300})'|`([^`\s]{4,300})`|([!#-&(-_a-~]{4,2000}))"""
)
_PLACEHOLDER = re.compile(
    r"^[$<{\[%(/~.@:-]|\$\{|\{\{|\.\.\.|…|\*\*\*|xxxx|^your|^my[-_]?(?:pass|secret|token|api)|example"
    r"|placeholder|redacted|change[-_]?me|[-_]here$|://|\[secret\]"
    r"|^(?:pass(?:word|wd)?|pwd?|secret|token|string|none|null|true|false|required|optional)$",
    re.IGNORECASE,
)
_EXPRESSION = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[A-Z]+(?:_[A-Z0-9]+)+$")
_MAY_HOLD_SECRET = re.compile(r" [^ ]{16}|^[^ ]{16}|pass|パスワード|://|basic")
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}


def mask_secrets(text: str, *, keep_lines: bool = False) -> tuple[str, int]:
    """The text with `[secret]` for each secret, and their number. `keep_lines` keeps line numbers true."""
    if len(text) < 2000 and not _MAY_HOLD_SECRET.search(text.lower()):
        return text, 0
    pieces: list[str] = []
    done = 0
    for start, end in sorted(_spans(text)):
        if start >= done:
            pieces.append(text[done:start] + MASK)
        if keep_lines:
            pieces[-1] += "\n" * text.count("\n", max(start, done), end)
        done = max(done, end)
    return "".join(pieces) + text[done:], len(pieces)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for pattern in _TOKENS:
        yield from (match.span() for match in pattern.finditer(text) if _is_random(match[0]))
    yield from (match.span() for match in _PRIVATE_KEY.finditer(text))
    for pattern in _IN_CONTEXT:
        for match in pattern.finditer(text):
            in_address = match[0].startswith("://")
            if not _PLACEHOLDER.search(match[1]) and (in_address or _is_random(match[1])):
                yield match.span(1)
    yield from _assignments(text)


def _assignments(text: str) -> Iterator[tuple[int, int]]:
    lower = text.lower()
    if len(lower) != len(text):
        lower = text.translate(_ASCII_LOWER)
    for name in _PASSWORD_NAMES + _KEY_NAMES:
        at = -1
        while (at := lower.find(name, at + 1)) >= 0:
            match = _ASSIGNED.match(text, at + len(name))
            if not match or (name == "key" and not _KEY_QUALIFIER.search(lower[max(0, at - 12) : at])):
                continue
            group = match.lastindex or 0
            value, quoted = match[group], group < 3
            if not quoted:
                value = re.split(r"[&;](?=\w+=)", value, maxsplit=1)[0].rstrip(".,;)}*")
            if _PLACEHOLDER.search(value) or (not quoted and _EXPRESSION.match(value)):
                continue
            sign = text[match.start() : match.start(group)]
            if name in _PASSWORD_NAMES:
                secret = _is_password(value, literal=sign == "=" or (quoted and "is " not in sign))
            else:
                secret = len(value) >= 16 and " " not in value and _is_random(value)
            if secret:
                at = match.start(group) + len(value) - 1
                yield match.start(group), at + 1


def _is_password(value: str, *, literal: bool) -> bool:
    if literal:
        return len(value) >= 6 and " " not in value
    mixed = re.search(r"\d|[!@#$%^&*+].", value) and not re.fullmatch(
        r"\d+-[a-z-]+|[A-Z]+-\d+|\d+-\d+", value
    )
    return len(value) >= 6 and " " not in value and bool(mixed)


def _is_random(value: str) -> bool:
    """Whether some stretch of it mixes digits or cases as no word or name does."""
    if re.search(r"xxxx|XXXX|EXAMPLE|(?i:your[-_])", value):
        return False
    return any(
        (not run.isalpha() and len(set(run)) > 2) or run.isupper() or len(re.findall("[a-z][A-Z]", run)) > 4
        for run in re.findall(r"[A-Za-z0-9+/]{10,}", value)
    )
