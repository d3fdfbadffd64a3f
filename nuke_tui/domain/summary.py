"""The `--json` document, which without its findings is also a run's `summary.json`."""

from collections import Counter
from typing import Any

from nuke_tui.domain.coverage import coverage
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State

SCHEMA = 1


def summary(state: State, run_dir: str | None) -> dict[str, Any]:
    findings = state.findings.values()
    still_open = Counter(finding.severity for finding in findings if finding.open)
    verdicts = Counter(finding.verdict for finding in findings)
    return {
        "schema": SCHEMA,
        "run": state.name or None,
        "run_dir": run_dir,
        "workflow": state.workflow,
        "mode": state.plan.mode,
        "scope": state.plan.scope,
        "started": state.started,
        "seconds": round(state.elapsed, 1),
        "status": state.status.value,
        "reason": state.outcome.reason if state.outcome else "the run has not ended",
        "resumable": not state.status.finished,
        "branch": state.branch,
        "questions": [{"id": q.id, "kind": q.kind, "title": q.title} for q in state.waiting],
        "coverage": coverage(state).model_dump(),
        "trail": state.trail,
        "open": {severity.value: still_open[severity] for severity in Severity},
        "verdicts": {verdict.value: verdicts[verdict] for verdict in Verdict},
        "gone": [{"id": f.id, "path": f.path, "line": f.line, "title": f.title} for f in state.gone],
        "reused_readings": sum(len(current.recalled) for current in state.rounds.values()),
        "notes": state.notes,
        "usage": state.usage.model_dump() | ({} if state.usage.calls else {"cost_usd": None}),
    }


def document(state: State, run_dir: str | None) -> dict[str, Any]:
    return summary(state, run_dir) | {"findings": [entry(finding) for finding in ranked(state.findings.values())]}


def entry(finding: Finding) -> dict[str, Any]:
    derived = {"path": finding.path, "line": finding.line, "disposition": finding.disposition.value}
    return {"id": finding.id} | derived | finding.model_dump(mode="json")


def without_run(workflow: str, outcome: Outcome) -> dict[str, Any]:
    """The document of a command that ended before it had a run."""
    return document(State(workflow=workflow, outcome=outcome), None)
