"""A worker's fixes: one commit for each finding, the most important first, each on top of the last that stood."""

import asyncio
from functools import partial

from nuke_tui.domain.events.fixing import ReceiptIssued
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.ranking import importance
from nuke_tui.domain.record import Record
from nuke_tui.domain.sweep.pooling import holes_among
from nuke_tui.domain.sweep.results import AppliedFix, FailedFix, left_to_a_person
from nuke_tui.domain.sweep.tasks import SECURITY
from nuke_tui.domain.text import one_line
from nuke_tui.engine.fixing.fixer import Order, attempt
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.verify import feedback_from, verify
from nuke_tui.repo.branch_folders import advance
from nuke_tui.workflows.worker.categories import category_of
from nuke_tui.workflows.worker.planning import RULES
from nuke_tui.workflows.worker.sheet import Sheet


class _Chosen(Record):
    ids: list[str]


class _Tried(Record):
    """Neither, for a finding that a person dismissed before its turn."""

    applied: AppliedFix | None = None
    failed: FailedFix | None = None


async def fix_findings(gates: Gates, sheet: Sheet) -> None:
    run, task, named = gates.shop.run, sheet.task, sheet.named()

    async def choose() -> _Chosen:
        wanted = [name for name, finding in named.items() if sheet.owns(finding) and not left_to_a_person(finding)]
        # How many workers reported a finding is known only on one machine, so it has no say in the order.
        wanted = sorted(wanted, key=lambda name: importance(named[name].model_copy(update={"authors": []})))
        # With security fixes last, the commits before them can be published on their own.
        holes = holes_among(finding for finding in named.values() if category_of(finding.lens) == SECURITY)
        return _Chosen(ids=sorted(wanted[: task.max_fixes], key=lambda name: named[name].sites[0].place in holes))

    head = task.base_commit
    for name in (await run.steps.once(f"{task.worker} fixes", _Chosen, choose)).ids:
        tried = await run.steps.once(f"fix {name}", _Tried, partial(_try, gates, sheet, name, named[name], head))
        sheet.failed += [tried.failed] if tried.failed else []
        if tried.applied:
            head = tried.applied.commit_hash
            # The branch must never be ahead of what a resumed run remembers.
            await run.log.flush()
            await asyncio.to_thread(advance, sheet.desk.worktree(task.worker), head)
            sheet.applied.append(tried.applied)
        await sheet.write()


async def _try(gates: Gates, sheet: Sheet, name: str, finding: Finding, base: str) -> _Tried:
    run, task = gates.shop.run, sheet.task
    if not run.state.findings[finding.key].open:
        return _Tried()
    message = one_line(task.commit_message(category_of(finding.lens), finding.title), 100)
    feedback, failed = "", None
    for cycle in range(1, RULES.fix_cycles + 1):
        order = Order(
            id=f"{name}-fix{cycle}",
            base=base,
            findings=[finding],
            model=RULES.fixer,
            feedback=feedback,
            rules=task.fix_reference,
            message=message,
            seat=task.worker,
            round=1,
        )
        made = await attempt(run, order)
        # A worker may run where nobody can be asked, so a claim is not ruled on: the finding stays open.
        if claim := next(iter(made.claims), None):
            reason = run.masker.mask(f"The fixer claims {claim.claim}: {claim.argument}")
            return _Tried(failed=FailedFix(finding_id=name, reason=reason))
        receipt = await verify(gates, made, [finding], tier=RULES.validator, number=1)
        run.emit(ReceiptIssued(keys=[finding.key], receipt=receipt))
        if made.commit and not receipt.problems:
            fix = AppliedFix(finding_id=name, commit_hash=made.commit, commit_message=message, files_changed=made.paths)
            return _Tried(applied=fix)
        failed = FailedFix(finding_id=name, reason=" ".join(receipt.problems), verification_output=receipt.gate_output)
        if made.commit is None:
            break
        feedback = feedback_from(receipt)
    return _Tried(failed=failed)
