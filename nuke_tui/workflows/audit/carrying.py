"""Which remembered findings today's code still holds, and which of their verdicts. Blocking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from nuke_tui.domain.duplicates import identity
from nuke_tui.domain.findings import Disposition, Finding, Site, Verdict
from nuke_tui.domain.grounding import locate
from nuke_tui.domain.memory import Dismissal, Entry
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.plan import Plan
from nuke_tui.domain.text import digest, lines_of
from nuke_tui.engine.placing import in_scope, placement
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.analyzers import Analysis
from nuke_tui.repo.source import aside
from nuke_tui.workflows.audit.moves import fault_site, sightings

_OUT_OF_SCOPE = 4
_UNJUDGED = {"verdict": Verdict.UNJUDGED, "judge": "", "reason": "", "failed_question": None, "proof": None}


def where(plan: Plan) -> str:
    return f"{plan.scope}@{plan.base or ''}"


def files_hash(ground: Ground, finding: Finding) -> str:
    return digest(*(ground.source.texts.get(path, "") for path in finding.paths))


@dataclass
class Carrier:
    plan: Plan
    ground: Ground
    dismissals: Sequence[Dismissal]

    @cached_property
    def _packs(self) -> set[str]:
        return set(self.plan.pack_hashes.values())

    def _same_audit(self, version: Entry) -> bool:
        """A change keeps its packs when it is staged, committed or rebased, though its scope gets another name."""
        return version.where == where(self.plan) or self._from_these_packs(version)

    def _from_these_packs(self, version: Entry) -> bool:
        return not self._packs.isdisjoint(version.packs)

    def concerns(self, entry: Entry) -> bool:
        return any(self._same_audit(one) or any(map(self.ground.spans_of, one.finding.paths)) for one in entry.versions)

    def carry(self, entries: Iterable[Entry], analysis: Analysis) -> list[tuple[Entry, Finding]]:
        """Each entry that the code still holds, with its finding as it stands today."""
        reported = {identity(one) for found in analysis.candidates.values() for one in found}
        found: dict[object, tuple[Entry, Finding]] = {}
        vacated: set[str] = set()
        for entry in sorted(entries, key=lambda entry: not entry.present):
            version, finding = self._latest_that_fits(entry)
            if finding and (identity(finding) in reported or not set(finding.authors) <= analysis.candidates.keys()):
                found.setdefault(identity(finding), (version, finding))
            elif entry.present and not entry.finding.duplicate:
                vacated.update(entry.finding.paths)
        # A duplicate was rejected only because another entry stood for it, and that one may be gone.
        return [(one, _reopened(f) if f.duplicate and f.path in vacated else f) for one, f in found.values()]

    def _latest_that_fits(self, entry: Entry) -> tuple[Entry, Finding | None]:
        """After a revert or a switch of branch, that is the version which was judged on these very files."""
        versions = sorted(entry.versions, key=lambda one: one.files != files_hash(self.ground, one.finding))
        own = next(filter(self._same_audit, versions), None)
        overturned = any(one.finding.verdict is Verdict.CONFIRMED for one in versions)
        for version in versions:
            if finding := self._placed(version, own):
                return version, finding if self._holds(version, finding, own, overturned) else _reopened(finding)
        return entry, None

    def _placed(self, version: Entry, own: Entry | None) -> Finding | None:
        """`own` is the version that an audit of this scope, or of this change, left."""
        old, ground = version.finding, self.ground
        same_change = own is not None and version.files == files_hash(ground, old)
        now = [fault_site(ground, old), *(next(iter(sightings(ground, site)), None) for site in old.sites[1:])]
        # A site may be a line that the change under review removed. It stays one while that change is the same.
        sites = [
            new or (s if same_change and self._in_base(s) else None) for new, s in zip(now, old.sites, strict=True)
        ]
        if sites[0] is None:
            return None
        kept = {
            "sites": list(filter(None, sites)),
            "older": own.finding.older if own else None,
            "proof": old.proof if old.proof and old.proof.tried else None,
        }
        finding = old.model_copy(update=kept | {"decision": None, "labels": [], "round": 0 if version.settled else 1})
        finding = finding.model_copy(update=placement(ground, finding))
        if own and self._from_these_packs(own):
            return finding
        # A file that the change deletes is in scope with its last text, but takes its old faults with it.
        if (change := ground.survey.changes.get(finding.path)) and change.status == "deleted":
            return None
        return finding if in_scope(ground, finding) or (own and own.outside) else None

    def _in_base(self, site: Site) -> bool:
        return bool(locate(site.quote, lines_of(self.ground.source.texts.get(aside("base", site.path), "")), site.line))

    def _holds(self, version: Entry, finding: Finding, own: Entry | None, overturned: bool) -> bool:
        old, same_files = version.finding, version.files == files_hash(self.ground, finding)
        if not old.judge:
            # Where no skeptic sees minor entries, one stays in the ledger, so that auditors are told of it.
            unchecked = not (old.severity.serious or Mode(self.plan.mode).rules.minor_skeptic)
            return unchecked and old.verdict is Verdict.UNVERIFIED
        if old.verdict is Verdict.REJECTED:
            same_code = finding.code == old.code and len(finding.sites) == len(old.sites)
            # What cured a confirmed fault may stand anywhere in its files, and may have been taken out again.
            still_cured = same_files or not overturned
            return same_code and still_cured and (old.failed_question != _OUT_OF_SCOPE or self._same_audit(version))
        if any(one.covers(finding) and one.disposition is not Disposition.OPEN for one in self.dismissals):
            return True
        # A fault can be cured anywhere in its files, and one outside the scope by any edit to what caused it.
        return same_files and (in_scope(self.ground, finding) or bool(own and self._packs.issuperset(own.packs)))


def _reopened(finding: Finding) -> Finding:
    """Should a rejected one be confirmed now, that is news of the first round, and is followed up."""
    return finding.model_copy(update=_UNJUDGED | ({"round": 1} if finding.verdict is Verdict.REJECTED else {}))
