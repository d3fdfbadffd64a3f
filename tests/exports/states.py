"""States that would take several workflows to reach."""

from nuke_tui.domain.findings import Decision, Finding
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.plan import Plan
from nuke_tui.domain.state import State
from tests.support.endpoint import finding
from tests.support.repos import DIVISION


def entry(number=1, site=DIVISION, disposition=None, **more):
    decision = disposition and Decision(disposition=disposition, by="Ada", why="It is meant.")
    ids = {"key": f"C-{number:03d}", "id": f"F-{number:03d}", "round": 1, "authors": ["behavioral"]}
    return Finding.model_validate(finding(*site) | ids | {"verdict": "confirmed", "decision": decision} | more)


def state_of(*findings, status="converged", reason=None, **more):
    return State(
        **{"name": "2027-01-02-131502-src", "workflow": "audit"} | more,
        plan=Plan(mode="light", scope="everything", files={"stats.py": 10}, models={"session": "openai/scripted"}),
        findings={one.key: one for one in findings},
        outcome=status and Outcome(status=status, reason=reason),
    )


def all_of(text):
    """A state with `text` in every field that a model or a repository can fill."""
    prose = dict.fromkeys(("title", "justification", "fix", "refutation", "reason", "judge", "lens", "symbol"), text)
    proof = {"result": "reproduced"} | dict.fromkeys(("why", "filename", "script", "output"), text)
    more = prose | {"trace": [text], "authors": [text], "labels": [text], "proof": proof, "receipt": {"diff": text}}
    found = [
        entry(number, (text, 3, text), **more, decision=kind and {"disposition": kind, "by": text, "why": text})
        for number, kind in enumerate((None, "WONTFIX-RATIFIED", "FIXED-VERIFIED"), 1)
    ]
    state = state_of(*found, status="incomplete", reason=text, notes=[text], branch=text)
    state.plan = state.plan.model_copy(update={"scope": text})
    return state
