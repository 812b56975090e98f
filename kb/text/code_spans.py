"""Text between backticks, where markup and a row's bars mean nothing."""

import re

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)([^\n]+?)(?<!`)\1(?!`)")


def code_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in CODE_SPAN.finditer(text)] if "`" in text else []
