"""The sweep's plan."""

from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.sweep.tasks import Config
from nuke_tui.engine.desk import Desk, read_record
from nuke_tui.engine.preflight import Prepared, look
from nuke_tui.repo.commits import check_room_for_branches
from nuke_tui.repo.forge import check_publishable
from nuke_tui.repo.git import Git
from nuke_tui.repo.scope import Selection
from nuke_tui.settings.schema import Settings
from nuke_tui.workflows.collect.protocol import phases
from nuke_tui.workflows.sweep.request import SweepRequest
from nuke_tui.workflows.worker.categories import assignments_for
from nuke_tui.workflows.worker.planning import git_of, plan_to_watch, plan_to_work


def branch_of(git: Git) -> str:
    return (git.maybe("symbolic-ref", "--quiet", "HEAD") or "HEAD").removeprefix("refs/heads/")


def check_free(desk: Desk) -> None:
    desk.check_own()
    config = read_record(desk.config_file, Config)
    if config and desk.collection().inputs is None:
        raise NukeError(
            f"The sweep {config.name} is unfinished. `nuke-tui resume` or `nuke-tui worker N` runs what is missing, "
            "`nuke-tui collect` finishes it, and `nuke-tui collect --force` closes it as it stands."
        )


def prepare(root: Path, request: SweepRequest, settings: Settings) -> Prepared:
    git = git_of(root)
    head = git.commit("HEAD")
    if head is None:
        raise NukeError("A sweep reads the last commit, and there is none yet. `nuke-tui audit` reads the files.")
    check_free(Desk(root))
    if request.fix or request.manual:
        check_room_for_branches(git, "audit")
    if request.publish:
        check_publishable(root, branch_of(git), head)

    preflight = look(root, Selection(ref=head), settings)
    assignments, later = assignments_for(preflight.stack, preflight.scope.texts), phases(request.fix)
    if request.manual:
        prepared = plan_to_watch(preflight, assignments, settings, "manual", ["workers", *later])
    else:
        prepared = plan_to_work(preflight, assignments, settings, request.fix, later)
    notes = [*prepared.plan.notes]
    if git.text("status", "--porcelain"):
        notes.append(f"Uncommitted changes are not read: a sweep reads the commit {head[:10]}.")
    return Prepared(prepared.plan.model_copy(update={"notes": notes}), preflight)
