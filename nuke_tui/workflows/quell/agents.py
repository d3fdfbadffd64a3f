"""The team as it really is: models, commits and the gates."""

import asyncio
from collections.abc import Mapping, Sequence

from nuke_tui.agents.loop import AgentError, BadRepliesError
from nuke_tui.domain.checks import GateResult
from nuke_tui.domain.events.fixing import ReceiptIssued
from nuke_tui.domain.events.ledger import Ruling
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.quell.records import BASELINE, Assignment, Checkpoint, Claim, Quell, Work
from nuke_tui.domain.quell.reviews import Place
from nuke_tui.domain.receipts import FixReceipt, Witness
from nuke_tui.domain.text import some
from nuke_tui.engine.fixing.fixer import Order, attempt
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.views import masked_diff
from nuke_tui.engine.fixing.weakening import or_gone, weakenings
from nuke_tui.engine.fixing.witness import witness_tests
from nuke_tui.engine.judging import Bench
from nuke_tui.engine.purse import OverBudgetError
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.engine.verdicts import Opinion
from nuke_tui.resources.templates import render
from nuke_tui.workflows.audit.recall import Recall, apply_dismissals
from nuke_tui.workflows.audit.reuse import read_past
from nuke_tui.workflows.quell.planning import ADJUDICATOR, FIXER
from nuke_tui.workflows.quell.reviewing import cut_short, review
from nuke_tui.workflows.quell.scope import diff_of, places_in, scope_at
from nuke_tui.workflows.quell.team import CutShortError, Reviewed


class Agents:
    def __init__(self, run: Run, first: Ground, gates: Gates) -> None:
        self._run = run
        self._first = first
        self._gates = gates
        self._commits = gates.shop.commits
        self._quell = run.state.part(Quell)
        self._scope: Ground | None = None
        self._loading = asyncio.Lock()

    async def fix(self, cycle: int, assignment: Assignment) -> Work:
        run, quell = self._run, self._quell
        findings = [finding for key in assignment.keys if (finding := run.state.findings[key]).open]
        if not findings:
            return Work()
        ahead = (quell.works[one.name].commit for one in quell.slates[cycle] if one.first and not assignment.first)
        base = next(ahead, None) or quell.check.commit
        order = Order(
            id=assignment.name,
            base=base,
            findings=findings,
            files=list(
                dict.fromkeys([*(p for f in findings for p in f.paths if p in assignment.files), *assignment.files])
            ),
            model=FIXER,
            rules=render("prompts/quell-fixer.md", profile=quell.terms.profile).strip(),
            feedback=await self._feedback(assignment, findings),
            round=cycle,
        )
        try:
            made = await attempt(run, order)
        except BadRepliesError as error:
            return Work(failure=str(error))
        except AgentError as error:
            spent = isinstance(error, OverBudgetError)
            raise CutShortError(
                str(error) if spent else f"{order.id}: {error}", over_budget=spent, whole=spent
            ) from None
        keys = {run.state.findings[key].id: key for key in assignment.keys}
        claims = {
            keys[c.id]: Claim(kind=c.claim, argument=c.argument, by=order.id) for c in made.claims if c.id in keys
        }
        diff = await masked_diff(run, base, made.commit) if made.commit else ""
        return Work(summary=made.summary, base=base, commit=made.commit, diff=diff, claims=claims)

    async def _feedback(self, assignment: Assignment, findings: Sequence[Finding]) -> str:
        quell, suspects = self._quell, ""
        if not quell.check.green and assignment.first:
            green = quell.checks[max(cycle for cycle, check in quell.checks.items() if check.green)]
            suspects = await masked_diff(self._run, green.commit, quell.check.commit)
        # What the author meant shows in the change, and drift cannot be taken back without the old code.
        cited = {path for finding in findings for path in finding.paths if path in self._run.state.plan.files}
        origins = {change.old_path for path, change in self._first.survey.changes.items() if path in cited}
        since = self._run.state.plan.base or quell.terms.start
        change = await diff_of(self._run, cited | origins, since, quell.check.commit)
        values = {
            "change": change,
            "assignment": assignment,
            "findings": findings,
            "quell": quell,
            "suspects": suspects,
        }
        return render("prompts/quell-feedback.md", **values).strip()

    async def check(self, cycle: int) -> Checkpoint:
        quell, commits = self._quell, self._commits
        commit, clashed = await asyncio.to_thread(self._join, cycle)
        if commit == quell.check.commit:
            return quell.check.model_copy(update={"clashed": clashed})
        result = await self._result(commit)
        return Checkpoint(
            commit=commit,
            failures=result.failures,
            output=result.output if result.red else "",
            summary=result.summary,
            edited=await asyncio.to_thread(commits.changed, quell.terms.start, commit),
            clashed=clashed,
            test_edits=await self._test_edits(commit, result),
        )

    def _join(self, cycle: int) -> tuple[str, list[str]]:
        """Blocking. The fixers own different files, so only their tests can clash."""
        before, clashed = self._quell.check.commit, []
        head = before
        for assignment in self._quell.slates[cycle]:
            if made := self._quell.works[assignment.name].commit:
                joined = self._commits.replay(made, head)
                clashed += [] if joined else [assignment.name]
                head = joined or head
        return before if self._commits.tree(head) == self._commits.tree(before) else head, clashed

    async def _result(self, commit: str) -> GateResult:
        return await self._gates.check(commit, self._quell.checks[BASELINE].commit, everything=True)

    async def _test_edits(self, commit: str, result: GateResult) -> dict[str, str]:
        commits, base = self._commits, self._quell.checks[BASELINE].commit
        found = await asyncio.to_thread(
            weakenings, commits, base, commit, frozen=self._quell.terms.profile == "refactor"
        )
        found = or_gone(found, result)
        edits = {}
        for path in dict.fromkeys(edit.path for edit in found):
            diff = await diff_of(self._run, [path], base, commit)
            hows = "; ".join(edit.how for edit in found if edit.path == path)
            edits[path] = f"{hows}\n{diff}"
        return edits

    async def places(self, commit: str) -> dict[str, Place]:
        return await asyncio.to_thread(places_in, self._run, commit, dict(self._quell.tracks))

    async def review(self, cycle: int) -> Reviewed:
        return await review(self._run, await self._ground(), cycle)

    async def rule(self, name: str, findings: Sequence[Finding], evidence: Mapping[str, str]) -> list[Ruling]:
        bench = await self._bench(findings)
        rulings = await bench.rule(name, findings, ADJUDICATOR, evidence)
        self._whole(bench, findings, {ruling.key for ruling in rulings})
        return rulings

    async def opinions(self, name: str, findings: Sequence[Finding], evidence: Mapping[str, str]) -> dict[str, Opinion]:
        bench = await self._bench(findings)
        opinions = await bench.opinions(name, findings, ADJUDICATOR, evidence)
        self._whole(bench, findings, set(opinions))
        return opinions

    def _whole(self, bench: Bench, findings: Sequence[Finding], judged: set[str]) -> None:
        if missing := [finding.id for finding in findings if finding.key not in judged]:
            cause = self._run.crew.calls.halted or some(dict.fromkeys(map(str, bench.errors)), 2)
            raise cut_short(f"{cause.rstrip('.')}. Unjudged: {some(missing)}.", bench.errors)

    async def _bench(self, findings: Sequence[Finding]) -> Bench:
        ground, state = await self._ground(), self._run.state
        await ground.source.load(path for finding in findings for path in finding.paths)
        rules = render("prompts/quell-adjudicator.md", profile=self._quell.terms.profile, files=state.plan.files)
        return Bench(self._run, ground, max(state.rounds), role="adjudicator", rules=rules.strip())

    async def _ground(self) -> Ground:
        async with self._loading:
            check = self._quell.check
            if self._scope is None or self._scope.survey.revision != check.commit:
                self._scope = await scope_at(self._run, self._first, check.commit, check.edited)
            return self._scope

    async def recall(self) -> None:
        known = (*self._first.survey.dismissals, *(await read_past(self._run.root)).dismissals.values())
        # One that cites no code was of a red gate or a test edit, and says nothing of this run's.
        apply_dismissals(self._run, Recall(dismissals=[dismissal for dismissal in known if dismissal.code]))

    async def vouch(self, finding: Finding) -> None:
        quell, course = self._quell, self._quell.tracks[finding.key]
        work = quell.works.get(course.fixer)
        if not (work and work.commit and finding.decision) or (
            finding.receipt and finding.receipt.commit == work.commit
        ):
            return
        result, test = await self._result(quell.check.commit), Witness(why_not="it is no fault that a reviewer found")
        if course.origin == "review":
            test = await witness_tests(self._gates, work.base, work.commit, result)
        receipt = FixReceipt(
            diff=work.diff,
            summary=work.summary,
            commit=work.commit,
            fixer=f"{course.fixer} ({self._run.state.agents[course.fixer].model})",
            validator=finding.decision.by,
            gates=result.summary,
            gate_output=result.output,
            test=test,
        )
        self._run.emit(ReceiptIssued(keys=[finding.key], receipt=receipt))
