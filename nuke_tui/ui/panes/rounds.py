"""The Rounds: what each one brought."""

from nuke_tui.domain.state import Round
from nuke_tui.ui.paint import ACCENT, BAD, GOOD, MUTED, WARN, joined, line, text
from nuke_tui.ui.session import Session
from nuke_tui.ui.widgets.sheet import Pager, Row, Sheet

_MOVEMENTS = {"closed": GOOD, "persisting": WARN, "new": ACCENT, "re-emerged": BAD}


class RoundsPane(Pager):
    def __init__(self, session: Session) -> None:
        self._sheet = Sheet()
        super().__init__(self._sheet, classes="pane")
        self.border_title = "4 Rounds"
        self.session = session

    def sync(self) -> None:
        state = self.session.state
        finished = [number for number, current in state.rounds.items() if current.dry is not None]
        counts = dict(zip(finished, state.trail, strict=False))
        rows = [row for number, current in state.rounds.items() for row in self._round(current, counts.get(number))]
        legend = "still open" if state.workflow in ("quell", "fix") else "new, medium+"
        self._sheet.show([Row(text(legend, MUTED)), *rows] if counts else rows or [Row(text("None yet.", MUTED))])

    def _round(self, current: Round, count: int | None) -> list[Row]:
        state, lead = self.session.state, text(f"{current.number} ", MUTED)
        if current.number == 0:
            return [Row(text("baseline", MUTED), text("· ", MUTED))]
        if count is None:
            if not self.session.live:
                return [Row(text("✓ done", GOOD) if state.status.finished else text("✗ cut short", WARN), lead)]
            doing = "judging" if current.batches else "reading"
            return [Row(line(f"● {doing if state.phase == 'waves' else state.phase}", ACCENT), lead)]
        room = max(1, min(60, self.size.width - 7))
        length = -(-count * room // max(1, *state.trail))
        result = (
            text("▇" * length, ACCENT) + f" {count}" if count else text("✓ dry" if state.dry_target else "✓ 0", GOOD)
        )
        moved = [line(f"{n} {name}", _MOVEMENTS.get(name, "")) for name, n in current.movement.items() if n]
        rows = [Row(result, lead), *(Row(one, text(" " if self.size.width < 16 else "  ")) for one in moved)]
        return rows + (self._story(current) if self.size.width > 40 else [])

    def _story(self, current: Round) -> list[Row]:
        tally = self.session.state.tally(current.number)
        facts = {
            "seats": len(current.wave.seats),
            "reported": sum(current.reported.values()),
            "duplicates": self.session.state.duplicates_in(current.number),
            "invalid": len(current.invalid),
            "judged": tally.judged,
            "rejected": tally.rejected,
        }
        told = [joined((f"{name} {count}" for name, count in facts.items()), " · ")]
        return [*(Row(one, text("  ")) for one in told + [line(one, MUTED) for one in current.wave.remarks]), Row()]

    def on_resize(self) -> None:
        self.sync()
