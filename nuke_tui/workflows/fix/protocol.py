"""`fix`, from top to bottom."""

import asyncio
from collections.abc import Iterable

from nuke_tui.agents.loop import AgentError
from nuke_tui.domain.batches import fill_batches
from nuke_tui.domain.checks import GateResult
from nuke_tui.domain.events.fix import Fixes, FixesReviewed, Line
from nuke_tui.domain.events.ledger import Judged
from nuke_tui.domain.events.patches import PatchWithheld
from nuke_tui.domain.events.rounds import RoundFinished, WavePlanned
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.modes import Mode, Tier
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.plan import Wave
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import Phase, Task, disjoint_groups, draft_task
from nuke_tui.domain.status import Status
from nuke_tui.domain.text import counted, digest, some
from nuke_tui.engine.fixing.approval import DeclinedError
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.patches import patch_command, write_patch
from nuke_tui.engine.fixing.validator import validate
from nuke_tui.engine.fixing.views import ground_at, relocated
from nuke_tui.engine.fixing.workshop import Workshop
from nuke_tui.engine.judging import Bench
from nuke_tui.engine.questions import WaitingError
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import plan_approved
from nuke_tui.engine.together import together
from nuke_tui.workflows.fix.planning import prepare
from nuke_tui.workflows.fix.reports import PATCH
from nuke_tui.workflows.fix.request import FixRequest
from nuke_tui.workflows.fix.takeover import Takeover, take_over
from nuke_tui.workflows.fix.tasks import Fixing, Work

__all__ = ["conduct", "prepare"]

_CHANGED = "The code at or around the quote has changed since this was reported. Judge the code as it is now."


class _Ruled(Record):
    """Marks a finding as judged again."""


async def conduct(run: Run) -> Outcome:
    request = FixRequest.model_validate(run.state.request)
    if not await plan_approved(run):
        return Outcome(status=Status.STOPPED, reason="the plan was declined")
    taken = await run.steps.once("takeover", Takeover, lambda: take_over(run, request))
    try:
        fixing = await _with_a_baseline(run, request)
    except DeclinedError as error:
        return Outcome(status=Status.STOPPED, reason=str(error))

    run.enter("fixes")
    await fixing.show_branch()
    try:
        errors = await _all_phases(fixing, taken)
    finally:
        await _write_patch(fixing)
    if not errors:
        run.enter("review")
        try:
            return _outcome(run, await _last_review(fixing), named=bool(request.ids))
        except AgentError as error:
            errors = [error]
    return Outcome(status=Status.INCOMPLETE, reason=f"{counted(len(errors), 'agent')} did not finish: {errors[0]}")


async def _with_a_baseline(run: Run, request: FixRequest) -> Fixing:
    plan, fixes = run.state.plan, run.state.part(Fixes)
    proofs = any(run.state.findings[key].proof for key in fixes.chosen)
    also = ["the findings' proof scripts, which a model wrote"] * proofs
    gates = Gates(await Workshop.open(run, plan.stack.gates, no_sandbox=request.no_sandbox, also=also))
    run.enter("baseline")
    baselines = [await gates.baseline(start) for start in fixes.starts.values()]
    await gates.accept(GateResult(checks=[check for baseline in baselines for check in baseline.checks]))
    return Fixing(run, gates, Mode(plan.mode).rules)


async def _all_phases(fixing: Fixing, taken: Takeover) -> list[AgentError]:
    """Phases in order, and a phase's batches side by side. What waits for a person is taken up again at the end."""
    run, state = fixing.run, fixing.run.state
    errors: list[AgentError] = []
    put_off: list[Work] = []
    at_once = asyncio.Semaphore(run.settings.jobs)

    async def batch(works: Iterable[Work], wait: bool = False) -> None:
        for work in works:
            try:
                async with at_once:
                    await fixing.carry_out(work, wait=wait)
            except AgentError as error:
                errors.append(error)
            except WaitingError:
                if wait:
                    raise
                put_off.append(work)

    for number, phase in enumerate(state.spec.phases if state.spec else (), 1):
        if number not in state.rounds:
            run.emit(WavePlanned(round=number, wave=Wave(seats=[], packs=[])))
        tasks = _tasks_of(run, phase)
        doubted = [key for _, keys in tasks for key in keys if key in taken.changed or key in taken.unjudged]
        errors += await _judge_again(run, taken, doubted, number, fixing.rules.skeptic)
        works = [work for task, keys in tasks if (work := _work(run, taken, task, keys, number))]
        await together(batch(works[at] for at in group) for group in disjoint_groups(w.task.files for w in works))
        if not errors and not put_off and len(state.trail) == number - 1:
            run.emit(RoundFinished(round=number, count=len(_still_open(run))))
    await together(batch([work], wait=True) for work in put_off)
    for number in range(len(state.trail) + 1, len(state.rounds) + 1) if not errors else ():
        run.emit(RoundFinished(round=number, count=len(_still_open(run))))
    return errors


def _tasks_of(run: Run, phase: Phase) -> list[tuple[Task, list[str]]]:
    """Each with the keys of its chosen findings. The spec names them by the ids that they had."""
    keys = {name: key for key, name in run.state.part(Fixes).chosen.items()}
    tasks = [task for batch in phase.batches for task in batch]
    for name in phase.unverified:
        tasks.append(draft_task(run.state.findings[keys[name]].model_copy(update={"id": name}), []))
    return [(task, [keys[name] for name in task.findings if name in keys]) for task in tasks]


async def _judge_again(run: Run, taken: Takeover, keys: list[str], number: int, tier: Tier) -> list[AgentError]:
    findings = [run.state.findings[key] for key in keys if not run.steps.get(f"ruled {key}", _Ruled)]
    if not (findings := [finding for finding in findings if finding.open]):
        return []
    ground = await ground_at(run, taken.snapshot, (path for finding in findings for path in finding.paths))
    bench = Bench(run, ground, number, rules="These entries are in the ledger already. None is a duplicate of itself.")
    evidence = dict.fromkeys(taken.changed, _CHANGED)
    batches = fill_batches(relocated(finding, ground.source) for finding in findings)
    judged = await together(
        bench.rule(f"skeptic-again-{digest(*(f.key for f in batch))[:6]}", batch, tier, evidence) for batch in batches
    )
    for rulings in filter(None, judged):
        run.emit(Judged(rulings=rulings))
        for ruling in rulings:
            run.steps.put(f"ruled {ruling.key}", _Ruled())
    return bench.errors


def _work(run: Run, taken: Takeover, task: Task, keys: list[str], number: int) -> Work | None:
    def stands(key: str) -> bool:
        doubted = key in taken.changed and not run.steps.get(f"ruled {key}", _Ruled)
        return run.state.findings[key].verdict is Verdict.CONFIRMED and not doubted

    if not (keys := list(filter(stands, keys))):
        return None
    stale = any(key in taken.changed for key in keys)
    if stale or len(keys) < len(task.findings):
        # Its change and its Accepts were written for other code, or for more findings.
        first = draft_task(run.state.findings[keys[0]], [])
        task = first.model_copy(update={"files": task.files})
    line: Line = "patch" if any(taken.lines[key] == "patch" for key in keys) else "branch"
    return Work(task=task, keys=keys, line=line, phase=number, stale=stale)


async def _last_review(fixing: Fixing) -> list[str]:
    """All gates, and a fresh reader, on the fixes taken together. Gives what falls short."""
    run, fixes, short = fixing.run, fixing.fixes, []
    for line in fixes.delivered:
        start, tip = fixes.starts[line], fixes.tips[line]
        result = await fixing.gates.check(tip, start, everything=True)
        findings = [run.state.findings[key] for key, own in fixes.landed.items() if own == line]
        name, evidence = f"last-review-{tip[:6]}", [f"Gates: {result.summary}"]
        problems = await validate(
            run, name, findings, start, tip, model=fixing.rules.validator, evidence=evidence, last=True
        )
        run.emit(FixesReviewed(line=line, gates=result.summary, problems=problems))
        short += [f"the gates are red on the {line}"] * result.red
        short += [f"the gates could not test the {line}"] * (result.state == "not tested" and bool(result.checks))
        short += [f"the last review of the {line} found {counted(len(problems), 'problem')}"] * bool(problems)
    return short


async def _write_patch(fixing: Fixing) -> None:
    if "patch" in fixing.fixes.delivered:
        start, tip = fixing.fixes.starts["patch"], fixing.fixes.tips["patch"]
        if not await write_patch(fixing.run, PATCH, start, tip):
            fixing.run.emit(PatchWithheld(command=patch_command(start, tip)))


def _still_open(run: Run) -> list[Finding]:
    return [finding for key in run.state.part(Fixes).chosen if (finding := run.state.findings[key]).open]


def _outcome(run: Run, short: list[str], *, named: bool) -> Outcome:
    failed = [finding.id for finding in _still_open(run) if named or finding.verdict is Verdict.CONFIRMED]
    reasons = [f"not fixed: {some(failed)}"] * bool(failed) + short
    return Outcome(status=Status.DONE, reason="; ".join(reasons) or None, fell_short=bool(reasons))
