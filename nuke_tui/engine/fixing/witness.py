"""Seeing a test fail without the fix and pass with it."""

import asyncio
import re
import shlex

from nuke_tui.domain.checks import WHOLE, Check, GateResult
from nuke_tui.domain.plan import Gate
from nuke_tui.domain.proofs import Proof
from nuke_tui.domain.receipts import Witness
from nuke_tui.domain.text import digest
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.workshop import Workshop
from nuke_tui.repo.packing import is_test
from nuke_tui.resources import table


async def witness_tests(gates: Gates, base: str, commit: str, result: GateResult) -> Witness:
    """Runs the commit's tests on the base's code. `result` is the gates' word on the commit."""
    commits, rules = gates.shop.commits, table("fixing")["output"]
    changed = await asyncio.to_thread(commits.changed, base, commit)
    tests = await asyncio.to_thread(lambda: {path: commits.read(commit, path) for path in changed if is_test(path)})
    if not any(tests.values()):
        return await _existing(gates, base, result)
    unfixed = await asyncio.to_thread(commits.write, base, tests, "The tests without the fix")
    witness = Witness(why_not="no gate runs the new test")
    for gate in gates.covering(tests):
        if (after := _test_of(gate, result)) is None:
            continue
        command, own = after.command, [p for p in tests if tests[p] and p.startswith(gate.folder) and p.endswith(".py")]
        if own and re.match(rules["takes_files"], command):
            command += " " + shlex.join(f"./{path.removeprefix(gate.folder)}" for path in own)
        earlier = await gates.once(base, gate, "test", after.command)
        before = await gates.once(unfixed, gate, "test", command)
        failed = [name for name in before.new_since(earlier) if name not in after.failures + after.flaky]
        # Where the runner gives both lists the same names, the test must be seen to pass, and not only to be absent.
        cured = [name for name in failed if name in after.passed or ("::" not in name and after.code == 0)]
        if not failed:
            witness = Witness(why_not="the new test did not fail without the fix, or the gate does not run it")
        elif not set(cured) & set(after.passed) and re.search(rules["not_loaded"], before.output):
            witness = Witness(why_not="without the fix the new test does not load, which shows no fault")
        elif cured and before.code is not None:
            names = [name for name in dict.fromkeys(cured) if name != WHOLE] or [path for path in tests if tests[path]]
            return Witness(tests=names, why_not="", before=before.output, after=after.output)
    return witness


async def _existing(gates: Gates, base: str, result: GateResult) -> Witness:
    """A test that was red already, and that the fix turned green, shows the fault as well as a new one."""
    for gate in gates.shop.gates:
        if after := _test_of(gate, result):
            before = await gates.once(base, gate, "test", after.command)
            cured = [name for name in before.failures if after.code == 0 or name in after.passed]
            if names := [after.command if name == WHOLE else name for name in cured if name not in after.flaky]:
                return Witness(tests=names, why_not="", before=before.output, after=after.output)
    return Witness()


def _test_of(gate: Gate, result: GateResult) -> Check | None:
    return next((c.check for c in result.checks if (c.check.prefix, c.check.kind) == (gate.prefix, "test")), None)


async def witness_proof(shop: Workshop, base: str, commit: str, proof: Proof) -> Witness:
    """`after` is empty unless the script still fails with the fix."""

    async def work() -> Witness:
        before = await shop.run_script(base, proof.filename, proof.script)
        if before.code in (0, 127, None):
            return Witness(why_not=f"{proof.filename} does not show the fault in this code")
        after = await shop.run_script(commit, proof.filename, proof.script)
        if after.code == 0:
            return Witness(tests=[proof.filename], why_not="", before=before.output)
        why_not = f"{proof.filename} still fails with the fix"
        return Witness(why_not=why_not, before=before.output, after=after.output or f"exit {after.code}")

    return await shop.run.steps.once(f"proof {base} {commit} {digest(proof.script)}", Witness, work)
