"""A block of code that the model wrote parses, and holds nothing but what the evidence gives."""

import keyword
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from textwrap import dedent

from kb.checks.model import Claim, Finding
from kb.checks.reading.alignment import Alignment
from kb.checks.reading.code import Code, cited_code, original_of, symbols, uncommented
from kb.checks.reading.typography import canonical
from kb.checks.reading.units import UNITS

_WORD = re.compile(r"[^\W\d]\w*")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_VALUE = re.compile(r"\d+(?:\.\d+)*|\b(?:true|false)\b|[<>=!~]=|[<>]", re.IGNORECASE)
_PYTHON = ("python", "py", "python3")
_YAML = ("yaml", "yml")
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
    cited = {} if _is_rewrapped(claim) else cited_code(claim.evidence)
    yield from _moved_lines(claim)
    for line in map(canonical, claim.text.splitlines()):
        if line in lines:
            continue
        if (
            original := _exchanged(line, cited)
            or shapes.get(_VALUE.sub("#", line))
            or original_of(line, cited)
        ):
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


def _exchanged(line: str, cited: Mapping[Code, str]) -> str:
    """The cited line that assigns to the same name, if this one has taken another line's value."""
    code = symbols(line)
    if code[1:2] != ("=",) or code in cited or not any(o[1:] == code[1:] for o in cited):
        return ""
    return next((text for other, text in cited.items() if other[:2] == code[:2]), "")


def _is_rewrapped(claim: Claim) -> bool:
    """Whether it is a cited block with its lines broken elsewhere."""
    layout = ("{", "}", "'") if claim.language.lower() in ("json", "toml", *_YAML) else ()
    own, *cited = (
        [symbol for line in text.splitlines() for symbol in symbols(line) if symbol not in layout]
        for text in (claim.text, *(item.text for item in claim.evidence))
    )
    return own in cited


def _moved_lines(claim: Claim) -> Iterator[Finding]:
    """Lines of one passage keep their order and, where it has a meaning, their nesting."""
    own = _unique_lines(claim.text)
    passages = [_unique_lines(item.text) for item in claim.evidence]
    nests = claim.language.lower() in (*_PYTHON, *_YAML)
    for cited in passages:
        shared = [line for line in own if line in cited and sum(line in each for each in passages) == 1]
        for first, second in pairwise(shared):
            (rows, depth), (own_rows, own_depth) = _step(cited, first, second), _step(own, first, second)
            if rows < 0:
                yield Finding("code", f'"{second}" is moved. The source has it before "{first}".')
            elif nests and rows == own_rows == 1 and depth != own_depth:
                yield Finding("code", f'"{second}" is not indented as it is after "{first}" in the source.')


def _unique_lines(code: str) -> dict[str, tuple[int, int]]:
    """The row and the indentation of each line that has a word and occurs once."""
    lines = [line for line in code.splitlines() if line.strip()]
    counts = Counter(map(uncommented, lines))
    return {
        text: (row, len(line) - len(line.lstrip()))
        for row, line in enumerate(lines)
        if counts[text := uncommented(line)] == 1 and _WORD.search(text)
    }


def _step(lines: dict[str, tuple[int, int]], first: str, second: str) -> tuple[int, int]:
    """How many rows down the second line is, and whether it is further in (1) or out (-1)."""
    (row, indent), (next_row, next_indent) = lines[first], lines[second]
    return next_row - row, (next_indent > indent) - (next_indent < indent)


def _syntax_error(code: str, language: str) -> str:
    import ast
    import json
    import tomllib

    try:
        if language == "json":
            json.loads(code)
        elif language == "toml":
            tomllib.loads(code)
        elif language in _PYTHON and not code.startswith(">>>"):
            ast.parse(code)
        elif language in _YAML:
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
