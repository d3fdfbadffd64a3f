"""What a list of runs says of each, without reading any event."""

from nuke_tui.domain.text import amount, money
from nuke_tui.store.folders import Summary


def mode_of(run: Summary) -> str:
    """With its mode's name, a run that no model read would pass for a clean audit."""
    return "analyzers" if str(run.get("reason")).startswith("analyzers only") else str(run["mode"])


def unread(run: Summary) -> bool:
    """Whether it has no findings only because its agents read nothing."""
    coverage, found = run["coverage"], any(run["open"].values())
    return bool(coverage.get("lines")) and not (coverage.get("read") or found or mode_of(run) == "analyzers")


def cost_of(run: Summary) -> str:
    usage = run["usage"]
    tokens = f"{amount(usage['input_tokens'] + usage['output_tokens'])} tokens" if usage["calls"] else "–"
    return tokens if usage["cost_usd"] is None else money(usage["cost_usd"])
