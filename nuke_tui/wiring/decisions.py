"""A person's decisions on findings, in any run: live, past, or owned by another process."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from nuke_tui.domain.events.ledger import Decided
from nuke_tui.domain.findings import Decision, Disposition, Finding
from nuke_tui.domain.memory import Dismissal
from nuke_tui.engine.home_files import is_own
from nuke_tui.engine.publishing import publish
from nuke_tui.engine.questions import person
from nuke_tui.repo.shared_dismissals import SHARED_FILE, update_shared
from nuke_tui.store import folders
from nuke_tui.store.log import EventLog
from nuke_tui.store.memory import MEMORY, Memory, open_memory
from nuke_tui.workflows import reports


def by_person(disposition: Disposition, why: str = "") -> Decision:
    return Decision(disposition=disposition, by=person(), why=why, person=True)


async def decide(log: EventLog, decisions: Mapping[str, Decision | None]) -> None:
    """Record a decision for each finding's key; None takes one back. Later audits honour it too.

    The state changes before the first wait.
    """
    findings = {key: log.state.findings[key] for key in decisions}
    for key, decision in decisions.items():
        log.append(Decided(key=key, decision=decision))
    await log.flush()
    # A run that was copied from elsewhere has no repository's memory beside it.
    root = log.folder.parent.parent
    if log.folder.parent.name == folders.HOME and await asyncio.to_thread(is_own, root, MEMORY):
        async with open_memory(log.folder.parent / MEMORY, writing=True) as memory:
            for key, decision in decisions.items():
                await _remember(memory, findings[key], decision)


async def _remember(memory: Memory, finding: Finding, decision: Decision | None) -> None:
    dismissal = Dismissal.of(finding, decision or by_person(Disposition.OPEN))
    own = (await memory.dismissals.all()).get(dismissal.subject) if decision is None else None
    # One that came from the team's file, or from a report in other words, stays there and has to be overruled.
    overrules = decision is None and own is None and finding.decision is not None and finding.decision.person
    await memory.dismissals.drop([dismissal.subject])
    if overrules or (decision and decision.person):
        await memory.dismissals.put({dismissal.subject: dismissal})


async def republish(log: EventLog) -> None:
    """Bring a past run's files up to date with its decisions. A live run's owner does that itself."""
    if not await asyncio.to_thread(folders.is_live, log.folder):
        await publish(log, reports(log.state.workflow).files)


async def dismiss_in(folder: Path, ids: list[str], decision: Decision, share_in: Path | None) -> str | None:
    """Decide on a run's findings by id. Gives the name of the team's file if that was changed too."""
    async with await EventLog.open(folder) as log:
        findings = [log.state.finding(name) for name in ids]
        dismissals = [Dismissal.of(finding, decision) for finding in findings]
        added = [] if decision.disposition is Disposition.OPEN else dismissals
        shared = share_in and update_shared(share_in, added, {dismissal.subject for dismissal in dismissals})
        await decide(log, {finding.key: decision for finding in findings})
        await republish(log)
    return SHARED_FILE if shared else None
