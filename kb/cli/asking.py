"""search, query."""

import click

from kb.cli.common import example, finish, hint, json_option, open_wiki, print_json, say
from kb.text.printable import shorten


@click.command(epilog=example("kb search harbour crane"))
@click.argument("words", nargs=-1, required=True, metavar="QUERY...")
@click.option(
    "--limit", type=click.IntRange(1), default=10, metavar="N", help="Show at most so many hits (10)."
)
@json_option
def search(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find text in the wiki and the sources."""
    hits = open_wiki().search(" ".join(words), limit=limit)
    if as_json:
        print_json({"hits": hits})
        return
    for hit in hits:
        say(f"{hit.path}:{hit.line}" if hit.line else hit.path, fg="cyan")
        say(f"  {shorten(hit.text, 300)}")
    if not hits:
        hint("Nothing found. Try fewer or other words.")


@click.command(epilog=example('kb query "How much can the crane lift?" --file'))
@click.argument("words", nargs=-1, required=True, metavar="QUESTION")
@click.option("--file", is_flag=True, help="File the answer back into the wiki. This is one round.")
@click.option("--wiki-only", is_flag=True, help="Use the pages as they stand, and nothing else.")
@json_option
def query(words: tuple[str, ...], file: bool, wiki_only: bool, as_json: bool) -> None:
    """Answer a question, with citations."""
    from kb.cli.summaries import show_answer

    answer = open_wiki().query(" ".join(words), file=file, wiki_only=wiki_only)
    if as_json:
        print_json(answer)
    else:
        show_answer(answer)
        if answer.filed:
            say(f"\nFiled as {answer.filed}.")
    finish(
        ["Nothing was filed. Add a source that answers it."]
        if file and not answer.answered
        else answer.failed
    )
