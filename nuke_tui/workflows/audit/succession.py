"""How an audit's ledger follows on from the memory: which findings are new, persisting and gone."""

from dataclasses import dataclass
from uuid import uuid4

from nuke_tui.domain.comparison import NEW, PERSISTING, pair_up, standing
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.memory import Entry
from nuke_tui.domain.state import State
from nuke_tui.engine.placing import in_scope
from nuke_tui.engine.survey import Ground
from nuke_tui.workflows.audit.carrying import where
from nuke_tui.workflows.audit.moves import fault_site
from nuke_tui.workflows.audit.recall import Recall


@dataclass
class Succession:
    uids: dict[str, str]
    """For each finding's key, the entry that it continues, or a new one."""
    absent: list[Entry]
    """The entries that this audit would have held, were they still there."""
    labels: dict[str, str]
    """By key, for the findings that were not rejected."""
    gone: list[Finding]


def succession(state: State, ground: Ground, recalled: Recall, entries: dict[str, Entry], whole: bool) -> Succession:
    """Blocking. An audit that is not `whole` cannot tell that anything is absent."""
    uids = _uids(state, recalled, entries)
    held = set(uids.values())
    absent = [e for uid, e in entries.items() if whole and uid not in held and _looked_at(state, ground, e)]
    known = {uid: entries[uid].finding for uid in recalled.known if uid in entries and entries[uid].present}
    stood = {uid: finding for uid, finding in known.items() if finding.verdict is not Verdict.REJECTED}

    def label(finding: Finding) -> str:
        # Analyzers alone know of no rejection, and would call such a finding new every time.
        before = (stood if state.plan.models else known).get(uids[finding.key])
        # A minor entry stops no one, so a gate must hear of it when it turns serious.
        turned = state.plan.models and before and finding.severity.serious and not before.severity.serious
        return PERSISTING if before and not turned else NEW

    cured = [uids[finding.key] for finding in state.with_verdict(Verdict.REJECTED)]
    return Succession(
        uids=uids,
        absent=absent,
        labels={finding.key: label(finding) for finding in standing(state.findings.values())},
        gone=[stood[uid] for uid in (*(entry.uid for entry in absent), *cured) if uid in stood],
    )


def _uids(state: State, recalled: Recall, entries: dict[str, Entry]) -> dict[str, str]:
    taken = set(recalled.carried.values())
    others = [entry.renamed(recalled.renamed) for uid, entry in entries.items() if uid not in taken]
    uids = dict(recalled.carried)
    # The previous audit's entries have the first claim, or one of them would be gone beside its own return.
    for present in (True, False):
        earlier = [entry for entry in others if entry.present is present]
        found = [finding for key, finding in state.findings.items() if key not in uids]
        pairs = pair_up([entry.finding for entry in earlier], found)
        uids |= {found[now].key: earlier[then].uid for now, then in pairs.items()}
    return {key: uids.get(key) or uuid4().hex for key in state.findings}


def _looked_at(state: State, ground: Ground, entry: Entry) -> bool:
    plan, finding, same_scope = state.plan, entry.finding, entry.where == where(state.plan)
    if not plan.models and not finding.by_analyzer:
        return False
    if finding.by_analyzer and not same_scope and not set(finding.paths) <= plan.files.keys():
        return False
    if in_scope(ground, finding) or (not ground.survey.changes and finding.path in plan.files):
        return True
    # A diff may have moved on to other code, and left the fault standing.
    return same_scope and (entry.outside or fault_site(ground, finding) is None)
