"""Whether `worker` and `collect` start a run or go on with one. Each gives a new request, or a run's name."""

import asyncio
from pathlib import Path
from typing import Any

from nuke_tui.agents.catalog import check_keys
from nuke_tui.domain.errors import NothingToDoError, NukeError
from nuke_tui.domain.state import State
from nuke_tui.domain.sweep.results import standing
from nuke_tui.domain.sweep.tasks import Config, WorkerTask
from nuke_tui.engine.desk import Desk, read_record
from nuke_tui.repo.forge import check_publishable
from nuke_tui.settings.files import load_settings
from nuke_tui.store import folders
from nuke_tui.wiring.past import read_state
from nuke_tui.workflows.collect.closing import inputs_of
from nuke_tui.workflows.collect.request import CollectRequest
from nuke_tui.workflows.worker.request import WorkerRequest


def _run_here(root: Path, name: str) -> State | None:
    folder = next((folder for folder in folders.run_folders(root) if folder.name == name), None)
    return asyncio.run(read_state(folder)) if folder else None


def worker_start(root: Path, number: int | None, task_file: Path | None, *, no_sandbox: bool) -> WorkerRequest | str:
    desk = Desk(root)
    desk.check_own()
    if task_file and (brought := read_record(task_file, WorkerTask)):
        if number not in (None, brought.agent):
            raise NukeError(f"{task_file} is the task of worker {brought.agent}.")
        config, number = read_record(desk.config_file, Config), brought.agent
        if config and config.sweep_id != brought.sweep_id:
            if desk.collection().inputs is None:
                raise NukeError(f"This clone has an unfinished sweep of its own, {config.name}. Use another clone.")
            desk.clear()
        desk.write(desk.task_file(number), brought)
    if number is None:
        raise NukeError("Name the worker, from 0 to 3, or run this in its worktree under .audit/worktrees/.")

    task = desk.task(number)
    result = desk.result(number, task)
    if result and result.finished:
        raise NothingToDoError(f"{task.worker} has finished ({standing(result)}). `nuke-tui collect` goes on.")
    earlier = _run_here(root, result.run) if result else None
    if earlier and not earlier.status.finished:
        return earlier.name
    return WorkerRequest(task=task, no_sandbox=no_sandbox)


def collect_start(
    root: Path, flags: dict[str, Any], *, force: bool, publish: bool, no_sandbox: bool
) -> CollectRequest | str:
    desk = Desk(root)
    desk.check_own()
    config = desk.config()
    if publish:
        check_publishable(root, config.base_branch, config.base_commit)
    collection = desk.collection()
    collection = desk.note_collection(forced=collection.forced or force, publish=collection.publish or publish)
    if earlier := _run_here(root, collection.run):
        if earlier.status.finished:
            same = collection.inputs == inputs_of(desk, config)
        else:
            same = _has_keys(earlier, flags) and (earlier.request.get("no_sandbox") or not no_sandbox)
        if same:
            return earlier.name
    return CollectRequest(config=config, no_sandbox=no_sandbox)


def _has_keys(state: State, flags: dict[str, Any]) -> bool:
    """To go on with the sweep's own run takes its model's key, and collecting must work without one."""
    try:
        check_keys(load_settings(flags, state.options), list(state.plan.models.values()))
    except NukeError:
        return False
    return True
