"""The gates on the combined branch. When they are red, the merges are taken back one by one to see whose it was."""

import asyncio
from collections.abc import Sequence

from nuke_tui.domain.sweep.collection import Verification
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.workshop import Workshop
from nuke_tui.engine.run import Run
from nuke_tui.workflows.collect.deliveries import Delivery


async def verify_merges(
    run: Run, base: str, head: str, deliveries: Sequence[Delivery], *, no_sandbox: bool
) -> Verification:
    gates = Gates(await Workshop.open(run, run.state.plan.stack.gates, no_sandbox=no_sandbox, name="collect"))
    # This machine may not be a worker's, and gates that cannot run here would fail alike before and after.
    await gates.baseline(base)
    result = await gates.check(head, base, everything=True)
    if not result.red:
        return Verification(state=result.state, summary=result.summary)

    rows = await asyncio.to_thread(
        gates.shop.commits.git.text, "rev-list", "--first-parent", "--parents", f"{base}..{head}"
    )
    broken_by = None
    for _, before, *merged in map(str.split, rows.splitlines()):
        if before == base or not (await gates.check(before, base, everything=True)).red:
            broken_by = next((delivery.agent for delivery in deliveries if delivery.commit in merged), None)
            break
    return Verification(state="red", summary=result.summary, broken_by=broken_by, output=result.output)
