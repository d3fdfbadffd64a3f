"""Our own git worktrees."""

import fcntl
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nuke_tui.repo.git import Git


class Worktree:
    """Blocking. Filters do not run, so LFS files are pointers, and submodules are empty folders."""

    def __init__(self, root: Path, path: Path) -> None:
        self.root = root
        self.path = path
        self._git = Git(root)
        self._own_git = Git(path)
        self.common = (root / self._git.text("rev-parse", "--git-common-dir")).resolve()
        self.git_folder = self.common
        """Its own folder under the repository's `.git`, once it is made."""

    def create(self, commit: str, branch: str | None = None) -> None:
        """Whatever is at the path is replaced. A `branch` is made at `commit`, or moved there."""
        self.remove()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        place = ("-B", branch, "--no-track") if branch else ("--detach",)
        with self._alone():
            self._git.run("worktree", "add", "--quiet", "--no-checkout", *place, str(self.path), commit)
        self.git_folder = Path(self._own_git.text("rev-parse", "--absolute-git-dir"))
        # A sparse checkout passes its pattern on, and gates and merges need every file.
        if (pattern := self.git_folder / "info/sparse-checkout").exists():
            pattern.write_text("/*\n")
        self.reset(commit)

    def reset(self, commit: str, keep: Iterable[str] = ()) -> None:
        """Hold exactly this commit, and the untracked paths that match `keep`. A branch moves with it."""
        self._inside("reset", "--quiet", "--hard", commit)
        self._inside("clean", "-ffdxq", *(f"--exclude={pattern}" for pattern in keep))

    def untracked(self) -> list[str]:
        """As patterns for `keep`."""
        paths = os.fsdecode(self._inside("ls-files", "-z", "--others", "--directory")).split("\0")[:-1]
        return ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in paths]

    def remove(self) -> None:
        """Also one that a killed run left half made. `git worktree prune` would take the user's own too."""
        remove_folder(self.path)
        with self._alone():
            self._git.maybe("worktree", "remove", "--force", "--force", str(self.path))

    def _inside(self, *arguments: str) -> bytes:
        # Named outright, because the `.git` file in the worktree is within reach of what ran there.
        where = {"GIT_DIR": str(self.git_folder), "GIT_WORK_TREE": str(self.path)}
        return self._own_git.run(*arguments, env=where | {"GIT_INDEX_FILE": f"{self.git_folder}/index"})

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """git fails when it lists the worktrees while another is being added."""
        folder = os.open(self.common, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)


def remove_folder(path: Path) -> None:
    """Also the read-only folders that some package managers make."""
    shutil.rmtree(path, ignore_errors=True)
    if path.is_dir() and not path.is_symlink():
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                with suppress(OSError):
                    if not folder.is_symlink():
                        folder.chmod(0o700)
        shutil.rmtree(path)
