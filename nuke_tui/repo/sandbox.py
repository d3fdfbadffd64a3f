"""Running a command confined to one folder, with bubblewrap.

Inside, the folder stands at the checkout's own path. So an editable install, a workspace link or a script's first
line, all of which name the checkout, lead to the folder's code, and the checkout itself cannot be seen.
"""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from nuke_tui.domain.text import one_line
from nuke_tui.repo.borrowing import import_roots
from nuke_tui.repo.processes import Ran, run_process
from nuke_tui.repo.toolchains import inherited, is_environment, toolchain_folders
from nuke_tui.resources import table
from nuke_tui.settings.schema import Sandbox as Grants

_ISOLATED = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_DEVICES = ("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp")
_GIT = "/run/git"


@cache
def _refusal(program: str, *options: str) -> str | None:
    command = [program, *_ISOLATED, "--ro-bind", "/", "/", "--proc", "/proc", *options, "/bin/sh", "-c", ":"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return one_line(done.stderr.decode(errors="replace"), 200) or "it failed" if done.returncode else None


def why_no_sandbox() -> str | None:
    """Blocking. None where the sandbox works."""
    if (program := shutil.which("bwrap")) is None:
        return "bubblewrap (bwrap) is not installed"
    refusal = _refusal(program)
    return refusal and f"bubblewrap does not work here: {refusal}"


@dataclass(kw_only=True)
class Sandbox:
    folder: Path
    checkout: Path
    scratch: Path
    """Ours. It holds the home folder that commands see."""
    grants: Grants = field(default_factory=Grants)
    loans: list[Path] = field(default_factory=list)
    """Dependencies, in the checkout or under home, that are seen where they are and cannot be changed."""
    git_folder: Path | None = None
    """When the folder is a worktree: its history is shown, without the repository's configuration."""
    confined: bool = True

    async def run(self, command: str, *, timeout: float, within: str = "", network: bool = False) -> Ran:
        """`command` is shell text, run in the subfolder `within`. Its output is not masked yet."""
        arguments, env = await asyncio.to_thread(self._prepare, within, network or self.grants.network)
        return await run_process([*arguments, "/bin/sh", "-c", command], self.folder / within, env, timeout)

    def _prepare(self, within: str, network: bool) -> tuple[list[str], dict[str, str]]:
        for name in ("home", "bin"):
            (self.scratch / name).mkdir(parents=True, exist_ok=True)
        env = self._environment(within, network)
        if not self.confined:
            return [], env
        program = os.path.abspath(shutil.which("bwrap") or "bwrap")  # noqa: PTH100
        shared = ("--share-net",) if network else ()
        mounts = [str(word) for mount in self._mounts(program, env, network) for word in mount]
        return [program, *_ISOLATED, *shared, *mounts, "--chdir", str(self.checkout / within)], env

    def _environment(self, within: str, network: bool) -> dict[str, str]:
        env = inherited(self.grants.env, network)
        top = self.checkout if self.confined else self.folder

        def moved(name: str) -> list[str]:
            entries = map(Path, filter(None, env.get(name, "").split(os.pathsep)))
            return [str(top / p.relative_to(self.checkout) if p.is_relative_to(self.checkout) else p) for p in entries]

        path, active = moved("PATH"), Path(env["VIRTUAL_ENV"]) if "VIRTUAL_ENV" in env else None
        environment = active
        if own := self._own_environment(within, active):
            environment = self.checkout / own if self.checkout / own in self.loans else self.folder / own
            env["VIRTUAL_ENV"] = str(top / own)
            path.insert(0, str(top / own / "bin"))
        roots = import_roots(self.folder / within, environment, self.checkout, self.folder)
        if imports := [str(top / name) for name in roots] + moved("PYTHONPATH"):
            env["PYTHONPATH"] = os.pathsep.join(imports)
        # Last on the PATH, for the systems that have only `python3`.
        shim = self.scratch / "bin" / "python"
        shim.write_text('#!/bin/sh\nexec python3 "$@"\n')
        shim.chmod(0o755)
        programs = [str(top / within / "node_modules/.bin"), str(shim.parent)]
        return env | {"PATH": os.pathsep.join(path + programs), "HOME": str(Path.home())}

    def _own_environment(self, within: str, active: Path | None) -> Path | None:
        """The project's virtual environment, from the top: the active one if it is the project's, else the nearest."""
        lent = [
            p.relative_to(self.checkout) for p in self.loans if p.is_relative_to(self.checkout) and is_environment(p)
        ]
        for level in (Path(within), *Path(within).parents):
            made = [level / name for name in (".venv", "venv") if is_environment(self.folder / level / name)]
            if here := [one for one in lent if one.parent == level] + made:
                return min(here, key=lambda one: (self.checkout / one != active, one.name != ".venv"))
        return None

    def _mounts(self, program: str, env: dict[str, str], network: bool) -> Iterator[tuple[object, ...]]:
        for path in map(Path, table("fixing")["sandbox"]["system"]):
            yield ("--symlink", path.readlink(), path) if path.is_symlink() else ("--ro-bind-try", path, path)
        yield _DEVICES
        if network and not (resolver := Path("/etc/resolv.conf").resolve()).is_relative_to("/etc"):
            yield "--ro-bind-try", resolver, resolver
        if Path.home() != Path("/"):
            yield "--bind", self.scratch / "home", Path.home()
        environments = [path.resolve() for path in self.loans if is_environment(path)]
        for path in toolchain_folders(env, self.checkout, environments):
            yield "--ro-bind", path, path
        # Tools keep caches among their dependencies. An overlay takes those writes and drops them.
        overlay = _refusal(program, "--overlay-src", "/etc", "--tmp-overlay", "/etc") is None

        def lend(path: Path) -> tuple[object, ...]:
            if overlay and path.name == "node_modules":
                return "--overlay-src", path.resolve(), "--tmp-overlay", path
            return "--ro-bind", path, path

        yield from (lend(path) for path in self.loans if not path.is_relative_to(self.checkout))
        yield "--bind", self.folder, self.checkout
        yield from (lend(path) for path in self.loans if path.is_relative_to(self.checkout))
        if own := self.git_folder:
            inside = f"{_GIT}/worktrees/{own.name}"
            for name in ("objects", "refs", "packed-refs", "shallow", "HEAD"):
                yield "--ro-bind-try", own.parent.parent / name, f"{_GIT}/{name}"
            (self.scratch / "gitfile").write_text(f"gitdir: {inside}\n")
            yield "--ro-bind", own, inside, "--ro-bind", self.scratch / "gitfile", self.checkout / ".git"
