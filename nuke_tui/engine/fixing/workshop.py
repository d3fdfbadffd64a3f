"""The private worktree in which commands run, one at a time, each on the commit that it names."""

import asyncio
import shlex
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import Self
from uuid import uuid4

from filelock import FileLock

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.plan import Gate
from nuke_tui.domain.text import digest, one_line
from nuke_tui.engine.fixing.approval import approve, gate_commands
from nuke_tui.engine.fixing.outputs import tail
from nuke_tui.engine.fixing.views import commits_of
from nuke_tui.engine.run import Run
from nuke_tui.repo.borrowing import find_loans, link_loans
from nuke_tui.repo.processes import Ran
from nuke_tui.repo.sandbox import Sandbox
from nuke_tui.repo.worktrees import Worktree, remove_folder
from nuke_tui.resources import table
from nuke_tui.settings.places import USER_FOLDERS
from nuke_tui.store import folders


class EnvironmentFaultError(NukeError):
    """The gates cannot do their work here. It says nothing about any fix."""


class Workshop:
    """It holds no work of its own, so it is removed when the run ends; after a kill, by the next that opens."""

    def __init__(self, run: Run, gates: Sequence[Gate], name: str, confined: bool) -> None:
        self.run = run
        self.gates = list(gates)
        self.commits = commits_of(run)
        # Outside the checkout, where no tool that searches upwards finds the checkout's files.
        shelf = USER_FOLDERS.user_state_path.resolve() / "work" / digest(str(run.root))[:12]
        shelf.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(shelf / "lock"):
            for left in shelf.iterdir():
                if left.is_dir() and not folders.is_live(left):
                    self._clear(left)
            self._scratch = Path(mkdtemp(prefix=f"{name or run.state.workflow}-", dir=shelf))
            self._lock = folders.own(self._scratch)
        self._worktree = self._worktree_in(self._scratch)
        self._confined = confined
        self._sandbox: Sandbox | None = None
        self._kept: list[str] = []
        self._turn = asyncio.Lock()

    @classmethod
    async def open(
        cls, run: Run, gates: Sequence[Gate], *, no_sandbox: bool = False, name: str = "", also: Sequence[str] = ()
    ) -> Self:
        """Asks for approval of the gates, and of what `also` describes. Several workshops run side by side."""
        confined = await approve(run, [*gate_commands(gates), *also], no_sandbox=no_sandbox)
        shop = await asyncio.to_thread(cls, run, gates, name, confined)
        run.cleanup.push_async_callback(asyncio.to_thread, shop._remove)
        return shop

    @asynccontextmanager
    async def at(self, commit: str) -> AsyncIterator[Sandbox]:
        """The sandbox, holding exactly this commit and its dependencies. The first use runs the set-up."""
        async with self._turn:
            if self._sandbox is None:
                self._sandbox = await self._set_up(commit)
            await _to_the_end(lambda: self._worktree.reset(commit, self._kept))
            yield self._sandbox

    async def run_script(self, commit: str, filename: str, script: str, timeout: float | None = None) -> Ran:
        """Run a script from the top folder, by the interpreter of its suffix. The output is masked and cut."""
        name = PurePosixPath(filename)
        interpreter = table("fixing")["interpreters"].get(name.suffix)
        if interpreter is None:
            return Ran(127, f"There is no interpreter for {one_line(filename)}.", 0.0)
        async with self.at(commit) as sandbox:
            file = sandbox.folder / name.name
            if file.exists() or file.is_symlink():
                file = file.with_stem(f"proof_{uuid4().hex[:8]}")
            await asyncio.to_thread(file.write_text, script, "utf-8", "replace")
            command = f"{interpreter} {shlex.quote(f'./{file.name}')}"
            ran = await sandbox.run(command, timeout=timeout or self.run.settings.gate_timeout)
        return ran._replace(output=tail(await asyncio.to_thread(self.run.masker.mask, ran.output)))

    async def _set_up(self, commit: str) -> Sandbox:
        run, worktree = self.run, self._worktree
        await _to_the_end(lambda: worktree.create(commit))
        modes = await asyncio.to_thread(self.commits.modes, commit)
        loans = await asyncio.to_thread(find_loans, run.root, modes, self.gates, run.settings.sandbox.files)
        for path in (path for path, mode in modes.items() if mode == "160000" and run.root / path not in loans.paths):
            run.note(f"The submodule {path} is empty for the gates. `git submodule update --init` brings it.")
        if b"filter=lfs" in (await asyncio.to_thread(self.commits.read, commit, ".gitattributes") or b""):
            run.note("Git LFS files are pointers for the gates. Name those that tests need in `sandbox.files`.")
        if not self._confined:
            await _to_the_end(lambda: link_loans(loans.paths, run.root, worktree.path))
        sandbox = Sandbox(
            folder=worktree.path,
            checkout=run.root,
            scratch=self._scratch / "sandbox",
            grants=run.settings.sandbox,
            loans=loans.paths,
            git_folder=worktree.git_folder,
            confined=self._confined,
        )
        for gate in (gate for gate in loans.setups if (worktree.path / gate.folder).is_dir()):
            ran = await sandbox.run(
                gate.setup or "", within=gate.folder, timeout=run.settings.gate_timeout, network=True
            )
            if ran.code != 0:
                cause = run.masker.mask(ran.output).strip()[-600:]
                raise EnvironmentFaultError(f"an environment fault: the set-up `{gate.setup}` failed: {cause}")
        self._kept = table("fixing")["sandbox"]["kept"] + await asyncio.to_thread(worktree.untracked)
        return sandbox

    def _remove(self) -> None:
        with FileLock(self._scratch.parent / "lock"):
            self._lock.release()
            self._clear(self._scratch)

    def _clear(self, scratch: Path) -> None:
        self._worktree_in(scratch).remove()
        remove_folder(scratch)

    def _worktree_in(self, scratch: Path) -> Worktree:
        return Worktree(self.run.root, scratch / "tree" / (self.run.root.name or "top"))


async def _to_the_end(work: Callable[[], None]) -> None:
    """A thread cannot be cancelled, and left alone it would make files after they have been cleared away."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        await asyncio.shield(running)
    finally:
        await asyncio.wait([running])
