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
        self.pages = Desk(self, self.catalogue.refresh)
        self.searches = Desk(self)  # apart, so that no page waits for the index to be built

    def session(self, listener: Listener | None = None) -> Session:
        """For reading, which is free: it knows no server, so it calls no model."""
        session = Session(self.root, self.model, listener)
        session.environment = Environment(session.environment.model)
        if self.read_only:  # nor one that runs here
            session.settings = replace(session.settings, search=SearchSettings())
        return session

    def close(self) -> None:
        self.pages.close()
        self.searches.close()
        self.changes.close()


class Desk:
    """Readers take turns at one session, since opening one means looking at every source."""

    def __init__(self, site: Site, prepare: Callable[[], None] = lambda: None) -> None:
        self._site = site
        self._prepare = prepare
        self._lock = threading.RLock()
        self._reader: Reader | None = None
        self._version = ""

    def read(self, view: Callable[[Reader], T]) -> T:
        with self._lock:
            try:
                return view(self._current())
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                self.close()
                discard_databases(self._site.root)
                return view(self._current())

    def close(self) -> None:
        with self._lock:
            if self._reader:
                self._reader.session.__exit__(None, None, None)
                self._reader = None

    def _current(self) -> Reader:
        version = self._site.changes.version()
        if self._reader is None or version != self._version:
            self.close()
            session = self._site.session().__enter__()
            self._prepare()
            self._reader, self._version = Reader(session, self._site.catalogue), version
        return self._reader
