"""A person's way through one merge. Picks go to the worktree's files at once, so an editor sees them. Blocking."""

from dataclasses import dataclass, replace
from pathlib import Path

from nuke_tui.domain.conflicts import Choice, Hunk, has_markers, hunks_in, resolve
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.sweep.collection import Halt
from nuke_tui.domain.text import counted, some
from nuke_tui.repo.merging import OURS, THEIRS, Conflict, Merger, contains
from nuke_tui.settings.writing import write_atomically


@dataclass(frozen=True)
class Sheet:
    """One conflicted file: what was last found on disk, and what has been picked since."""

    conflict: Conflict
    found: bytes | None
    hunks: tuple[Hunk, ...] = ()
    whole: bool = False
    """It has no hunks, so one side is taken whole."""
    picks: tuple[Choice | None, ...] = (None,)

    @property
    def path(self) -> str:
        return self.conflict.paths[-1]

    @property
    def edited(self) -> bool:
        """A person has left nothing to pick."""
        return not (self.whole or self.hunks)

    @property
    def content(self) -> bytes | None:
        content, versions = self.found, self.conflict.versions
        for hunk, pick in reversed(list(zip(self.hunks, self.picks, strict=False))):
            if pick and content is not None:
                content = resolve(content, hunk, pick, versions[OURS].content, versions[THEIRS].content)
        return content

    @property
    def marked(self) -> bool:
        """Whether markers would be left in the file."""
        return not self.whole and has_markers(self.content or b"", self.conflict.contents)

    def settled(self, at: int) -> bool:
        return not self.marked if self.edited else self.picks[at] is not None


class Resolution:
    def __init__(self, folder: Path, halt: Halt) -> None:
        self.merger = Merger(folder)
        self._halt = halt
        if contains(self.merger.git, "HEAD", halt.commit):
            raise NukeError(
                f"The merge is committed. Remove any markers from {some(halt.paths)} in {folder}, and commit."
            )
        self._began_here = self.merger.begun != halt.commit
        conflicts = self.merger.begin(halt.commit) if self._began_here else self.merger.conflicts()
        self.sheets = [self._read(conflict, first=True) for conflict in conflicts]
        self._earlier: list[tuple[int, int, Sheet]] = []

    @property
    def stops(self) -> list[tuple[int, int]]:
        """Every hunk, as its file's position and its own."""
        return [(file, at) for file, sheet in enumerate(self.sheets) for at in range(len(sheet.picks))]

    @property
    def unsettled(self) -> list[tuple[int, int]]:
        return [(file, at) for file, at in self.stops if not self.sheets[file].settled(at)]

    def _read(self, conflict: Conflict, *, first: bool) -> Sheet:
        found = self.merger.on_disk(conflict.paths[-1])
        if conflict.by_lines and (hunks := tuple(hunks_in(found or b"", conflict.contents))):
            return Sheet(conflict, found, hunks, picks=(None,) * len(hunks))
        # Where git gives up on lines it leaves one side's file, which must not pass for a person's decision.
        untouched = self._began_here or found in conflict.contents or not conflict.by_lines
        return Sheet(conflict, found, whole=first and untouched)

    def refresh(self) -> bool:
        """Take in what an editor has changed. Says whether there was anything."""
        changed = [at for at, sheet in enumerate(self.sheets) if self.merger.on_disk(sheet.path) != sheet.content]
        for at in changed:
            self._earlier.append((at, 0, self.sheets[at]))
            self.sheets[at] = self._read(self.sheets[at].conflict, first=False)
        return bool(changed)

    def pick(self, file: int, at: int, choice: Choice) -> None:
        if self.refresh():
            raise NukeError("A file was changed outside, so nothing was picked. This is what it holds now.")
        sheet = self.sheets[file]
        if sheet.edited:
            raise NukeError("This file was edited, and has nothing left to pick. Undo takes the edit back.")
        sides = {version.path for stage, version in sheet.conflict.versions.items() if stage in (OURS, THEIRS)}
        if sheet.whole and choice == "both" and len(sides) < 2:
            raise NukeError("This file has no hunks, so only one side can stay. Pick one, or edit it.")
        self._earlier.append((file, at, sheet))
        self._put(file, replace(sheet, picks=(*sheet.picks[:at], choice, *sheet.picks[at + 1 :])))

    def undo(self) -> tuple[int, int]:
        """Gives the hunk that was taken back."""
        self.refresh()
        if not self._earlier:
            raise NukeError("There is nothing to undo.")
        file, at, sheet = self._earlier.pop()
        self._put(file, sheet)
        return file, at

    def _put(self, file: int, sheet: Sheet) -> None:
        content, path = sheet.content, self.merger.folder / sheet.path
        if content is None and self.sheets[file].content is not None:
            path.unlink(missing_ok=True)
        elif content is not None and content != self.sheets[file].content:
            write_atomically(path, content)
        self.sheets[file] = sheet

    def conclude(self) -> str:
        """Commit the merge, and give the commit."""
        self.refresh()
        if left := self.unsettled:
            paths = some(dict.fromkeys(self.sheets[file].path for file, _ in left))
            raise NukeError(f"{counted(len(left), 'conflict')} still open, in {paths}.")
        if marked := [sheet.path for sheet in self.sheets if sheet.marked]:
            raise NukeError(f"Conflict markers are left in {some(marked)}. Remove them in the editor.")
        for sheet in self.sheets:
            if sheet.whole and (choice := sheet.picks[0]):
                self.merger.take(sheet.conflict, choice)
            else:
                self.merger.add(sheet.conflict)
        if marked := self.merger.marked("", self._halt.paths, ("HEAD", self._halt.commit)):
            raise NukeError(f"Conflict markers are left in {some(marked)}, in {self.merger.folder}.")
        self.merger.conclude(self._halt.message)
        return self.merger.git.text("rev-parse", "HEAD")

    def leave(self) -> None:
        """A merge that holds none of a person's work is taken back, so that plain git can start it afresh."""
        self.refresh()
        if self._began_here and not self._earlier and self.merger.begun:
            self.merger.abort()
