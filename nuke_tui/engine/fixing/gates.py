"""The one gate runner. Results are stored by the commit's content, so a resumed run does not wait for them again."""

import asyncio
from collections.abc import Collection

from nuke_tui.domain.checks import WHOLE, Check, Compared, GateResult, compared
from nuke_tui.domain.plan import Gate
from nuke_tui.domain.questions import Question
from nuke_tui.domain.text import digest, some
from nuke_tui.engine.fixing.approval import DeclinedError
from nuke_tui.engine.fixing.outputs import read_check
from nuke_tui.engine.fixing.workshop import EnvironmentFaultError, Workshop
from nuke_tui.repo.processes import Ran
from nuke_tui.repo.sandbox import Sandbox
from nuke_tui.settings.places import user_file

_RERUNS = 2


def grants_advice() -> str:
    return f"If they need the network, a variable or an ignored file, grant it under [sandbox] in {user_file()}."


class Gates:
    def __init__(self, shop: Workshop) -> None:
        self.shop = shop
        self._run = shop.run
        self._flaky: set[str] = set()

    def covering(self, paths: Collection[str] | None) -> list[Gate]:
        return [g for g in self.shop.gates if paths is None or any(path.startswith(g.folder) for path in paths)]

    async def baseline(self, commit: str) -> GateResult:
        """Every gate on untouched code, where each failure counts as new. Tests run twice, to find the flaky."""
        checks = []
        for gate in self.shop.gates:
            for kind, command in gate.checks.items():
                key = await self._key("baseline", commit, gate, command)
                if (check := self._run.steps.get(key, Check)) is None:
                    async with self.shop.at(commit) as sandbox:
                        check = await self.execute(sandbox, gate, kind, command)
                        if kind == "test" and check.missing:
                            raise EnvironmentFaultError(_unusable(check))
                        if kind == "test" and check.code is not None:
                            check = check.steadied(await self.execute(sandbox, gate, kind, command))
                    # A red one is run again on `resume`, since the user may have mended its cause.
                    if not check.failures or self._run.state.agents:
                        self._run.steps.put(key, check)
                self._run.steps.put(await self._key("check", commit, gate, command), check)
                checks.append(compared(check, None))
        return self._noted(GateResult(checks=checks))

    async def accept(self, baseline: GateResult) -> None:
        """Before anything is spent, offer to mend tests that are red already. Going on means: no new failure."""
        if red := [one for one in baseline.checks if one.new and one.check.kind == "test"]:
            # With no test named, a new failure cannot be told from the old one. That is not for `--yes` to accept.
            blind = any(WHOLE in one.new for one in red)
            terms = "with fixes that those tests cannot judge" if blind else "and count only new failures"
            title, body = (
                f"Tests fail before any fix. Go on, {terms}?",
                [one.summary for one in red] + [grants_advice()],
            )
            question = Question(key="baseline", kind="commands", title=title, body="\n".join(body), routine=not blind)
            if not (await self._run.questions.ask(question)).yes:
                raise DeclinedError("tests fail before any fix")
        elif "baseline" in self._run.state.questions:
            self._run.questions.withdraw("baseline", "the tests pass now")
        for one in baseline.checks:
            if one.new:
                self._run.note(f"Before any fix, {one.summary}" + f" ({one.check.missing})" * bool(one.check.missing))

    async def check(self, commit: str, since: str, *, everything: bool = False) -> GateResult:
        """The gates of the files that differ from `since`, or all of them, compared with `since` test by test."""
        paths = None if everything else await asyncio.to_thread(self.shop.commits.changed, since, commit)
        wanted = [(gate, kind, command) for gate in self.covering(paths) for kind, command in gate.checks.items()]
        return self._noted(GateResult(checks=[await self._compare(commit, since, *one) for one in wanted]))

    async def _compare(self, commit: str, since: str, gate: Gate, kind: str, command: str) -> Compared:
        async def work() -> Compared:
            before = await self.once(since, gate, kind, command)
            before = before.model_copy(update={"flaky": sorted({*before.flaky, *self._flaky})})
            check = await self.once(commit, gate, kind, command)
            if kind == "test" and check.code is not None and set(check.failures) - set(before.failures):
                check = await self._rerun(commit, gate, check, before)
                self._run.steps.put(await self._key("check", commit, gate, command), check)
            if kind == "test" and set(check.new_since(before)) & {*before.passed, WHOLE}:
                # It may have passed on the code before by luck.
                flaky = (await self._rerun(since, gate, before, None)).flaky
                failures = [name for name in check.failures if name not in flaky]
                check = check.model_copy(update={"failures": failures, "flaky": sorted({*check.flaky, *flaky})})
            result = compared(check, before)
            return result.model_copy(update={"gone": result.gone or _not_reached(check, before)})

        old = await asyncio.to_thread(self.shop.commits.tree, since)
        return await self._run.steps.once(await self._key(f"since {old}", commit, gate, command), Compared, work)

    async def _rerun(self, commit: str, gate: Gate, check: Check, before: Check | None) -> Check:
        async with self.shop.at(commit) as sandbox:
            for _ in range(_RERUNS):
                if before is None or set(check.failures) - set(before.failures):
                    check = check.steadied(await self.execute(sandbox, gate, check.kind, check.command), before)
        return check

    async def once(self, commit: str, gate: Gate, kind: str, command: str) -> Check:
        async def work() -> Check:
            async with self.shop.at(commit) as sandbox:
                return await self.execute(sandbox, gate, kind, command)

        return await self._run.steps.once(await self._key("check", commit, gate, command), Check, work)

    async def execute(self, sandbox: Sandbox, gate: Gate, kind: str, command: str) -> Check:
        folder = (sandbox.folder / gate.folder).resolve()
        if folder.is_dir() and folder.is_relative_to(sandbox.folder):
            ran = await sandbox.run(command, within=gate.folder, timeout=self._run.settings.gate_timeout)
        else:
            ran = Ran(1, f"There is no folder {gate.prefix} in this commit.", 0.0)
        return await asyncio.to_thread(read_check, gate.prefix, kind, command, ran, self._run.masker)

    async def _key(self, what: str, commit: str, gate: Gate, command: str) -> str:
        return f"gate {what} {await asyncio.to_thread(self.shop.commits.tree, commit)} {digest(gate.prefix, command)}"

    def _noted(self, result: GateResult) -> GateResult:
        if flaky := [name for name in result.flaky if name not in self._flaky]:
            self._run.note(f"Flaky, and held against no fix: {some(flaky)}.")
        self._flaky.update(name for name in flaky if name != WHOLE)
        return result


def _not_reached(check: Check, before: Check) -> list[str]:
    """A suite that ends early can exit 0, or with its old failures. Names may vary, so fewer must have run."""
    earlier, now = ({*one.passed, *one.failures, *one.flaky} for one in (before, check))
    return sorted(set(before.passed) - now) if len(now) < len(earlier) and WHOLE not in now else []


def _unusable(check: Check) -> str:
    return (
        f"an environment fault: `{check.command}` cannot run on the untouched code ({check.missing}). Install the "
        "project's dependencies or activate its environment, or give the gate a `setup` in nuke.toml. "
        + grants_advice()
    )
