"""The one judging step: skeptics see the claim and the code, and never the author's conversation."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from nuke_tui.agents.loop import AgentError, TooBigError
from nuke_tui.domain.batches import Batch, fill_batches
from nuke_tui.domain.events.ledger import Judged, Ruling
from nuke_tui.domain.events.rounds import BatchesPlanned
from nuke_tui.domain.findings import DUPLICATE_QUESTION, Finding, Verdict
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.text import digest
from nuke_tui.engine.briefing import Known, background
from nuke_tui.engine.crew import Job
from nuke_tui.engine.material import cited_text
from nuke_tui.engine.reader_tools import Reader
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.engine.together import together
from nuke_tui.engine.verdicts import Opinion, Opinions, VerdictsReport
from nuke_tui.resources.templates import render

_VERDICTS = {"confirm": Verdict.CONFIRMED, "reject": Verdict.REJECTED, "unsure": Verdict.UNVERIFIED}
_CITED_CHARACTERS = 100_000


@dataclass
class Bench:
    """Skeptics over one body of code. A failure is added to `errors`, and its findings get no ruling."""

    run: Run
    ground: Ground
    round: int
    role: str = "skeptic"
    rules: str = ""
    """What a workflow adds to the system text."""
    errors: list[AgentError] = field(default_factory=list)
    known: Known = field(default_factory=Known)

    async def judge_new(self, tier_for: Callable[[Finding], Tier | None]) -> None:
        """Judge every unjudged finding, in batches. One for which there is no tier enters the ledger unverified."""
        run, state = self.run, self.run.state
        waiting = {finding.key: finding for finding in state.with_verdict(Verdict.UNJUDGED)}
        tiers = {key: tier_for(finding) for key, finding in waiting.items()}
        if unseen := [finding for key, finding in waiting.items() if tiers[key] is None]:
            run.emit(Judged(rulings=list(map(_unverified, unseen))))
        batches = self._plan({key: tier for key, tier in tiers.items() if tier})
        await run.log.flush()

        # Batches run side by side and are entered in order, so that the ids do not depend on who was quicker.
        entered = [asyncio.Event() for _ in batches]
        at_once = asyncio.Semaphore(2 * run.settings.jobs)

        async def judge(at: int, batch: Batch) -> None:
            findings = [waiting[key] for key in batch.keys if key in waiting]
            # What is left of a batch after a failure is another question, and so another agent.
            rest = "" if len(findings) == len(batch.keys) else f"-{digest(*(f.key for f in findings))[:4]}"
            async with at_once:
                rulings = await self.rule(batch.name + rest, findings, batch.tier) if findings else []
            if at:
                await entered[at - 1].wait()
            if rulings:
                run.emit(Judged(rulings=rulings))
            entered[at].set()

        await together(judge(at, batch) for at, batch in enumerate(batches))

    def _plan(self, tiers: dict[str, Tier]) -> list[Batch]:
        """The round's batches, after logging new ones for the findings that are in none."""
        state = self.run.state
        planned = state.rounds[self.round].batches
        placed = {key for batch in planned for key in batch.keys}
        new: list[Batch] = []
        for tier in reversed(Tier):
            for group in fill_batches(state.findings[k] for k in tiers if tiers[k] is tier and k not in placed):
                name = f"{self.role}-r{self.round}-{len(planned) + len(new) + 1}"
                paths = sorted({finding.path for finding in group})
                new.append(Batch(name=name, tier=tier, keys=[finding.key for finding in group], paths=paths))
        if new:
            self.run.emit(BatchesPlanned(round=self.round, batches=new))
        return list(state.rounds[self.round].batches)

    async def rule(
        self, name: str, findings: Sequence[Finding], tier: Tier, evidence: Mapping[str, str] | None = None
    ) -> list[Ruling]:
        """Rulings on one batch, not yet logged. Where the skeptic is unsure of a serious one, a second is asked."""
        opinions = await self.opinions(name, findings, tier, evidence)
        judges = dict.fromkeys(opinions, name)
        doubted = [
            finding
            for finding in findings
            if (opinion := opinions.get(finding.key))
            and opinion.verdict == "unsure"
            and (finding.severity.serious or (opinion.severity or finding.severity).serious)
        ]
        if doubted:
            second = await self.opinions(f"{name}-second", doubted, tier, evidence)
            opinions = {key: one for key, one in opinions.items() if key not in {f.key for f in doubted}} | second
            judges |= dict.fromkeys(second, f"{name}-second")
        return [self._ruling(f, opinions[f.key], judges[f.key]) for f in findings if f.key in opinions]

    async def opinions(
        self, name: str, findings: Sequence[Finding], tier: Tier, evidence: Mapping[str, str] | None = None
    ) -> dict[str, Opinion]:
        """One agent's opinions, by key. `evidence` adds text to a finding, such as a claim made about it."""
        crew = self.run.crew
        if not crew.was_split(name):
            try:
                given = await crew.ask(await self._job(name, findings, tier, evidence or {}))
            except AgentError as error:
                if not isinstance(error, TooBigError) or len(findings) == 1:
                    self.errors.append(error)
                    return {}
                crew.mark_split(name)
            else:
                by_id = _without_circles({opinion.id: opinion for opinion in given.verdicts})
                if missing := [finding.id for finding in findings if finding.id not in by_id]:
                    self.errors.append(AgentError(f"{name} gave no verdict on {', '.join(missing)}"))
                return {finding.key: by_id[finding.id] for finding in findings if finding.id in by_id}
        middle = len(findings) // 2
        halves = {"a": findings[:middle], "b": findings[middle:]}
        first, second = await together(
            self.opinions(name + side, part, tier, evidence) for side, part in halves.items()
        )
        return first | second

    async def _job(
        self, name: str, findings: Sequence[Finding], tier: Tier, evidence: Mapping[str, str]
    ) -> Job[Opinions]:
        state, room = self.run.state, self.run.crew.model(tier).room
        paths = {path for finding in findings for path in finding.paths}
        known = self.known.digest(state, paths, min(16_000, room // 12))
        code = await asyncio.to_thread(cited_text, self.ground, findings, min(_CITED_CHARACTERS, room // 3))
        values = background(state, self.ground)
        return Job(
            role=self.role,
            id=name,
            model=tier,
            system=render("prompts/skeptic.md", scope=state.plan.scope, rules=self.rules, **values),
            material=code + (f"\n<ledger>\n{known}\n</ledger>" if known else ""),
            task=render("prompts/skeptic-task.md", findings=findings, evidence=evidence),
            report=lambda: VerdictsReport([finding.id for finding in findings]),
            tools=Reader(self.ground.source, room).tools,
            round=self.round,
        )

    def _ruling(self, finding: Finding, opinion: Opinion, judge: str) -> Ruling:
        verdict, ledger = _VERDICTS[opinion.verdict], self.run.state.findings.values()
        named = opinion.duplicate_of if verdict is Verdict.REJECTED else None
        twin = next((known for known in ledger if named in (known.id, known.key)), None) if named else None
        if named and _would_vanish(finding, opinion, twin):
            verdict, twin = Verdict.UNVERIFIED, None
        rejected = verdict is Verdict.REJECTED
        return Ruling(
            key=finding.key,
            verdict=verdict,
            severity=(verdict is Verdict.CONFIRMED and opinion.severity) or finding.severity,
            reason=opinion.reason,
            judge=judge,
            failed_question=(rejected and opinion.failed_question) or None,
            duplicate_of=twin.key if twin else None,
        )


def _would_vanish(finding: Finding, opinion: Opinion, twin: Finding | None) -> bool:
    """Whether a duplicate has no entry to stand for it: there is no such id, or it is a minor one that nobody judged.

    Between medium and low the skeptic's choice of entry is taken as its word on severity. A high claim needs more.
    """
    if twin is None:
        return opinion.failed_question == DUPLICATE_QUESTION
    serious = opinion.severity.serious if opinion.severity else finding.severity.at_least(Severity.HIGH)
    return serious and twin.verdict is Verdict.UNVERIFIED and not (twin.judge or twin.severity.serious)


def _unverified(finding: Finding) -> Ruling:
    return Ruling(key=finding.key, verdict=Verdict.UNVERIFIED, severity=finding.severity, reason="")


def _without_circles(opinions: dict[str, Opinion]) -> dict[str, Opinion]:
    """Reports that are rejected as duplicates of each other would all vanish. One of each circle becomes unsure."""
    for name, opinion in opinions.items():
        seen, at = set(), name
        while at not in seen and (link := opinions.get(at)) and link.verdict == "reject" and link.duplicate_of:
            seen.add(at)
            at = link.duplicate_of
        if seen and at == name:
            opinions[name] = opinion.model_copy(update={"verdict": "unsure", "duplicate_of": None})
    return opinions
