"""A plan and a run's result in words, for the screen, the terminal and the reports alike."""

from collections import Counter
from collections.abc import Iterable

from nuke_tui.domain.comparison import NEW, PERSISTING
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.plan import Estimate, Plan
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State
from nuke_tui.domain.text import amount, counted, duration, money, some
from nuke_tui.domain.usage import Usage


def size_of(plan: Plan) -> str:
    lines = f"{plan.lines / 1000:,.1f} KLOC" if plan.lines >= 1000 else counted(plan.lines, "line")
    return f"{counted(len(plan.files), 'file')} · {lines}"


def cost_band(estimate: Estimate) -> str:
    price = "–".join(map(money, estimate.usd)) if estimate.usd else "price unknown"
    return f"{'–'.join(map(amount, estimate.tokens))} tokens · {price}"


def plan_rows(plan: Plan) -> list[tuple[str, str]]:
    """The plan as labelled lines. An empty label continues the one above."""
    stack, reasons = plan.stack, Counter(entry.why for entry in plan.excluded)
    against = f" (against {plan.base[:10]})" if plan.base else ""
    sections = {
        "Scope": [f"{plan.scope}{against}" + (f" · {size_of(plan)}" if plan.files else "")],
        "Excluded": [", ".join(f"{count} {why}" for why, count in reasons.most_common())],
        "Stack": [" · ".join(filter(None, (some(stack.languages), some(stack.surfaces, 8))))],
        "Gates": [
            *(f"{gate.prefix} {'; '.join(gate.checks.values())}" for gate in stack.gates[:4]),
            f"and {len(stack.gates) - 4} more" if len(stack.gates) > 4 else "",
            f"none for {some(stack.gateless)}" if stack.gateless else "",
        ],
        "Skills": [some(f"{skill.name} ({some(skill.file_types, 3)})" for skill in stack.skills)],
        "Wave": _wave_lines(plan),
        "Reused": [f"{counted(plan.reused, 'reading')} from earlier runs; --fresh reads all" if plan.reused else ""],
        "Models": _model_lines(plan),
        "Estimate": _estimate_lines(plan.estimate) if plan.estimate else [],
        "Budget": [_budget_line(plan)],
        "Note": plan.notes,
    }
    filled = {label: [line for line in lines if line] for label, lines in sections.items()}
    return [("" if at else label, line) for label, lines in filled.items() for at, line in enumerate(lines)]


def _wave_lines(plan: Plan) -> list[str]:
    seats = plan.wave.seats
    if not seats:
        return []
    packs = sum(pack.kind == "code" for pack in plan.wave.packs)
    readings = sum(len(seat.packs) for seat in seats)
    dry = "one finds" if plan.dry_target == 1 else f"{plan.dry_target} in a row find"
    ending = f", until {dry} nothing of medium or above" if 0 < plan.dry_target < plan.round_cap else ""
    return [
        f"{counted(len(seats), 'auditor')}: {some((seat.name for seat in seats), 6)}",
        f"{counted(readings, 'reading')} of {counted(packs, 'pack')}",
        f"at most {counted(plan.round_cap, 'round')}{ending}",
    ]


def _model_lines(plan: Plan) -> list[str]:
    if plan.wave.seats and not plan.models:
        return []  # The wave is read by other processes, with models of their own.
    tiers: dict[str, list[str]] = {}
    for tier, model in plan.models.items():
        tiers.setdefault(model, []).append(tier)
    if len(tiers) == 1 and len(plan.models) > 1:
        return [f"{next(iter(tiers))} on every tier ({', '.join(plan.models)})"]
    return [f"{', '.join(names)}: {model}" for model, names in tiers.items()] or ["none: analyzers only"]


def _estimate_lines(estimate: Estimate) -> list[str]:
    basis = f" · calibrated by {counted(estimate.calibrated_by, 'run')}" if estimate.calibrated_by else ""
    calls = f"{estimate.calls[0]:,}–{estimate.calls[1]:,} calls"
    return [
        cost_band(estimate),
        f"{calls} · {' to '.join(map(duration, estimate.seconds))}{basis}",
        f"round 1 sends {amount(estimate.first_input)} input tokens, before the cache",
    ]


def _budget_line(plan: Plan) -> str:
    if not (plan.budget and plan.estimate):
        return ""
    low, high = (plan.budget.unit == "usd" and plan.estimate.usd) or plan.estimate.tokens
    if plan.budget.limit >= high:
        return f"{plan.budget}, which covers the whole estimate"
    if plan.budget.limit >= low:
        return f"{plan.budget}, which may end the run early; the riskiest packs go first"
    return f"{plan.budget}, at best {plan.budget.limit / low:.0%} of the run; the riskiest packs go first"


def spending(usage: Usage) -> str:
    if not usage.calls:
        return "no model calls"
    cached = f" ({usage.cached_tokens / usage.input_tokens:.0%} cached)" if usage.cached_tokens else ""
    tokens = f"{amount(usage.input_tokens)} tokens in{cached}, {amount(usage.output_tokens)} out"
    return f"{counted(usage.calls, 'call')} · {tokens} · {money(usage.cost_usd)}"


def by_severity(findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(f"{counts[severity]} {severity}" for severity in Severity if counts[severity])


def places(findings: Iterable[Finding]) -> list[str]:
    """For each file that they cite, its path and lines, as `a.py:12, 30`. The first place is the first fault's."""
    lines: dict[str, dict[str, None]] = {}
    for site in (site for finding in findings for site in finding.sites):
        lines.setdefault(site.path, {})[str(site.line)] = None
    return [f"{path}:{some(numbers, 4)}" for path, numbers in lines.items()]


def ledger_counts(state: State) -> str:
    parts = []
    for verdict in (Verdict.CONFIRMED, Verdict.UNVERIFIED, Verdict.REJECTED, Verdict.UNJUDGED):
        findings = state.with_verdict(verdict)
        if findings or verdict is not Verdict.UNJUDGED:
            detail = f" ({by_severity(findings)})" if findings and verdict is not Verdict.REJECTED else ""
            twins = sum(finding.duplicate for finding in findings)
            parts.append(f"{len(findings)} {verdict}{detail}" + (f" ({twins} as duplicates)" if twins else ""))
    if invalid := sum(len(current.invalid) for current in state.rounds.values()):
        parts.append(f"{invalid} invalid (see rounds.md)")
    return " · ".join(parts)


def novelty(state: State) -> str:
    """How the ledger compares with the previous audit's; empty for a first audit."""
    counts = Counter(label for finding in state.findings.values() for label in finding.labels)
    if not (counts[NEW] or counts[PERSISTING] or state.gone):
        return ""
    return f"{counts[NEW]} new · {counts[PERSISTING]} persisting · {len(state.gone)} gone"


def reuse(state: State) -> str:
    first = state.rounds.get(1)
    if not (first and first.recalled):
        return ""
    total = sum(len(seat.packs) for seat in first.wave.seats)
    return f"{len(first.recalled):,} of {counted(total, 'first reading')} came from earlier runs"
