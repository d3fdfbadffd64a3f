"""From an attempt to its receipt. The cheap checks come first, and the first that fails ends it."""

import asyncio
from collections.abc import Sequence

from nuke_tui.domain.checks import GateResult
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.receipts import FixReceipt
from nuke_tui.domain.spec import Accept, Task
from nuke_tui.domain.text import one_line, some
from nuke_tui.engine.fixing.claims import refusal_of
from nuke_tui.engine.fixing.fixer import Attempt
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.validator import validate
from nuke_tui.engine.fixing.views import ground_at, masked_diff
from nuke_tui.engine.fixing.weakening import TEST_EDITED, or_gone, weakenings
from nuke_tui.engine.fixing.witness import witness_proof, witness_tests
from nuke_tui.engine.run import Run
from nuke_tui.repo.packing import is_test

_DIFF_IN_FEEDBACK = 12_000


async def verify(
    gates: Gates,
    made: Attempt,
    findings: Sequence[Finding],
    *,
    task: Task | None = None,
    tier: Tier = Tier.SESSION,
    number: int = 0,
) -> FixReceipt:
    """The fix of these findings stands if the receipt has no `problems`. A checker's failure is an `AgentError`."""
    run = gates.shop.run
    return await run.steps.once(
        f"receipt {made.fixer}", FixReceipt, lambda: _verify(run, gates, made, findings, task, tier, number)
    )


async def _verify(
    run: Run, gates: Gates, made: Attempt, findings: Sequence[Finding], task: Task | None, tier: Tier, number: int
) -> FixReceipt:
    receipt = FixReceipt(summary=run.masker.mask(made.summary), fixer=_signed(run, made.fixer))

    def noting(**more: object) -> FixReceipt:
        return receipt.model_copy(update=more)

    base, commit = made.base, made.commit
    if commit is None:
        return noting(problems=["The fixer changed nothing."])
    receipt = noting(commit=commit, diff=await masked_diff(run, base, commit))
    if all(map(is_test, made.paths)) and not any(set(finding.paths) & set(made.paths) for finding in findings):
        edits = await asyncio.to_thread(weakenings, gates.shop.commits, base, commit)
        blocked = [f"{TEST_EDITED}: {edit}" for edit in edits]
        return noting(problems=[*blocked, "Only tests were changed, and not the code that is at fault."])

    result = await gates.check(commit, base)
    receipt = receipt.with_gates(result)
    if result.red:
        return noting(problems=[f"The gates are red: {some(result.failures)}"])
    unmet = await _unmet(run, task.accept, commit, result) if task else []
    if unmet and task and not task.drafted:
        return noting(problems=unmet)

    if edits := or_gone(await asyncio.to_thread(weakenings, gates.shop.commits, base, commit), result):
        receipt, judge = noting(test_edits=list(map(str, edits))), f"{made.fixer}-tests"
        if refusal := await refusal_of(run, judge, edits, findings, base, receipt.diff[:40_000], tier):
            return noting(problems=[f"{TEST_EDITED}: {some(receipt.test_edits)}. {refusal}"])
        receipt = noting(ratified_by=_signed(run, judge))

    for proof in (f.proof for f in findings if f.proof and f.proof.result == "reproduced" and f.proof.script):
        receipt = noting(proof=(seen := await witness_proof(gates.shop, base, commit, proof)))
        if seen.after:
            return noting(problems=[f"The proof {seen.why_not}:\n{seen.after}"])
    receipt = noting(test=await witness_tests(gates, base, commit, result))

    evidence = [f"Gates: {result.summary}", f"Test: {receipt.test.summary}"]
    evidence += [f"Proof: {receipt.proof.summary}"] if receipt.proof else []
    evidence += ["The quoted passage is unchanged. That is right only if the cure lies elsewhere."] * bool(unmet)
    name = f"{made.fixer}-check"
    problems = await validate(run, name, findings, base, commit, model=tier, evidence=evidence, number=number)
    return noting(validator=_signed(run, name), problems=problems)


def feedback_from(receipt: FixReceipt) -> str:
    """What the next fixer is told of an attempt that was rolled back."""
    parts = ["The last attempt was rolled back, and none of it is in the files. Why:"]
    parts += [f"- {problem}" for problem in receipt.problems]
    parts += [f"<output>\n{receipt.gate_output}\n</output>"] * (receipt.gate_state == "red")
    parts += [f"<last-attempt>\n{receipt.diff[:_DIFF_IN_FEEDBACK]}\n</last-attempt>"] * bool(receipt.diff)
    return "\n".join(parts)


async def _unmet(run: Run, accepts: Sequence[Accept], commit: str, result: GateResult) -> list[str]:
    source = (await ground_at(run, commit, [accept.path for accept in accepts])).source
    failing = [name for one in result.checks for name in one.check.failures]

    def holds(accept: Accept) -> bool:
        content = source.texts.get(accept.path, "") if accept.path in source.tree else None
        fails = accept.kind == "test" and any(accept.text.rpartition("::")[2] in name for name in failing)
        return accept.holds(content) and not fails

    return [
        f"This Accept does not hold: {accept.kind} in {accept.path}: `{one_line(accept.text, 200)}`"
        for accept in accepts
        if not holds(accept)
    ]


def _signed(run: Run, agent: str) -> str:
    return f"{agent} ({run.state.agents[agent].model})" if agent in run.state.agents else agent
