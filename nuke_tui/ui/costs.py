"""A past run's cost in a list of runs, which is shown without reading any event."""

from nuke_tui.domain.text import amount, money
from nuke_tui.store.folders import Summary


def cost_of(run: Summary) -> str:
    usage = run["usage"]
    tokens = f"{amount(usage['input_tokens'] + usage['output_tokens'])} tokens" if usage["calls"] else "–"
    return tokens if usage["cost_usd"] is None else money(usage["cost_usd"])
