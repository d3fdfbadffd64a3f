"""An audit's six files and its hand-off."""

from typing import Any

from nuke_tui.domain import describe
from nuke_tui.domain.coverage import coverage, lines_read_again
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.plan import Context
from nuke_tui.domain.ranking import by_cause, by_report, ranked
from nuke_tui.domain.scorecard import FORMULA
from nuke_tui.domain.state import State
from nuke_tui.domain.text import counted, plain, trail_line
from nuke_tui.engine.scores import scores_of
from nuke_tui.resources import table
from nuke_tui.resources.templates import render

FILES = ("plan.md", "context.md", "findings.md", "rounds.md", "fix-spec.md", "report.md")
_FOREMOST = 10


def headline(state: State) -> str:
    if not state.plan.models:
        return "analyzers only" + ("" if state.status.finished else f" · {state.status.label}")
    trail = f"{counted(len(state.trail), 'round')}: {trail_line(state.trail)} (medium+)" if state.trail else ""
    return " · ".join(filter(None, (state.plan.mode, trail, state.status.label if state.outcome else "not ended")))


def _values(state: State) -> dict[str, Any]:
    findings = ranked(state.findings.values())
    by_id = {finding.id: finding for finding in findings}
    by_round: dict[int, list[Finding]] = {number: [] for number in state.rounds}
    for finding in findings:
        by_round.setdefault(finding.round, []).append(finding)
    return {
        "state": state,
        "plan": state.plan,
        "context": state.context or Context(),
        "describe": describe,
        "headline": headline(state),
        "coverage": coverage(state),
        "read_again": lines_read_again(state),
        "by_verdict": {verdict.value: [f for f in findings if f.verdict is verdict] for verdict in Verdict},
        "by_report": by_report,
        "named": lambda ids: [by_id[name] for name in ids if name in by_id],
        "by_round": by_round,
        "foremost": by_cause(finding for finding in findings if finding.open)[:_FOREMOST],
        "scores": scores_of(state),
        "formula": FORMULA,
        "questions": table("questions")["questions"],
    }


def files(state: State) -> dict[str, str]:
    values = _values(state)
    return {name: render(f"reports/{name}", **values) for name in FILES}


def hand_off(state: State, run_dir: str) -> str:
    return plain(render("reports/hand-off.txt", run_dir=run_dir, **_values(state)))
