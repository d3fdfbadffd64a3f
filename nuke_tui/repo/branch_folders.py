"""Worktrees that stay on a branch between runs. A person may work in them, so nothing here is forced. Blocking."""

from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.repo.git import Git, in_git
from nuke_tui.repo.worktrees import Worktree


def _is_whole(worktree: Worktree) -> bool:
    """False for one that a killed run left half made, and for a copy of another clone's."""
    folder = in_git(worktree.path) and Git(worktree.path).maybe("rev-parse", "--absolute-git-dir")
    return (
        bool(folder)
        and Path(str(folder)).resolve().parent.parent == worktree.common
        and Path(str(folder), "index").exists()
    )


def _branch_in(path: Path) -> str:
    return (Git(path).maybe("symbolic-ref", "--quiet", "HEAD") or "").removeprefix("refs/heads/")


def provide(root: Path, path: Path, branch: str, start: str) -> None:
    """The worktree at `path`, on `branch`, which begins at `start` if it is new."""
    worktree = Worktree(root, path)
    if not _is_whole(worktree):
        worktree.create(Git(root).commit(f"refs/heads/{branch}") or start, branch)
    elif (found := _branch_in(path)) != branch:
        raise NukeError(
            f"{path} is on {found or 'no branch'}, and not on {branch}. Save what you need of it, then run "
            f"`git worktree remove --force {path}`."
        )


def advance(path: Path, commit: str) -> None:
    Git(path).run("merge", "--quiet", "--strategy=ort", "--no-verify-signatures", "--ff-only", commit)


def retire(root: Path, path: Path, branch: str) -> bool:
    """False when it stays, because it may hold work that is found nowhere else."""
    worktree = Worktree(root, path)
    if _is_whole(worktree):
        git = Git(path)
        dirty = git.text("status", "--porcelain", "--untracked-files=normal")
        if dirty or git.commit("MERGE_HEAD") or _branch_in(path) != branch:
            return False
    worktree.remove()
    return True
