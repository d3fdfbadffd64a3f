"""A fresh reader's word on a change. It sees the findings, the diff and the code, never the fixer's conversation."""

import asyncio
from collections.abc import Sequence

from nuke_tui.domain.findings import Finding
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.text import lines_of
from nuke_tui.engine.briefing import background
from nuke_tui.engine.crew import Job
from nuke_tui.engine.fixing.fixer import CODE_CHARACTERS
from nuke_tui.engine.fixing.views import code_for, commits_of, ground_at, masked_diff
from nuke_tui.engine.problems import Problems, ProblemsReport
from nuke_tui.engine.reader_tools import Reader
from nuke_tui.engine.run import Run
from nuke_tui.repo.listing import within
from nuke_tui.resources.templates import render


async def validate(
    run: Run,
    name: str,
    findings: Sequence[Finding],
    base: str,
    commit: str,
    *,
    model: Tier | str = Tier.SESSION,
    evidence: Sequence[str] = (),
    last: bool = False,
    number: int = 0,
) -> list[str]:
    """The problems, of which none is a pass; or an `AgentError`. The `last` review is of fixes taken together."""
    if done := run.crew.reported(name, Problems):
        return done.problems
    room = run.crew.model(model).room
    changed = await asyncio.to_thread(commits_of(run).changed, base, commit)
    paths = [*(path for finding in findings for path in finding.paths), *changed]
    ground = await ground_at(run, commit, paths)
    code = await asyncio.to_thread(code_for, ground, paths, findings, min(CODE_CHARACTERS, room // 4))
    diff = within(lines_of(await masked_diff(run, base, commit)), room // 3)
    job = Job(
        role="validator",
        id=name,
        model=model,
        system=render("prompts/validator.md", **background(run.state, ground)),
        material=f"{code}\n<diff>\n{diff}\n</diff>",
        task=render("prompts/validator-task.md", findings=findings, evidence=evidence, changed=changed, last=last),
        report=ProblemsReport,
        tools=Reader(ground.source, room).tools,
        round=number,
    )
    return (await run.crew.ask(job)).problems
