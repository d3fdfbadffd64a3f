"""Merging the workers' branches in priority order. A conflict halts it, until a person has decided."""

import asyncio
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from watchfiles import awatch

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.fixing import FixesOnBranch
from nuke_tui.domain.events.sweep import MergeHalted, SweepState
from nuke_tui.domain.questions import Question
from nuke_tui.domain.sweep.collection import Halt, Stage
from nuke_tui.domain.sweep.pooling import Pooled
from nuke_tui.domain.sweep.tasks import COMBINED, Config, combined_branch, worker_name
from nuke_tui.domain.text import some
from nuke_tui.engine.desk import Desk
from nuke_tui.engine.run import Run
from nuke_tui.repo.branch_folders import provide
from nuke_tui.repo.git import Git
from nuke_tui.repo.merging import Merger, contains
from nuke_tui.resources.templates import render
from nuke_tui.workflows.collect.applied import applied_on
from nuke_tui.workflows.collect.deliveries import Delivery
from nuke_tui.workflows.collect.gathering import Results


@dataclass
class Merging:
    """How far it has come is read from git each time, so any `collect` goes on where another stopped."""

    run: Run
    desk: Desk
    config: Config
    deliveries: Sequence[Delivery]
    results: Results
    pooled: Mapping[str, Pooled]

    @property
    def branch(self) -> str:
        return combined_branch(self.config.name)

    @property
    def folder(self) -> Path:
        return self.desk.worktree(COMBINED)

    async def merge_all(self) -> None:
        run, base = self.run, self.config.base_commit
        await asyncio.to_thread(provide, run.root, self.folder, self.branch, base)
        run.emit(FixesOnBranch(branch=self.branch))
        while halt := await asyncio.to_thread(self._advance):
            await self._ask(halt)
        self._withdraw_questions()
        if run.state.part(SweepState).halt:
            run.emit(MergeHalted(halt=None))
        self.desk.conflicts_file.unlink(missing_ok=True)

    def _advance(self) -> Halt | None:
        """Blocking. Merge as far as no person is needed."""
        merger = Merger(self.folder)
        sides = [self.config.base_commit, *(delivery.commit for delivery in self.deliveries)]
        # A merge that a person has begun comes first, whichever worker's it is.
        begun = merger.begun
        if begun and begun not in sides:
            raise NukeError(f"a merge of {begun[:10]} is under way in {self.folder}. Commit or abort it first")
        for delivery in sorted(self.deliveries, key=lambda delivery: delivery.commit != begun):
            conflicted = self.desk.collection().conflicted
            if not contains(merger.git, "HEAD", delivery.commit):
                conflicts = merger.conflicts() if begun == delivery.commit else merger.begin(delivery.commit)
                paths = sorted({path for conflict in conflicts for path in conflict.paths})
                self.desk.note_collection(conflicted=sorted({*conflicted, *paths}))
                if paths := paths or merger.marked("", conflicted, sides):
                    if begun != delivery.commit:
                        merger.abort()
                    return self._halt(merger, delivery, paths, "begun" if begun == delivery.commit else "aborted")
                merger.conclude(self._message(delivery))
            elif marked := merger.marked("HEAD", conflicted, sides):
                merged = [one for one in self.deliveries if contains(merger.git, "HEAD", one.commit)]
                return self._halt(merger, merged[-1], marked, "marked")
        return None

    def _message(self, delivery: Delivery) -> str:
        return f"Merge {delivery.branch} into {self.branch}"

    def _halt(self, merger: Merger, delivery: Delivery, paths: list[str], stage: Stage) -> Halt:
        standing = applied_on(self.folder, merger.git.text("rev-parse", "HEAD"), self.results, self.pooled)
        fixes = [
            (agent, fix.commit_hash, key)
            for key, one in self.pooled.items()
            for agent, fix in one.fixes.items()
            if set(fix.files_changed) & set(paths)
            and (contains(merger.git, delivery.commit, fix.commit_hash) if agent == delivery.agent else key in standing)
        ]
        others = [
            one.agent
            for one in self.deliveries
            if one != delivery
            and contains(merger.git, "HEAD", one.commit)
            and set(merger.commits.changed(self.config.base_commit, one.commit)) & set(paths)
        ]
        return Halt(
            agent=delivery.agent,
            others=others,
            branch=delivery.branch,
            commit=delivery.commit,
            paths=paths,
            message=self._message(delivery),
            ours={commit: key for agent, commit, key in fixes if agent != delivery.agent},
            theirs={commit: key for agent, commit, key in fixes if agent == delivery.agent},
            stage=stage,
        )

    async def _ask(self, halt: Halt) -> None:
        run, state = self.run, self.run.state
        if halt != state.part(SweepState).halt:
            self._withdraw_questions()
            run.emit(MergeHalted(halt=halt))
        commands = git_commands(halt, self.folder)
        report = render(
            "reports/sweep/merge-conflicts.md", halt=halt, ledger=state.findings, commands=commands, branch=self.branch
        )
        await asyncio.to_thread(self.desk.write, self.desk.conflicts_file, report)

        others = " and ".join(map(worker_name, halt.others)) or self.branch
        # An answer settles nothing by itself, so a conflict that is still there is another question.
        question = Question(
            key=f"conflict {sum(key.startswith('conflict ') for key in state.answers) + 1}",
            kind="conflict",
            title=f"{halt.branch} conflicts with {others} in {some(halt.paths)}",
            body="\n".join(commands),
        )
        watching = asyncio.create_task(self._notice_commit(question)) if run.questions.attended else None
        try:
            await run.questions.ask(question)
        finally:
            if watching:
                watching.cancel()

    async def _notice_commit(self, question: Question) -> None:
        """The person may finish the merge with plain git, in another terminal."""
        git = await asyncio.to_thread(Git, self.folder)
        before = await asyncio.to_thread(git.commit, "HEAD")
        own = await asyncio.to_thread(git.text, "rev-parse", "--absolute-git-dir")
        async for _ in awatch(own, watch_filter=None, yield_on_timeout=True):
            if await asyncio.to_thread(lambda: git.commit("HEAD") != before and not git.commit("MERGE_HEAD")):
                return self.run.questions.withdraw(question.key, "the merge was committed")
        return None

    def _withdraw_questions(self) -> None:
        for question in self.run.state.waiting:
            if question.kind == "conflict":
                self.run.questions.withdraw(question.key, "the merge has moved on")


def git_commands(halt: Halt, folder: Path) -> list[str]:
    git = f"git -C {shlex.quote(str(folder))}"
    merge = f"{git} -c merge.conflictStyle=diff3 merge --no-ff -m {shlex.quote(halt.message)} {halt.commit[:12]}"
    commit = "-m 'Remove conflict markers'" if halt.stage == "marked" else "--no-edit"
    return [
        *([merge] if halt.stage == "aborted" else []),
        "# Edit the files in that folder until each holds what you want, and no marker.",
        f"{git} add --all",
        f"{git} commit {commit}",
        "nuke-tui collect",
    ]
