"""Setting a sweep up in `.audit/`: its name, its task files, its worktrees and, last, its configuration. Blocking."""

import shlex
from datetime import datetime
from itertools import count
from uuid import uuid4

from nuke_tui.domain.plan import Gate
from nuke_tui.domain.state import State
from nuke_tui.domain.sweep.tasks import (
    COMBINED,
    WORKERS,
    Config,
    Place,
    Sweep,
    WorkerTask,
    combined_branch,
    worker_branch,
    worker_name,
)
from nuke_tui.engine.desk import Desk, read_record
from nuke_tui.repo.branch_folders import provide, retire
from nuke_tui.repo.git import Git
from nuke_tui.resources import table
from nuke_tui.settings.schema import Settings
from nuke_tui.workflows.sweep.planning import branch_of, check_free
from nuke_tui.workflows.sweep.request import SweepRequest
from nuke_tui.workflows.worker.categories import assignments_for
from nuke_tui.workflows.worker.sheet import timestamp

_FINDING_FORMAT: dict[str, str | int | bool] = {
    "id": "agent-N-category-NNN",
    "severity": "critical|high|medium|low|info",
    "title": "What goes wrong, and when",
    "file": "A path from the repository's top",
    "line": 1,
    "description": "The steps from an input to the wrong outcome",
    "auto_fixable": True,
    "fix_confidence": "high|medium|low",
    "fix_type": "custom",
    "fix_command": "The fix, in words",
    "reason_not_fixable": "Why it is left to a person, or null",
}


def lay_out(desk: Desk, state: State, request: SweepRequest, settings: Settings) -> Config:
    with desk.hold("the set-up", patience=30):
        earlier = read_record(desk.config_file, Config)
        if earlier and earlier.run == state.name:
            return earlier
        check_free(desk)
        if earlier:
            retire(desk.root, desk.worktree(COMBINED), combined_branch(earlier.name))
        desk.clear()

        git, date = Git(desk.root), f"{datetime.fromtimestamp(state.started):%Y%m%d}"
        sweep = Sweep(
            audit_date=date,
            name=_free_name(desk, git, date),
            sweep_id=uuid4().hex[:16],
            base_branch=branch_of(git),
            base_commit=str(state.plan.head),
            fix_mode=request.fix,
            publish=request.publish,
            exclude=settings.exclude,
            gates=settings.gates,
        )
        places = []
        for task in _tasks(desk, sweep, state, request):
            desk.write(desk.task_file(task.agent), task)
            folder = desk.worktree(task.worker).relative_to(desk.root)
            places.append(Place(agent=task.agent, dir=folder.as_posix(), branch=task.branch))
        desk.make(desk.results_folder)
        started = timestamp(state.started)
        config = Config(**dict(sweep), started_at=started, repo_dir=str(desk.root), worktrees=places, run=state.name)
        desk.write(desk.config_file, config)
        return config


def provide_worktrees(desk: Desk, config: Config) -> None:
    for number in WORKERS:
        provide(desk.root, desk.worktree(worker_name(number)), worker_branch(number, config.name), config.base_commit)


def _free_name(desk: Desk, git: Git, date: str) -> str:
    refs = git.text("for-each-ref", "--format=%(refname)", "refs/heads/audit", "refs/remotes/*/audit/*").splitlines()

    def taken(name: str) -> bool:
        branches = (combined_branch(name), *(worker_branch(number, name) for number in WORKERS))
        return desk.history_file(name).exists() or any(ref.endswith(branches) for ref in refs)

    return next(name for name in (date if n == 1 else f"{date}-{n}" for n in count(1)) if not taken(name))


def _tasks(desk: Desk, sweep: Sweep, state: State, request: SweepRequest) -> list[WorkerTask]:
    stack = state.plan.stack
    kinds = {"lint": "lint", "type_check": "typecheck", "build": "build", "test": "test"}
    return [
        WorkerTask(
            **dict(sweep),
            agent=number,
            branch=worker_branch(number, sweep.name),
            merge_priority=number + 1,
            categories=categories,
            max_fixes=request.max_fixes,
            fix_reference=table("sweep")["fix_reference"],
            verification_commands={field: _command(stack.gates, kind) for field, kind in kinds.items()},
            finding_format=_FINDING_FORMAT,
            project_claude_md=str(desk.root / "CLAUDE.md") if "CLAUDE.md" in stack.instructions else None,
        )
        for number, categories in assignments_for(stack, state.plan.files).items()
    ]


def _command(gates: list[Gate], kind: str) -> str:
    """For a reader: a worker takes its gates from the swept commit."""
    commands = ((gate.folder, gate.checks[kind]) for gate in gates if kind in gate.checks)
    return " && ".join(
        f"(cd {shlex.quote(folder)} && {command})" if folder else command for folder, command in commands
    )
