"""Keeps the watcher from writing over a page that someone is typing in."""

import time
from collections.abc import Collection
from pathlib import Path

from kb.workspace.layout import is_generated
from kb.workspace.repository import Repository
from kb.workspace.transaction import Files, Transaction

# Where Vim, Emacs and Kate put what is not saved yet.
_UNSAVED = (".{}.swp", "#{}#", ".#{}", ".{}.kate-swp")


class InUse(Exception):
    def __init__(self, path: str, file: Path) -> None:
        super().__init__(f"Waiting: {path} is being edited.")
        self.file = file  # whose time says so


def seconds_until_idle(file: Path, idle: float) -> float:
    try:
        age = time.time() - file.lstat().st_mtime
    except OSError:
        return 0
    # In either direction, since a network drive has a clock of its own.
    return idle - age if abs(age) < idle else 0


class PatientTransaction(Transaction):
    """Looks at the last moment, when the pages to write are known: typing may begin during a compile."""

    def __init__(self, repository: Repository, idle: float) -> None:
        super().__init__(repository)
        self._idle = idle

    def commit(self, message: str, files: Files, as_they_are: Collection[str] = ()) -> str | None:
        edited = set(self._git.uncommitted("wiki"))
        for path in sorted(filter(is_generated, {*files, *as_they_are})):
            file = self._root / path
            for pattern in _UNSAVED + ("{}",) * (path in edited):
                if seconds_until_idle(sign := file.with_name(pattern.format(file.name)), self._idle):
                    raise InUse(path, sign)
        return super().commit(message, files, as_they_are)
