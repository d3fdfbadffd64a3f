"""What the conflict screen draws. Parts are held, not looked up, since a drawing can outlast the screen."""

import asyncio
from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from nuke_tui.domain.conflicts import Choice
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.sweep.collection import Halt
from nuke_tui.domain.sweep.tasks import worker_name
from nuke_tui.domain.text import one_line
from nuke_tui.repo.merging import BASE, OURS, THEIRS
from nuke_tui.ui.conflict.resolution import Resolution
from nuke_tui.ui.conflict.sides import Fix, changes_text, fixed_by, side_text

CHOICES: dict[int, Choice] = {OURS: "ours", THEIRS: "theirs"}
_MOST_MARKS = 30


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
        self._fixes, self._lines = Static(classes="fixes", markup=False), Static(markup=False)

    def compose(self) -> ComposeResult:
        yield from (self._fixes, self._lines)

    def show(self, name: str, findings: Sequence[Finding], lines: Text, *, picked: bool, pointed: bool) -> None:
        self.border_title = Text(f"{'▶ ' if pointed else ''}{name}{' ✓ kept' if picked else ''}")
        self.set_class(pointed, "pointed").set_class(picked, "picked")
        self._fixes.display = bool(findings)
        self._fixes.update("\n".join(f"fixes {one.id} {one.severity}: {one_line(one.title, 150)}" for one in findings))
        self._lines.update(lines)
        self.scroll_home(animate=False)


class Board(Vertical):
    DEFAULT_CSS = """
    Board #heading { height: 1; padding: 0 1; background: $panel; text-wrap: nowrap; text-overflow: ellipsis; }
    Board #remark { height: auto; max-height: 3; padding: 0 1; }
    Board #remark.refusal { color: $text-warning; text-style: bold; }
    """

    def __init__(self, halt: Halt, ledger: Mapping[str, Finding]) -> None:
        super().__init__()
        self._ledger = ledger
        incoming, others = worker_name(halt.agent), ", ".join(map(worker_name, halt.others)) or "the combined branch"
        self._heading = f"Merging {incoming}"
        self._names = {OURS: f"{others} (merged)", BASE: "base", THEIRS: f"{incoming} (incoming)"}
        self._top = Static(self._heading, id="heading", markup=False)
        self._sides = list(map(Side, self._names))
        self._remark = Static("Replaying the merge…", id="remark", markup=False)

    def compose(self) -> ComposeResult:
        yield from (self._top, *self._sides, self._remark)

    def remark(self, refusal: str, left: int) -> None:
        decided = "Every conflict is decided. Continue to commit the merge."
        words = refusal or (f"{left} to decide. The page keys scroll." if left else decided)
        self._remark.set_class(bool(refusal), "refusal").update(words)

    async def show(self, resolution: Resolution, fixes: list[Fix], stop: int, pointed: int) -> None:
        stops = resolution.stops
        file, at = stops[stop]
        sheet = resolution.sheets[file]
        marks = "".join("✓" if resolution.sheets[f].settled(a) else "○" for f, a in stops[:_MOST_MARKS])
        place = f" · conflict {stop + 1} of {len(stops)} {marks} · {one_line(sheet.path)}"
        self._top.update(Text.assemble((self._heading, "bold"), place))

        context = max(1, (self.app.size.height - 18) // 8)
        for side in self._sides:
            stage = side.stage
            if sheet.edited and stage == BASE:
                base = sheet.conflict.versions.get(BASE)
                text = await asyncio.to_thread(changes_text, base.content if base else b"", sheet.found or b"")
                side.show("your edit, against the base", [], text, picked=not sheet.marked, pointed=False)
            else:
                text = await asyncio.to_thread(side_text, sheet, at, stage, context)
                findings = [self._ledger[key] for key in fixed_by(fixes, sheet, at, stage)]
                picked = stage != BASE and sheet.picks[at] in (CHOICES[stage], "both")
                side.show(self._names[stage], findings, text, picked=picked, pointed=stage == pointed)
