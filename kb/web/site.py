"""What the server keeps between requests."""

import sqlite3
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from kb.session import Session
from kb.web.catalogue import Catalogue
from kb.web.changes import Changes
from kb.web.reader import Reader
from kb.workspace.cache import discard_databases, is_damage
from kb.workspace.environment import Environment
from kb.workspace.listener import Listener
from kb.workspace.settings import SearchSettings

T = TypeVar("T")


class Site:
    def __init__(self, root: Path, model: str = "", *, read_only: bool = False) -> None:
        self.root = root
        self.model = model
        self.read_only = read_only
        self.changes = Changes(root)
        self.catalogue = Catalogue(root)
        self._lock = threading.Lock()
        self._reader: Reader | None = None
        self._version = ""

    def session(self, listener: Listener | None = None) -> Session:
        """For reading, which is free: it knows no server, so it calls no model."""
        session = Session(self.root, self.model, listener)
        session.environment = Environment(session.environment.model)
        if self.read_only:  # nor one that runs here
            session.settings = replace(session.settings, search=SearchSettings())
        return session

    def read(self, view: Callable[[Reader], T]) -> T:
        """Readers take turns at one session, since opening one means looking at every source."""
        with self._lock:
            try:
                return view(self._current())
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                self._release()
                discard_databases(self.root)
                return view(self._current())

    def close(self) -> None:
        with self._lock:
            self._release()
        self.changes.close()

    def _current(self) -> Reader:
        version = self.changes.version()
        if self._reader is None or version != self._version:
            self._release()
            session = self.session().__enter__()
            self.catalogue.refresh()
            self._reader, self._version = Reader(session, self.catalogue), version
        return self._reader

    def _release(self) -> None:
        if self._reader:
            self._reader.session.__exit__(None, None, None)
            self._reader = None
