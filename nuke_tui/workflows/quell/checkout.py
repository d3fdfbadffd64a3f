"""The one place where a quell writes to the user's files."""

import os
import re
import stat
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nuke_tui.domain.changes import hunks_between
from nuke_tui.repo.commits import Commits
from nuke_tui.settings.writing import write_atomically


class _File(NamedTuple):
    data: bytes
    mode: int


def differing(commits: Commits, commit: str, snapshot: str, paths: Collection[str]) -> list[str]:
    """Blocking. Those of the paths that are not on disk, whose `snapshot` this is, as they are in the commit."""

    def same_bytes(path: str) -> bool:
        """A snapshot leaves out ignored files, and a fixer may have made one."""
        file = _on_disk(commits.root / path)
        return file is not None and file.data == commits.read(commit, path)

    return [path for path in commits.changed(commit, snapshot) if path in paths and not same_bytes(path)]


def move(commits: Commits, old: str, new: str) -> None:
    """Blocking. Take the files on disk from one commit to the other: all, or none and a `GitError`."""
    if not (paths := commits.changed(old, new)):
        return
    before = {path: file for path in paths if (file := _on_disk(commits.root / path))}
    with TemporaryDirectory(prefix="nuke-") as scratch:
        patch = Path(scratch, "patch")
        patch.write_bytes(commits.patch(old, new))
        commits.git.run("apply", "--whitespace=nowarn", str(patch))
    # git writes each file anew, with the permissions and the line ends that a checkout would give it.
    for path, was in before.items():
        if now := _on_disk(commits.root / path):
            (commits.root / path).chmod(was.mode)
            wanted = _as_on_disk(was.data, commits.read(old, path), commits.read(new, path) or b"")
            if wanted is not None and wanted != now.data:
                write_atomically(commits.root / path, wanted)


def _on_disk(path: Path) -> _File | None:
    if os.path.lexists(path) and stat.S_ISREG(mode := path.lstat().st_mode):
        return _File(path.read_bytes(), stat.S_IMODE(mode))
    return None


def _as_on_disk(disk: bytes, old: bytes | None, new: bytes) -> bytes | None:
    """`new` with the line ends that `old` has on disk. None where git converts more than line ends."""
    if disk == old:
        return new
    if disk.replace(b"\r\n", b"\n") != old:
        return None
    kept, before, after = (re.findall(r".*\n|.+", data.decode("latin-1")) for data in (disk, old, new))
    ends = ["\r\n" if line.endswith("\r\n") else "\n" for line in kept if line.endswith("\n")]
    for hunk in reversed(hunks_between(before, after)):
        end, added = ends[min(hunk.old_start, len(ends) - 1)], after[hunk.new_start : hunk.new_end]
        kept[hunk.old_start : hunk.old_end] = [re.sub(r"\r?\n", end, line) for line in added]
    return "".join(kept).encode("latin-1")
