"""Putting the result in the user's files, leaving it as a patch, and taking it back."""

import asyncio
import shlex
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.quell import QuellDelivered
from nuke_tui.domain.quell.exits import best_cycle
from nuke_tui.domain.quell.records import Checkpoint, Delivery, Quell
from nuke_tui.domain.state import State
from nuke_tui.domain.text import some
from nuke_tui.engine.fixing.patches import patch_command, write_patch
from nuke_tui.engine.fixing.views import masked_diff
from nuke_tui.engine.run import Run
from nuke_tui.repo.commits import Commits
from nuke_tui.repo.git import GitError
from nuke_tui.store import folders

PATCH = "quell.patch"
_SLIP_LINES = 5
"""Taking back a change of this size is a fix like any other. Taking back more reaches zero by removing the work."""


async def deliver(run: Run, *, accepted: bool, apply: bool) -> None:
    quell, commits, patch = run.state.part(Quell), Commits(run.root), run.folder / PATCH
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
    lost = await asyncio.to_thread(_taken_back, commits, run.state, check)
    if lost:
        run.note(f"The fixes take back your whole change to {some(lost)}. Check that this is right.")
    delivery = Delivery(cycle=cycle, commit=check.commit, files=check.edited, command=command, diff=diff)
    if accepted:
        watched = {*check.edited, *run.state.plan.files}
        if not apply:
            why = "--no-apply was given"
        elif erased := [path for path, much in lost.items() if much]:
            why = f"it would erase your work in {some(erased)}"
        else:
            why = await asyncio.to_thread(_apply, commits, start, delivery, watched)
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
    if why := _move(commits, result, start, commits.changed(start, result)):
        raise NukeError(f"{state.name} cannot be undone: {why}. Nothing was changed.")
    return QuellDelivered(delivery=delivery.model_copy(update={"state": "undone"}))


def _taken_back(commits: Commits, state: State, check: Checkpoint) -> dict[str, bool]:
    """The files that are as they were before the user's change, each with whether that was more than a slip."""
    start, base, lost = state.part(Quell).terms.start, state.plan.base, {}
    for path in (path for path in check.edited if path in state.plan.files):
        if (now := commits.read(check.commit, path)) == (commits.read(base, path) if base else None):
            own = Counter((commits.read(start, path) or b"").splitlines()) - Counter((now or b"").splitlines())
            lost[path] = now is None or own.total() > _SLIP_LINES
    return lost


def _apply(commits: Commits, start: str, delivery: Delivery, watched: Collection[str]) -> str:
    # A run that was killed right after applying finds its result there.
    if set(delivery.files).isdisjoint(commits.changed(delivery.commit, commits.snapshot())):
        return ""
    return _move(commits, start, delivery.commit, watched)


def _move(commits: Commits, old: str, new: str, watched: Collection[str]) -> str:
    """Take the files on disk from one commit to the other, all or none. Gives the reason if it is none."""
    if edited := [path for path in commits.changed(old, commits.snapshot()) if path in watched]:
        return f"{some(edited)} changed in the meantime"
    with TemporaryDirectory(prefix="nuke-") as scratch:
        patch = Path(scratch, PATCH)
        patch.write_bytes(commits.patch(old, new))
        try:
            commits.git.run("apply", "--whitespace=nowarn", str(patch))
        except GitError as error:
            return str(error)
    return ""
