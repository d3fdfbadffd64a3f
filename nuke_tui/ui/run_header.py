"""What the top of the run screen says."""

from textual.content import Content

from nuke_tui.domain.status import Exit
from nuke_tui.domain.text import amount, money, one_line
from nuke_tui.exports.overview import Overview
from nuke_tui.ui import paint
from nuke_tui.ui.paint import BAD, MUTED, WARN, joined, line, text
from nuke_tui.ui.seats import round_word
from nuke_tui.ui.session import Session
from nuke_tui.ui.widgets.sheet import Row


def header(session: Session, label: str) -> list[Content]:
    """The subject, then the facts from the most to the least needed."""
    state = session.state
    subject = joined([line(state.workflow, "bold"), line(state.plan.mode), line(state.plan.scope)], " · ")
    badge = text(f" {label} ", f"bold reverse {WARN}") if label else None
    facts = [joined([badge, _status(session)]), _spent(session), text(paint.stopwatch(session.elapsed), MUTED)]
    return [subject, *filter(None, facts)]


def _status(session: Session) -> Content:
    state = session.state
    if state.outcome and state.outcome.fell_short and state.status.finished:
        return text(f"■ {state.status.label}, short of its goal", WARN)
    if not session.live:
        return paint.status(state.status)
    if session.paused:
        return text("‖ paused", f"bold {WARN}")
    if not max(state.rounds, default=0) or (state.round_cap == 1 and not state.dry_target):
        return line(f"● {state.phase or 'starting'}", paint.ACCENT)
    dry = next((current.dry for current in reversed(state.rounds.values()) if current.dry is not None), 0)
    progress = f"● {round_word(state)} {max(state.rounds)} of {state.round_cap}"
    return text(f"{progress} · dry {dry}/{state.dry_target}" if state.dry_target else progress, paint.ACCENT)


def _spent(session: Session) -> Content:
    usage, budget = session.state.usage, session.state.budget
    if not session.state.plan.models:
        return text("no model", MUTED)
    tokens, price = amount(usage.tokens), money(usage.cost_usd)
    if budget and budget.unit == "usd":
        return text(f"{price} of {budget}") + text(f" · {tokens}", MUTED)
    priced = f" · {price}" if usage.cost_usd else ""
    return text(f"{tokens} of {budget}" if budget else f"{tokens} tokens") + text(priced, MUTED)


def notice(session: Session, answer_key: str, room: int) -> list[Row]:
    """The line under the header, when a person is needed or must know why the run ended."""
    state = session.state
    if (waiting := state.waiting) and session.live:
        more = f" (and {len(waiting) - 1} more)" if len(waiting) > 1 else ""
        return [
            Row(
                line(one_line(waiting[0].title, max(10, room // 2 - 6 - len(more))) + more, WARN),
                text(f" {answer_key} to answer ", f"bold reverse {WARN}") + " ",
            )
        ]
    if session.live and state.request.get("manual") and state.notes:
        return [Row(line(one_line(state.notes[-1], max(20, room)), WARN))]
    if state.outcome and (said := " · ".join(filter(None, (state.outcome.reason, Overview(state).whereabouts)))):
        style = {Exit.OK: MUTED, Exit.INCOMPLETE: BAD}.get(state.outcome.exit_code, WARN)
        return [Row(line(one_line(said, max(20, room)), style))]
    return [] if session.live or state.outcome else [Row(text("The process that ran it is gone.", WARN))]
