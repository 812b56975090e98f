"""Living with git's processes and lock files, which may outlast a kb that was killed."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from kb.errors import KbError

PATIENCE_SECONDS = 3.0
_COMMIT_SECONDS = 60


@contextmanager
def inheritable_lock(path: Path) -> Iterator[tuple[int, ...]]:
    """Yields descriptors for a child to inherit, so that the lock holds while either process lives."""
    if sys.platform == "win32":
        yield ()
        return
    import fcntl

    with path.open("ab") as file:
        deadline = time.monotonic() + _COMMIT_SECONDS
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise KbError(
                        "A `git commit` from an interrupted kb is still running. End it, then try again."
                    ) from None
                time.sleep(0.05)
        yield (file.fileno(),)
        fcntl.flock(file, fcntl.LOCK_UN)  # also for any daemon that a hook left behind


def wait_for_release(locks: Sequence[Path]) -> bool:
    """Whether these lock files of git's go away soon, as those of an editor's `git status` do."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while any(lock.exists() for lock in locks):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def remove_abandoned(locks: Sequence[Path], since: Path, within: float = float("inf")) -> None:
    """Git's locks name no owner. One made just after the file `since`, that stays put, was killed with kb."""

    def times() -> dict[Path, float]:
        found = {}
        for lock in locks:
            with suppress(FileNotFoundError):
                if 0 <= (made := lock.stat().st_mtime) - since.stat().st_mtime <= within:
                    found[lock] = made
        return found

    if (seen := times()) and not wait_for_release(list(seen)):
        for lock, _ in seen.items() & times().items():
            lock.unlink(missing_ok=True)
