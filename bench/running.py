"""Runs the real command in a scratch workspace, and times it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple


class Timed(NamedTuple):
    result: dict[str, Any]
    seconds: float
    megabytes: float  # the largest process's peak


def kb(root: Path, *arguments: str | Path, env: Mapping[str, str] | None = None) -> Timed:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "KB_"))}
    command = [sys.executable, "-m", "kb", "-C", root, *arguments, "--json"]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=err, env=inherited | dict(env or {}))
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise SystemExit(
                f"kb {arguments[0]} exited with {process.returncode}:\n{err.read().decode()[-2000:]}"
            )
        return Timed(json.load(out), seconds, usage.ru_maxrss / 1024)


@contextmanager
def scratch_workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        kb(Path(folder), "init")
        yield Path(folder)
