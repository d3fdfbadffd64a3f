"""The Ledger: one line for each finding."""

from textual.content import Content

from nuke_tui.domain.coverage import coverage
from nuke_tui.domain.findings import Disposition, Finding, Verdict
from nuke_tui.domain.measure import Measure
from nuke_tui.ui.paint import GOOD, MUTED, SEVERITIES, WARN, cell, fit, joined, line, tail, text
from nuke_tui.ui.session import Session
from nuke_tui.ui.sifting import Sieve, Sifter
from nuke_tui.ui.widgets.rows import Rows

_TAGS = {
    Disposition.FIXED: ("✓ fixed", GOOD),
    Disposition.FALSE_POSITIVE: ("✗ false", MUTED),
    Disposition.WONTFIX: ("– wontfix", MUTED),
    Disposition.DEFERRED: ("→ deferred", WARN),
    Disposition.BELOW_FLOOR: ("below floor", MUTED),
    Disposition.FROZEN: ("■ frozen", WARN),
}


def _places(finding: Finding) -> tuple[str, str]:
    place = finding.sites[0].place
    return place, place.rpartition("/")[2]


def finding_line(
    finding: Finding, width: int, *, stale: bool = False, id_width: int = 5, longest: tuple[int, int] = (40, 40)
) -> Content:
    """`longest` is the most that a place in the list needs, with its folders and without."""
    label, style = SEVERITIES[finding.severity]
    quiet = "" if finding.open else MUTED
    most = min(40, max(12, width * 2 // 7))
    short = longest[0] > most
    place_width = min(most, longest[short])
    place = tail(_places(finding)[short], place_width)
    start = joined(
        [
            cell(finding.id, id_width, quiet),
            cell(label, 4, quiet or style),
            cell(finding.lens, 12, MUTED) if width > 100 else None,
            cell(place, place_width, MUTED) if width > 44 else None,
        ]
    )
    tag = _tag(finding, stale)
    room = width - start.cell_length - 1 - (tag.cell_length + 1 if tag else 0)
    return joined([start, fit(line(finding.title, quiet), room), tag])


def _tag(finding: Finding, stale: bool) -> Content:
    if not finding.open:
        if finding.decision:
            return text(*_TAGS[finding.disposition])
        return text("duplicate" if finding.duplicate else "rejected", MUTED)
    if stale:
        return text("stale", WARN)
    if finding.proof and finding.proof.result == "reproduced":
        return text("reproduced", GOOD)
    if finding.verdict is Verdict.UNJUDGED:
        return text("unjudged", MUTED)
    return line(finding.labels[0][:14], "$text-accent") if finding.labels else Content()


class Ledger(Rows):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.add_class("pane")
        self.border_title = "3 Ledger"
        self.session = session
        self.sieve = Sieve()
        self.marked: set[str] = set()
        self.stale: frozenset[str] = frozenset()
        self._drawn: tuple[object, ...] = ()
        self._sifter, self._place_lengths = Sifter(), Measure(lambda finding: tuple(map(len, _places(finding))))
        self._open, self._openness = 0, Measure(lambda finding: finding.open)
        self._id_width, self._longest, self._subtitle = 5, (0, 0), ""

    @property
    def finding(self) -> Finding | None:
        return self.session.state.findings.get(self.current or "")

    @property
    def targets(self) -> list[Finding]:
        """What a key acts on: the marked findings that are in view, or else the one under the cursor."""
        marked = [self.session.state.findings[key] for key in self.keys if key in self.marked] if self.marked else []
        return marked or ([self.finding] if self.finding else [])

    def sync(self) -> None:
        state, sieve = self.session.state, self.sieve
        self.empty = self._why_empty()
        if (now := (sieve, self.stale, len(state.revisions))) != self._drawn:
            self._drawn = now
            self._id_width = max(5, 2 + len(str(max(state.issued.values(), default=0))))
            whole, short = zip((0, 0), *set(self._place_lengths(state).values()), strict=True)
            self._longest = max(whole), max(short)
            self._open = sum(self._openness(state).values())
            self.fill(self._sifter.entries(sieve, state, self.stale))
            self._leave_a_rejected_finding()
        elif not self.entries:
            self.refresh()
        opened = f"{self._open:,} open of " if self._open < len(state.findings) else ""
        shown = f"{len(self.keys):,} of " if sieve.query else opened
        facts = [
            f"/{sieve.query}" if sieve.query else "",
            f"by {sieve.sort}" if sieve.sort != "importance" else "",
            f"{len(self.marked):,} marked" if self.marked else "",
            f"{shown}{len(state.findings):,}" if state.findings else "",
        ]
        if (subtitle := " · ".join(filter(None, facts))) != self._subtitle:
            self._subtitle, self.border_subtitle = subtitle, line(subtitle)

    def _leave_a_rejected_finding(self) -> None:
        """A cursor that nobody has placed sits on whatever came first, and must not sink with it once rejected."""
        if not self.steered and (finding := self.finding) and finding.verdict is Verdict.REJECTED:
            self.action_first()
            self.steered = False

    def _why_empty(self) -> str:
        state = self.session.state
        if state.findings:
            return "No finding fits the filter."
        if self.session.live:
            return "Nothing yet. Findings arrive after each wave."
        if not state.status.finished:
            return "No findings, but the run did not finish: this is not a clean result."
        if state.plan.wave.seats and not coverage(state).read:
            return "No findings, but nothing was read."
        return "The analyzers found nothing. No model read the code." if state.analyzers_only else "No findings."

    def draw(self, key: str, width: int) -> Content:
        finding = self.session.state.findings[key]
        mark = text("◆", "$text-accent") if key in self.marked else Content(" ")
        return mark + finding_line(
            finding, width - 2, stale=key in self.stale, id_width=self._id_width, longest=self._longest
        )
