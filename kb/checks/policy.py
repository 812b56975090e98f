"""Text that may never be written, whatever its source says."""

import re
from collections.abc import Sequence

from kb.checks.model import Finding
from kb.checks.reading.typography import plain
from kb.errors import UsageError
from kb.text.secrets import mask_secrets


class Policy:
    def __init__(self, forbidden: Sequence[str]) -> None:
        self._forbidden = [_compile(pattern) for pattern in forbidden]

    def check(self, text: str) -> list[Finding]:
        """Messages go into prompts and logs, so they repeat neither the text nor the pattern."""
        findings = []
        if mask_secrets(text)[1]:
            findings.append(
                Finding("secret", "The text holds what looks like a key or password. Leave it out.")
            )
        for number, pattern in enumerate(self._forbidden, 1):
            if pattern.search(text) or pattern.search(plain(text)):
                findings.append(
                    Finding("forbidden", f"The text matches pattern {number} of checks.forbidden.")
                )
        return findings


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise UsageError(
            f"checks.forbidden: {pattern!r} is not a regular expression ({error}). "
            "Correct it in schema/kb.toml."
        ) from error
