"""Beginning an audit from what earlier ones read, found and decided."""

import asyncio
from collections.abc import Iterable

from nuke_tui.domain.duplicates import identity
from nuke_tui.domain.events.ledger import CandidatesFiled, Decided
from nuke_tui.domain.findings import Finding, Site, Verdict, numbered
from nuke_tui.domain.grounding import locate
from nuke_tui.domain.memory import Dismissal, Entry, Settlement
from nuke_tui.domain.plan import Plan
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import Task
from nuke_tui.domain.text import digest, lines_of
from nuke_tui.engine.placing import in_scope, placement
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.source import aside
from nuke_tui.workflows.audit.reuse import Past, hasher, read_past, recallable, settlement_key

_OUT_OF_SCOPE = 4
_UNJUDGED = {"verdict": Verdict.UNJUDGED, "judge": "", "reason": "", "failed_question": None, "proof": None}


class Recall(Record):
    first: bool = True
    """Whether there is no earlier audit to compare with."""
    readings: list[tuple[str, str]] = []
    settled: dict[str, Settlement] = {}
    """The packs that no round has to read, by id."""
    carried: dict[str, str] = {}
    """For the key of each finding that was taken over, its entry's uid."""
    known: list[str] = []
    """The uids of the entries that the latest audit of their place held."""
    tasks: list[Task] = []
    dismissals: list[Dismissal] = []


def where(plan: Plan) -> str:
    return f"{plan.scope}@{plan.base or ''}"


def files_hash(ground: Ground, finding: Finding) -> str:
    return digest(*(ground.source.texts.get(path, "") for path in finding.paths))


async def recall(run: Run, ground: Ground, fresh: bool) -> Recall:
    """Fill the ledger with the remembered findings that the code still holds. Under `fresh`, only decisions stay."""
    if done := run.steps.get("recall", Recall):
        return done
    plan, past = run.state.plan, await read_past(run.root)
    if past.trouble:
        run.note(past.trouble)
    # A person's own decision comes after the team's, and so wins.
    dismissals = list({one.subject: one for one in (*ground.survey.dismissals, *past.dismissals.values())}.values())
    result = Recall(
        first=not (past.entries or past.readings),
        dismissals=dismissals,
        known=[uid for uid, entry in past.entries.items() if entry.present],
    )
    if plan.models and not fresh:
        nearby = [
            e for e in past.entries.values() if e.where == where(plan) or any(map(ground.spans_of, e.finding.paths))
        ]
        await ground.source.load(path for entry in nearby for path in entry.finding.paths)
        findings, result = await asyncio.to_thread(_take_over, plan, ground, past, nearby, result)
        run.emit(CandidatesFiled(round=0, findings=findings))
    run.steps.put("recall", result)
    return result


def _take_over(
    plan: Plan, ground: Ground, past: Past, entries: list[Entry], recalled: Recall
) -> tuple[list[Finding], Recall]:
    readings = recallable(plan, past, hasher(ground.survey.terrain.hashes, ground.source.tree))
    done = set(readings)
    changed = {pack for seat in plan.wave.seats for pack in seat.packs if (seat.name, pack) not in done}
    settled = {
        pack.id: settlement
        for pack in plan.wave.packs
        if pack.id not in changed and (settlement := past.settlements.get(settlement_key(plan, pack.id)))
        if settlement.converged or settlement.round_cap >= plan.round_cap
    }

    found: dict[object, tuple[Entry, Finding]] = {}
    for entry in sorted(entries, key=lambda entry: not entry.present):
        if finding := _here_and_now(plan, ground, entry, recalled.dismissals):
            found.setdefault(identity(finding), (entry, finding))
    findings, carried, tasks = _renumbered([finding for _, finding in found.values()]), {}, []
    unchanged = {}
    for (entry, _), finding in zip(found.values(), findings, strict=True):
        carried[finding.key] = entry.uid
        if finding.id == entry.finding.id and finding.verdict is Verdict.CONFIRMED:
            unchanged[finding.id] = entry.task
    for task in unchanged.values():
        if task and task not in tasks and all(unchanged.get(name) == task for name in task.findings):
            tasks.append(task)
    update = {"readings": readings, "settled": settled, "carried": carried, "tasks": tasks}
    return findings, recalled.model_copy(update=update)


def _here_and_now(plan: Plan, ground: Ground, entry: Entry, dismissals: list[Dismissal]) -> Finding | None:
    """The entry's finding in today's code, with its verdict if that still holds. None when the code has gone."""
    old, same_scope = entry.finding, entry.where == where(plan)
    sites = [_site_now(ground, site, same_scope and entry.files == files_hash(ground, old)) for site in old.sites]
    if sites[0] is None:
        return None
    kept = {"sites": list(filter(None, sites)), "older": old.older if same_scope else None}
    finding = old.model_copy(update=kept | {"decision": None, "labels": [], "round": 0 if entry.settled else 1})
    finding = finding.model_copy(update=placement(ground, finding))
    # A short quote can turn up again in other code, which the finding was never about.
    if finding.symbol != old.symbol or not (same_scope or in_scope(ground, finding)):
        return None
    if old.verdict is Verdict.REJECTED:
        holds = finding.code == old.code and None not in sites and (same_scope or old.failed_question != _OUT_OF_SCOPE)
    else:
        # A fault can be cured anywhere in its files, so any edit there is a reason to ask again.
        holds = entry.files == files_hash(ground, finding) or any(one.covers(finding) for one in dismissals)
    return finding if holds and old.judge else finding.model_copy(update=_UNJUDGED)


def _site_now(ground: Ground, site: Site, same_change: bool) -> Site | None:
    texts = ground.source.texts
    if site.path not in texts:
        return None
    if place := locate(site.quote, ground.source.lines(site.path), site.line):
        return site.model_copy(update={"line": place[0]})
    # A site may be a line that the change under review removed. It stays one while that change is the same.
    base = lines_of(texts.get(aside("base", site.path), ""))
    return site if same_change and locate(site.quote, base, site.line) else None


def _renumbered(findings: Iterable[Finding]) -> list[Finding]:
    """Each keeps the id that people know it by, unless another scope's audit gave the same to a different one."""
    findings = list(findings)
    highest = max((int(finding.id[2:]) for finding in findings), default=0)
    taken: set[str] = set()
    result = []
    for number, finding in enumerate(findings, 1):
        key, name = numbered("C", number), finding.id
        if name in taken:
            name = numbered(name[0], highest := highest + 1)
        taken.add(name)
        waiting = finding.verdict is Verdict.UNJUDGED
        was = name if waiting and not name.startswith("C") else ""
        result.append(finding.model_copy(update={"key": key, "id": key if waiting else name, "was": was}))
    return result


def apply_dismissals(run: Run, recalled: Recall) -> None:
    """Give earlier decisions to the findings that they cover, once: a person may take one back in this run."""
    by_path: dict[str, list[Dismissal]] = {}
    for dismissal in reversed(recalled.dismissals):
        by_path.setdefault(dismissal.path, []).append(dismissal)
    for finding in list(run.state.findings.values()):
        covering = [one for one in by_path.get(finding.path, ()) if one.covers(finding)]
        if covering and finding.key not in run.state.decided:
            exact = next((one for one in covering if one.title == finding.title), covering[0])
            run.emit(Decided(key=finding.key, decision=exact.decision))
