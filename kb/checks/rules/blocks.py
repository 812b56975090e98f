"""A block of code that the model wrote parses, and holds nothing but what the evidence gives."""

import keyword
import re
from collections.abc import Iterator
from textwrap import dedent

from kb.checks.model import Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.typography import canonical
from kb.checks.reading.units import UNITS

_WORD = re.compile(r"[^\W\d]\w*")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_VALUE = re.compile(r"\d+(?:\.\d+)*|\b(?:true|false)\b|[<>=!~]=|[<>]", re.IGNORECASE)
_KEYWORDS = frozenset(word.lower() for word in keyword.kwlist) - {"true", "false", "not"} | {"null", "print"}


def check(pair: Alignment) -> Iterator[Finding]:
    claim = pair.claim
    if problem := _syntax_error(dedent(claim.text), claim.language.lower()):
        yield Finding("syntax", f"The block is not valid {claim.language}: {problem}")
    lines = {canonical(line) for item in claim.evidence for line in item.text.splitlines()}
    shapes = {_VALUE.sub("#", line): line for line in lines if _WORD.search(line)}
    words = set(_WORD.findall(pair.wording.lower())) | _KEYWORDS
    figures = [token.figure for token in pair.source.tokens if token.figure]
    units = {figure.unit for figure in figures if figure.unit}
    values = {float(abs(figure.value)) for figure in figures if abs(figure.value) < 1e300}
    numbers = set(_NUMBER.findall(pair.wording))
    for line in map(canonical, claim.text.splitlines()):
        if line in lines:
            continue
        if original := shapes.get(_VALUE.sub("#", line)):
            yield Finding("code", f'"{line}" is altered. The source has "{original}".')
            continue
        unknown = [w for w in _WORD.findall(line) if w.lower() not in words and UNITS.get(w) not in units]
        unknown += [
            n
            for n in _NUMBER.findall(line)
            if n not in numbers and (n.count(".") > 1 or float(n) not in values)
        ]
        if unknown:
            yield Finding("code", f'"{unknown[0]}" in "{line}" is not in the cited passages.')


def _syntax_error(code: str, language: str) -> str:
    import ast
    import json
    import tomllib

    try:
        if language == "json":
            json.loads(code)
        elif language == "toml":
            tomllib.loads(code)
        elif language in ("python", "py", "python3") and not code.startswith(">>>"):
            ast.parse(code)
        elif language in ("yaml", "yml"):
            return _yaml_error(code)
    except (ValueError, SyntaxError, RecursionError, MemoryError) as error:
        return str(error) or "it is nested too deeply"
    return ""


def _yaml_error(code: str) -> str:
    import yaml

    try:
        list(yaml.compose_all(code, yaml.SafeLoader))  # builds no objects
    except yaml.YAMLError as error:
        return " ".join(str(error).split())
    return ""
