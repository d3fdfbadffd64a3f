"""One attempt at a fix."""

import asyncio
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import ValidationError

from nuke_tui.agents.loop import Receipt, WholeReport
from nuke_tui.agents.schemas import fault_in, schema_of
from nuke_tui.domain.claims import ClaimKind
from nuke_tui.domain.findings import AnyCase, Filled, Finding
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import Task
from nuke_tui.domain.text import counted, one_line
from nuke_tui.engine.briefing import background
from nuke_tui.engine.crew import Job
from nuke_tui.engine.fixing.draft import Draft
from nuke_tui.engine.fixing.views import code_for, commits_of, ground_of, relocated
from nuke_tui.engine.reader_tools import Reader
from nuke_tui.engine.run import Run
from nuke_tui.repo.packing import is_test
from nuke_tui.resources.templates import render

CODE_CHARACTERS = 80_000
_EXAMPLE_LINES = 50


class Claim(Record):
    id: str
    claim: Annotated[ClaimKind, AnyCase]
    argument: Filled


class Submission(Record):
    summary: str
    claims: list[Claim] = []


class Attempt(Submission):
    fixer: str
    base: str
    commit: str | None
    """On `base` and on no branch. None when nothing was changed."""
    paths: list[str]


@dataclass(kw_only=True)
class Order:
    id: str
    """The fixer's: unique in the run, and the same when it is resumed."""
    base: str
    """The commit to start from, which must be the same on `resume` too."""
    findings: Sequence[Finding]
    files: Sequence[str] = ()
    """What the fixer owns; by default, the files that the findings cite."""
    task: Task | None = None
    model: Tier | str = Tier.WORKER
    feedback: str = ""
    """Why the last attempt was rolled back, or whatever else this one must know."""
    rules: str = ""
    """What a workflow adds to the system text."""
    message: str = ""
    """The commit's subject."""
    seat: str = ""
    round: int = 0

    @property
    def owned(self) -> list[str]:
        return list(dict.fromkeys(self.files or (path for finding in self.findings for path in finding.paths)))


class _FixerReport(WholeReport[Attempt]):
    """It holds the commit, since a resumed run gets the report back without the tools being run again."""

    def __init__(self, run: Run, order: Order, draft: Draft) -> None:
        super().__init__(Attempt)
        self._run, self._order, self._draft = run, order, draft
        # Every conversation, new or replayed, begins with a new report and so with no edits.
        draft.clear()

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(Submission)

    async def take(self, submitted: dict[str, Any]) -> Receipt:
        order = self._order
        try:
            given = Submission.model_validate(submitted | {"claims": submitted.get("claims") or []})
        except ValidationError as error:
            return Receipt(fault=fault_in(error))
        names = [finding.id for finding in order.findings]
        if strange := [claim.id for claim in given.claims if claim.id not in names]:
            return Receipt(fault=f"{strange[0]} is not one of your findings")
        title = order.task.title if order.task else order.findings[0].title if order.findings else given.summary
        subject = one_line(order.message or f"Fix {', '.join(names)}: {title}", 100)
        message = self._run.masker.mask(f"{subject}\n\n{one_line(given.summary, 2000)}")
        commit, paths = await asyncio.to_thread(self._draft.commit, message)
        self.accepted = Attempt(**dict(given), fixer=order.id, base=order.base, commit=commit, paths=paths)
        return Receipt()

    def describe(self, result: Attempt) -> str:
        claims = f", {counted(len(result.claims), 'claim')}" if result.claims else ""
        return f"{counted(len(result.paths), 'file')} changed{claims}"


async def attempt(run: Run, order: Order) -> Attempt:
    """The fixer's work, which nothing has checked yet; or an `AgentError`. Any number can run side by side."""
    if done := run.crew.reported(order.id, Attempt):
        return done
    gates, room = run.state.plan.stack.gates, run.crew.model(order.model).room
    draft = await asyncio.to_thread(Draft, commits_of(run), order.base, order.owned, gates, run.masker)
    source, ground = draft.source, ground_of(draft.source)
    tests = await asyncio.to_thread(lambda: _nearest_tests(source.tree.paths, order.owned))
    shown = [*order.owned, *(path for finding in order.findings for path in finding.paths)]
    await source.load(shown + tests[:1])
    code = await asyncio.to_thread(code_for, ground, shown, order.findings, min(CODE_CHARACTERS, room // 3))
    example = "\n".join(source.lines(tests[0])[:_EXAMPLE_LINES]) if tests and tests[0] in source.texts else ""
    findings = [relocated(finding, source) for finding in order.findings]
    job = Job(
        role="fixer",
        id=order.id,
        model=order.model,
        system=render("prompts/fixer.md", rules=order.rules, **background(run.state, ground)),
        material=code,
        task=render(
            "prompts/fixer-task.md", order=order, findings=findings, gates=gates, tests=tests, example=example[:3000]
        ),
        report=lambda: _FixerReport(run, order, draft),
        tools=[*Reader(source, room).tools, *draft.tools],
        seat=order.seat,
        round=order.round,
    )
    return await run.crew.ask(job)


def _nearest_tests(paths: Sequence[str], owned: Sequence[str]) -> list[str]:
    """A few test files in the language of the owned files, those named after them first."""
    stems = {posixpath.splitext(posixpath.basename(path))[0].strip("_") for path in owned}
    suffixes = {posixpath.splitext(path)[1] for path in owned}
    tests = [path for path in paths if is_test(path) and posixpath.splitext(path)[1] in suffixes]

    def distance(path: str) -> tuple[bool, bool, int, int]:
        name = posixpath.basename(path)
        shared = max(len(posixpath.commonprefix([path, own]).split("/")) for own in owned)
        helper = name.startswith(("_", "conftest"))
        return helper, not any(stem in name for stem in stems), -shared, path.count("/")

    return sorted(tests, key=distance)[:8]
