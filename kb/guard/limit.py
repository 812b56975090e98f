"""The way that every round takes: no write past the limit, and a rebuild on reaching it."""

from collections.abc import Callable

from kb.errors import KbError, Refused
from kb.guard.commits import refuse_mid_merge
from kb.guard.compiling import blocked, rebuild_wiki
from kb.guard.due import Standing, standing
from kb.guard.notes import refuse_foreign_wiki
from kb.guard.publish import Update, publish
from kb.results import Write
from kb.session import Session


def make_room(session: Session) -> tuple[Standing, bool]:
    """Refuse unless a round may be written. Rebuilds first if that is due, and says whether it did."""
    refuse_mid_merge(session)
    refuse_foreign_wiki(session)
    now = standing(session)
    if session.settings.guard.on_limit == "block":
        if now.at_limit:
            raise blocked(now)
        return now, False
    if not now.due:
        return now, False
    if failed := _forced_rebuild(session, now.due):
        raise Refused(
            f"{now.due.capitalize()}, and the rebuild failed. Writes wait until `kb rebuild` succeeds.",
            failed,
        )
    return standing(session), True


def write_round(session: Session, prepare: Callable[[], Update]) -> Write:
    """`prepare` runs under the lock, on the wiki as it is after any rebuild that was due."""
    with session.writing():
        now, rebuilt = make_room(session)
        update = prepare()
        update.is_round = True
        limit, paths = now.limit.max_rounds, sorted(update.texts)
        blocks = session.settings.guard.on_limit == "block"
        update.forces_rebuild = now.rounds.count + 1 >= limit and not blocks
        count = publish(session, update).rounds
        if count < limit:
            return Write(paths, count, limit, rebuilt)
        due = f"{count} of {limit} rounds are used"
        if blocks:
            session.notify(f"{due}. Further writes are refused until `kb rebuild`.")
            return Write(paths, count, limit)
        failed = _forced_rebuild(session, due)
        return Write(paths, count if failed else 0, limit, not failed, failed)


def _forced_rebuild(session: Session, due: str) -> list[str]:
    """Returns why it failed, if it did."""
    session.notify(f"Rebuilding from raw: {due}.")
    try:
        result = rebuild_wiki(session, if_due=True)
    except (KbError, OSError) as error:
        return [f"The forced rebuild failed: {error}"]
    if not result.rebuilt:
        return result.failed
    differing = len(result.regression.differing) if result.regression else 0
    session.notify(
        f"Rebuilt {result.pages} pages with {result.model_calls} model call(s) and {differing} difference(s)."
    )
    return []
