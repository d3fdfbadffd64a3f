"""Runs written event by event with a fixed clock, for screens that must look the same every time."""

from contextlib import asynccontextmanager
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from nuke_tui.agents.replies import Reply
from nuke_tui.domain.events.agents import AgentEnded, AgentStarted, CallFinished
from nuke_tui.domain.events.ledger import CandidatesFiled
from nuke_tui.domain.events.rounds import PackRead, RoundFinished, WavePlanned
from nuke_tui.domain.events.run import PhaseBegan, Planned, RunEnded, RunStarted
from nuke_tui.domain.findings import Finding, Verdict, numbered
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.packs import Pack, Span
from nuke_tui.domain.plan import Estimate, Plan, Seat, Wave
from nuke_tui.domain.usage import Budget, Usage
from nuke_tui.store import folders
from nuke_tui.store.archive import Archive, Turn
from nuke_tui.store.log import EventLog
from nuke_tui.wiring.decisions import republish
from tests.support.endpoint import finding
from tests.support.repos import DIVISION, STATS

NOON = 1_798_891_200.0
SPAN = Span("stats.py", 1, 10, len(STATS))
WAVE = Wave(
    seats=[
        Seat(name=name, kind="charter", lenses=["correctness"], tier="worker", packs=["1"])
        for name in ("behavioral", "security")
    ],
    packs=[Pack(id="1", spans=[SPAN])],
)
PLAN = Plan(
    mode="light",
    scope="everything",
    files={"stats.py": 10},
    wave=WAVE,
    models={"worker": "openai/scripted"},
    phases=["recon", "waves", "spec"],
    round_cap=8,
    dry_target=2,
    estimate=Estimate(
        first_input=9000, calls=(8, 30), tokens=(20_000, 200_000), usd=(0.1, 1), seconds=(60, 600), expected=1
    ),
    budget=Budget(limit=1.5, unit="usd"),
)


def entry(number, *site, verdict="confirmed", **changes):
    names = {"key": numbered("C", number), "id": numbered(Verdict(verdict).letter, number)}
    ruling = {"round": 1, "authors": ["behavioral"], "verdict": verdict, "judge": "skeptic-1", "reason": "Checked."}
    return Finding.model_validate(finding(*site or DIVISION) | names | ruling | changes)


THREE = [
    entry(1, symbol="mean"),
    entry(
        2,
        "stats.py",
        10,
        "return max(values) - min(values)",
        title="An empty list has no spread",
        severity="medium",
        lens="errors",
    ),
    entry(
        3,
        "stats.py",
        5,
        "total = sum(values)",
        title="The sum may overflow",
        severity="low",
        verdict="rejected",
        failed_question=1,
    ),
]


@asynccontextmanager
async def unfolding(root, findings=THREE, name="2027-01-02-120000-everything", start=NOON):
    """A run in its second round that another process seems to own. Gives its log."""
    folder = folders.make_home(root) / name
    folder.mkdir()
    lock, seconds = folders.own(folder), count(start, 3)
    async with await EventLog.open(folder, owner=True) as log:
        append = log.append

        def on_the_clock(event):
            with patch("nuke_tui.store.log.time", SimpleNamespace(time=lambda: next(seconds))):
                append(event)

        log.append = on_the_clock
        await _begin(log, findings)
        try:
            yield log
        finally:
            lock.release()
        await log.flush()
        await republish(log)


async def _begin(log, findings):
    archive = Archive(log)
    await archive.put_files({"stats.py": STATS})
    log.append(RunStarted(name=log.folder.name, workflow="audit", request={}, options={}))
    log.append(Planned(plan=PLAN))
    log.append(PhaseBegan(phase="waves"))
    log.append(WavePlanned(round=1, wave=WAVE, covers_scope=True))
    for seat, found in (("behavioral", len(findings)), ("security", 0)):
        log.append(AgentStarted(id=f"{seat}-1", role="auditor", seat=seat, round=1, model="openai/scripted"))
        call = {"function": {"name": "submit", "arguments": '{"findings": []}'}}
        reply = Reply(message={"role": "assistant", "content": "Nothing more.", "tool_calls": [call]})
        archive.put_turn(f"{seat}-1", 0, Turn([{"role": "user", "content": STATS}], reply.model_dump_json()))
        log.append(
            CallFinished(agent=f"{seat}-1", usage=Usage(calls=1, input_tokens=41_000, output_tokens=900, cost_usd=0.14))
        )
        log.append(AgentEnded(id=f"{seat}-1", status="done", result=f"{found} candidates"))
        log.append(PackRead(round=1, seat=seat, pack="1", candidates=found))
    log.append(CandidatesFiled(round=1, findings=findings))
    log.append(RoundFinished(round=1, count=sum(one.severity.serious for one in findings)))
    log.append(WavePlanned(round=2, wave=WAVE))
    log.append(AgentStarted(id="behavioral-r2-1", role="auditor", seat="behavioral", round=2, model="openai/scripted"))
    await log.flush()


async def past_run(root, findings=THREE, outcome=None, **options):
    async with unfolding(root, findings, **options) as log:
        log.append(AgentEnded(id="behavioral-r2-1", status="done", result="0 candidates"))
        for seat in WAVE.seats:
            log.append(PackRead(round=2, seat=seat.name, pack="1", candidates=0))
        log.append(RoundFinished(round=2, count=0, dry=2))
        log.append(RunEnded(outcome=outcome or Outcome(status="converged")))
    return log.folder
