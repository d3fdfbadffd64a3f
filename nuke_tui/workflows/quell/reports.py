"""The Quell Ledger, and the hand-off."""

from collections import Counter
from typing import Any

from nuke_tui.domain import describe
from nuke_tui.domain.findings import Disposition
from nuke_tui.domain.quell.claims import route
from nuke_tui.domain.quell.exits import open_in
from nuke_tui.domain.quell.ledger import blocking
from nuke_tui.domain.quell.radius import bounds, engines_line
from nuke_tui.domain.quell.records import BASELINE, Ending, Quell
from nuke_tui.domain.questions import Question
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.state import State
from nuke_tui.domain.text import counted, plain, trail_line
from nuke_tui.resources.templates import render


def headline(state: State) -> str:
    first = state.part(Quell).standings.get(BASELINE)
    trail = [] if first is None else [len(first), *state.trail]
    cycles = f"{counted(len(state.trail), 'cycle')}: {trail_line(trail)} open" if trail else ""
    return " · ".join(filter(None, (state.plan.mode, cycles, state.status.label if state.outcome else "not ended")))


def _waiting(state: State) -> list[Question]:
    """A question on a finding that a person has dismissed since is withdrawn only when the run goes on."""
    return [question for question in state.waiting if not question.finding or state.findings[question.finding].open]


def _failed_fixers(quell: Quell) -> dict[str, str]:
    """Of the latest cycle, where they may be why it stopped."""
    works = {one.name: quell.works.get(one.name) for one in quell.slates.get(max(quell.slates, default=0), ())}
    return {name: work.failure for name, work in works.items() if work and work.failure}


def _resume(state: State) -> str:
    """The command that goes on, where going on can change anything."""
    spent = bool(state.outcome and (state.outcome.reason or "").startswith(Ending.BUDGET))
    never_began = state.status == "stopped" and not state.trail and not spent
    if state.status.finished or _waiting(state) or never_began:
        return ""
    capped = len(state.trail) >= state.round_cap
    return f"nuke-tui quell resume {state.name}" + " --budget LIMIT" * spent + " --max-cycles N" * capped


def _values(state: State) -> dict[str, Any]:
    quell, findings = state.part(Quell), ranked(state.findings.values())
    delivered = quell.delivery.cycle if quell.delivery else None
    tally = Counter(finding.disposition for finding in findings)
    return {
        "state": state,
        "plan": state.plan,
        "quell": quell,
        "describe": describe,
        "headline": headline(state),
        "bounds": bounds(state),
        "engines": engines_line(state),
        "findings": findings,
        "tally": " · ".join(f"{tally[one]} {one}" for one in Disposition if tally[one]),
        "left": blocking(state),
        "left_in_patch": [] if delivered is None else open_in(state, delivered),
        "routes": {f.key: route(state, f) for f in findings if f.disposition is Disposition.DEFERRED},
        "unreviewed": [entry.path for entry in state.plan.excluded if entry.why != "empty"],
        "waiting": _waiting(state),
        "failed_fixers": _failed_fixers(quell),
        "resume": _resume(state),
        "accepted": state.status == "accepted",
    }


def files(state: State) -> dict[str, str]:
    return {"ledger.md": render("reports/quell-ledger.md", **_values(state))}


def hand_off(state: State, run_dir: str) -> str:
    return plain(render("reports/quell-hand-off.txt", run_dir=run_dir, **_values(state)))
