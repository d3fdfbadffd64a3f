"""The audit, from top to bottom."""

from contextlib import suppress

from nuke_tui.domain.comparison import PERSISTING
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.state import State
from nuke_tui.domain.status import Status
from nuke_tui.domain.text import counted
from nuke_tui.engine.fixing.approval import DeclinedError
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import analysis_of, frozen_input, plan_approved
from nuke_tui.engine.together import together
from nuke_tui.workflows.audit.calibration import record_calibration
from nuke_tui.workflows.audit.convergence import analyzers_only, converge
from nuke_tui.workflows.audit.planning import prepare
from nuke_tui.workflows.audit.proving import Proving
from nuke_tui.workflows.audit.recall import recall
from nuke_tui.workflows.audit.recon import recon
from nuke_tui.workflows.audit.remember import remember
from nuke_tui.workflows.audit.request import AuditRequest
from nuke_tui.workflows.audit.specification import write_spec

__all__ = ["conduct", "prepare"]


async def conduct(run: Run) -> Outcome:
    request, state = AuditRequest.model_validate(run.state.request), run.state
    ground = await frozen_input(run, lambda: prepare(run.root, request, run.settings))
    if not await plan_approved(run):
        return Outcome(status=Status.STOPPED, reason="the plan was declined")
    proving = Proving(run, ground, request)
    if request.prove and state.plan.models:
        with suppress(DeclinedError):
            await proving.ready()
    recalled = await recall(run, ground, request.fresh)

    if state.plan.models:
        run.enter("recon")
        unread = len(recalled.settled) < len(state.plan.wave.packs)
        await together([recon(run, ground, fresh=request.fresh, needed=unread), analysis_of(run, ground)])
        run.enter("waves")
        outcome = await converge(run, ground, request.mode, recalled)
        unproved = outcome.status is not Status.INCOMPLETE and await proving.prove_all()
        outcome = Outcome(status=Status.INCOMPLETE, reason=unproved) if unproved else outcome
    else:
        run.enter("analyzers")
        outcome = await analyzers_only(run, ground, recalled, asked_for=request.no_model)

    # An incomplete ledger will change on `resume`, so work that builds on it would be paid for twice.
    whole = bool(state.plan.models) and outcome.status is not Status.INCOMPLETE
    run.enter("spec")
    tasks = await write_spec(run, ground, request.mode, whole, recalled.tasks)
    if whole and (halted := run.crew.calls.halted):
        outcome = Outcome(status=Status.INCOMPLETE, reason=f"all is read and judged, but the spec is a draft: {halted}")
    await remember(run, ground, recalled, outcome, tasks, request.fresh)
    outcome = _held_to_fail_on(request, state, outcome)
    record_calibration(run, outcome)
    return outcome


def _held_to_fail_on(request: AuditRequest, state: State, outcome: Outcome) -> Outcome:
    def counts(finding: Finding) -> bool:
        # Under a diff, a fault of the change stays new however often the change is audited.
        old = finding.older if request.selection.diff else PERSISTING in finding.labels
        return finding.open and finding.verdict is not Verdict.REJECTED and not (request.new_only and old)

    floor = request.fail_on
    failing = [f for f in state.findings.values() if floor and f.severity.at_least(floor) and counts(f)]
    if not failing:
        return outcome
    reason = f"{counted(len(failing), 'new finding' if request.new_only else 'finding')} at --fail-on {floor}"
    return Outcome(status=outcome.status, reason="; ".join(filter(None, (outcome.reason, reason))), fell_short=True)
