"""Finding each worker's commits, wherever it ran, and telling which of them may be merged. Blocking."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.sweep.results import WorkerResult
from nuke_tui.domain.sweep.tasks import Config, worker_branch
from nuke_tui.engine.desk import Desk
from nuke_tui.repo.forge import fetch
from nuke_tui.repo.git import Git, GitError
from nuke_tui.repo.merging import contains


class Delivery(NamedTuple):
    agent: int
    branch: str
    head: str
    """All of its work."""
    commit: str
    """What of it is merged."""


def delivery_of(desk: Desk, config: Config, result: WorkerResult, withheld: Collection[str]) -> Delivery:
    git, branch, base = Git(desk.root), worker_branch(result.agent, config.name), config.base_commit
    fixes, bundle = [fix.commit_hash for fix in result.fixes_applied], desk.bundle_file(result.agent)

    def missing() -> bool:
        return not all(map(git.commit, fixes))

    if missing() and bundle.is_file():
        git.maybe("bundle", "unbundle", str(bundle))
    if missing():
        with suppress(GitError):
            fetch(git, branch)
    if missing():
        raise NukeError(f"its commits are not in this clone: copy its {bundle.name} to {bundle.parent}")

    last, local = (git.commit(fixes[-1]) if fixes else None) or base, git.commit(f"refs/heads/{branch}")
    # A person may have added commits to the branch.
    head = local if local and contains(git, local, last) else last
    if not contains(git, head, base):
        raise NukeError(f"its commits do not build on the swept commit {base[:10]}")
    first_withheld = next((commit for commit in fixes if commit in withheld), None)
    return Delivery(result.agent, branch, head, git.text("rev-parse", f"{first_withheld}^") if first_withheld else head)
