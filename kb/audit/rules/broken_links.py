"""Every link and picture leads to a file."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from kb.audit.model import LintFinding, WholeWiki, error, warning
from kb.pages.targets import split_anchor
from kb.text.words import fold


def check(wiki: WholeWiki) -> Iterator[LintFinding]:
    targets = Targets(wiki)
    for path, facts in wiki.pages.items():
        for target, line, is_users in facts.references:
            if targets.find(target) is None:
                meant = targets.meant(target, path)
                message = f"The link to {target} leads nowhere." + (
                    f" Did you mean {meant}?" if meant else ""
                )
                # Any compile may remove a page that a note links to, and kb never rewrites a note.
                yield (warning if is_users else error)("broken-link", path, message, line)


class Targets:
    def __init__(self, wiki: WholeWiki) -> None:
        self._wiki = wiki

    def find(self, target: str) -> str | None:
        """The file that a link leads to."""
        wiki, path = self._wiki, split_anchor(target)[0]
        if path in wiki.pages or path in wiki.raw.found or not path:
            return path
        try:
            if not path.startswith(("../", "/")) and wiki.session.corpus.file(path).exists():
                return path
            if path.startswith("../") and (wiki.session.root / path).exists():
                return path
        except (OSError, ValueError):
            return None
        # A wikilink may give only a name.
        return None if path.startswith(("wiki/", "raw/", "../")) else next(iter(self._named(path)), None)

    def meant(self, target: str, page: str) -> str | None:
        """The one other page that has the name in a broken link."""
        found = [path for path in self._named(split_anchor(target)[0]) if path != page]
        in_folder = [path for path in found if posixpath.dirname(path) == posixpath.dirname(target)]
        return (in_folder or found)[0] if len(in_folder or found) == 1 else None

    def _named(self, path: str) -> list[str]:
        return list(self._by_name.get(_name(path), ()))

    @cached_property
    def _by_name(self) -> dict[str, dict[str, None]]:
        wiki = self._wiki
        found: dict[str, dict[str, None]] = defaultdict(dict)
        attachments = (
            file.relative_to(wiki.session.root) for file in (wiki.session.root / "wiki").rglob("*.*")
        )
        for path in sorted({*wiki.pages, *wiki.raw.pictures, *(each.as_posix() for each in attachments)}):
            found[_name(path)][path] = None
        for path, facts in wiki.pages.items():
            for name in (*facts.aliases, *([wiki.records[path].title] if path in wiki.records else [])):
                found[_name(name.replace("/", " "))][path] = None
        return found


def _name(path: str) -> str:
    return "-".join(fold(posixpath.basename(path)).removesuffix(".md").replace("_", " ").split())
