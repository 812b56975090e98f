"""Changes files and history together, or not at all.

New files are staged inside the git directory and committed from a private index, so the work tree and the
user's index are untouched until the commit exists. A journal then lets any later process move them in.
"""

import json
import os
import shutil
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from kb.errors import KbError, Refused
from kb.text.digest import digest
from kb.workspace.cache import write_atomically
from kb.workspace.repository import GitError, Repository, nul_separated

Files = Mapping[str, str | bytes | None]  # None deletes

# Set for git's hooks during kb's own commits.
OWN_COMMIT = "KB_OWN_COMMIT"
_OWN_PATHS = ("raw", "schema", "wiki", ".kb", "AGENTS.md", ".gitignore")
_FALLBACK_IDENTITY = {"NAME": "kb", "EMAIL": "kb@localhost"}
_PATIENCE_SECONDS = 3.0


class Transaction:
    """The caller holds the workspace's lock."""

    def __init__(self, repository: Repository) -> None:
        self._git = repository
        self._root = repository.root
        self.home = repository.git_dir / "kb" / digest(repository.prefix, length=8)
        self._folder = self.home / "transaction"
        self._journal = self._folder / "journal.json"
        self._stage = self._folder / "files"

    def is_open(self) -> bool:
        return self._journal.exists()

    def commit(self, message: str, files: Files, as_they_are: Collection[str] = ()) -> str | None:
        """Commit `files`, and the work tree's state of `as_they_are`. Returns the commit, if one was needed."""
        self._check_paths(files)
        self.recover()
        journal: dict[str, Any] = {
            "head": self._git.resolve(),
            "mark": next(line for line in message.splitlines() if line.startswith("Kb-Op: ")),
            "before": {path: _signature(self._root / path) for path in files},
            "deleted": [path for path, content in files.items() if content is None],
            "kept": [path for path in as_they_are if path not in files],
        }
        try:
            self._write_stage(files)
            env = self._build_index(journal)
            merging = self._git.unfinished() is not None
            changed = (
                merging or self._git.ask("diff", "--cached", "--quiet", "--no-ext-diff", env=env) is None
            )
            journal["unchanged"] = not changed
            write_atomically(self._journal, json.dumps(journal).encode())
            if changed:
                self._run_commit(message, env)
        finally:
            self.recover(crashed=False)
        return self._git.resolve() if changed else None

    def recover(self, *, crashed: bool = True) -> None:
        """Finish the open transaction if its commit exists, and otherwise forget it."""
        if self.is_open():
            with self._committing():  # a git that outlived kb may still be at work
                journal = json.loads(self._journal.read_bytes())
                if crashed:
                    self._remove_abandoned_locks()
                if journal["unchanged"] or self._was_committed(journal):
                    self._move_into_place(journal)
                    self._update_index([*journal["before"], *journal["kept"]])
                self._journal.unlink()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _check_paths(self, files: Files) -> None:
        for path in files:
            parts = path.split("/")
            if parts[0] not in _OWN_PATHS or {"", ".", "..", ".git"} & set(parts) or "\\" in path:
                raise Refused(f"kb does not write to {path!r}, which is outside its folders.")
            if files[path] is not None and (self._root / path).is_dir():
                raise Refused(f"{path} is a folder, and kb needs a file there. Move it away.")
        for folder in {parent for path in {os.path.dirname(p) for p in files} for parent in _lineage(path)}:
            place = self._root / folder
            if place.is_symlink() or place.is_file():
                raise Refused(
                    f"{folder} is a link or a file, and kb needs a real folder there. Move it away."
                )

    def _write_stage(self, files: Files) -> None:
        base = self._stage / self._git.prefix
        base.mkdir(parents=True)
        for folder in {os.path.dirname(path) for path, content in files.items() if content is not None}:
            (base / folder).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            if content is not None:
                with open(f"{base}/{path}", "wb") as file:
                    file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)

    def _build_index(self, journal: dict[str, Any]) -> dict[str, str]:
        index = self._folder / "index"
        env = {"GIT_INDEX_FILE": str(index)}
        with suppress(FileNotFoundError):
            shutil.copy2(self._git.git_dir / "index", index)  # its timestamps spare git reading every file
        if not self._git.unfinished():  # a merge's commit must hold all that the merge staged
            self._git.run("read-tree", *(("--reset", "HEAD") if journal["head"] else ("--empty",)), env=env)
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        if journal["kept"]:
            self._git.run(*update, stdin=nul_separated(journal["kept"]), env=env)
        if journal["before"]:
            staged = ("-C", str(self._stage), f"--git-dir={self._git.git_dir}", f"--work-tree={self._stage}")
            paths = nul_separated(self._git.prefix + path for path in sorted(journal["before"]))
            self._git.run(*staged, *update, stdin=paths, env=env)
        return env

    def _run_commit(self, message: str, env: dict[str, str]) -> None:
        for role in ("AUTHOR", "COMMITTER"):
            if self._git.ask("var", f"GIT_{role}_IDENT") is None:
                env |= {f"GIT_{role}_{key}": value for key, value in _FALLBACK_IDENTITY.items()}
        # Housekeeping in the background would inherit the lock.
        command = ("-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-q", "--cleanup=whitespace")
        try:
            with self._committing() as descriptors:
                env[OWN_COMMIT] = "1"
                self._git.run(*command, "-F", "-", stdin=message.encode(), env=env, pass_fds=descriptors)
        except GitError as error:
            raise GitError(
                f"git refused the commit, so nothing was changed: {error}\n"
                "Mend that (a hook or commit signing, as a rule), then run the command again."
            ) from None

    @contextmanager
    def _committing(self) -> Iterator[tuple[int, ...]]:
        """A lock that `git commit` inherits, so that it holds for as long as either process lives."""
        if sys.platform == "win32":
            yield ()
            return
        import fcntl

        with open(self._folder / "committing", "ab") as file:
            deadline = time.monotonic() + 60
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

    def _was_committed(self, journal: dict[str, Any]) -> bool:
        since = f"{journal['head']}..HEAD" if journal["head"] else "HEAD"
        messages = self._git.ask("log", "--first-parent", "--no-show-signature", "--format=%B", since)
        return journal["mark"] in (messages or "").splitlines()

    def _move_into_place(self, journal: dict[str, Any]) -> None:
        deleted = set(journal["deleted"])
        base = self._stage / self._git.prefix
        # Deletions first: where case is ignored, a new name may be an old one's twin.
        for path in sorted(journal["before"], key=lambda path: path not in deleted):
            target = f"{self._root}/{path}"
            if _signature(target) not in (journal["before"][path], None):
                continue  # moved in already, or edited since: an edit is never overwritten
            if path in deleted:
                with suppress(FileNotFoundError):
                    os.unlink(target)
            elif os.path.exists(staged := f"{base}/{path}"):
                _move(staged, target)
        for folder in sorted({os.path.dirname(path) for path in deleted}, reverse=True):
            for emptied in _lineage(folder)[:-1]:
                with suppress(OSError):
                    (self._root / emptied).rmdir()

    def _update_index(self, paths: list[str]) -> None:
        if not (head := self._git.resolve()):
            return
        entries = self._git.run(
            "ls-tree", "-rz", "--full-name", head, "--", *{p.split("/")[0] for p in paths}
        )
        committed = {entry.partition("\t")[2]: entry for entry in entries.split("\0")}
        names = (self._git.prefix + path for path in paths)
        lines = nul_separated(committed.get(name, f"0 {'0' * len(head)}\t{name}") for name in names)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                self._git.run("update-index", "-z", "--index-info", stdin=lines)
                break
            except GitError as error:
                if time.monotonic() > deadline:
                    raise GitError(
                        f"The commit is made, but git's index could not be updated: {error}\n"
                        "Mend that; the next kb command will finish the job."
                    ) from None
                time.sleep(0.1)  # editors run `git status` in the background
        self._git.ask("update-index", "-q", "--refresh")

    def _remove_abandoned_locks(self) -> None:
        """Git's locks name no owner. One that is younger than the journal and stays put was killed with kb."""
        branch = self._git.ask("symbolic-ref", "-q", "HEAD") or "HEAD"
        for name in ("index", "HEAD", branch):
            lock = self._root / self._git.run("rev-parse", "--git-path", f"{name}.lock")
            if (seen := _signature(lock)) and seen[1] >= self._journal.stat().st_mtime_ns:
                time.sleep(_PATIENCE_SECONDS)
                if _signature(lock) == seen:
                    lock.unlink(missing_ok=True)


def _lineage(folder: str) -> list[str]:
    """A folder and those above it, nearest first."""
    return [str(each) for each in (PurePosixPath(folder), *PurePosixPath(folder).parents) if each.name]


def _signature(path: Path | str) -> list[int] | None:
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return [status.st_size, status.st_mtime_ns]


def _move(staged: str, target: str) -> None:
    try:
        os.replace(staged, target)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        _move(staged, target)
    except OSError:  # the git directory may be on another device
        write_atomically(Path(target), Path(staged).read_bytes())
        os.unlink(staged)
