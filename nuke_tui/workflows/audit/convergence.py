"""The loop: a wave, its skeptics and the ledger, until rounds run dry."""

from collections.abc import Callable

from nuke_tui.domain.events.memory import ReadingsRecalled
from nuke_tui.domain.events.rounds import RoundFinished, WavePlanned
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.modes import Mode, Tier
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.plan import Wave
from nuke_tui.domain.state import State
from nuke_tui.domain.status import Status
from nuke_tui.domain.text import counted
from nuke_tui.engine.briefing import Briefing
from nuke_tui.engine.filing import Filing, analyzer_filings, file_reports
from nuke_tui.engine.judging import Bench
from nuke_tui.engine.purse import OverBudgetError
from nuke_tui.engine.run import Run
from nuke_tui.engine.shortfall import shortfall
from nuke_tui.engine.survey import Ground, analysis_of
from nuke_tui.engine.waves import read_wave
from nuke_tui.resources.lenses import lenses_for
from nuke_tui.workflows.audit.planning import NO_MODEL_SET
from nuke_tui.workflows.audit.recall import Recall, apply_dismissals
from nuke_tui.workflows.audit.territory import later_wave


async def converge(run: Run, ground: Ground, mode: Mode, recalled: Recall) -> Outcome:
    state, rules = run.state, mode.rules
    analysis = await analysis_of(run, ground)
    briefing = Briefing(state, ground, lenses_for(state.plan.stack.surfaces), analysis)
    while True:
        number = len(state.trail) + 1
        if number == 1 and number not in state.rounds:
            run.emit(WavePlanned(round=1, wave=state.plan.wave, covers_scope=True))
            run.emit(ReadingsRecalled(round=1, readings=recalled.readings))
        elif number not in state.rounds:
            if outcome := _stop(state, recalled):
                return outcome
            wave = await later_wave(run, ground, mode, briefing.lenses, recalled.settled)
            run.emit(WavePlanned(round=number, wave=wave))

        result = await read_wave(run, briefing, number)
        bench = await _file_and_judge(
            Bench(run, ground, number),
            result.filings + (analyzer_filings(analysis, ground) if number == 1 else []),
            recalled,
            lambda finding: rules.skeptic if finding.severity.serious else rules.minor_skeptic,
        )
        if missing := shortfall(run, number, result.errors + bench.errors):
            # Every line has been read and every candidate judged: only the search for more was cut short.
            if number > 1 and not bench.errors and all(isinstance(e, OverBudgetError) for e in result.errors):
                return Outcome(status=Status.NOT_CONVERGED, reason=f"{result.errors[0]} in round {number}")
            return Outcome(status=Status.INCOMPLETE, reason=missing)
        # Minor findings never run out, so they cannot keep an audit going.
        serious = len(state.tally(number).serious)
        run.emit(RoundFinished(round=number, count=serious, dry=0 if serious else _dry(state) + 1))


def _dry(state: State) -> int:
    return (state.rounds[len(state.trail)].dry or 0) if state.trail else 0


def _stop(state: State, recalled: Recall) -> Outcome | None:
    """Why no further round is run. Code that has not changed keeps the status that its last audit gave it."""
    unchanged = all(pack.id in recalled.settled for pack in state.plan.wave.packs if pack.kind == "code")
    if unchanged or _dry(state) >= state.dry_target:
        if capped := next((one for one in recalled.settled.values() if not one.converged), None):
            reason = f"run {capped.run} reached its cap on code that has not changed. A larger --rounds reads on"
            return Outcome(status=Status.NOT_CONVERGED, reason=reason)
        return Outcome(status=Status.CONVERGED)
    if len(state.trail) >= state.round_cap:
        reason = f"the cap of {counted(state.round_cap, 'round')} was reached"
        return Outcome(status=Status.NOT_CONVERGED, reason=reason)
    return None


async def _file_and_judge(
    bench: Bench, filings: list[Filing], recalled: Recall, tier_for: Callable[[Finding], Tier | None]
) -> Bench:
    await file_reports(bench.run, bench.ground, bench.round, filings)
    apply_dismissals(bench.run, recalled)
    await bench.judge_new(tier_for)
    return bench


async def analyzers_only(run: Run, ground: Ground, recalled: Recall, asked_for: bool) -> Outcome:
    analysis = await analysis_of(run, ground)
    if 1 not in run.state.rounds:
        run.emit(WavePlanned(round=1, wave=Wave(seats=[], packs=[])))
    await _file_and_judge(Bench(run, ground, 1), analyzer_filings(analysis, ground), recalled, lambda _: None)
    if not asked_for:
        return Outcome(status=Status.INCOMPLETE, reason=NO_MODEL_SET)
    if analysis.failures:
        return Outcome(status=Status.INCOMPLETE, reason=f"analyzers only, and not all: {analysis.failures[0]}")
    return Outcome(status=Status.DONE, reason="analyzers only: no model read the code")
