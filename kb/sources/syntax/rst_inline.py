"""Overwrites reStructuredText's inline markup with gaps."""

import re

from kb.sources.document import GAP

_MARKUP = re.compile(
    r"``(?P<literal>.{1,1000}?)``(?!`)"
    r"|(?::(?P<role>[\w:+.-]{1,40}):|(?<!\w)_)?`(?P<interpreted>[^`]{1,1000})`(?P<link>__?)?"
    r"|(?P<note>\s?\[(?:\d{1,3}|#[\w.-]{0,50}|\*)\]_)"
    r"|(?P<citation>\[[\w.-]{1,50}\])_"
    r"|(?<![\w*])(?P<stars>\*\*?)(?P<stressed>[^\s*][^*]{0,1000}+)(?<!\s)(?P=stars)(?![A-Za-z0-9*])"
    r"|\\(?P<escaped>.)"
    r"|(?<![\w./-])(?P<name>[A-Za-z0-9]++(?:[-._][A-Za-z0-9]++)*+)__?(?=[\s.,;:)]|$)",
    re.DOTALL,
)
_ANY_MARKUP = re.compile(r"[`*_\\]")
_TITLED = re.compile(r"(.*?)<([^<>]+)>", re.DOTALL)
_CODE_ROLES = frozenset(
    "attr class code command const data envvar exc file func math meth mod obj option program samp".split()  # noqa: SIM905
)


def mark_rst(text: str) -> str:
    if not _ANY_MARKUP.search(text):
        return text
    return _MARKUP.sub(lambda match: _shown(match).ljust(len(match[0]), GAP), text)


def _shown(match: re.Match[str]) -> str:
    if match["literal"]:
        return f"`{match['literal']}`"
    if match["interpreted"]:
        return _interpreted(
            match["interpreted"], (match["role"] or "").rpartition(":")[2].lower(), match["link"]
        )
    if match["stressed"]:
        return GAP + mark_rst(match["stressed"])
    return (match["escaped"] or "").strip() or match["citation"] or match["name"] or ""


def _interpreted(content: str, role: str, link: str | None) -> str:
    if (role or link) and (titled := _TITLED.fullmatch(content)):
        return titled[1].rstrip(GAP + " \n") or titled[2]
    if role in ("pep", "rfc"):
        return f"{role.upper()} {content.partition('#')[0].lstrip('0') or '0'}"
    if role in ("sup", "superscript"):
        return f"^{content}"
    if role in _CODE_ROLES or not (role or link):
        return f"`{content.lstrip('~!')}`"
    return content
