"""Looking at a repository and planning a run. It needs no model and no network, and writes nothing."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nuke_tui.agents.catalog import Model, resolve_model
from nuke_tui.domain.memory import Dismissal
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.packs import Span
from nuke_tui.domain.plan import Estimate, Plan, Stack
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import amount, digest, money
from nuke_tui.domain.usage import Budget
from nuke_tui.engine.estimate import FIXED_CHARACTERS
from nuke_tui.engine.purse import check_budget
from nuke_tui.repo.git import in_git
from nuke_tui.repo.imports import Graph, import_graph
from nuke_tui.repo.packing import CHARACTERS_A_LINE, file_risks, scope_spans
from nuke_tui.repo.scope import Scope, Selection, resolve_scope
from nuke_tui.repo.shared_dismissals import SHARED_FILE, shared_dismissals
from nuke_tui.repo.stack import survey_stack
from nuke_tui.settings.schema import Settings

_HEADROOM = 1.5
_CONFIRM_ABOVE = {"usd": 25.0, "tokens": 10e6}
_SMALLEST_PACK = 2000


class Terrain(Record):
    """The shape of the scope, without its text."""

    spans: list[Span]
    graph: Graph
    risks: dict[str, float]
    hashes: dict[str, str] = {}
    """Of each file's text before masking, so that a plan can tell what has changed without masking anything."""


@dataclass
class Preflight:
    scope: Scope
    stack: Stack
    guides: dict[str, str]
    """The text of each instruction file and skill."""
    terrain: Terrain
    dismissals: list[Dismissal]


@dataclass
class Prepared:
    plan: Plan
    preflight: Preflight | None = None


def look(root: Path, selection: Selection, settings: Settings) -> Preflight:
    """Blocking."""
    scope = resolve_scope(root, selection, [*settings.exclude, f"/{SHARED_FILE}"])
    stack, guides = survey_stack(scope, settings.gates, settings.skills)
    # A renamed file's old path stays in the graph, so that importers which were not updated are found.
    old_paths = {change.old_path: "" for change in scope.changes.values()}
    graph = import_graph(old_paths | scope.others | scope.texts)
    scope.others.clear()
    spans = scope_spans(scope.texts, scope.changes)
    hashes = {path: digest(text) for path, text in scope.texts.items()}
    terrain = Terrain(spans=spans, graph=graph, risks=file_risks(scope.texts, graph), hashes=hashes)
    return Preflight(scope, stack, guides, terrain, shared_dismissals(scope.trusted))


def models_for(settings: Settings, tiers: Iterable[Tier]) -> dict[Tier, Model]:
    """Empty when no model is set."""
    wanted = set(tiers)
    names = {tier: settings.model_name(tier) for tier in Tier if tier in wanted}
    return {tier: resolve_model(settings, name) for tier, name in names.items() if name}


def pack_limit(settings: Settings, model: Model) -> int:
    """The characters in a pack. A part of the window is left free for what the tools bring."""
    return min(settings.pack_lines * CHARACTERS_A_LINE, max(_SMALLEST_PACK, (model.room - FIXED_CHARACTERS) * 6 // 10))


def scope_plan(preflight: Preflight, mode: str) -> Plan:
    """The part of a plan that does not depend on what is done with the scope."""
    scope, files = preflight.scope, dict.fromkeys(preflight.scope.texts, 0)
    for span in preflight.terrain.spans:
        files[span.path] += span.lines
    return Plan(
        mode=mode,
        scope=scope.selection.label,
        files=files,
        excluded=scope.excluded,
        head=scope.tree.git.commit("HEAD") if in_git(scope.tree.root) else None,
        base=scope.base.revision if scope.base else None,
        stack=preflight.stack,
    )


def priced(
    plan: Plan, estimate: Estimate, models: dict[Tier, Model], settings: Settings, repo_budget: Budget | None = None
) -> Plan:
    """`plan` with its models, estimate and budget, and with a reason to confirm it if it is costly."""
    check_budget(settings.budget, models.values())
    tops = {"tokens": estimate.tokens[1]} | ({"usd": estimate.usd[1]} if estimate.usd else {})
    default = Budget(limit=_HEADROOM * (estimate.usd or estimate.tokens)[1], unit="usd" if estimate.usd else "tokens")
    budget = settings.budget or default
    if repo_budget and repo_budget.unit in tops and not settings.budget_given:
        budget = min(budget, repo_budget, key=lambda one: one.limit / max(tops[one.unit], 1e-9))

    line = settings.confirm_above
    if line is None or line.unit not in tops:
        line = Budget(limit=_CONFIRM_ABOVE[default.unit], unit=default.unit)
    costly = None
    if tops[line.unit] > line.limit and settings.budget is None:
        top = money(tops["usd"]) if line.unit == "usd" else f"{amount(tops['tokens'])} tokens"
        costly = f"it may cost {top}, and confirm_above is {line}"
    names = {tier: model.name for tier, model in models.items()}
    return plan.model_copy(
        update={"models": names, "estimate": estimate, "budget": budget, "confirm": plan.confirm or costly}
    )
