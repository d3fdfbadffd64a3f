"""A fixer's edits. They are held in memory over a commit, so they can reach no file and no other fixer."""

import asyncio
import posixpath
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePosixPath

from nuke_tui.agents.tools import Tool, ToolError
from nuke_tui.domain.plan import Gate
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import MASK, plain, some
from nuke_tui.engine.fixing.exact import NO_MASKS, replace_exactly
from nuke_tui.engine.fixing.gate_settings import changes_the_gates
from nuke_tui.repo.commits import Commits, CommitTree
from nuke_tui.repo.packing import is_test
from nuke_tui.repo.secrets import Masker
from nuke_tui.repo.source import Source
from nuke_tui.repo.tree import OUR_FOLDERS, UnreadableError, is_private

_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 8


class _Edit(Record):
    path: str
    old: str
    new: str


class _Write(Record):
    path: str
    content: str


class _Delete(Record):
    path: str


class _EditedTree(CommitTree):
    def __init__(self, commits: Commits, commit: str) -> None:
        self.files: dict[str, bytes | None] = {}
        super().__init__(commits, commit)

    @property
    def paths(self) -> list[str]:
        return sorted(path for path in {*super().paths, *self.files} if path in self)

    def __contains__(self, path: str) -> bool:
        return self.files[path] is not None if path in self.files else super().__contains__(path)

    def read(self, path: str) -> bytes:
        if path not in self.files:
            return super().read(path)
        if (data := self.files[path]) is None:
            raise UnreadableError("no such file")
        return data


class Draft:
    def __init__(
        self, commits: Commits, base: str, owned: Collection[str], gates: Sequence[Gate], masker: Masker
    ) -> None:
        """Blocking. Besides the `owned` files, a fixer may change tests, which TEST-EDITED watches."""
        self._commits = commits
        self._base = base
        self._gates = gates
        self._modes = self._commits.modes(base)
        self._tree = _EditedTree(commits, base)
        self._owned = {self._followed(path) for path in owned}
        self.source = Source(self._tree, masker)
        """What the fixer's reading tools show, its edits included."""

    @property
    def tools(self) -> list[Tool]:
        def tool(name: str, description: str, arguments: type[Record], action: Callable[..., str]) -> Tool:
            return Tool(name, description, arguments, lambda asked: asyncio.to_thread(action, **asked.model_dump()))

        return [
            tool("edit", "Replace `old`, which must be in the file exactly once, with `new`.", _Edit, self.edit),
            tool("write", "Create a file that does not exist yet.", _Write, self.write),
            tool("delete", "Delete one of your files.", _Delete, self.delete),
        ]

    def edit(self, path: str, old: str, new: str) -> str:
        path = self._allowed(path)
        return self._put(path, replace_exactly(self._existing(path), old, new), "Edited")

    def write(self, path: str, content: str) -> str:
        path = self._allowed(path)
        if path in self._tree:
            raise ToolError(f"{path} exists. `write` only creates files: use `edit`.")
        folders = set(map(str, PurePosixPath(path).parents))
        for other in self._tree.paths:
            if other in folders or other.startswith(f"{path}/") or other.lower() == path.lower():
                raise ToolError(f"{path} cannot be made, because of {other}.")
        if MASK in content:
            raise ToolError(NO_MASKS)
        return self._put(path, content.encode(errors="replace"), "Created")

    def delete(self, path: str) -> str:
        path = self._allowed(path)
        self._existing(path)
        return self._put(path, None, "Deleted")

    def clear(self) -> None:
        for path in self._tree.files:
            self.source.texts.pop(path, None)
        self._tree.files.clear()

    def commit(self, message: str) -> tuple[str | None, list[str]]:
        """Blocking. The edits as a commit on the base, and their paths. None when they come to nothing."""
        files = {path: data for path, data in self._tree.files.items() if data != self._commits.read(self._base, path)}
        return self._commits.write(self._base, files, message) if files else None, sorted(files)

    def _existing(self, path: str) -> bytes:
        try:
            return self._tree.read(path)
        except UnreadableError as error:
            raise ToolError(f"{path}: {error}.") from None

    def _put(self, path: str, data: bytes | None, done: str) -> str:
        if changes_the_gates(path, self._commits.read(self._base, path), data, self._gates):
            raise ToolError(f"That would change the gates' own settings in {path}, or leave them unreadable.")
        self._tree.files[path] = data
        self.source.texts.pop(path, None)
        return f"{done} {path}."

    def _allowed(self, asked: str) -> str:
        path = self._followed(asked)
        parts = path.lower().split("/")
        if path.startswith("/") or parts[0] in ("..", ".") or "\\" in path or "\n" in path or plain(path) != path:
            raise ToolError(f"{asked} is not in your worktree. Give a path from the repository's top.")
        in_submodule = any(self._modes.get(str(parent)) == _SUBMODULE for parent in PurePosixPath(path).parents)
        if ".git" in parts or in_submodule or path.startswith(OUR_FOLDERS) or is_private(path):
            raise ToolError(f"{asked} may not be changed.")
        if path not in self._owned and not is_test(path):
            raise ToolError(f"{asked} is not yours. You may change tests and: {some(sorted(self._owned), 20)}.")
        return path

    def _followed(self, asked: str) -> str:
        """The file that a path leads to through the commit's links, which stay as they are."""
        path = posixpath.normpath(asked)
        for _ in range(_MOST_LINKS):
            steps = map(str, (PurePosixPath(path), *PurePosixPath(path).parents))
            link = next((step for step in steps if self._modes.get(step) == _LINK), None)
            if link is None:
                return path
            target = (self._commits.read(self._base, link) or b"").decode(errors="replace")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + path[len(link) :])
        return ".."
