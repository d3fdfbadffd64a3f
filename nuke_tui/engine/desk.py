"""The `.audit/` folder, where a sweep's processes meet. Blocking."""

from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from nuke_tui.agents.schemas import fault_in
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.sweep.collection import Collection, History
from nuke_tui.domain.sweep.results import WorkerResult
from nuke_tui.domain.sweep.tasks import FOLDER, WORKERS, Config, Sweep, WorkerTask, worker_name
from nuke_tui.repo.git import is_committed
from nuke_tui.settings.writing import write_atomically
from nuke_tui.store.folders import home, make_home

M = TypeVar("M", bound=BaseModel)


def read_record(path: Path, kind: type[M]) -> M | None:
    try:
        return kind.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise NukeError(f"Cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        raise NukeError(f"{path} cannot be used: {fault_in(error)}") from None


class Desk:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = home(root, FOLDER)
        self.current = self.folder / "current"
        self.config_file = self.current / "config.json"
        self.collection_file = self.current / "collection.json"
        self.conflicts_file = self.current / "merge-conflicts.md"
        self.results_folder = self.current / "results"

    def check_own(self) -> None:
        """Its files name commands and say whether to publish, so they must not come with the repository."""
        if is_committed(self.root, self.folder):
            raise NukeError(f"{FOLDER}/ is committed, so it is not trusted. Run `git rm -r --cached {FOLDER}`.")

    def worktree(self, name: str) -> Path:
        return self.folder / "worktrees" / name

    def task_file(self, number: int) -> Path:
        return self.current / "tasks" / f"{worker_name(number)}.json"

    def result_file(self, number: int) -> Path:
        return self.results_folder / f"{worker_name(number)}.json"

    def bundle_file(self, number: int) -> Path:
        return self.result_file(number).with_suffix(".bundle")

    def history_file(self, name: str) -> Path:
        return self.folder / "history" / f"{name}.json"

    def config(self) -> Config:
        if config := read_record(self.config_file, Config):
            return config
        raise NukeError(f"There is no sweep in {self.current}. `nuke-tui sweep` starts one.")

    def task(self, number: int) -> WorkerTask:
        path = self.task_file(number)
        task = read_record(path, WorkerTask)
        if task is None:
            raise NukeError(f"There is no {path}. `nuke-tui sweep --manual` writes it, and --task names another.")
        if task.agent != number:
            raise NukeError(f"{path} is the task of worker {task.agent}.")
        return task

    def result(self, number: int, sweep: Sweep) -> WorkerResult | None:
        """None also for one that another sweep left behind."""
        result = read_record(self.result_file(number), WorkerResult)
        if result and result.agent != number:
            raise NukeError(f"{self.result_file(number)} is the result of worker {result.agent}.")
        return result if result and result.sweep_id in (None, sweep.sweep_id) else None

    def results(self, sweep: Sweep) -> dict[int, WorkerResult]:
        """A file that cannot be read, as one that is still being copied, counts as a failed worker."""
        found: dict[int, WorkerResult] = {}
        for number in WORKERS:
            try:
                result = self.result(number, sweep)
            except NukeError as error:
                result = WorkerResult(agent=number, status="failed", error=str(error))
            found |= {number: result} if result else {}
        return found

    def collection(self) -> Collection:
        return read_record(self.collection_file, Collection) or Collection()

    def note_collection(self, **changes: object) -> Collection:
        collection = self.collection().model_copy(update=changes)
        self.write(self.collection_file, collection)
        return collection

    def history(self, name: str) -> History | None:
        return read_record(self.history_file(name), History)

    def write(self, path: Path, content: BaseModel | str) -> None:
        self.make(path.parent)
        write_atomically(path, content if isinstance(content, str) else content.model_dump_json(indent=2) + "\n")

    def make(self, folder: Path) -> None:
        make_home(self.root, FOLDER)
        folder.mkdir(parents=True, exist_ok=True)

    def clear(self) -> None:
        """Move what is in `current/` to the history, beside its archive."""
        if self.current.exists():
            config = read_record(self.config_file, Config)
            stem = self.history_file(config.name if config else "worker").with_suffix("")
            self.make(stem.parent)
            places = (stem if number == 1 else stem.with_name(f"{stem.name}.{number}") for number in count(1))
            self.current.rename(next(place for place in places if not place.exists()))

    def hold(self, name: str, patience: float = 0.5) -> BaseFileLock:
        """The system drops the lock with its process, so none is ever stale."""
        self.make(self.folder / "locks")
        lock = FileLock(self.folder / "locks" / name, thread_local=False)
        with suppress(Timeout):
            lock.acquire(timeout=patience)
            return lock
        raise NukeError(f"Another process is running {name} of this sweep.")
