"""A sweep's files and its hand-off."""

from typing import Any

from nuke_tui.domain import describe
from nuke_tui.domain.coverage import coverage
from nuke_tui.domain.events.sweep import SweepState
from nuke_tui.domain.findings import Verdict
from nuke_tui.domain.ranking import by_report, ranked
from nuke_tui.domain.state import State
from nuke_tui.domain.text import plain
from nuke_tui.resources import table
from nuke_tui.resources.templates import render

_FILES = {"plan.md": "plan.md", "findings.md": "findings.md", "report.md": "sweep/report.md"}


def _values(state: State) -> dict[str, Any]:
    findings, sweep = ranked(state.findings.values()), state.part(SweepState)
    return {
        "state": state,
        "plan": state.plan,
        "describe": describe,
        "sweep": sweep,
        "history": sweep.history,
        "pending": [number for number, words in sorted(sweep.workers.items()) if not words.startswith("completed")],
        "coverage": coverage(state),
        "by_verdict": {verdict.value: [f for f in findings if f.verdict is verdict] for verdict in Verdict},
        "by_report": by_report,
        "standing": [finding for finding in findings if finding.verdict is not Verdict.REJECTED],
        "questions": table("questions")["questions"],
    }


def files(state: State) -> dict[str, str]:
    values = _values(state)
    return {name: render(f"reports/{template}", **values) for name, template in _FILES.items()}


def hand_off(state: State, run_dir: str) -> str:
    return plain(render("reports/sweep/hand-off.txt", run_dir=run_dir, **_values(state)))
