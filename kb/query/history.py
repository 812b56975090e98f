"""What was asked on this machine: past questions, chats, and errands that wait for an agent's reply."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from kb.text.digest import digest
from kb.workspace.cache import cache_dir, load_cached, save_cached, write_atomically

_REMEMBERED_QUESTIONS = 200


class Errand(NamedTuple):
    kind: str  # question, wiki-only or edit
    text: str
    page: str = ""


def recent_questions(root: Path) -> list[str]:
    """Newest first."""
    return [each for each in _load(root, "questions.json") if isinstance(each, str)]


def remember_question(root: Path, question: str) -> None:
    questions = list(dict.fromkeys([question, *recent_questions(root)]))
    save_cached(root, "questions.json", questions[:_REMEMBERED_QUESTIONS])


def last_chat(root: Path) -> list[tuple[str, str]]:
    turns = _load(root, "chat.json")
    return [(str(turn[0]), str(turn[1])) for turn in turns if isinstance(turn, list) and len(turn) == 2]


def save_chat(root: Path, turns: list[tuple[str, str]]) -> None:
    save_cached(root, "chat.json", turns)


def errands(root: Path) -> list[Errand]:
    saved = (
        _load(root, f"errands/{file.name}") for file in sorted((cache_dir(root) / "errands").glob("*.json"))
    )
    return [Errand(*map(str, fields)) for fields in saved if len(fields) == len(Errand._fields)]


def add_errand(root: Path, errand: Errand) -> None:
    write_atomically(_errand_file(root, errand), json.dumps(errand).encode())


def drop_errand(root: Path, errand: Errand) -> None:
    _errand_file(root, errand).unlink(missing_ok=True)


def _errand_file(root: Path, errand: Errand) -> Path:
    return cache_dir(root) / "errands" / f"{digest(*errand)}.json"


def _load(root: Path, name: str) -> list[Any]:
    held = load_cached(root, name)
    return held if isinstance(held, list) else []
