import asyncio

from nuke_tui.store.log import EventLog
from nuke_tui.wiring.decisions import decide
from tests.audit.scripts import finds, ledger
from tests.support.endpoint import finding
from tests.support.repos import DIVISION


def test_undoing_a_dismissal_that_came_from_another_wording_lasts(repo, audit, endpoint):
    endpoint.on("auditor", finds(finding(*DIVISION)))
    audit()
    repo.run("dismiss", "F-001", "--as", "wontfix", "--why", "By design.")
    endpoint.on("auditor", finds(finding(*DIVISION, title="In other words")))
    audit("--fresh")

    async def undo():
        async with await EventLog.open(repo.last_run) as log:
            await decide(log, {"C-001": None})

    asyncio.run(undo())

    assert ledger(audit(), "disposition") == [("OPEN",)]
