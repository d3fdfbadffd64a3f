"""Knowing a finding again after its lines have moved and its words have changed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nuke_tui.domain.changes import Hunk
from nuke_tui.domain.duplicates import fingerprint, likeness
from nuke_tui.domain.findings import Candidate, Disposition, Finding, Site
from nuke_tui.domain.grounding import occurrences
from nuke_tui.domain.quell.records import DRIFT

_ALIKE, _RELATED = 0.5, 0.3


class Sighting(NamedTuple):
    """One engine's report of one fault."""

    engine: str
    candidate: Candidate
    symbol: str
    code: str = ""

    def as_finding(self, key: str, cycle: int) -> Finding:
        return Finding(
            **dict(self.candidate),
            key=key,
            id=key,
            round=cycle,
            authors=[self.engine],
            symbol=self.symbol,
            code=self.code,
            fingerprint=fingerprint(self.candidate, self.symbol),
        )


def moved(line: int, hunks: Iterable[Hunk]) -> int:
    """Where a line is after the change. One that was replaced or removed goes to where its hunk begins."""
    shift = 0
    for hunk in hunks:
        if hunk.old_start < line <= hunk.old_end:
            return max(1, min(hunk.new_start + line - hunk.old_start, hunk.new_end))
        if hunk.old_end < line:
            shift = hunk.new_end - hunk.old_end
    return line + shift


def disturbed(start: int, end: int, hunks: Iterable[Hunk], old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the change did more to these lines than add or remove blank ones."""
    for hunk in hunks:
        before, after = old[hunk.old_start : hunk.old_end], new[hunk.new_start : hunk.new_end]
        if _code(before) == _code(after):
            continue
        # Lines that are added right below belong to them only if they are indented further than the first.
        below = not before and hunk.old_start == end and _indent(after[0]) > _indent(old[start - 1])
        if below or (hunk.old_start < end and hunk.old_end >= start):
            return True
    return False


def _code(lines: Sequence[str]) -> list[str]:
    return [line.rstrip() for line in lines if line.strip()]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0


def _same_quote(one: Site, other: Site) -> bool:
    return one.path == other.path and bool(occurrences(one.quote, other.quote) or occurrences(other.quote, one.quote))


def affinity(report: Finding, entry: Finding) -> float:
    """How surely a report is of this entry's fault. 0 says that it is not."""
    if (report.lens == DRIFT) != (entry.lens == DRIFT):
        return 0
    words, same_lens = likeness(report.title, entry.title), report.lens == entry.lens
    same_symbol = (report.path, report.symbol) == (entry.path, entry.symbol)
    quoted = [one.line == other.line for one in report.sites for other in entry.sites if _same_quote(one, other)]
    # A line that recurs in a file is the entry's own code only where the entry stands.
    same_code = any(quoted) or (bool(quoted) and same_symbol and (bool(entry.symbol) or words >= _RELATED))
    if report.fingerprint == entry.fingerprint:
        score = 4.0
    elif same_code and (same_lens or words >= _RELATED):
        score = 2.0
    elif same_symbol and entry.symbol and same_lens and words >= _ALIKE and entry.disposition is not Disposition.FIXED:
        score = 1.0
    else:
        return 0
    return score + words + 0.5 * same_code + 0.1 / (1 + abs(report.line - entry.line))


def pair(reports: Sequence[Finding], known: Sequence[Finding]) -> dict[int, Finding]:
    """The entry for each of one engine's reports, by position. Two reports are two faults, so never meet one."""
    by_path: dict[str, dict[str, Finding]] = {}
    for entry in known:
        for path in entry.paths:
            by_path.setdefault(path, {})[entry.key] = entry
    scored = [
        (score, at, entry)
        for at, report in enumerate(reports)
        for path in report.paths
        for entry in by_path.get(path, {}).values()
        if (score := affinity(report, entry))
    ]
    pairs: dict[int, Finding] = {}
    taken = set()
    for _, at, entry in sorted(scored, key=lambda one: -one[0]):
        if at not in pairs and entry.key not in taken:
            pairs[at] = entry
            taken.add(entry.key)
    return pairs
