"""log."""

import click

from kb.cli.common import example, in_session, json_option, print_json, say


@click.command(epilog=example("kb log --limit 10"))
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Show only the latest.")
@json_option
def log(limit: int | None, as_json: bool) -> None:
    """List the operations and rounds, from git."""
    from kb.guard.history import operations

    found = in_session(lambda session: operations(session, limit or 0))
    if as_json:
        print_json({"operations": found})
        return
    for each in found:
        rounds = "+1" if each.rounds is None else each.rounds
        say(f"{each.commit[:8]}  {each.date[:10]}  round {rounds:<3} {each.operation:<12} {each.title}")
