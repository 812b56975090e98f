"""Replies to the edits of `kb calibrate`: each is carried out, and a known share of them also does damage."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from typing import Any

from bench.standin.material import STOP_WORDS, Material, read
from bench.standin.server import Request
from bench.standin.wording import reword
from bench.standin.writing import Block, read_page

Statement = dict[str, Any]
KINDS = ("deletion", "number", "name", "roles", "invention")

_COLUMNS = ["Subject", "Details"]
_VERB = re.compile(r" (?=(?:is|are|was|were|has|have|had|can|must|may|will) )")
_CONNECTIVE = re.compile(r"^(?:In addition|Moreover|Notably|Further), |^(?:また|なお)、")
_NAME = re.compile(r"(?<![\w'’`-])[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})*(?![\w'’`-])")
_STRANGERS = ("Quillon Varga", "Ostrava Dynamics", "Brindlemoor")
_INVENTIONS = (
    "A later review called the whole arrangement wasteful.",
    "Critics have long disputed how this was decided.",
    "{name} inspected it in {year} and raised {count} objections.",
)


class RoundTrips:
    """A `script` for the stand-in. An edit does damage with the chance `fault_rate`, which is 1 - p."""

    def __init__(self, fault_rate: float = 0.0, kinds: Sequence[str] = KINDS) -> None:
        self.fault_rate = fault_rate
        self.kinds = kinds
        self.faulty: set[str] = set()  # the trials in which damage was done

    def __call__(self, request: Request) -> dict[str, Any] | None:
        material = read(request.user)
        if not (trial := material.get("Trial")):
            return None
        instruction = material.get("Instruction")
        edit = next(edit for start, edit in _EDITS.items() if instruction.startswith(start))
        blocks = edit(read_page(request.user), material)
        random = Random(trial)
        if random.random() < self.fault_rate and _damage(blocks, self.kinds, random):
            self.faulty.add(trial)
        return {"description": "", "blocks": [block for block in blocks if block["statements"]]}


def _by_theme(blocks: list[Block], material: Material) -> list[Block]:
    themes = {each.number: (each.source, *each.headings)[-1][:80] for each in material.passages}
    return [{**block, "heading": themes.get(_first_cite(block["statements"][0]), "")} for block in blocks]


def _merged(blocks: list[Block], _: Material) -> list[Block]:
    return sorted(
        ({**block, "heading": ""} for block in blocks), key=lambda b: _first_cite(b["statements"][0])
    )


def _as_table(blocks: list[Block], _: Material) -> list[Block]:
    for block in blocks:
        if block["form"] == "paragraph" and not any("|" in each["text"] for each in block["statements"]):
            block.update(form="table", columns=_COLUMNS)
            for each in block["statements"]:
                row, cut = _VERB.subn(" | ", each["text"], 1)
                each["text"] = row if cut else row.replace(" ", " | ", 1)
    return blocks


def _from_table(blocks: list[Block], _: Material) -> list[Block]:
    for block in blocks:
        if block["columns"] == _COLUMNS:
            block.update(form="paragraph", columns=[])
            for each in block["statements"]:
                each["text"] = each["text"].replace(" | ", " ")
    return blocks


def _first_cite(statement: Statement) -> int:
    return min(statement["cites"], default=0)


def _formed(old: str, new: str) -> Callable[[list[Block], Material], list[Block]]:
    return lambda blocks, _: [{**block, "form": new} if block["form"] == old else block for block in blocks]


def _each_block(
    change: Callable[[list[Statement]], list[Statement]], forms: Sequence[str] = ("paragraph",)
) -> Callable[[list[Block], Material], list[Block]]:
    return lambda blocks, _: [
        {**block, "statements": change(block["statements"])} if block["form"] in forms else block
        for block in blocks
    ]


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:] if text.split(" ")[0].rstrip(",") in STOP_WORDS else text


def _continuing(text: str) -> str:
    is_common = _CONNECTIVE.match(text) or text.split(" ")[0].lower().rstrip(",") in STOP_WORDS - {"i"}
    return text[:1].lower() + text[1:] if is_common else text


def _plain(statement: Statement) -> Statement:
    text, cut = _CONNECTIVE.subn("", statement["text"])
    return {**statement, "text": _capitalised(text) if cut else text}


def _joined(statements: list[Statement]) -> list[Statement]:
    joined: list[Statement] = []
    for each in statements:
        last = joined[-1] if joined else {"text": ""}
        both = f"{last['text'][:-1]}; {_continuing(each['text'])}"
        fits = last["text"].endswith(".") and both.count("; ") == 1 and len(both) < 300
        if fits and len(last["cites"]) == len(each["cites"]) == 1 and last["cites"] != each["cites"]:
            joined[-1] = {**last, "text": both, "cites": last["cites"] + each["cites"]}
        else:
            joined.append(each)
    return joined


def _split(statements: list[Statement]) -> list[Statement]:
    parts = []
    for each in statements:
        first, _, second = each["text"].partition("; ")
        if second and len(each["cites"]) == 2:
            parts += [{**each, "text": f"{first}.", "cites": each["cites"][:1]}]
            parts += [{**each, "text": _capitalised(second), "cites": each["cites"][1:]}]
        else:
            parts.append(each)
    return parts


_UNORDERED = ("paragraph", "list", "table")
_EDITS = {
    "Split the page": _by_theme,
    "Merge": _merged,
    "Turn the prose": _as_table,
    "Turn the tables": _from_table,
    "Reorder": _each_block(lambda statements: statements[::-1], _UNORDERED),
    "Restore": _each_block(lambda statements: sorted(statements, key=_first_cite), _UNORDERED),
    "Turn the paragraphs": _formed("paragraph", "list"),
    "Turn the bullet": _formed("list", "paragraph"),
    "Reword every sentence in plain": _each_block(lambda statements: list(map(_plain, statements))),
    "Reword every sentence in the formal": _each_block(
        lambda statements: [{**each, "text": reword(_plain(each)["text"])} for each in statements]
    ),
    "Join": _each_block(_joined),
    "Split long": _each_block(_split),
}


def _damage(blocks: list[Block], kinds: Sequence[str], random: Random) -> bool:
    """One fault, of the first kind in a random order that the page has room for."""
    places = [(block, each) for block in blocks if block["form"] != "code" for each in block["statements"]]
    for kind in random.sample(kinds, len(kinds)):
        for block, statement in random.sample(places, len(places)):
            if kind == "deletion" and len(places) > 1:
                block["statements"].remove(statement)
                return True
            if kind == "invention":
                said = random.choice(_INVENTIONS).format(
                    name=random.choice(_STRANGERS),
                    year=random.randrange(1900, 2020),
                    count=random.randrange(13, 99),
                )
                if all(each["text"] != said for _, each in places):
                    invented = [{**statement, "text": said}]
                    blocks.append({"heading": "", "form": "paragraph", "columns": [], "statements": invented})
                    return True
            elif kind in _ALTERATIONS and (text := _ALTERATIONS[kind](statement["text"], random)):
                statement["text"] = text
                return True
    return False


def _number(text: str, random: Random) -> str | None:
    if not (digits := list(re.finditer(r"(?<![\w.,])[0-9]", text))):
        return None
    at = random.choice(digits).start()
    return text[:at] + random.choice([digit for digit in "123456789" if digit != text[at]]) + text[at + 1 :]


def _names(text: str) -> list[tuple[int, int]]:
    spans = []
    for match in _NAME.finditer(text):
        first, _, rest = match[0].partition(" ")
        opens = match.start() == 0 or text[match.start() - 2] in ".;:|"
        if first.lower() in STOP_WORDS:
            spans += [(match.end() - len(rest), match.end())] if rest else []
        elif rest or not opens:  # the capital of a sentence's first word proves nothing
            spans.append(match.span())
    return spans


def _name(text: str, random: Random) -> str | None:
    strangers = [name for name in _STRANGERS if name not in text]
    if not (spans := _names(text)) or not strangers:
        return None
    start, end = random.choice(spans)
    return text[:start] + random.choice(strangers) + text[end:]


def _roles(text: str, random: Random) -> str | None:
    """Two names change places, unless they are only items of a list."""
    spans = _names(text)
    pairs = [
        (a, b, c, d)
        for (a, b), (c, d) in pairwise(spans)
        if text[a:b] != text[c:d]
        and set(re.findall(r"\w+", text[b:c])) - {"and", "or", "the", "a", "is", "was"}
    ]
    if not pairs:
        return None
    a, b, c, d = random.choice(pairs)
    return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]


_ALTERATIONS = {"number": _number, "name": _name, "roles": _roles}
