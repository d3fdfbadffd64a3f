"""Past runs of a given size."""

import asyncio
import shutil

from nuke_tui.domain.events.agents import AgentEnded, AgentStarted, CallFinished
from nuke_tui.domain.events.ledger import Judged, Ruling
from nuke_tui.domain.events.run import RunEnded
from nuke_tui.domain.findings import numbered
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.usage import Usage
from tests.support.repos import STATS, Repo
from tests.support.stories import entry, unfolding


def with_past_run(root, findings=10, events=0):
    """Twenty findings to a file, each filed and then judged, as in a real run."""
    repo = Repo(root).commit({f"src/part{n}.py": STATS for n in range(findings // 20 + 1)})
    filed = [
        entry(n, f"src/part{n // 20}.py", 6, "return total / len(values)", verdict="unjudged", symbol="mean")
        for n in range(1, findings + 1)
    ]
    filed = [one.model_copy(update={"title": f"Case{n} divides by zero"}) for n, one in enumerate(filed)]

    async def record():
        async with unfolding(root, filed) as log:
            for first in range(1, findings + 1, 10):
                log.append(Judged(rulings=[_confirmed(n) for n in range(first, min(first + 10, findings + 1))]))
            for name in (f"reader-{n}" for n in range(events // 3)):
                log.append(AgentStarted(id=name, role="auditor", seat="behavioral", round=2, model="openai/scripted"))
                log.append(CallFinished(agent=name, usage=Usage(calls=1, input_tokens=9000, cost_usd=0.01)))
                log.append(AgentEnded(id=name, status="done", result="0 candidates"))
            log.append(RunEnded(outcome=Outcome(status="converged")))

    asyncio.run(record())
    return repo


def _confirmed(number):
    severity = list(Severity)[number % len(Severity)]
    return Ruling(key=numbered("C", number), verdict="confirmed", severity=severity, reason="Checked.", judge="skeptic")


def with_runs(root, runs):
    repo = with_past_run(root)
    first = repo.last_run
    for number in range(1, runs):
        shutil.copytree(first, f"{first}-{number}")
    return repo
