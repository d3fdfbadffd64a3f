"""The Plan: how far the run is, what is left, and further down all that was planned."""

from textual.content import Content

from nuke_tui.domain.coverage import Coverage, coverage
from nuke_tui.domain.describe import size_of, spending
from nuke_tui.domain.status import Status
from nuke_tui.domain.text import amount, counted, duration, money
from nuke_tui.ui.paint import ACCENT, BAD, GOOD, MUTED, WARN, bar, joined, line, text
from nuke_tui.ui.plans import plan_sheet
from nuke_tui.ui.session import Session
from nuke_tui.ui.widgets.sheet import Pager, Row, Sheet, heading

_MOST_LISTED = 200


class PlanPane(Pager):
    def __init__(self, session: Session) -> None:
        self._progress, self._rest = Sheet(), Sheet()
        super().__init__(self._progress, self._rest, classes="pane")
        self.border_title = "1 Plan"
        self.session = session

    def sync(self) -> None:
        state, read = self.session.state, coverage(self.session.state)
        width = max(4, min(30, self.size.width - 13))
        rows = [Row(text(size_of(state.plan)) if state.plan.files else line(state.plan.scope)), *self._phases()]
        if state.plan.wave.seats:
            gauge = bar(read.read, read.lines, width, GOOD if read.percent == 100 else ACCENT)
            rows.append(Row(gauge + f" {read.percent}%", text("read  ", MUTED)))
        if budget := state.budget:
            share = state.usage.spent(budget.unit) / budget.limit
            rows.append(
                Row(bar(share, 1, width, WARN if share > 0.75 else ACCENT) + f" {share:.0%}", text("spent ", MUTED))
            )
        rows += self._left() if self.session.live else []
        self._progress.show(rows)
        self._rest.show(self._details(read))

    def _phases(self) -> list[Row]:
        state, live = self.session.state, self.session.live
        phases = state.plan.phases if state.phase in ("", *state.plan.phases) else [*state.plan.phases, state.phase]
        ended = state.status.ran_through
        at = len(phases) if ended else phases.index(state.phase) if state.phase else -1
        # An incomplete run still goes on to write its report, so having passed a phase proves nothing.
        passed = ("✓", GOOD) if live or ended else ("·", "")
        now = ("●", f"bold {ACCENT}") if live else passed if state.status is Status.INCOMPLETE else ("■", WARN)
        lines = [Content()]
        for index, name in enumerate(phases):
            sign, style = passed if index < at else now if index == at else ("○", MUTED)
            step = line(f"{sign} {name}", style)
            longer = joined([lines[-1], step], "  ")
            lines[-1:] = [longer] if longer.cell_length < self.size.width or not lines[-1] else [lines[-1], step]
        return [Row(one) for one in lines]

    def _left(self) -> list[Row]:
        state = self.session.state
        if not (estimate := state.plan.estimate):
            return []
        most, spent = (
            (estimate.usd[1], state.usage.cost_usd or 0) if estimate.usd else (estimate.tokens[1], state.usage.tokens)
        )
        if state.budget and (state.budget.unit == "usd") == bool(estimate.usd):
            most = min(most, state.budget.limit)
        cost = most - spent
        seconds = estimate.seconds[1] - self.session.elapsed
        bounds = [
            duration(seconds) if seconds > 0 else "",
            "" if cost <= 0 else money(cost) if estimate.usd else amount(cost),
        ]
        said = f"up to {', '.join(bounds)}" if all(bounds) else "past the estimate"
        return [Row(text(said), text("left  ", MUTED))]

    def _details(self, read: Coverage) -> list[Row]:
        state = self.session.state
        rows = [*heading("Branch"), Row(line(state.branch))] if state.branch else []
        if state.outcome and state.outcome.reason and not state.status.finished:
            rows += [*heading("Why it ended"), Row(text(state.outcome.reason))]
        if state.notes:
            rows += [*heading("Notes"), *(Row(text(note), text("! ", WARN)) for note in state.notes)]
        if read.unread and state.plan.wave.seats:
            rows += heading(f"Unread: {counted(len(read.unread), 'file')}")
            rows += _listed(read.unread, "" if self.session.live else BAD)
        rows += [*heading("Spent"), Row(text(spending(state.usage))), *heading("Planned")]
        planned = plan_sheet(state.plan)
        if self.size.width < 44:
            planned = [
                part for row in planned for part in (Row(row.lead.rstrip()), Row(row.body, text(" "))) if part.body
            ]
        rows += planned
        if read.excluded:
            rows += [*heading("Excluded"), *_listed([f"{one.path}: {one.why}" for one in read.excluded], MUTED)]
        return rows

    def on_resize(self) -> None:
        self.sync()


def _listed(names: list[str], style: str) -> list[Row]:
    more = [Row(text(f"and {len(names) - _MOST_LISTED:,} more", MUTED))] if len(names) > _MOST_LISTED else []
    return [Row(line(name, style), overflow="fold") for name in names[:_MOST_LISTED]] + more
