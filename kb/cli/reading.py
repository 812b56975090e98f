"""serve, export."""

from pathlib import Path

import click

from kb.cli.common import count, example, hint, in_session, json_option, options, print_json, say


@click.command(epilog=example("kb serve --open"))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8470,
    show_default=True,
    metavar="P",
    help="0 takes any free port.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="On any but a loopback address the site is read-only.",
)
@click.option("--open", "open_browser", is_flag=True, help="Open the site in a browser.")
@json_option
def serve(port: int, host: str, open_browser: bool, as_json: bool) -> None:
    """Read the wiki in a browser, with its evidence beside it."""
    from kb.web.server import Server

    with Server(options().folder, host, port, options().model) as server:
        if server.read_only:
            hint(
                f"warning: anyone who can reach {host} can read the wiki and every source, with no password. "
                "The site is read-only and calls no model."
            )
        if as_json:
            print_json({"url": server.url, "read_only": server.read_only})
        else:
            say(f"Serving at {server.url} (Ctrl+C stops it)")
        if open_browser:
            import webbrowser

            webbrowser.open(server.url)
        server.run()


@click.command(epilog=example("kb export --format html site", "kb export --format llms-txt wiki.txt"))
@click.argument("destination", type=click.Path(path_type=Path), required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "okf", "llms-txt"]),
    default="html",
    show_default=True,
    help="A static site, an Open Knowledge Format bundle, or one text file for a model.",
)
@json_option
def export(destination: Path | None, form: str, as_json: bool) -> None:
    """Write the wiki out, with the passages it quotes.

    DESTINATION is by default kb-html/, kb-okf/ or llms.txt in the current folder. Only an earlier export that
    nobody has changed is ever replaced.
    """
    from kb.web.export import export as write_export

    done = in_session(lambda session: write_export(session, form, destination))
    if as_json:
        print_json(done)
    else:
        say(f"Exported {count(done.pages, 'page')} to {done.path}.")
    hint(
        f"The export quotes {count(done.passages, 'passage')} of the sources. Check that you may share them."
    )
