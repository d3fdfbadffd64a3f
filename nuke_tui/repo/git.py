"""Calling git so that nothing of the repository's is run."""

import os
import shutil
import threading
from functools import cached_property
from pathlib import Path

from nuke_tui.domain.errors import NukeError

_SAFE = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "diff.autoRefreshIndex": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "submodule.recurse": "false",
}
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}


class GitError(NukeError):
    pass


class Git:
    """Blocking: call it from a thread where a screen may be waiting."""

    def __init__(self, root: Path) -> None:
        program = shutil.which("git")
        if program is None:
            raise NukeError("git is not on the PATH. Install it: nuke-tui needs it even outside a checkout.")
        import git

        self.root = root
        self._program = os.path.abspath(program)  # noqa: PTH100 (a link to git must stay a link)
        self._git = git.Git(root)
        self._git.update_environment(**_ENVIRONMENT)
        self._lock = threading.Lock()

    @cached_property
    def _options(self) -> list[str]:
        # Comparing a file with the index would run its clean filter, which is a command from the configuration.
        _, names, _ = self._execute(["config", "-z", "--name-only", "--get-regexp", r"^filter\..*\."], {})
        filters = {name.rpartition(".")[0] for name in os.fsdecode(names).split("\0") if name}
        if odd := next((name for name in filters if "=" in name), None):
            raise NukeError(f"git's settings in {self.root} hold {odd!r}, which cannot be turned off. Rename it.")
        settings = _SAFE | {f"{name}.{key}": "" for name in filters for key in ("clean", "smudge", "process")}
        settings |= {f"{name}.required": "false" for name in filters}
        return [part for key, value in settings.items() for part in ("-c", f"{key}={value}")]

    def _execute(self, arguments: list[str], env: dict[str, str]) -> tuple[int, bytes, str]:
        result: tuple[int, bytes, str] = self._git.execute(
            [self._program, *arguments],
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            env=env,
        )
        return result

    def run(self, *arguments: str, env: dict[str, str] | None = None) -> bytes:
        status, output, errors = self._execute([*self._options, *arguments], env or {})
        if status:
            raise GitError(f"git {arguments[0]} failed in {self.root}: {errors.strip() or os.fsdecode(output).strip()}")
        return output

    def text(self, *arguments: str, env: dict[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*arguments, env=env)).strip()

    def maybe(self, *arguments: str) -> str | None:
        """The output, or None when git says no."""
        try:
            return self.text(*arguments)
        except GitError:
            return None

    def fields(self, *arguments: str, env: dict[str, str] | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments, env=env)).split("\0")[:-1]

    def commit(self, ref: str) -> str | None:
        return self.maybe("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def blob(self, name: str, limit: int) -> bytes | None:
        """A blob's bytes, or None when it is larger than `limit`."""
        with self._lock:
            try:
                return self._git.get_object_data(name)[3] if self._git.get_object_header(name)[2] <= limit else None
            except ValueError as error:
                raise GitError(f"git cannot read object {name} in {self.root}: {error}") from error


def in_git(root: Path) -> bool:
    return (root / ".git").exists()


def is_committed(root: Path, path: Path) -> bool:
    """Whether git tracks anything at `path`. What comes with a repository is never trusted as our own record."""
    if not (in_git(root) and path.exists() and path.is_relative_to(root)):
        return False
    return bool(Git(root).fields("ls-files", "-z", "--", str(path.relative_to(root))))
