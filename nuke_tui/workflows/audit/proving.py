"""Proofs: a prover writes a script for a finding, and our code runs it in the sandbox on a copy of the repository."""

import asyncio
from dataclasses import dataclass, field
from functools import partial

from nuke_tui.agents.loop import AgentError
from nuke_tui.domain.events.ledger import Judged
from nuke_tui.domain.events.proofs import ProofQueue, ProofRun
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.proofs import Proof
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import counted, digest
from nuke_tui.engine.briefing import background
from nuke_tui.engine.crew import Job
from nuke_tui.engine.fixing.approval import DeclinedError
from nuke_tui.engine.fixing.workshop import EnvironmentFaultError, Workshop
from nuke_tui.engine.judging import Bench
from nuke_tui.engine.material import cited_text
from nuke_tui.engine.reader_tools import Reader
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.engine.together import together
from nuke_tui.repo.tree import Tree
from nuke_tui.resources import table
from nuke_tui.resources.lenses import all_lenses
from nuke_tui.resources.templates import render
from nuke_tui.workflows.audit.prover import NOT_SHOWN, SHOWN, ProofReport
from nuke_tui.workflows.audit.request import AuditRequest

_PROVABLE_CHARTERS = ("behavioral", "security")
_SCRIPT_SECONDS = 30
_CITED_CHARACTERS = 40_000


class _Copy(Record):
    commit: str


@dataclass
class Proving:
    run: Run
    ground: Ground
    request: AuditRequest
    _shop: Workshop | None = None
    _errors: list[AgentError] = field(default_factory=list)

    async def ready(self) -> tuple[Workshop, str]:
        """The approved workshop, and the commit that scripts run on. Call it early: a person may have to be asked."""
        if self._shop is None:
            gates = [gate.model_copy(update=dict.fromkeys(gate.checks)) for gate in self.run.state.plan.stack.gates]
            also = ["scripts that a model writes to prove findings"]
            self._shop = await Workshop.open(self.run, gates, no_sandbox=self.request.no_sandbox, also=also)
        copy = await self.run.steps.once("proof copy", _Copy, partial(asyncio.to_thread, self._copy, self._shop))
        return self._shop, copy.commit

    def _copy(self, shop: Workshop) -> _Copy:
        commit, tree = shop.commits.snapshot(), self.ground.source.tree
        if tree.revision:
            # What is staged may not be what is on disk.
            staged = {path: tree.read(path) for path in self.run.state.plan.files if path in tree}
            commit = shop.commits.write(commit, staged, "Staged work")
        return _Copy(commit=commit)

    def _due(self) -> list[Finding]:
        state = self.run.state
        lenses = {lens.name for lens in all_lenses() if lens.charter in _PROVABLE_CHARTERS}

        def by_rule(finding: Finding) -> bool:
            stands = finding.open and finding.verdict is not Verdict.REJECTED
            return stands and finding.proof is None and finding.severity.serious and finding.lens in lenses

        asked = state.part(ProofQueue).waiting
        return ranked(f for f in state.findings.values() if f.key in asked or (self.request.prove and by_rule(f)))

    async def prove_all(self) -> str | None:
        """Gives the reason if some proofs could not be finished. `resume` does those."""
        try:
            while (due := self._due()) and not self._errors:
                self.run.enter("proofs")
                shop, commit = await self.ready()
                copy = await asyncio.to_thread(Tree, self.run.root, commit)
                await together(self._prove(finding, rank, shop, copy) for rank, finding in enumerate(due))
        except (DeclinedError, EnvironmentFaultError) as error:
            for finding in self._due():
                self._pass_over(finding, str(error))
        return f"{counted(len(self._errors), 'proof')} not finished: {self._errors[0]}" if self._errors else None

    def _pass_over(self, finding: Finding, why: str) -> None:
        self.run.emit(ProofRun(key=finding.key, proof=Proof(result="not provable here", why=why, tried=False)))

    async def _prove(self, finding: Finding, rank: int, shop: Workshop, copy: Tree) -> None:
        run, tier = self.run, Mode(self.run.state.plan.mode).rules.skeptic
        asked = run.state.part(ProofQueue).requests.get(finding.key)
        name = f"prover-{finding.key[2:]}" + (f"-{asked}" if asked else "")
        audited = self.ground.survey.terrain.hashes.get(finding.path)
        text = await asyncio.to_thread(copy.optional_text, finding.path)
        if audited and audited != digest(text or ""):
            self._pass_over(finding, f"{finding.path} has changed since the audit")
            return
        try:
            proof = await run.crew.ask(await self._job(name, finding, rank, shop, str(copy.revision)))
        except AgentError as error:
            self._errors.append(error)
            return
        if proof.result == "not reproduced":
            bench = Bench(run, self.ground, max(run.state.rounds))
            evidence = {finding.key: render("prompts/not-reproduced.md", proof=proof)}
            if not (rulings := await bench.rule(f"skeptic-{name}", [finding], tier, evidence)):
                self._errors += bench.errors
                return
            run.emit(Judged(rulings=rulings))
        run.emit(ProofRun(key=finding.key, proof=proof))

    async def _job(self, name: str, finding: Finding, rank: int, shop: Workshop, commit: str) -> Job[Proof]:
        run, tier = self.run, Mode(self.run.state.plan.mode).rules.skeptic
        room = run.crew.model(tier).room
        emptied = await asyncio.to_thread(shop.commits.write, commit, {finding.path: b""}, "Without the cited file")
        on_the_code, without_it = (partial(shop.run_script, at, timeout=_SCRIPT_SECONDS) for at in (commit, emptied))
        values = {"shown": SHOWN, "not_shown": NOT_SHOWN, "seconds": _SCRIPT_SECONDS}
        return Job(
            role="prover",
            id=name,
            model=tier,
            system=render(
                "prompts/prover.md",
                suffixes=list(table("fixing")["interpreters"]),
                **values | background(run.state, self.ground),
            ),
            material=await asyncio.to_thread(cited_text, self.ground, [finding], min(_CITED_CHARACTERS, room // 3)),
            task=render("prompts/prover-task.md", finding=finding),
            report=lambda: ProofReport(on_the_code, without_it),
            tools=Reader(self.ground.source, room).tools,
            round=max(run.state.rounds),
            priority=rank,
        )
