"""Two runs side by side: what is new, what is gone and what persists."""

from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content

from nuke_tui.domain.comparison import compare
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.state import State
from nuke_tui.exports.overview import Overview
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.paint import BAD, GOOD, WARN, joined, line, text
from nuke_tui.ui.panes.ledger import finding_line
from nuke_tui.ui.screens.base import Page
from nuke_tui.ui.widgets.key_bar import KeyBar
from nuke_tui.ui.widgets.rows import Heading, Rows
from nuke_tui.ui.widgets.sheet import Row, Sheet
from nuke_tui.ui.widgets.title_bar import TitleBar

_LOOKS = {"new": ("+", BAD), "gone": ("−", GOOD), "persisting": ("=", WARN)}


class _Changes(Rows):
    findings: dict[str, tuple[str, Finding]]

    def draw(self, key: str, width: int) -> Content:
        kind, finding = self.findings[key]
        return joined([text(*_LOOKS[kind]), finding_line(finding, width - 3)])


class ComparisonScreen(Page):
    BINDINGS = bindings("ledger.open", "app.back", back="back")

    def __init__(self, old: tuple[Path, State], new: tuple[Path, State]) -> None:
        super().__init__()
        self._old, self._new = old, new
        self._title_bar, self._changes = TitleBar(), _Changes()

    def compose(self) -> ComposeResult:
        (folder, state), rows = self._new, []
        if not Overview(state).whole:
            rows.append(Row(line(f"{folder.name} did not finish: what is gone may only have gone unread.", WARN)))
        elif state.analyzers_only and not self._old[1].analyzers_only:
            rows.append(Row(line(f"No model read the code in {folder.name}: what is gone may still be there.", WARN)))
        elif state.workflow != self._old[1].workflow:
            rows.append(Row(line("The runs looked for different things: what is gone may still be there.", WARN)))
        yield self._title_bar
        yield Sheet(rows, id="notice")
        yield self._changes.add_class("pane")
        yield KeyBar()

    def on_mount(self) -> None:
        result = compare(self._old[1], self._new[1])._asdict()
        changes = self._changes
        changes.findings, changes.empty = {}, "Neither run has a finding."
        entries: list[str | Heading] = []
        for kind in _LOOKS:
            found = {f"{kind} {finding.key}": (kind, finding) for finding in ranked(result[kind])}
            changes.findings |= found
            entries += [Heading(f"{kind.capitalize()} ({len(found)})"), *found] if found else []
        changes.border_title = line(f"{self._old[0].name} → {self._new[0].name}")
        changes.fill(entries)
        counts = (text(f"{len(result[kind])} {kind}", style) for kind, (_, style) in _LOOKS.items())
        self._title_bar.show(text("compare", "bold"), joined(counts, " · "))
        self.set_focus(changes)

    def on_rows_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        if key := self._changes.current:
            kind, finding = self._changes.findings[key]
            app_of(self).attempt(app_of(self).show_run((self._old if kind == "gone" else self._new)[0], finding.key))
