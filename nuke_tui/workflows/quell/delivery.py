"""Putting the result in the user's files, leaving it as a patch, and taking it back."""

import asyncio
import shlex
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.quell import QuellDelivered
from nuke_tui.domain.quell.exits import best_cycle
from nuke_tui.domain.quell.records import Delivery, Quell
from nuke_tui.domain.state import State
from nuke_tui.domain.text import some
from nuke_tui.engine.fixing.patches import patch_command, write_patch
from nuke_tui.engine.fixing.views import commits_of, masked_diff
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Survey
from nuke_tui.repo.commits import Commits
from nuke_tui.repo.git import GitError
from nuke_tui.store import folders
from nuke_tui.workflows.quell.checkout import differing, move
from nuke_tui.workflows.quell.erasure import taken_back

PATCH = "quell.patch"


async def deliver(run: Run, survey: Survey, *, accepted: bool, apply: bool) -> None:
    quell, commits, patch = run.state.part(Quell), commits_of(run), run.folder / PATCH
    cycle = max(quell.checks) if accepted else best_cycle(run.state)
    if cycle is None or not quell.checks[cycle].edited:
        patch.unlink(missing_ok=True)
        run.emit(QuellDelivered(delivery=Delivery()))
        return
    start, check = quell.terms.start, quell.checks[cycle]
    diff, git = await masked_diff(run, start, check.commit), f"git -C {shlex.quote(str(run.root))}"
    if await write_patch(run, PATCH, start, check.commit):
        command = f"{git} apply {shlex.quote(folders.shown(patch, run.root))}"
    else:
        command = f"{patch_command(start, check.commit, git)} | {git} apply"
    old_paths = {path: survey.changes[path].old_path if path in survey.changes else path for path in check.edited}
    own = {path: old_path for path, old_path in old_paths.items() if path in run.state.plan.files}
    lost = await asyncio.to_thread(taken_back, run.root, own, run.state.plan.base, start, check.commit)
    if lost:
        run.note(f"The fixes take back all or most of your change to {some(lost)}. Check that this is right.")
    delivery = Delivery(cycle=cycle, commit=check.commit, files=check.edited, command=command, diff=diff)
    if accepted:
        if not apply:
            why = "--no-apply was given"
        elif erased := [path for path, much in lost.items() if much]:
            why = f"it would erase your work in {some(erased)}"
        else:
            since = "since that commit" if survey.revision else "in the meantime"
            why = await asyncio.to_thread(_apply, commits, run.state, check.commit, since)
        delivery = delivery.model_copy(update={"state": "patch" if why else "applied", "why": why})
    run.emit(QuellDelivered(delivery=delivery))


def undo(root: Path, state: State) -> QuellDelivered:
    """Blocking. It changes nothing unless every file is as the quell left it."""
    quell, commits = state.part(Quell), Commits(root)
    delivery = quell.delivery
    if not delivery or delivery.state != "applied":
        done = "has been undone already" if delivery and delivery.state == "undone" else "applied nothing to your files"
        raise NukeError(f"{state.name} {done}, so there is nothing to undo.")
    start, result = commits.git.commit(quell.terms.start), commits.git.commit(delivery.commit)
    if not (start and result):
        raise NukeError(f"The snapshot of {state.name} is not in this repository any more. Nothing was changed.")
    if edited := differing(commits, result, commits.snapshot(), delivery.files):
        raise NukeError(f"{state.name} cannot be undone: {some(edited)} changed in the meantime. Nothing was changed.")
    move(commits, result, start)
    return QuellDelivered(delivery=delivery.model_copy(update={"state": "undone"}))


def _apply(commits: Commits, state: State, result: str, since: str) -> str:
    """Blocking. Gives the reason if nothing was changed."""
    quell = state.part(Quell)
    watched = {*state.plan.files, *(path for check in quell.checks.values() for path in check.edited)}
    # The files may hold a later state: a patch that was left before `resume`, or the result itself after a kill.
    states = dict.fromkeys([quell.terms.start, *(check.commit for check in quell.checks.values())])
    snapshot = commits.snapshot()
    held = next((commit for commit in states if not differing(commits, commit, snapshot, watched)), None)
    if held is None:
        return f"{some(differing(commits, quell.terms.start, snapshot, watched))} changed {since}"
    try:
        move(commits, held, result)
    except GitError as error:
        return str(error)
    return ""
