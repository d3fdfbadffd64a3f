"""Making commits without touching the user's files, index, branches or stash."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from nuke_tui.domain.errors import NukeError
from nuke_tui.repo.git import Git, GitError, in_git
from nuke_tui.repo.tree import OUR_FOLDERS, Tree, is_private

_EXACT = ("-r", "-p", "--no-ext-diff", "--no-textconv", "--no-renames")
_NEVER_SNAPSHOT = {"node_modules", ".venv", "venv", "__pycache__"}
_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_ANSWERS_KEPT = 128
_PLAIN_DRIVER = "git merge-file --diff3 --marker-size=%L -L ours -L base -L theirs %A %O %B"
# Writing a split index expires the shared part of the user's. The other two would make `git add` refuse files.
_SCRATCH_INDEX = dict.fromkeys(("core.splitIndex", "core.sparseCheckout", "core.safecrlf"), "false")


class Commits:
    """Blocking. Only plumbing is used, so no hook runs, nothing is signed and nothing prompts."""

    def __init__(self, root: Path) -> None:
        if not in_git(root):
            raise NukeError(f"{root} is not a git repository, and fixes are made in git worktrees. Run `git init`.")
        self.root = root
        self.git = Git(root)
        self._remembered = lru_cache(_ANSWERS_KEPT)(self.git.run)

    @property
    def head(self) -> str | None:
        return self.git.commit("HEAD")

    def tree(self, commit: str) -> str:
        return self._ask("rev-parse", f"{commit}^{{tree}}", about=[commit]).strip()

    def entries(self, commit: str) -> dict[str, tuple[str, str]]:
        """Each path's mode and object name."""
        rows = (row.split("\t", 1) for row in self._ask("ls-tree", "-r", "-z", commit, about=[commit]).split("\0")[:-1])
        return {path: (about[:6], about.rpartition(" ")[2]) for about, path in rows}

    def modes(self, commit: str) -> dict[str, str]:
        return {path: mode for path, (mode, _) in self.entries(commit).items()}

    def read(self, commit: str, path: str) -> bytes | None:
        try:
            return self.git.run("cat-file", "blob", f"{commit}:{path}")
        except GitError:
            return None

    def changed(self, old: str, new: str) -> list[str]:
        paths = self._ask("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, about=[old, new])
        return paths.split("\0")[:-1]

    def patch(self, old: str, new: str) -> bytes:
        """Exact and unmasked: for `git apply`, and never for a model or a report."""
        return self.git.run("diff-tree", *_EXACT, "--binary", old, new)

    def snapshot(self) -> str:
        """The files on disk as a commit on no branch. It is HEAD itself when nothing is uncommitted."""
        head = self.head
        with self._index() as (scratch, env):
            # The copy keeps what git knows of unchanged files, so that those under a filter stay as committed.
            own = self.root / self.git.text("rev-parse", "--git-path", "index")
            if own.exists():
                shutil.copy2(own, env["GIT_INDEX_FILE"])
            self.git.run("add", "--update", env=env)
            others = self.git.fields("ls-files", "-z", "--others", "--exclude-standard", env=env)
            if wanted := [path for path in others if _belongs_in_a_snapshot(path)]:
                (scratch / "paths").write_bytes(os.fsencode("\0".join(wanted)))
                self.git.run("add", f"--pathspec-from-file={scratch / 'paths'}", "--pathspec-file-nul", env=env)
            tree = self.git.text("write-tree", env=env)
        return head if head and tree == self.tree(head) else self._commit(tree, head, "Uncommitted work")

    def write(self, parent: str, files: Mapping[str, bytes | None], message: str) -> str:
        """A commit on `parent` with exactly these bytes. None deletes a file, and a changed file keeps its mode."""
        modes = self.modes(parent)
        with self._index(parent) as (scratch, env):
            for path, data in files.items():
                if data is None:
                    self.git.run("update-index", "--force-remove", "--", path, env=env)
                    continue
                (scratch / "blob").write_bytes(data)
                blob = self.git.text("hash-object", "-w", "--no-filters", str(scratch / "blob"))
                self.git.run("update-index", "--add", "--cacheinfo", modes.get(path, "100644"), blob, path, env=env)
            return self._commit(self.git.text("write-tree", env=env), parent, message)

    def replay(self, commit: str, onto: str, message: str | None = None) -> str | None:
        """The commit's change as a commit on `onto`, or None when the two conflict."""
        if message is None and self.git.commit(f"{commit}^") == onto:
            return commit
        with self._index(onto, self.plain_merging) as (scratch, env):
            (scratch / "patch").write_bytes(self.patch(f"{commit}^", commit))
            try:
                self.git.run("apply", "--cached", "--3way", "--whitespace=nowarn", str(scratch / "patch"), env=env)
                tree = self.git.text("write-tree", env=env)
            except GitError:
                return None
        text = self.git.run("cat-file", "commit", commit).partition(b"\n\n")[2].decode(errors="replace")
        return self._commit(tree, onto, message or text)

    def move_branch(self, branch: str, commit: str) -> None:
        """Create the branch or move it forward. Commits that someone else put on it are never dropped."""
        ref = f"refs/heads/{branch}"
        now = self.git.commit(ref)
        if now == commit:
            return
        if now and self.git.maybe("merge-base", "--is-ancestor", now, commit) is None:
            raise NukeError(f"The branch {branch} holds commits that this run did not make. Rename it, then resume.")
        if f"branch {ref}" in self.git.text("worktree", "list", "--porcelain").split("\n"):
            raise NukeError(f"The branch {branch} is checked out, so it cannot be moved. Leave it, then resume.")
        self.git.run("update-ref", ref, commit, now or "", env=self.identity)

    @cached_property
    def identity(self) -> dict[str, str]:
        """Variables for any git command that commits: they name us wherever the user has set no name."""
        env: dict[str, str] = {}
        for field, ours in (("name", "nuke-tui"), ("email", "nuke-tui@localhost")):
            value = self.git.maybe("config", f"user.{field}") or ours
            names = (f"GIT_{role}_{field.upper()}" for role in ("AUTHOR", "COMMITTER"))
            env |= {name: os.environ.get(name) or value for name in names}
        return env

    @cached_property
    def plain_merging(self) -> dict[str, str]:
        """Settings under which no remembered resolution and no configured driver settles a conflict."""
        drivers = self.git.maybe("config", "--name-only", "--get-regexp", r"^merge\..*\.driver$") or ""
        settings = {"rerere.enabled": "false", "merge.conflictStyle": "diff3"}
        return settings | dict.fromkeys(drivers.splitlines(), _PLAIN_DRIVER)

    def _ask(self, *arguments: str, about: list[str]) -> str:
        """What is said of a hash never changes, and the checks of one fix ask the same again and again."""
        return os.fsdecode((self._remembered if all(map(_HASH.fullmatch, about)) else self.git.run)(*arguments))

    def _commit(self, tree: str, parent: str | None, message: str) -> str:
        parents = ("-p", parent) if parent else ()
        env = self.identity | configured({"i18n.commitEncoding": "UTF-8"})
        return self.git.text("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree, env=env)

    @contextmanager
    def _index(
        self, commit: str | None = None, settings: dict[str, str] | None = None
    ) -> Iterator[tuple[Path, dict[str, str]]]:
        with TemporaryDirectory(prefix="nuke-") as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index"} | configured(_SCRATCH_INDEX | (settings or {}))
            if commit:
                self.git.run("read-tree", commit, env=env)
            yield Path(scratch), env


class CommitTree(Tree):
    """A commit's files, read through the git processes that `commits` has running, and from what it remembers."""

    def __init__(self, commits: Commits, commit: str) -> None:
        self._commits = commits
        super().__init__(commits.root, commit)
        self.git = commits.git

    def _list(self) -> dict[str, tuple[str, str]]:
        return self._commits.entries(str(self.revision))


def configured(settings: Mapping[str, str]) -> dict[str, str]:
    """Variables that give git these settings, after any that the user gives it in the same way."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for at, (key, value) in enumerate(settings.items(), first):
        env |= {f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value}
    return env


def check_room_for_branches(git: Git, folder: str) -> None:
    """Git cannot hold both a branch `a` and a branch `a/b`, and would say so only once the work is paid for."""
    if git.commit(f"refs/heads/{folder}"):
        raise NukeError(
            f"The work goes on branches named {folder}/…, which git cannot make beside your branch {folder}. "
            f"Rename it: `git branch -m {folder} NEW-NAME`."
        )


def _belongs_in_a_snapshot(path: str) -> bool:
    inner_repository = path.endswith("/")
    dependency = not _NEVER_SNAPSHOT.isdisjoint(path.split("/"))
    return not (inner_repository or dependency or is_private(path) or path.startswith(OUR_FOLDERS))
