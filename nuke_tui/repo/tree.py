"""The files of a repository at one moment: on disk, in the index or in a commit."""

import json
import os
import posixpath
import stat
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pathspec import GitIgnoreSpec

from nuke_tui.domain.errors import NukeError
from nuke_tui.repo.git import Git, in_git
from nuke_tui.resources import table
from nuke_tui.settings.decoding import decode, encoding_of

INDEX = ":index"
MAX_FILE_BYTES = 4_000_000
OUR_FOLDERS = (".nuke/", ".audit/")
_NOT_FILES = {"120000": "link", "160000": "submodule"}
# Tags of `git ls-files -t`.
_UNMERGED, _SKIPPED = "M", "S"


class UnreadableError(Exception):
    """Its text is the reason, in the words of an exclusion."""


@cache
def _private() -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(table("exclusions")["private"])


def is_private(path: str) -> bool:
    return _private().match_file(path.lower())


class Tree:
    """Only what git tracks or would track. It follows no link, and opens no `.env` or key file."""

    def __init__(self, root: Path, revision: str | None = None) -> None:
        """`revision` is a commit or `INDEX`; without one, the files are those on disk."""
        self.root = root.resolve()
        self.revision = revision
        self.git = Git(self.root)
        self.sparse: dict[str, tuple[str, str]] = {}
        """The tracked files that a sparse checkout keeps off the disk. They are neither in the tree nor deleted."""
        self._entries = {
            path: entry for path, entry in sorted(self._list().items()) if not path.startswith(OUR_FOLDERS)
        }

    def _list(self) -> dict[str, tuple[str, str]]:
        """Each path's git mode and object name, where it has them."""
        untracked = ("ls-files", "-z", "--others", "--exclude-standard")
        if not in_git(self.root):
            # A throwaway git folder lets git itself apply the ignore files.
            with TemporaryDirectory() as scratch:
                self.git.run("init", "--quiet", "--bare", "--template=", scratch)
                return self._on_disk(self.git.fields(*untracked, env={"GIT_DIR": scratch, "GIT_WORK_TREE": "."}))
        if self.revision not in (None, INDEX):
            return {path: (mode, name) for (mode, _, name), path in self._rows("ls-tree", "-r", "-z", self.revision)}
        tracked = {}
        for (tag, mode, name, _), path in self._rows("ls-files", "-z", "--stage", "-t"):
            if self.revision == INDEX and tag == _UNMERGED:
                raise NukeError(f"{path} has a merge conflict, so no version of it is staged. Resolve and add it.")
            if self.revision == INDEX or mode == "160000" or os.path.lexists(f"{self.root}/{path}"):
                tracked[path] = mode, name
            elif tag == _SKIPPED:
                self.sparse[path] = mode, name
        return tracked if self.revision else tracked | self._on_disk(self.git.fields(*untracked))

    def _rows(self, *arguments: str) -> Iterator[tuple[list[str], str]]:
        for row in self.git.fields(*arguments):
            about, path = row.split("\t", 1)
            yield about.split(), path

    @staticmethod
    def _on_disk(paths: list[str]) -> dict[str, tuple[str, str]]:
        # git lists a repository inside this one as a folder.
        return {path.rstrip("/"): ("160000" if path.endswith("/") else "", "") for path in paths}

    @property
    def paths(self) -> list[str]:
        return list(self._entries)

    def __contains__(self, path: str) -> bool:
        return path in self._entries

    def sparse_changes(self, base: "Tree | None") -> list[str]:
        """The files outside a sparse checkout that `base` lacks, or holds otherwise."""
        return [path for path, entry in self.sparse.items() if base is None or base._entries.get(path) != entry]

    def read(self, path: str) -> bytes:
        if path not in self._entries:
            raise UnreadableError("no such file")
        mode, name = self._entries[path]
        if mode in _NOT_FILES:
            raise UnreadableError(_NOT_FILES[mode])
        if is_private(path):
            raise UnreadableError("may hold keys")
        data = self._read_disk(path) if self.revision is None else self.git.blob(name, MAX_FILE_BYTES)
        if data is None:
            raise UnreadableError(f"over {MAX_FILE_BYTES // 1_000_000} MB")
        return data

    def _read_disk(self, path: str) -> bytes | None:
        file = self.root / path
        try:
            about = file.lstat()
            if stat.S_ISLNK(about.st_mode) or file.parent.resolve() != file.parent:
                raise UnreadableError("link")
            if not stat.S_ISREG(about.st_mode):
                raise UnreadableError("not a regular file")
            return file.read_bytes() if about.st_size <= MAX_FILE_BYTES else None
        except OSError as error:
            raise UnreadableError(f"cannot be read: {error.strerror}") from error

    def text(self, path: str) -> str:
        """What agents read of a file, before masking. Of a notebook, that is its code cells."""
        data = self.read(path)
        encoding = encoding_of(data)
        # Git's own test. Without it, a few control characters in a string would get a source file skipped.
        if encoding is None and b"\0" in data:
            raise UnreadableError("binary")
        text = decode(data, encoding)
        if text.startswith("version https://git-lfs."):
            raise UnreadableError("LFS pointer")
        return _code_cells(text) if path.endswith(".ipynb") else text

    def optional_text(self, path: str) -> str | None:
        try:
            return self.text(path)
        except UnreadableError:
            return None

    def relative(self, path: str) -> str:
        """A path as a model may write it, in the form that this tree lists. It may still be no file of the tree."""
        return posixpath.normpath(path.removeprefix(f"{self.root}/"))


def _code_cells(notebook: str) -> str:
    try:
        cells = enumerate(json.loads(notebook)["cells"], 1)
        code = [(n, "".join(cell["source"]).rstrip("\n")) for n, cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UnreadableError("not a valid notebook") from None
    return "".join(f"# %% cell {number}\n{source}\n" for number, source in code)
