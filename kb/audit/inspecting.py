"""The facts of every page: from the cache where nothing changed, and on all cores where much did."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import kb
from kb.audit.inspection import inspect
from kb.audit.model import LintFinding, OpenPage, PageFacts, Reference, is_main_topic
from kb.audit.support import Auditor
from kb.session import Session
from kb.text.digest import digest
from kb.workspace.cache import open_database
from kb.workspace.layout import LOG, decode, is_index, wiki_files
from kb.workspace.state import PageRecord

_SCHEMA = "CREATE TABLE pages (path TEXT PRIMARY KEY, stamp TEXT, facts TEXT)"
_CHARACTERS_PER_PROCESS = 1_000_000  # less is done sooner than a process starts
_BATCH = 50


class Task(NamedTuple):
    path: str
    text: str
    record: PageRecord | None
    neighbours: dict[str, str]


def page_tasks(session: Session, records: Mapping[str, PageRecord]) -> list[Task]:
    topics = defaultdict(list)
    for record in filter(is_main_topic, records.values()):
        for source in record.uses:
            topics[source].append((record.title, record.path))
    tasks = []
    for path, entry in wiki_files(session.root):
        if path != LOG and not is_index(path):
            known = records.get(path)
            near = sorted({pair for source in (known.uses if known else ()) for pair in topics[source]})
            with open(entry.path, "rb") as file:
                tasks.append(Task(path, decode(file.read()), known, dict(near)))
    # By source, so that each is loaded seldom.
    return sorted(tasks, key=lambda task: (list(task.record.uses) if task.record else [], task.path))


def inspect_all(session: Session, tasks: Sequence[Task], digests: Mapping[str, str]) -> dict[str, PageFacts]:
    rules = digest(repr(session.settings), _code_stamp())
    stamps = {task.path: digest(rules, task.text, repr(task[2:])) for task in tasks}
    pages = {}
    with closing(open_database(session.root, "lint", _SCHEMA)) as cache:
        gone = []
        for path, stamp, saved in cache.execute("SELECT * FROM pages").fetchall():
            facts = _load(saved) if stamps.get(path) == stamp else None
            if facts and all(digests.get(source, "") == known for source, known in facts.sources.items()):
                pages[path] = facts
            else:
                gone.append((path,))
        stale = [task for task in tasks if task.path not in pages]
        rows = []
        for task, facts in zip(stale, _inspected(session, stale), strict=True):
            facts.sources.update({source: digests.get(source, "") for source in facts.sources})
            pages[task.path] = facts
            if task.path.isprintable():
                rows.append((task.path, stamps[task.path], json.dumps(facts)))
        if gone or rows:
            cache.execute("BEGIN IMMEDIATE")
            cache.executemany("DELETE FROM pages WHERE path = ?", gone)
            cache.executemany("INSERT OR REPLACE INTO pages VALUES (?, ?, ?)", rows)
            cache.execute("COMMIT")
    return pages


def _load(saved: str) -> PageFacts | None:
    try:
        findings, references, *rest = json.loads(saved)
        return PageFacts(
            [LintFinding(*each) for each in findings], [Reference(*each) for each in references], *rest
        )
    except (ValueError, TypeError):
        return None


def _code_stamp() -> str:
    """Changes with any rule, even between two releases."""
    files = sorted(Path(kb.__file__).parent.rglob("*.py"))
    return repr([file.stat().st_mtime_ns for file in files])


def _inspected(session: Session, tasks: Sequence[Task]) -> Iterator[PageFacts]:
    batches = [tasks[start : start + _BATCH] for start in range(0, len(tasks), _BATCH)]
    processes = min(os.cpu_count() or 1, sum(len(task.text) for task in tasks) // _CHARACTERS_PER_PROCESS)
    with ExitStack() as stack:
        results: Iterator[list[PageFacts]]
        if processes > 1:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            # Not forked: the caller may have threads and open databases.
            pool = ProcessPoolExecutor(processes, get_context("spawn"), _start_worker, (session.root,))
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(_inspect_in_worker, batches)
        else:
            results = (_inspect_batch(session, batch) for batch in batches)
        for done, batch in enumerate(results, 1):
            session.listener.progress("Checking pages", min(done * _BATCH, len(tasks)), total=len(tasks))
            yield from batch


def _inspect_batch(session: Session, tasks: Sequence[Task]) -> list[PageFacts]:
    auditor = Auditor(session)
    return [inspect(OpenPage(auditor, session.settings, *task)) for task in tasks]


_worker_session: Session


def _start_worker(root: Path) -> None:
    import gc
    import signal

    global _worker_session
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    gc.set_threshold(100_000)
    _worker_session = Session(root)


def _inspect_in_worker(tasks: Sequence[Task]) -> list[PageFacts]:
    return _inspect_batch(_worker_session, tasks)
