"""Sharing the open findings out among fixers, so that no two own one file."""

from collections.abc import Collection
from typing import NamedTuple

from nuke_tui.domain.findings import Finding
from nuke_tui.domain.quell.ledger import absent, blocking, track
from nuke_tui.domain.quell.records import DRIFT, Assignment, Quell
from nuke_tui.domain.state import State

_FIXERS = 4
_FINDINGS_A_FIXER = 10
_SPECIALITIES = {"security": "security", "ai": "security", "tests": "tests"} | dict.fromkeys(
    ("correctness", "errors", "performance", DRIFT), "logic"
)


class _Lot(NamedTuple):
    findings: list[Finding]
    files: set[str]


def draw_slate(state: State, cycle: int) -> list[Assignment]:
    quell = state.part(Quell)
    scope = {*state.plan.files, *quell.check.edited}
    due = [
        finding
        for finding in blocking(state)
        if finding.open and not track(state, finding).claim
        # One that is gone from the review and only waits for green gates needs no second fix.
        if not (absent(state, finding) and track(state, finding).touched)
    ]
    # Red gates, and what the change broke outside the scope, may have their cause in any file of it.
    wide = [finding for finding in due if track(state, finding).origin != "review" or scope.isdisjoint(finding.paths)]
    lots = _merged(state, _lots([finding for finding in due if finding not in wide], scope))
    if lots:
        lots[0].files.update(scope.difference(*(lot.files for lot in lots)))
    ahead = [_Lot(wide, scope)] if wide else []
    return [
        Assignment(
            name=f"{_speciality(state, lot)}-c{cycle}-{number}",
            speciality=_speciality(state, lot),
            keys=[finding.key for finding in lot.findings],
            files=sorted(lot.files),
            first=number <= len(ahead),
        )
        for number, lot in enumerate(ahead + lots, 1)
    ]


def _speciality(state: State, lot: _Lot) -> str:
    if state.part(Quell).terms.profile == "refactor":
        return "refactor"
    return _SPECIALITIES.get(min(lot.findings, key=lambda finding: finding.severity.rank).lens, "cleanup")


def _lots(findings: list[Finding], scope: Collection[str]) -> list[_Lot]:
    """Findings that share a file go together, whatever their class."""
    lots: list[_Lot] = []
    for finding in findings:
        files = {path for path in finding.paths if path in scope}
        linked = [lot for lot in lots if lot.files & files]
        if not linked:
            lots.append(_Lot([finding], files))
            continue
        linked[0].findings.append(finding)
        linked[0].files.update(files)
        for other in linked[1:]:
            _absorb(lots, linked[0], other)
    return lots


def _merged(state: State, lots: list[_Lot]) -> list[_Lot]:
    """Beyond four fixers, those of one class are joined for as long as one conversation can hold the work."""
    for lot in reversed(lots[:]):
        hosts = [
            host
            for host in lots
            if host is not lot and _speciality(state, host) == _speciality(state, lot)
            if len(host.findings) + len(lot.findings) <= _FINDINGS_A_FIXER
        ]
        if hosts and len(lots) > _FIXERS:
            _absorb(lots, min(hosts, key=lambda host: len(host.findings)), lot)
    return lots


def _absorb(lots: list[_Lot], host: _Lot, lot: _Lot) -> None:
    lots.remove(lot)
    host.findings.extend(lot.findings)
    host.files.update(lot.files)
