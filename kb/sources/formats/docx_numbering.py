"""Word's automatic numbers, which are not in the text and which mammoth does not count.

Each goes into its paragraph between private characters, and is taken out of the HTML again.
"""

import re
from typing import Any

from lxml import etree

from kb.sources.formats.html_blocks import LABEL
from kb.sources.markers import spell

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LETTERS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_CARRIED = re.compile("\U000f0000([^\U000f0001]{0,100})\U000f0001")
_PLAIN = re.compile(r"[(（]?([0-9]{1,3})[.)．）]?")


def insert_labels(body: Any, numbering: Any, styles: Any) -> bool:
    """Whether there were any."""
    counter = _Counter(numbering)
    by_style = {style.get(_W + "styleId"): style for style in styles.iter(_W + "style")}
    found = False
    for paragraph in list(body.iter(_W + "p")):
        owners = [paragraph, by_style.get(_value(paragraph, "pPr", "pStyle"))]
        name, level = (
            next(filter(None, (_value(owner, "pPr", "numPr", tag) for owner in owners)), "0")
            for tag in ("numId", "ilvl")
        )
        if paragraph.find(f"{_W}pPr/{_W}rPr/{_W}del") is not None or not level.isdecimal():
            continue
        if (label := counter.next(name, int(level))) and paragraph.find(f".//{_W}t") is not None:
            run = etree.Element(_W + "r")
            etree.SubElement(run, _W + "t").text = f"\U000f0000{label[:100]}\U000f0001"
            paragraph.insert(1, run)
            found = True
    return found


def move_labels(root: Any) -> None:
    for text in root.xpath("//text()[contains(., '\U000f0000')]"):
        element, side = text.getparent(), "tail" if text.is_tail else "text"
        label = "".join(_CARRIED.findall(text)[:1])
        # A heading names a topic, which its number would spoil.
        is_kept = element.tag == "p"
        setattr(element, side, _CARRIED.sub(r"\1 " if is_kept else "", text))
        if element.tag == "li":
            plain = _PLAIN.fullmatch(label)
            element.set(*(("value", plain[1]) if plain else (LABEL, label)))


class _Counter:
    def __init__(self, numbering: Any) -> None:
        self._lists = {each.get(_W + "numId"): each for each in numbering.iter(_W + "num")}
        self._levels = {
            each.get(_W + "abstractNumId"): _by_level(each, "lvl")
            for each in numbering.iter(_W + "abstractNum")
        }
        self._counts: dict[str, dict[int, int]] = {}  # lists of one definition count on from each other
        self._begun: set[tuple[str, int]] = set()

    def next(self, name: str, level: int) -> str:
        """The label of the list's next paragraph. Nothing for a bullet."""
        definition = _value(self._lists.get(name), "abstractNumId")
        if level not in self._levels.get(definition, {}):
            return ""
        overrides = _by_level(self._lists[name], "lvlOverride")
        levels = self._levels[definition] | {
            at: own for at, each in overrides.items() for own in each.findall(_W + "lvl")
        }
        before = self._counts.get(definition, {})
        counts = {outer: before.get(outer, _start(levels.get(outer))) for outer in range(level)}
        restart = "" if (name, level) in self._begun else _value(overrides.get(level), "startOverride")
        following = before[level] + 1 if level in before else _start(levels[level])
        counts[level] = int(restart) if restart.isdecimal() else following
        self._counts[definition] = counts
        self._begun.add((name, level))
        if _value(levels[level], "numFmt") in ("bullet", "none"):
            return ""
        is_legal = levels[level].find(_W + "isLgl") is not None

        def written(field: re.Match[str]) -> str:
            at = int(field[1]) - 1
            return spell(
                counts.get(at, 1), "" if is_legal else _LETTERS.get(_value(levels.get(at), "numFmt"), "")
            )

        return re.sub("%([1-9])", written, _value(levels[level], "lvlText")[:100]).strip()


def _by_level(owner: Any, tag: str) -> dict[int, Any]:
    found = ((each.get(_W + "ilvl", ""), each) for each in owner.iterchildren(_W + tag))
    return {int(level): each for level, each in found if re.fullmatch("[0-8]", level)}


def _start(level: Any) -> int:
    start = _value(level, "start")
    return int(start) if start.isdecimal() else 1


def _value(owner: Any, *path: str) -> str:
    element = None if owner is None else owner.find("/".join(_W + tag for tag in path))
    return "" if element is None else str(element.get(_W + "val", ""))
