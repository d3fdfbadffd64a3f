"""The `.nuke/` folder: making, finding, listing and owning runs."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.text import some

if TYPE_CHECKING:
    from filelock import BaseFileLock

HOME = ".nuke"
SUMMARY = "summary.json"
_DATABASE = "run.db"
_LOCK = "run.lock"
Summary = dict[str, Any]


def home(root: Path, name: str = HOME) -> Path:
    folder = root / name
    if folder.is_symlink() or folder.is_file():
        raise NukeError(f"{folder} is a link or a file. nuke-tui writes only to a real folder there: remove it.")
    return folder


def make_home(root: Path, name: str = HOME) -> Path:
    """The folder ignores itself, so the user's own `.gitignore` is never edited."""
    folder = home(root, name)
    ignore = folder / ".gitignore"
    try:
        folder.mkdir(exist_ok=True)
        if not (ignore.exists() or ignore.is_symlink()):
            ignore.write_text("*\n")
    except OSError as error:
        raise NukeError(f"Cannot write to {folder}: {error.strerror}") from error
    return folder


def new_run_folder(root: Path, title: str) -> Path:
    slug = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:40].strip("-") or "scope"
    stem = make_home(root) / f"{datetime.now():%Y-%m-%d-%H%M%S}-{slug}"
    for number in count(1):
        folder = stem if number == 1 else stem.with_name(f"{stem.name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        except OSError as error:
            raise NukeError(f"Cannot create {folder}: {error.strerror}") from error
        break
    return folder


def shown(folder: Path, root: Path) -> str:
    """A run folder as `--json` and messages give it."""
    return str(folder.relative_to(root) if folder.is_relative_to(root) else folder)


def run_folders(root: Path) -> list[Path]:
    folder = home(root)
    runs = folder.iterdir() if folder.is_dir() else ()
    return [run for run in runs if not run.is_symlink() and (run / _DATABASE).is_file()]


def read_summary(folder: Path) -> Summary | None:
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return None
    return summary if isinstance(summary, dict) and "started" in summary else None


def history(root: Path) -> list[Summary]:
    """Every run's summary, newest first. `live` says that a process owns the run right now."""
    summaries = [
        summary
        | {"run": folder.name, "run_dir": f"{HOME}/{folder.name}"}
        | {"live": summary.get("status") == "interrupted" and is_live(folder)}
        for folder in run_folders(root)
        if (summary := read_summary(folder))
    ]
    return sorted(summaries, key=lambda summary: summary["started"], reverse=True)


def find_run(
    root: Path, name: str | None, fits: Callable[[Summary], bool] = lambda _: True, wanted: str = "run"
) -> Path:
    """The folder of the run with this name, unique prefix or path; with no name, of the latest that fits."""
    if name is None:
        latest = next(filter(fits, history(root)), None)
        if latest is None:
            raise NukeError(f"There is no {wanted} in {root / HOME}. `nuke-tui audit` starts one.")
        return root / str(latest["run_dir"])
    for folder in (home(root) / name, Path(name), root / name):
        if (folder / _DATABASE).is_file():
            return folder.resolve()
    matches = sorted(folder for folder in run_folders(root) if folder.name.startswith(name))
    if len(matches) > 1:
        raise NukeError(f"'{name}' fits several runs: {some(folder.name for folder in matches)}.")
    if not matches:
        raise NukeError(f"No run is named '{name}'. `nuke-tui history` lists them.")
    return matches[0]


def own(folder: Path, patience: float = 0.5) -> "BaseFileLock":
    """Take the run. The system drops the lock with its process, so none is ever stale."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK, thread_local=False)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise NukeError(f"Another process is running {folder.name}. `nuke-tui show` watches it.") from None
    return lock


def is_live(folder: Path) -> bool:
    try:
        if (folder / _LOCK).exists():
            own(folder, patience=0).release()
    except NukeError:
        return True
    except OSError:
        return False
    return False
