"""The fixer never disposes: an adjudicator, or a person, decides on its claims and on its edits to tests."""

from collections.abc import Sequence

from nuke_tui.agents.loop import AgentError
from nuke_tui.domain.claims import RATIFIED, is_for_a_person
from nuke_tui.domain.findings import Decision, Finding
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.questions import Question
from nuke_tui.engine.fixing.fixer import Claim
from nuke_tui.engine.fixing.views import ground_at, relocated
from nuke_tui.engine.fixing.weakening import Weakening, as_finding
from nuke_tui.engine.judging import Bench
from nuke_tui.engine.questions import WaitingError
from nuke_tui.engine.run import Run
from nuke_tui.engine.verdicts import Opinion
from nuke_tui.resources.templates import render


async def _opinion(run: Run, name: str, finding: Finding, commit: str, tier: Tier, evidence: str) -> Opinion:
    ground = await ground_at(run, commit, finding.paths)
    bench = Bench(run, ground, 0, role="adjudicator", rules=render("prompts/fix-adjudicator.md"))
    opinions = await bench.opinions(name, [relocated(finding, ground.source)], tier, {finding.key: evidence})
    if finding.key not in opinions:
        raise bench.errors[0] if bench.errors else AgentError(f"{name} gave no verdict")
    return opinions[finding.key]


async def settle(
    run: Run, name: str, finding: Finding, claim: Claim, commit: str, tier: Tier, *, wait: bool = True
) -> Decision | str:
    """The decision, not yet logged, or why the claim was refused. `WaitingError` when a person has yet to answer."""
    disposition = RATIFIED[claim.claim]
    if is_for_a_person(claim.claim, finding.severity):
        title = f"Leave {finding.id} ({finding.severity}) unfixed, as {claim.claim}?"
        question = Question(key=f"claim {name}", kind="wontfix", title=title, body=claim.argument, finding=finding.key)
        if not wait and run.questions.post(question) is None:
            raise WaitingError(title)
        answer = await run.questions.ask(question)
        if answer.yes:
            return Decision(disposition=disposition, by=answer.by, why=answer.text or claim.argument, person=True)
        return f"A person refused the claim that {finding.id} is {claim.claim}. {answer.text}".strip()
    opinion = await _opinion(run, name, finding, commit, tier, f"The fixer claims {claim.claim}: {claim.argument}")
    if opinion.verdict == "reject":
        return Decision(disposition=disposition, by=name, why=f"{claim.argument} {opinion.reason}")
    return f"The claim that {finding.id} is {claim.claim} was refused: {opinion.reason}"


async def refusal_of(
    run: Run, name: str, edits: list[Weakening], findings: Sequence[Finding], base: str, diff: str, tier: Tier
) -> str | None:
    """Why the edits to tests are not ratified, or None when they are."""
    faults = "\n".join(f"- {finding.title} (proposed fix: {finding.fix})" for finding in findings)
    evidence = f"The change was made to fix:\n{faults}\n<diff>\n{diff}\n</diff>"
    opinion = await _opinion(run, name, as_finding(edits, "C-000"), base, tier, evidence)
    return None if opinion.verdict == "reject" else opinion.reason
