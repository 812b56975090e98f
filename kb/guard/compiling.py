"""`kb compile`. This module stays light, because most compiles have nothing to do."""

from kb.engines.store import fresh_run_is_open
from kb.errors import Refused
from kb.guard.commits import refuse_mid_merge
from kb.guard.due import Standing, standing
from kb.guard.freshness import unchanged_result
from kb.guard.notes import adopt, refuse_foreign_wiki
from kb.guard.survey import checked_survey
from kb.results import Compiled
from kb.session import Session


def blocked(now: Standing) -> Refused:
    return Refused(
        f'{now.due.capitalize()}, and guard.on_limit is "block". Run `kb rebuild` before the next write.'
    )


def compile_wiki(
    session: Session,
    *,
    dry_run: bool = False,
    fresh: bool = False,
    accept_raw: bool = False,
    adopt_pages: bool = False,
    max_tokens: int = 0,
) -> Compiled:
    with session.writing():
        refuse_mid_merge(session)
        if not adopt_pages:
            refuse_foreign_wiki(session)
        elif not dry_run:
            adopt(session)
        raw = checked_survey(session, accept=accept_raw, record=not dry_run)
        now = standing(session)
        guard = session.settings.guard
        if now.at_limit and guard.on_limit == "block" and not dry_run:
            raise blocked(now)
        due = bool(now.due) and guard.on_limit == "rebuild"
        may_skip = not (due or fresh or dry_run or fresh_run_is_open(session.root))
        if may_skip and (result := unchanged_result(session, raw)):
            return result
        from kb.guard import building

        if not due:
            return building.update(session, raw, fresh=fresh, dry_run=dry_run, max_tokens=max_tokens)
        session.notify(f"A rebuild is due: {now.due}.")
        return building.rebuild(
            session,
            raw,
            now.due,
            fresh=fresh or guard.fresh,
            dry_run=dry_run,
            max_tokens=max_tokens or guard.max_tokens,
        )


def rebuild_wiki(
    session: Session,
    *,
    fresh: bool = False,
    if_due: bool = False,
    dry_run: bool = False,
    strict: bool = False,
) -> Compiled:
    with session.writing():
        refuse_foreign_wiki(session)
        guard = session.settings.guard
        due = standing(session).due if if_due else "on request"
        if not due:
            from kb.guard.status import count_pages

            return Compiled(count_pages(session))
        from kb.guard import building

        return building.rebuild(
            session,
            checked_survey(session, record=not dry_run),
            due,
            fresh=fresh or (if_due and guard.fresh),
            dry_run=dry_run,
            strict=strict,
            max_tokens=guard.max_tokens if if_due else 0,
        )
