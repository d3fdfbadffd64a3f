"""A finding in full: its code, trace, verdict, proof and fix."""

from collections.abc import Mapping

from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.resources import table
from nuke_tui.store.log import StoreError
from nuke_tui.ui import code
from nuke_tui.ui.paint import ACCENT, GOOD, MUTED, SEVERITIES, WARN, joined, line, text
from nuke_tui.ui.session import Session
from nuke_tui.ui.widgets.sheet import Row, heading, labelled

Sources = Mapping[str, str | None]
_MOST_SITES = 8


async def sources_of(session: Session, finding: Finding) -> Sources:
    """The text that the run read, which may no longer be what is on disk."""
    try:
        return {path: await (await session.archive()).file(path) for path in finding.paths[:_MOST_SITES]}
    except (StoreError, ValueError):
        # A log that closes under a query raises the latter. The quotes alone will do.
        return {}


def headline(finding: Finding) -> list[Row]:
    facts = [
        text(finding.severity, SEVERITIES[finding.severity][1]),
        line(finding.lens),
        text(
            "duplicate" if finding.duplicate else finding.verdict,
            GOOD if finding.verdict is Verdict.CONFIRMED else WARN,
        ),
        text("older than the change", MUTED) if finding.older else None,
        *(line(label, "$text-accent") for label in finding.labels),
    ]
    return [Row(line(finding.title, "bold")), Row(joined(facts, " · "))]


def cited_code(finding: Finding, sources: Sources, around: int) -> list[Row]:
    rows = []
    for at, site in enumerate(finding.sites[:_MOST_SITES]):
        symbol = line(f"in {finding.symbol}", MUTED) if finding.symbol and not at else None
        rows += [Row(), Row(joined([line(site.place, ACCENT), symbol]))]
        rows += code.excerpt(site, sources.get(site.path), 1 if at else around)
    return rows + [Row(line(site.place, ACCENT)) for site in finding.sites[_MOST_SITES:]]


def finding_sheet(finding: Finding, sources: Sources, stale: bool) -> list[Row]:
    rows = headline(finding)
    if decision := finding.decision:
        why = f": {decision.why}" if decision.why else ""
        rows.append(Row(text(decision.disposition, f"bold {GOOD}") + text(f" by {decision.by}{why}")))
    if stale:
        rows.append(Row(text("Stale: this code has changed since it was read.", WARN)))
    rows += cited_code(finding, sources, 4)
    rows += [*heading("Why it matters"), Row(text(finding.justification)), *heading("Trace")]
    rows += [Row(text(step), text(f"{number}. ", MUTED)) for number, step in enumerate(finding.trace, 1)]
    rows += [*heading("Fix"), Row(text(finding.fix)), *heading("Verdict"), *labelled(_verdict(finding))]
    if proof := finding.proof:
        rows += [*heading(f"Proof: {proof.result}"), *([Row(text(proof.why))] if proof.why else [])]
        rows += code.listing(proof.script, proof.filename) if proof.script else []
        rows += [Row(text("Its output", MUTED)), *code.listing(proof.output, "output.txt")] if proof.output else []
    if receipt := finding.receipt:
        rows += [
            *heading("The fix that was rolled back" if receipt.problems else "The fix that was made"),
            *code.diff(receipt.diff),
            Row(),
            *labelled(row for row in receipt.rows if "\n" not in row[1]),
        ]
        for label, output in receipt.rows:
            rows += [Row(), Row(text(label, MUTED)), *code.listing(output, "output.txt")] if "\n" in output else []
    return rows


def _verdict(finding: Finding) -> list[tuple[str, str]]:
    questions = dict(enumerate(table("questions")["questions"], 1))
    failed = f" as {questions[finding.failed_question]}" if finding.failed_question in questions else ""
    pairs = [
        ("Ruling", f"{finding.verdict}{failed}{f' by {finding.judge}' if finding.judge else ''}"),
        ("Reason", finding.reason),
        ("Against", finding.refutation),
        (
            "Found by",
            f"{', '.join(finding.authors)} in {f'round {finding.round}' if finding.round else 'an earlier reading'}",
        ),
    ]
    return [pair for pair in pairs if pair[1]]
