"""The `.nuke/` folder: making, finding, listing and owning runs."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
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
DATABASE = "run.db"
_LOCK = "run.lock"
Summary = dict[str, Any]
_SHAPE: dict[str, type] = {"started": float, "trail": list, "scope": str, "resumable": bool}
_SHAPE |= dict.fromkeys(("workflow", "mode", "status"), str) | dict.fromkeys(("usage", "open", "coverage"), dict)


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
    return [run for run in runs if not run.is_symlink() and (run / DATABASE).is_file()]


def _is_sound(summary: Any) -> bool:
    """Whether it has all that a list of runs shows."""
    if not (isinstance(summary, dict) and all(isinstance(summary.get(key), kind) for key, kind in _SHAPE.items())):
        return False
    usage = summary["usage"]
    counts = [*summary["open"].values(), *map(usage.get, ("calls", "input_tokens", "output_tokens"))]
    numbers = [*counts, summary["started"], usage.get("cost_usd", "missing") or 0]
    return all(isinstance(number, int | float) and 0 <= number < 1e11 for number in numbers)


def read_summary(folder: Path) -> Summary:
    """A run whose summary is lost is still listed: left out, an older run would pass for the latest."""
    with suppress(OSError, ValueError):
        stored = json.loads((folder / SUMMARY).read_bytes())
        if _is_sound(stored):
            return dict(stored)
    from nuke_tui.domain.state import State
    from nuke_tui.domain.summary import summary

    blank = summary(State(started=(folder / DATABASE).stat().st_mtime), None)
    return blank | {"reason": f"its {SUMMARY} is missing or damaged; `nuke-tui show {folder.name}` reads its log"}


def history(root: Path) -> list[Summary]:
    """Every run's summary, newest first. `live` says that a process owns the run right now."""
    summaries = [
        summary
        | {"run": folder.name, "run_dir": f"{HOME}/{folder.name}"}
        | {"live": summary.get("status") == "interrupted" and is_live(folder)}
        for folder, summary in ((folder, read_summary(folder)) for folder in run_folders(root))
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
        if (folder / DATABASE).is_file():
            return folder.resolve()
    matches = sorted(folder for folder in run_folders(root) if folder.name.startswith(name))
    if len(matches) > 1:
        raise NukeError(f"'{name}' fits several runs: {some(folder.name for folder in matches)}.")
    if not matches:
        raise NukeError(f"No run is named '{name}'. `nuke-tui history` lists them.")
    return matches[0]


def _lock(folder: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(folder / _LOCK, thread_local=False)


def own(folder: Path) -> "BaseFileLock":
    """Take the run. The system drops the lock with its process, so none is ever stale."""
    lock = _lock(folder)
    try:
        # Long enough to outlast another process's `is_live`.
        lock.acquire(timeout=0.5)
    except TimeoutError:
        raise NukeError(f"Another process is running {folder.name}. `nuke-tui show` watches it.") from None
    except OSError as error:
        raise NukeError(f"Cannot write to {folder}: {error.strerror}") from error
    return lock


def is_live(folder: Path) -> bool:
    try:
        if (folder / _LOCK).exists():
            with _lock(folder).acquire(timeout=0):
                pass
    except OSError as error:
        return isinstance(error, TimeoutError)
    return False
