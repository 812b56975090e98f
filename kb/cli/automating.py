"""watch, schedule, hook, mcp."""

import click

from kb.cli.common import example, options


@click.command(epilog=example("kb watch"))
@click.option("--poll", is_flag=True, help="Look for changes at intervals, as network drives need.")
def watch(poll: bool) -> None:
    """Compile when sources change, and rebuild when due."""
    from kb.automation.watch import watch_until_signal

    watch_until_signal(options().folder, options().model, poll=poll)


@click.command(epilog=example("kb schedule cron"))
@click.argument("scheduler", type=click.Choice(["cron", "systemd", "launchd", "github"]))
def schedule(scheduler: str) -> None:
    """Print a job that rebuilds the wiki when due."""
    from kb.automation.schedule import job

    click.echo(job(scheduler, options().folder))


@click.group(epilog=example("kb hook install"))
def hook() -> None:
    """Check each git commit before it is made."""


@click.command(epilog=example("kb mcp --read-only"))
@click.option("--read-only", is_flag=True, help="Offer no tool that writes.")
def mcp(read_only: bool) -> None:
    """Serve the wiki to a coding agent, over MCP."""
    from kb.agents.server import serve

    serve(options().folder, options().model, read_only=read_only)
