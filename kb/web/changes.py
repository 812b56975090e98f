"""Notices when the files that the site shows change."""

import os
import secrets
import threading
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.observers.polling import PollingObserver

_FOLDERS = ("raw", "wiki", "schema")
_READING = (events.EVENT_TYPE_OPENED, events.EVENT_TYPE_CLOSED, events.EVENT_TYPE_CLOSED_NO_WRITE)


class Changes(events.FileSystemEventHandler):
    def __init__(self, root: Path) -> None:
        self._folders = [str(root / name) for name in _FOLDERS]
        self._lock = threading.Lock()
        self._observer: BaseObserver | None = None
        self._watched: list[str] | None = None
        self._version = ""

    def version(self) -> str:
        """Differs after any change, and after a restart."""
        with self._lock:
            present = [folder for folder in self._folders if os.path.isdir(folder)]
            if present != self._watched:
                self.close()
                self._watched = present
                try:
                    self._watch(Observer(), present)
                except OSError:  # the system has no watches left
                    self.close()
                    self._watch(PollingObserver(timeout=2), present)
                self.touch()
            return self._version

    def touch(self) -> None:
        self._version = secrets.token_hex(6)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if event.event_type in _READING:
            return
        if event.src_path in self._folders and event.event_type != events.EVENT_TYPE_MODIFIED:
            self._watched = None  # a watch ends with its folder, even if one of that name comes back
        self.touch()

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None

    def _watch(self, observer: BaseObserver, folders: list[str]) -> None:
        self._observer = observer
        for folder in folders:
            observer.schedule(self, folder, recursive=True)
        observer.start()
