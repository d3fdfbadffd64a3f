"""The files in `.nuke/` that outlive a run."""

from pathlib import Path

from nuke_tui.repo.git import is_committed
from nuke_tui.store.folders import home


def is_own(root: Path, name: str) -> bool:
    """False for a file that came with the repository or is a link. Such a one is neither believed nor overwritten."""
    path = home(root) / name
    return not (path.is_symlink() or path.is_dir() or is_committed(root, path))


def read_own(root: Path, name: str) -> str | None:
    """The file's text, which is empty when there is no file yet; None when it is not our own."""
    path = home(root) / name
    if not is_own(root, name):
        return None
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
