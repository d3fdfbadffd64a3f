"""One side of a conflict, framed."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from nuke_tui.domain.findings import Finding
from nuke_tui.domain.text import one_line


class Side(VerticalScroll, can_focus=False):
    DEFAULT_CSS = """
    Side { height: 1fr; border: round $foreground 40%; border-title-color: $foreground; padding: 0 1; }
    Side.pointed { border: heavy $primary; border-title-style: bold; }
    Side.picked { border-title-color: $text-success; }
    Side > .fixes { color: $text-primary; }
    """

    def __init__(self, stage: int) -> None:
        super().__init__()
        self.stage = stage

    def compose(self) -> ComposeResult:
        yield Static(classes="fixes", markup=False)
        yield Static(classes="lines", markup=False)

    def show(self, name: str, findings: Sequence[Finding], lines: Text, *, picked: bool, pointed: bool) -> None:
        self.border_title = Text(f"{'▶ ' if pointed else ''}{name}{' ✓ kept' if picked else ''}")
        self.set_class(pointed, "pointed").set_class(picked, "picked")
        fixes = self.query_one(".fixes", Static)
        fixes.display = bool(findings)
        fixes.update("\n".join(f"fixes {one.id} {one.severity}: {one_line(one.title, 150)}" for one in findings))
        self.query_one(".lines", Static).update(lines)
        self.scroll_home(animate=False)
