"""docs/commands.md, from `--help`. `make reference` runs this."""

from pathlib import Path

import click

from kb.cli import cli

PAGE = Path(__file__).parents[2] / "docs/commands.md"
START = "<!-- From here on, `make reference` writes this page. -->\n"


def commands(command=cli, name="kb", parent=None):
    context = click.Context(command, parent, name, **{"terminal_width": 100} | command.context_settings)
    yield context
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, child), child, context)


def reference():
    sections = (f"\n## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in commands())
    return PAGE.read_text("utf-8").partition(START)[0] + START + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
