"""A person's decisions on findings, in any run: live, past, or owned by another process."""

import asyncio
from collections.abc import Mapping

from nuke_tui.domain.events.ledger import Decided
from nuke_tui.domain.findings import Decision, Disposition
from nuke_tui.engine.publishing import publish
from nuke_tui.engine.questions import person
from nuke_tui.store import folders
from nuke_tui.store.log import EventLog
from nuke_tui.workflows import reports


def by_person(disposition: Disposition, why: str = "") -> Decision:
    return Decision(disposition=disposition, by=person(), why=why, person=True)


async def decide(log: EventLog, decisions: Mapping[str, Decision | None]) -> None:
    """Record a decision for each finding's key; None takes one back. The state changes before the first wait."""
    for key, decision in decisions.items():
        log.append(Decided(key=key, decision=decision))
    await log.flush()


async def republish(log: EventLog) -> None:
    """Bring a past run's files up to date with its decisions. A live run's owner does that itself."""
    if not await asyncio.to_thread(folders.is_live, log.folder):
        await publish(log, reports(log.state.workflow).files)
