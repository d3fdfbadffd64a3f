"""Every run of the repository, whatever its workflow, newest first."""

from datetime import datetime

from textual.content import Content

from nuke_tui.domain.severity import Severity
from nuke_tui.domain.text import counted, trail_line
from nuke_tui.store.folders import Summary
from nuke_tui.ui import paint
from nuke_tui.ui.paint import ACCENT, MUTED, SEVERITIES, cell, fit, joined, line, text
from nuke_tui.ui.summaries import cost_of, mode_of, unread
from nuke_tui.ui.widgets.rows import Rows

_TREND = 12


def alike(run: Summary, other: Summary) -> bool:
    return _kind(run) == _kind(other)


def _kind(run: Summary) -> tuple[str, str, bool]:
    return run["workflow"], run["scope"], mode_of(run) == "analyzers"


def _comparable(run: Summary) -> bool:
    """A run that stopped early found less, and that is no improvement."""
    return run["status"] not in ("incomplete", "interrupted", "waiting", "stopped") and not unread(run)


class RunList(Rows):
    def __init__(self) -> None:
        super().__init__()
        self.add_class("pane")
        self.border_title = "Runs"
        self.runs: dict[str, Summary] = {}
        self.marked: set[str] = set()

    @property
    def run(self) -> Summary | None:
        return self.runs.get(self.current or "")

    def show(self, runs: list[Summary]) -> None:
        self.runs = {run["run"]: run for run in runs}
        self.marked &= self.runs.keys()
        self.fill(list(self.runs))
        self.show_trend()

    def show_trend(self) -> None:
        run = self.run
        kin = [other for other in self.runs.values() if run and alike(run, other) and _comparable(other)]
        counts = [sum(other["open"].values()) for other in reversed(kin[:_TREND])]
        trend = text("open, in runs like it ") + text(paint.spark(counts), ACCENT) if len(counts) > 1 else None
        ends = f"{counts[0]} → {counts[-1]}" if trend else ""
        self.border_subtitle = joined([joined([trend, ends]), counted(len(self.runs), "run") if run else ""], " · ")

    def draw(self, key: str, width: int) -> Content:
        run, roomy = self.runs[key], width > 110
        worst = [(severity, run["open"][severity]) for severity in Severity if run["open"].get(severity)]
        total = sum(run["open"].values())
        count = "unread" if unread(run) else f"{total} open"
        detail = joined((text(f"{n} {SEVERITIES[severity][0]}", SEVERITIES[severity][1]) for severity, n in worst), " ")
        end = joined(
            [
                fit(paint.status("running" if run["live"] else run["status"]), 15),
                cell(count, 8, SEVERITIES[worst[0][0]][1] if worst else MUTED, right=True),
                fit(text(" ") + detail, 27) if roomy else None,
                cell(trail_line(run["trail"]), 18, MUTED) if roomy else None,
                cell(cost_of(run), 11, MUTED, right=True),
            ]
        )
        mark = text("◆", "$text-accent") if key in self.marked else text(" ")
        start = mark + text(f"{datetime.fromtimestamp(run['started']):%b %d %H:%M}", MUTED)
        what = joined([line(run["workflow"], "bold"), line(mode_of(run)), line(run["scope"] or key, MUTED)])
        return joined([start, fit(what, max(8, width - start.cell_length - end.cell_length - 3)), end])
