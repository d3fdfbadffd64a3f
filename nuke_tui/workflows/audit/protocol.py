"""The audit, from top to bottom."""

from nuke_tui.domain.events.rounds import RoundFinished, WavePlanned
from nuke_tui.domain.findings import Severity, Verdict
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.outcome import Outcome, Status
from nuke_tui.domain.plan import Wave
from nuke_tui.domain.text import counted
from nuke_tui.engine.briefing import Briefing
from nuke_tui.engine.filing import analyzer_filings, file_reports
from nuke_tui.engine.judging import Bench
from nuke_tui.engine.purse import OverBudgetError
from nuke_tui.engine.run import Run
from nuke_tui.engine.shortfall import shortfall
from nuke_tui.engine.survey import Ground, analysis_of, frozen_input, plan_approved
from nuke_tui.engine.together import together
from nuke_tui.engine.waves import read_wave
from nuke_tui.resources import lenses_for
from nuke_tui.workflows.audit.calibration import record_calibration
from nuke_tui.workflows.audit.planning import NO_MODEL_SET, prepare
from nuke_tui.workflows.audit.recon import recon
from nuke_tui.workflows.audit.request import AuditRequest
from nuke_tui.workflows.audit.specification import write_spec
from nuke_tui.workflows.audit.territory import later_wave

__all__ = ["conduct", "prepare"]


async def conduct(run: Run) -> Outcome:
    request = AuditRequest.model_validate(run.state.request)
    ground = await frozen_input(run, lambda: prepare(run.root, request, run.settings))
    if not await plan_approved(run):
        return Outcome(status=Status.STOPPED, reason="the plan was declined")

    with_model = bool(run.state.plan.models)
    if with_model:
        run.enter("recon")
        await together([recon(run, ground, request.fresh), analysis_of(run, ground)])
        run.enter("waves")
        outcome = await converge(run, ground, request.mode)
    else:
        run.enter("analyzers")
        outcome = await analyzers_only(run, ground, asked_for=request.no_model)

    run.enter("spec")
    # An incomplete ledger will change on `resume`, so an architect would be paid twice.
    await write_spec(run, ground, request.mode, with_model and outcome.status is not Status.INCOMPLETE)
    outcome = _held_to(request.fail_on, run, outcome)
    record_calibration(run, outcome)
    return outcome


async def converge(run: Run, ground: Ground, mode: Mode) -> Outcome:
    state, rules = run.state, mode.rules
    analysis = await analysis_of(run, ground)
    briefing = Briefing(state, ground, lenses_for(state.plan.stack.surfaces), analysis)
    while True:
        number = len(state.trail) + 1
        dry = (state.rounds[number - 1].dry or 0) if number > 1 else 0
        if number not in state.rounds:
            if dry >= state.dry_target:
                return Outcome(status=Status.CONVERGED)
            if number > state.round_cap:
                cap = counted(state.round_cap, "round")
                return Outcome(status=Status.NOT_CONVERGED, reason=f"the cap of {cap} was reached")
            wave = state.plan.wave if number == 1 else await later_wave(run, ground, mode, briefing.lenses)
            run.emit(WavePlanned(round=number, wave=wave, covers_scope=number == 1))

        result = await read_wave(run, briefing, number)
        leads = analyzer_filings(analysis, ground) if number == 1 else []
        await file_reports(run, ground, number, result.filings + leads)
        bench = Bench(run, ground, number)
        await bench.judge_new(lambda finding: rules.skeptic if finding.severity.serious else rules.minor_skeptic)

        if missing := shortfall(run, number, result.errors + bench.errors):
            # Every line has been read and every candidate judged: only the search for more was cut short.
            spent = number > 1 and not bench.errors and all(isinstance(e, OverBudgetError) for e in result.errors)
            if spent:
                return Outcome(status=Status.NOT_CONVERGED, reason=f"{result.errors[0]} in round {number}")
            return Outcome(status=Status.INCOMPLETE, reason=missing)
        # Minor findings never run out, so they cannot keep an audit going.
        serious = len(state.tally(number).serious)
        run.emit(RoundFinished(round=number, count=serious, dry=0 if serious else dry + 1))


async def analyzers_only(run: Run, ground: Ground, asked_for: bool) -> Outcome:
    analysis = await analysis_of(run, ground)
    if 1 not in run.state.rounds:
        run.emit(WavePlanned(round=1, wave=Wave(seats=[], packs=[])))
    await file_reports(run, ground, 1, analyzer_filings(analysis, ground))
    await Bench(run, ground, 1).judge_new(lambda _: None)
    if not asked_for:
        return Outcome(status=Status.INCOMPLETE, reason=NO_MODEL_SET)
    if analysis.failures:
        return Outcome(status=Status.INCOMPLETE, reason=f"analyzers only, and not all: {analysis.failures[0]}")
    return Outcome(status=Status.DONE, reason="analyzers only: no model read the code")


def _held_to(floor: Severity | None, run: Run, outcome: Outcome) -> Outcome:
    failing = [
        finding
        for finding in run.state.findings.values()
        if floor and finding.open and finding.verdict is not Verdict.REJECTED and finding.severity.at_least(floor)
    ]
    if not failing:
        return outcome
    reason = f"{counted(len(failing), 'finding')} at --fail-on {floor}"
    return Outcome(status=outcome.status, reason="; ".join(filter(None, (outcome.reason, reason))), fell_short=True)
