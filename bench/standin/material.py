"""Reads a prompt as a model would: its labelled fields and its numbered passages."""

import re
from dataclasses import dataclass, field

_PASSAGE = re.compile(r"\[(\d+)\] (\(code\) |\(context\) |\(step \d+\) |- )?(.*)", re.S)
_KINDS = {"(code) ": "code", "(context) ": "context", "- ": "item", None: "sentence"}
_DETAILS = re.compile(r" \((?:by |status: |superseded by |\d{4}|\d\d?[- ]\w+[- ]\d{4}).*\)$")

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about above additionally addition after all also although an and any are as at be because been
        before being below between both but by can could did do does during each either else every few
        first following for from further given had has have he her here his how however i if in inside into
        is it its just last like likewise made make makes many may me might more moreover most much must my
        need needs new next no not notably note of on once one only or other our out over own provided same
        set shall she should since so some specified such than that the their them then there these they this
        those though through to two under unless until up upon us use used uses using very via was we were
        what when whenever where whether which while who whom whose why will with within without would you
        your example instance way case default true false null type""",
    )
)


@dataclass(frozen=True, slots=True)
class Passage:
    number: int
    kind: str  # sentence, item, row, code or context
    text: str
    source: str  # its title
    headings: tuple[str, ...]
    columns: tuple[str, ...]

    @property
    def is_field(self) -> bool:
        """Such as "Status: Final"."""
        return bool(re.match(r"[\w-]+: .*[^.。]$", self.text))

    @property
    def is_prose(self) -> bool:
        return self.kind == "sentence" and not self.is_field


@dataclass
class Material:
    fields: list[tuple[str, str]] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)

    def get(self, name: str) -> str:
        """The last field of that name."""
        return dict(self.fields).get(name, "")


def entries(prompt: str) -> list[str]:
    """Lines, each with the indented ones that continue it."""
    return [entry.replace("\n    ", "\n") for entry in re.split(r"\n(?!    )", prompt) if entry]


def read(prompt: str) -> Material:
    material = Material()
    source = ""
    headings: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    for entry in entries(prompt):
        if source and (passage := _PASSAGE.match(entry)):
            kind, text = _KINDS.get(passage[2], "item"), passage[3]
            if kind == "sentence" and columns and " | " in text:
                kind = "row"
            row_of = columns if kind == "row" else ()
            material.passages.append(Passage(int(passage[1]), kind, text, source, headings, row_of))
        elif entry.startswith("# "):
            headings, columns = () if entry == "# (no heading)" else tuple(entry[2:].split(" > ")), ()
        else:
            name, _, value = entry.partition(": ")
            if name == "Source":
                source, headings, columns = _DETAILS.sub("", value), (), ()
            elif source and name == "Columns":
                columns = tuple(value.split(" | "))
            else:
                material.fields.append((name, value))
    return material


def stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ies|ing|ed|es|(?<!s)s|e|y)$", "", word)


def terms(text: str) -> set[str]:
    """Stems of content words, and pairs of kanji or katakana."""
    found = {
        stem(word) for word in re.findall(r"[^\W\u3040-\u9fff]+", text.lower()) if word not in STOP_WORDS
    }
    for run in re.findall(r"[\u30a0-\u30ff\u4e00-\u9fff]+", text):
        found.update(run[start : start + 2] for start in range(max(1, len(run) - 1)))
    return found


def count_tokens(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain
