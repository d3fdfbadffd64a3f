"""Finding the repository that a folder belongs to, without starting git."""

from pathlib import Path

from nuke_tui.domain.errors import NukeError


def find_root(start: Path, *, or_marked_by: str | None = None) -> Path:
    """The top of the git checkout around `start`; outside git, `start` or the nearest folder with the mark."""
    if not start.is_dir():
        raise NukeError(f"{start} is not a folder.")
    start = start.resolve()
    for mark in filter(None, (".git", or_marked_by)):
        for folder in (start, *start.parents):
            if (folder / mark).exists():
                return folder
    return start
