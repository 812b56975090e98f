"""calibrate and budget."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kb.cli.common import count, example, hint, in_session, json_option, options, plain, print_json, say

if TYPE_CHECKING:
    from kb.calibration.model import Calibration
    from kb.results import Estimate
    from kb.session import Session


@click.command(epilog=example("kb calibrate --dry-run", "kb calibrate --interactions 50 --report rot.html"))
@click.option("--pages", type=click.IntRange(1, 1000), default=16, show_default=True, help="Copies to edit.")
@click.option(
    "--interactions",
    type=click.IntRange(2, 100),
    default=20,
    show_default=True,
    help="Edits of each copy; two make a round trip.",
)
@click.option(
    "--seed", type=int, default=0, show_default=True, help="The same one resumes; another asks anew."
)
@click.option(
    "--page-tokens", type=click.IntRange(1), metavar="N", help="Take the largest pages, cut to this size."
)
@click.option(
    "--distractors", type=click.IntRange(0), default=0, metavar="N", help="Other pages in each prompt."
)
@click.option(
    "--max-tokens", type=click.IntRange(0), default=0, metavar="N", help="Stop before spending more."
)
@click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Where the HTML report goes. By default .kb/cache/calibration.html.",
)
@click.option("--dry-run", is_flag=True, help="Only estimate the cost.")
@json_option
def calibrate(
    pages: int,
    interactions: int,
    seed: int,
    page_tokens: int | None,
    distractors: int,
    max_tokens: int,
    report: Path | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Measure how fast your model's edits wear pages down.

    Copies of pages go through edits and their inverses: unguarded, behind the gate, and with rebuilds too.
    The wiki is not changed. The result is committed to .kb/calibration.json, for `kb budget`.
    """
    from kb.calibration.model import Setup
    from kb.calibration.report import html_report
    from kb.calibration.run import Experiment
    from kb.calibration.saved import save_calibration
    from kb.workspace.cache import cache_dir
    from kb.workspace.layout import OwnFolders

    if report and not report.parent.is_dir():
        raise click.BadParameter(f"there is no folder {report.parent}.", param_hint="--report")

    def measure(session: "Session") -> None:
        if report and (folder := OwnFolders(session.root).holding(report.resolve())):
            raise click.BadParameter(f"it may not go into the workspace's {folder}/.", param_hint="--report")
        experiment = Experiment(
            session, Setup(pages, interactions, seed, page_tokens or 0, distractors), max_tokens
        )
        estimate = experiment.estimate()
        if dry_run and as_json:
            print_json({"estimate": estimate})
        else:
            (say if dry_run else hint)(_in_words(estimate))
        if dry_run:
            return
        calibration = experiment.run()
        file = (report or cache_dir(session.root) / "calibration.html").resolve()
        file.write_text(html_report(calibration), "utf-8")
        saved, usage = save_calibration(session, calibration), experiment.usage
        if as_json:
            shown = file.relative_to(session.root) if file.is_relative_to(session.root) else file
            spent = {"prompt_tokens": usage.prompt_tokens, "completion_tokens": usage.completion_tokens}
            print_json(
                plain(calibration)
                | {"model_calls": usage.calls, **spent, "saved": saved, "report": shown.as_posix()}
            )
            return
        _show(calibration)
        say(f"{count(usage.calls, 'call')}, {count(usage.tokens, 'token')}. Report: {file}")
        hint("`kb budget` turns the saved calibration into a round limit.")

    in_session(measure)


@click.command(epilog=example("kb budget --p 0.98 --target 0.8"))
@click.option("--p", type=float, help="The chance that one write does no damage. By default, as calibrated.")
@click.option(
    "--target",
    type=float,
    help="The wanted chance that no write does any. By default guard.target_reliability, or 0.8.",
)
@json_option
def budget(p: float | None, target: float | None, as_json: bool) -> None:
    """Work out the round limit: the largest n with p^n ≥ target."""
    from kb.guard import budget as budgets

    if p is None:
        found = in_session(lambda session: budgets.measured_budget(session, target))
    else:
        found = budgets.budget(p, _default_target() if target is None else target)
    if as_json:
        print_json(found)
        return
    for line in found.working:
        say(line)
    say(
        f"Budget: {'unbounded' if found.max_rounds is None else count(found.max_rounds, 'round')}.", bold=True
    )
    if found.max_rounds == 0:
        say(
            "Even one write misses the target. Lower the target, or choose a better model or stricter checks."
        )
    if found.limit:
        say(f"The limit in force: {found.limit.max_rounds} ({found.limit.reason}).")


def _default_target() -> float:
    from kb.errors import UsageError
    from kb.guard.budget import DEFAULT_TARGET, default_target
    from kb.workspace.workspace import find_root

    try:
        find_root(options().folder)
    except UsageError:
        return DEFAULT_TARGET
    return in_session(default_target)


def _in_words(estimate: "Estimate") -> str:
    cost = "" if estimate.cost is None else f", costing about {estimate.cost:.2f}"
    return (
        f"Estimate: up to {count(estimate.calls, 'call')}, {estimate.prompt_tokens:,} tokens in and "
        f"{estimate.completion_tokens:,} out{cost}. Arms share a call while their pages are alike."
    )


def _show(calibration: "Calibration") -> None:
    from kb.calibration.model import ARMS
    from kb.calibration.tables import introduction, tables, warnings

    def line(cells: list[str]) -> str:
        return f"{cells[0]:<26}" + "".join(f"{cell:>18}" for cell in cells[1:])

    say(introduction(calibration))
    for table in tables(calibration):
        say()
        say(line([table.title, *ARMS.values()]), bold=True)
        for row in table.rows:
            say(line(row))
    say()
    for warning in warnings(calibration):
        say(warning, fg="yellow")
