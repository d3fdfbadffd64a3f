"""The blast-radius gate: the one acknowledgement before anything is edited."""

from nuke_tui.domain.describe import by_severity
from nuke_tui.domain.quell.ledger import blocking
from nuke_tui.domain.quell.records import Quell
from nuke_tui.domain.questions import Question
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State
from nuke_tui.domain.text import counted, some

MANY_FILES = 10


def bounds(state: State) -> str:
    terms = state.part(Quell).terms
    cycles = counted(state.round_cap, "cycle")
    return f"floor {terms.floor} · at most {cycles} · budget {state.budget or 'none'} · profile {terms.profile}"


def engines_line(state: State) -> str:
    terms = state.part(Quell).terms
    shared = f" ({some(terms.shared)} is also the fixers' model, in a fresh context)" if terms.shared else ""
    return " + ".join(terms.engines) + shared


def tripped(state: State, cycle: int) -> list[str]:
    """Why a person must approve this cycle. After the first, only a new critical security finding is a reason."""
    terms, left = state.part(Quell).terms, blocking(state)
    grave = [
        f"{finding.id}, a critical security finding"
        for finding in left
        if finding.round == cycle - 1 and finding.lens in ("security", "ai") and finding.severity is Severity.CRITICAL
    ]
    if cycle > 1:
        return grave
    files = len(state.plan.files)
    reach = [counted(files, "file")] * (files >= MANY_FILES) + terms.reach
    return (reach if left else []) + grave + ["--ask"] * terms.ask


def gate_question(state: State, cycle: int) -> Question | None:
    key, reasons = f"blast-radius {cycle}", tripped(state, cycle)
    # A refusal lapses once a person has dismissed what tripped the gate.
    if key in state.answers and not reasons:
        return None
    if key in state.questions or not reasons:
        return state.questions.get(key)
    commands = [command for gate in state.plan.stack.gates for command in gate.checks.values()]
    rows = {
        "Tripped by": "; ".join(reasons),
        "Open": by_severity(blocking(state)) or "none",
        "Bounds": bounds(state),
        "Engines": engines_line(state),
        "Commands": "; ".join(commands) or "none: nothing is tested",
        "Files": some(state.plan.files, 40),
    }
    title = "Let the fixers start?" if cycle == 1 else "Go on, with a new critical security finding?"
    body = "\n".join(f"{label}: {text}" for label, text in rows.items())
    return Question(key=key, kind="blast-radius", title=title, body=body, routine=True)
