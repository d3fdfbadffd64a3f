"""Carrying out one task: a fixer, the checks, and again with what went wrong, up to the mode's cycles."""

import asyncio
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import count

from nuke_tui.domain.events.fix import Fixes, FixLanded, Line
from nuke_tui.domain.events.fixing import FixesOnBranch, ReceiptIssued
from nuke_tui.domain.events.ledger import Decided
from nuke_tui.domain.findings import Decision, Disposition, Finding
from nuke_tui.domain.modes import Rules
from nuke_tui.domain.receipts import FixReceipt
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import Task
from nuke_tui.domain.text import some
from nuke_tui.engine.fixing.claims import settle
from nuke_tui.engine.fixing.fixer import Attempt, Order, attempt
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.validator import validate
from nuke_tui.engine.fixing.verify import feedback_from, verify
from nuke_tui.engine.fixing.views import ground_at
from nuke_tui.engine.run import Run
from nuke_tui.workflows.fix.request import BRANCHES
from nuke_tui.workflows.fix.takeover import is_quoted_in

_CONFLICT = "It conflicts with another fix, which is in the files now."


class Work(Record):
    task: Task
    keys: list[str]
    line: Line
    phase: int
    stale: bool = False
    """Its code had changed before this run began."""


class _Start(Record):
    base: str
    keys: list[str]


@dataclass
class Fixing:
    run: Run
    gates: Gates
    rules: Rules
    _landing: asyncio.Lock = field(default_factory=asyncio.Lock)
    _after_a_conflict: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def fixes(self) -> Fixes:
        return self.run.state.part(Fixes)

    async def carry_out(self, work: Work, *, wait: bool) -> None:
        """Unless it may `wait`, a claim that needs a person is put to them and raises `WaitingError`."""
        objections: list[str] = []
        tries, conflicted = self.rules.fix_cycles, False
        for cycle in count(1):
            # Fixers that met in one test file would meet there again, so they come back one at a time.
            async with self._after_a_conflict if conflicted else nullcontext():
                if not tries or not (order := await self._order(work, cycle, "\n".join(objections))):
                    return
                made = await attempt(self.run, order)
                receipt = await self._check(work, order, made)
            objections = [feedback_from(receipt)] if receipt and receipt.problems else []
            objections += await self._settle_claims(order, made, wait)
            # It takes another fix's landing to cause one, so conflicts come to an end.
            conflicted = receipt is not None and _CONFLICT in receipt.problems
            tries -= not conflicted

    async def _order(self, work: Work, cycle: int, feedback: str) -> Order | None:
        """None when nothing is left to fix."""
        run, name = self.run, f"fix-{work.task.findings[0]}-{cycle}"
        still_open = [key for key in work.keys if run.state.findings[key].open]
        if not still_open:
            return None
        start = run.steps.get(f"start {name}", _Start) or _Start(base=self.fixes.tips[work.line], keys=still_open)
        run.steps.put(f"start {name}", start)
        findings = [run.state.findings[key] for key in start.keys]
        if cycle == 1 and await self._cured_already(f"{name}-cured", work, findings, start.base):
            return None
        return Order(
            id=name,
            base=start.base,
            findings=findings,
            files=work.task.files,
            task=work.task if start.keys == work.keys else None,
            model=self.rules.fixer,
            feedback=feedback,
            seat=f"fix-{work.task.findings[0]}",
            round=work.phase,
        )

    async def _check(self, work: Work, order: Order, made: Attempt) -> FixReceipt | None:
        """None when the fixer argues against every finding."""
        claimed = {claim.id for claim in made.claims}
        fixed = [finding for finding in order.findings if finding.id not in claimed]
        if not fixed:
            return None
        task = None if claimed else order.task
        receipt = await verify(self.gates, made, fixed, task=task, tier=self.rules.validator, number=work.phase)
        keys = [finding.key for finding in fixed]
        async with self._landing:
            if (ended := self.run.steps.get(f"landing {made.fixer}", FixReceipt)) is None:
                ended = receipt if receipt.problems else await self._on_the_tip(work.line, receipt, made, keys)
                self._record(work.line, keys, ended)
                self.run.steps.put(f"landing {made.fixer}", ended)
                await self.show_branch()
        return ended

    async def _on_the_tip(self, line: Line, receipt: FixReceipt, made: Attempt, keys: list[str]) -> FixReceipt:
        """Other batches may have landed meanwhile. The gates run again, so the line is green after every commit."""
        tip, changes = self.fixes.tips[line], {}
        commit = await asyncio.to_thread(self.gates.shop.commits.replay, receipt.commit, tip)
        if commit is None:
            changes["problems"] = [_CONFLICT]
        elif tip != made.base and (result := await self.gates.check(commit, tip)).red:
            problem = f"With the other fixes, which are in the files now, the gates are red: {some(result.failures)}"
            receipt = receipt.with_gates(result)
            changes["problems"] = [problem]
        elif dismissed := [one.id for key in keys if not (one := self.run.state.findings[key]).open]:
            changes["problems"] = [f"A person dismissed {some(dismissed)} meanwhile. Leave that code as it is."]
        return receipt.model_copy(update={"commit": commit or "", **changes})

    def _record(self, line: Line, keys: list[str], receipt: FixReceipt) -> None:
        self.run.emit(ReceiptIssued(keys=keys, receipt=receipt))
        if not receipt.problems:
            self.run.emit(FixLanded(line=line, commit=receipt.commit or self.fixes.tips[line], keys=keys))
            decision = Decision(disposition=Disposition.FIXED, by=receipt.validator, why=receipt.summary)
            for key in keys:
                self._decide(key, decision)

    def _decide(self, key: str, decision: Decision) -> None:
        """What a person decided while an agent was at work stands."""
        if self.run.state.findings[key].open:
            self.run.emit(Decided(key=key, decision=decision))

    async def show_branch(self) -> None:
        """The log is written first, so the branch is never ahead of what a resumed run knows."""
        if "branch" in self.fixes.delivered:
            branch = f"{BRANCHES}/fix-{self.run.state.name}"
            await self.run.log.flush()
            await asyncio.to_thread(self.gates.shop.commits.move_branch, branch, self.fixes.tips["branch"])
            if self.run.state.branch != branch:
                self.run.emit(FixesOnBranch(branch=branch))

    async def _settle_claims(self, order: Order, made: Attempt, wait: bool) -> list[str]:
        refusals, claims = [], {claim.id: claim for claim in made.claims}
        for finding in (f for f in order.findings if f.id in claims and self.run.state.findings[f.key].open):
            name = f"{made.fixer}-claim-{finding.id}"
            ruled = await settle(self.run, name, finding, claims[finding.id], made.base, self.rules.skeptic, wait=wait)
            if isinstance(ruled, Decision):
                self._decide(finding.key, ruled)
            else:
                refusals.append(ruled)
                self.run.emit(ReceiptIssued(keys=[finding.key], receipt=FixReceipt(fixer=made.fixer, problems=[ruled])))
        return refusals

    async def _cured_already(self, name: str, work: Work, findings: list[Finding], base: str) -> bool:
        """An earlier fix may have rewritten this code too. A fixer would then call a true finding false."""
        start = self.fixes.starts[work.line]
        if base == start or work.stale:
            return False
        source = (await ground_at(self.run, base, (path for finding in findings for path in finding.paths))).source
        if any(is_quoted_in(finding, source) for finding in findings):
            return False
        evidence = ["The diff was made for other findings. Say only whether it has cured these too."]
        if await validate(
            self.run, name, findings, start, base, model=self.rules.validator, evidence=evidence, number=work.phase
        ):
            return False
        receipt = FixReceipt(summary="An earlier fix of this run cured it too.", validator=name)
        self._record(work.line, [finding.key for finding in findings], receipt)
        return True
