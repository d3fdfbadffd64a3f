"""The collector, from top to bottom. Each step can be done again without harm."""

import asyncio
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.ledger import Decided
from nuke_tui.domain.events.rounds import RoundFinished
from nuke_tui.domain.events.sweep import SweepArchived
from nuke_tui.domain.findings import Decision, Disposition
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.status import Status
from nuke_tui.domain.sweep.results import standing
from nuke_tui.domain.sweep.tasks import WORKERS, Config, combined_branch, worker_name
from nuke_tui.domain.text import counted
from nuke_tui.engine.desk import Desk
from nuke_tui.engine.preflight import Prepared
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import frozen_input
from nuke_tui.repo.git import Git
from nuke_tui.settings.schema import Settings
from nuke_tui.workflows.collect import closing, posts
from nuke_tui.workflows.collect.applied import applied_on
from nuke_tui.workflows.collect.deliveries import Delivery, delivery_of
from nuke_tui.workflows.collect.gathering import Results, gather
from nuke_tui.workflows.collect.harvest import Harvest
from nuke_tui.workflows.collect.merging import Merging
from nuke_tui.workflows.collect.publishing import Publisher
from nuke_tui.workflows.collect.request import CollectRequest
from nuke_tui.workflows.collect.verification import verify_merges
from nuke_tui.workflows.worker.categories import assignments_for
from nuke_tui.workflows.worker.planning import look_at, plan_to_watch


def phases(fix: bool) -> list[str]:
    return ["collect", "merge", "verify", "archive"] if fix else ["collect", "archive"]


def prepare(root: Path, request: CollectRequest, settings: Settings) -> Prepared:
    config = request.config
    preflight = look_at(root, config, settings)
    return plan_to_watch(
        preflight,
        assignments_for(preflight.stack, preflight.scope.texts),
        settings,
        config.name,
        phases(config.fix_mode),
    )


async def conduct(run: Run) -> Outcome:
    request, desk = CollectRequest.model_validate(run.state.request), Desk(run.root)
    config = await asyncio.to_thread(desk.config)
    if config.sweep_id != request.config.sweep_id:
        raise NukeError(f"a later sweep has taken the place of {request.config.name}")
    await frozen_input(run, lambda: prepare(run.root, request, run.settings))
    return await collect(run, desk, config, no_sandbox=request.no_sandbox)


async def collect(run: Run, desk: Desk, config: Config, *, no_sandbox: bool) -> Outcome:
    run.enter("collect")
    run.cleanup.callback((await asyncio.to_thread(desk.hold, "collect")).release)
    results, collection = await asyncio.to_thread(lambda: (desk.results(config), desk.collection()))
    pooled = gather(run, results)
    left_out = {n: standing(results.get(n)) for n in WORKERS if not (n in results and results[n].finished)}
    # `collect` goes on with the run that is named here, and must never set a sweep's workers going again.
    if run.state.workflow == "collect" or not left_out:
        await asyncio.to_thread(desk.note_collection, run=run.state.name)
    if left_out and not collection.forced:
        return Outcome(status=Status.INCOMPLETE, reason=_unfinished(left_out))

    publisher = await asyncio.to_thread(Publisher, desk, config) if config.publish or collection.publish else None
    public = publisher is not None and await asyncio.to_thread(lambda: publisher.forge.public)
    withheld = [fix.commit_hash for one in pooled.values() if public and one.sensitive for fix in one.fixes.values()]
    deliveries = await asyncio.to_thread(_deliveries, desk, config, results, withheld, left_out)
    if left_out and not collection.forced:
        return Outcome(status=Status.INCOMPLETE, reason=_unfinished(left_out))
    if not (left_out or run.state.trail):
        run.emit(RoundFinished(round=1, count=len(run.state.tally(1).serious)))

    harvest, head = Harvest(config, results, left_out, pooled, run.state.findings, set(), None, public), None
    if to_merge := [delivery for delivery in deliveries if delivery.commit != config.base_commit]:
        run.enter("merge")
        merging = Merging(run, desk, config, to_merge, results, pooled)
        await merging.merge_all()
        run.enter("verify")
        head = await asyncio.to_thread(lambda: Git(run.root).text("rev-parse", f"refs/heads/{merging.branch}"))
        harvest.verification = await verify_merges(run, config.base_commit, head, to_merge, no_sandbox=no_sandbox)
        harvest.applied = await asyncio.to_thread(applied_on, run.root, head, results, pooled)
    _dispose(run, harvest, deliveries)

    run.enter("archive")
    unpublished = await _published(run, desk, harvest, publisher, head, withheld) if publisher else None
    await _archive(run, desk, harvest, deliveries)
    return _outcome(harvest, unpublished, gated=any(gate.checks for gate in run.state.plan.stack.gates))


def _unfinished(left_out: dict[int, str]) -> str:
    alike: dict[str, list[str]] = {}
    for number, words in sorted(left_out.items()):
        alike.setdefault(words.rstrip("."), []).append(worker_name(number))
    return "; ".join(f"{', '.join(names)}: {words}" for words, names in alike.items())


def _deliveries(
    desk: Desk, config: Config, results: Results, withheld: list[str], left_out: dict[int, str]
) -> list[Delivery]:
    """Blocking. A worker whose commits cannot be found is added to `left_out`."""
    deliveries = []
    for number in (number for number in WORKERS if config.fix_mode and number not in left_out):
        try:
            deliveries.append(delivery_of(desk, config, results[number], withheld))
        except NukeError as error:
            left_out[number] = str(error)
    return deliveries


def _dispose(run: Run, harvest: Harvest, deliveries: list[Delivery]) -> None:
    """A finding is fixed once its fix is on the combined branch, and the gates there are not red."""
    branch, red = combined_branch(harvest.config.name), harvest.verification and harvest.verification.state == "red"
    for key, one in harvest.pooled.items():
        finding, fixed = run.state.findings[key], key in harvest.applied and not red
        if fixed and finding.open:
            by = finding.receipt.validator if finding.receipt else worker_name(min(one.fixes))
            run.emit(Decided(key=key, decision=Decision(disposition=Disposition.FIXED, by=by, why=f"On {branch}.")))
        elif not fixed and finding.disposition is Disposition.FIXED:
            run.emit(Decided(key=key, decision=None))
        for delivery in (
            one_way for one_way in deliveries if one_way.agent in one.fixes and key not in harvest.applied
        ):
            withheld = harvest.public and delivery.commit != delivery.head
            why = "the repository is public" if withheld else "a person's merge or commit changed its lines"
            run.note(f"{finding.id} stays open. Its fix is on {delivery.branch} and not on {branch}: {why}.")


async def _published(
    run: Run, desk: Desk, harvest: Harvest, publisher: Publisher, head: str | None, withheld: list[str]
) -> str | None:
    """Gives the cause where it failed."""
    try:
        harvest.config = await asyncio.to_thread(open_epic, desk, harvest.config, publisher)
        for note in await asyncio.to_thread(closing.publish, desk, harvest, publisher, head, withheld):
            run.note(note)
    except NukeError as error:
        return run.masker.mask(str(error))
    return None


def open_epic(desk: Desk, config: Config, publisher: Publisher) -> Config:
    """Blocking."""
    config = config.model_copy(update={"epic_issue": publisher.issue(posts.epic(config)).number})
    desk.write(desk.config_file, config)
    return config


async def _archive(run: Run, desk: Desk, harvest: Harvest, deliveries: list[Delivery]) -> None:
    config, red = harvest.config, bool(harvest.verification and harvest.verification.state == "red")
    await asyncio.to_thread(closing.write_texts, desk, harvest)
    history = await asyncio.to_thread(lambda: harvest.history(desk.collection().posts))
    await asyncio.to_thread(desk.write, desk.history_file(config.name), history)
    run.emit(SweepArchived(history=history))
    # With red gates the combined worktree stays, as the place to mend the branch.
    for note in await asyncio.to_thread(lambda: list(closing.clear_away(desk, config, deliveries, keep_combined=red))):
        run.note(note)
    await asyncio.to_thread(lambda: desk.note_collection(inputs=closing.inputs_of(desk, config)))


def _outcome(harvest: Harvest, unpublished: str | None, *, gated: bool) -> Outcome:
    gates, short = harvest.verification, []
    if gates and gates.state == "red":
        culprit = "a commit that is no worker's" if gates.broken_by is None else worker_name(gates.broken_by)
        short.append(f"the gates are red on the combined branch, from the merge of {culprit} on")
    if gates and gated and gates.state == "not tested":
        short.append("the gates could not test the combined branch")
    if harvest.failed:
        short.append(f"{counted(len(harvest.failed), 'fix', 'fixes')} failed")
    if unpublished:
        short.append(f"not everything was published, and `nuke-tui collect` tries again: {unpublished}")
    if harvest.left_out:
        reason = "; ".join([f"collected without {_unfinished(dict(harvest.left_out))}", *short])
        return Outcome(status=Status.INCOMPLETE, reason=reason)
    status = Status.STOPPED if unpublished else Status.DONE
    return Outcome(status=status, reason="; ".join(short) or None, fell_short=bool(short))
