"""Merging in one of our worktrees, so that nothing but a person ever settles a conflict. Blocking."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from nuke_tui.domain.conflicts import MARKER_SIZE, Choice, has_markers, hunks_in, marker_size
from nuke_tui.repo.commits import Commits, configured
from nuke_tui.repo.git import Git, GitError
from nuke_tui.settings.writing import write_atomically

BASE, OURS, THEIRS = 1, 2, 3


@dataclass(frozen=True)
class Version:
    """A file on one side of a conflict."""

    path: str
    mode: str
    name: str
    content: bytes

    @property
    def is_text(self) -> bool:
        """As git sees it."""
        return self.mode.startswith("100") and b"\0" not in self.content[:8000]


@dataclass(frozen=True)
class Conflict:
    """One file, under every name that the two sides gave it."""

    versions: dict[int, Version]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(version.path for version in self.versions.values()))

    @property
    def contents(self) -> list[bytes]:
        return [version.content for version in self.versions.values()]

    @property
    def by_lines(self) -> bool:
        both = OURS in self.versions and THEIRS in self.versions
        return both and len(self.paths) == 1 and all(version.is_text for version in self.versions.values())


class Merger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.commits = Commits(folder)
        self.git = self.commits.git

    @property
    def begun(self) -> str | None:
        """The commit whose merge is unfinished."""
        return self.git.commit("MERGE_HEAD")

    def begin(self, commit: str) -> list[Conflict]:
        """Merge without committing. No remembered resolution and no configured driver has a say."""
        env = self.commits.identity | configured(self.commits.plain_merging)
        try:
            self.git.run("merge", "--strategy=ort", "--no-verify-signatures", "--no-ff", "--no-commit", commit, env=env)
        except GitError:
            if self.begun != commit:
                raise
        conflicts = self.conflicts()
        for conflict in conflicts:
            if conflict.by_lines and marker_size(conflict.contents) != MARKER_SIZE:
                self._lengthen_markers(conflict)
        return conflicts

    def _lengthen_markers(self, conflict: Conflict) -> None:
        with TemporaryDirectory() as scratch:
            files = [Path(scratch, name) for name in ("ours", "base", "theirs")]
            for file, stage in zip(files, (OURS, BASE, THEIRS), strict=True):
                file.write_bytes(conflict.versions[stage].content if stage in conflict.versions else b"")
            labels = [part for file in files for part in ("-L", file.name)]
            size = f"--marker-size={marker_size(conflict.contents)}"
            # Its exit code is the number of conflicts.
            self.git.maybe("merge-file", "--diff3", size, *labels, *map(str, files))
            if hunks_in(merged := files[0].read_bytes(), conflict.contents):
                write_atomically(self.folder / conflict.paths[0], merged)

    def abort(self) -> None:
        self.git.run("merge", "--abort")

    def conclude(self, message: str) -> None:
        self.git.run(
            "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", message, env=self.commits.identity
        )

    def conflicts(self) -> list[Conflict]:
        rows = [row.split("\t", 1) for row in self.git.fields("ls-files", "-z", "--unmerged")]
        origins = self._origins() if rows else {}
        files: dict[str, dict[int, Version]] = {}
        for about, path in rows:
            mode, name, stage = about.split()
            content = name.encode() if mode == "160000" else self.git.run("cat-file", "blob", name)
            origin = origins.get(path, path)
            if int(stage) in files.get(origin, ()):
                origin = f"{path}\0"
            files.setdefault(origin, {})[int(stage)] = Version(path, mode, name, content)
        return [Conflict(versions) for versions in files.values()]

    def _origins(self) -> dict[str, str]:
        """Where the two sides gave one file different names: each new name, with the old one."""
        ours, theirs = self._renames("MERGE_HEAD...HEAD"), self._renames("HEAD...MERGE_HEAD")
        return {side[old]: old for old in ours.keys() & theirs.keys() for side in (ours, theirs)}

    def _renames(self, sides: str) -> dict[str, str]:
        fields = self.git.fields("diff", "-z", "--name-status", "--find-renames", "--diff-filter=R", sides, "--")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def on_disk(self, path: str) -> bytes | None:
        file = self.folder / path
        if file.is_symlink():
            return os.fsencode(file.readlink())
        return file.read_bytes() if file.is_file() else None

    def take(self, conflict: Conflict, choice: Choice) -> None:
        """Settle a whole file. `both` is for one that has a name of its own on each side."""
        stages = {"ours": [OURS], "theirs": [THEIRS], "both": [OURS, THEIRS]}[choice]
        kept = [conflict.versions[stage] for stage in stages if stage in conflict.versions]
        if gone := [path for path in conflict.paths if path not in {version.path for version in kept}]:
            self.git.run("rm", "--quiet", "--force", "--ignore-unmatch", "--", *gone)
        for version in kept:
            self.git.run("update-index", "--add", "--cacheinfo", version.mode, version.name, version.path)
            self.git.run("checkout-index", "--force", "--", version.path)

    def add(self, conflict: Conflict) -> None:
        self.git.run("add", "--all", "--force", "--", *conflict.paths)

    def content(self, revision: str, path: str) -> bytes:
        """Empty where there is no such file. The revision of the index is the empty one."""
        return self.commits.read(revision, path) or b""

    def marked(self, revision: str, paths: Iterable[str], sides: Iterable[str]) -> list[str]:
        """Those of `paths` that hold conflict markers in `revision`, beyond what they hold on the merged `sides`."""
        sides = list(sides)
        return [
            path
            for path in paths
            if has_markers(self.content(revision, path), [self.content(side, path) for side in sides])
        ]


def contains(git: Git, tip: str, commit: str) -> bool:
    return git.maybe("merge-base", "--is-ancestor", commit, tip) is not None
