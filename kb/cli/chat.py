"""chat."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from kb.cli.common import example, fail, hint, open_wiki, say
from kb.errors import KbError, UsageError

if TYPE_CHECKING:
    from kb.facade import Wiki
    from kb.results import Answer

_HELP = (
    "Ask anything. /file files the last answer, /sources shows its passages, /status the rounds, /quit ends."
)


@click.command(epilog=example("kb chat --resume"))
@click.option("--resume", is_flag=True, help="Go on from the last chat.")
def chat(resume: bool) -> None:
    """Ask questions and follow-ups in a session."""
    conversation = _Chat(open_wiki(), resume)
    hint(_HELP)
    while True:
        try:
            line = input(conversation.prompt() if sys.stdin.isatty() else "").strip()
            if line in ("/quit", "/exit"):
                return
            if line:
                conversation.take(line)
        except EOFError:
            return
        except KeyboardInterrupt:
            say()
        except KbError as error:
            fail(str(error), as_json=False)


class _Chat:
    def __init__(self, wiki: "Wiki", resume: bool) -> None:
        from kb.query.history import last_chat, recent_questions

        self._wiki = wiki
        self._turns = last_chat(wiki.root) if resume else []
        self._last: Answer | None = None
        with suppress(ImportError):  # Windows has no readline; its console edits lines itself
            import readline

            for question in reversed(recent_questions(wiki.root)):
                readline.add_history(question)
        for question, answer in self._turns[-3:]:
            say(f"> {question}\n{answer}\n", dim=True)
        if not sys.stdin.isatty():
            hint(self.prompt())

    def prompt(self) -> str:
        status = self._wiki.status()
        return f"[{max(0, status.max_rounds - status.rounds)} rounds left] > "

    def take(self, line: str) -> None:
        from kb.cli.summaries import show_citations, show_status

        if line == "/status":
            show_status(self._wiki.status())
        elif line == "/sources":
            show_citations(self._answer())
        elif line == "/file":
            filed = self._wiki.file(self._answer())
            say(f"Filed as {filed.filed}.")
            for cause in filed.failed:
                fail(cause, as_json=False)
        elif line.startswith("/") and " " not in line:
            hint(_HELP)
        else:
            self._ask(line)

    def _answer(self) -> "Answer":
        if self._last is None and not self._turns:
            raise UsageError("There is no answer yet. Ask a question first.")
        self._last = self._last or self._wiki.query(self._turns[-1][0])
        return self._last

    def _ask(self, line: str) -> None:
        from kb.cli.summaries import show_answer
        from kb.facade import run
        from kb.query.answering import clean_request
        from kb.query.asking import standalone
        from kb.query.history import save_chat

        question = run(self._wiki, lambda session: standalone(session, self._turns, clean_request(line)))
        if question != line:
            say(f"> {question}", dim=True)
        self._last = self._wiki.query(question)
        show_answer(self._last, sources=False)
        say()
        self._turns.append((self._last.question, self._last.answer))
        save_chat(self._wiki.root, self._turns)
