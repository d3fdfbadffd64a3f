"""`.nuke/calibration.log`: one line for each finished audit, which sharpens the next estimate."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nuke_tui.domain.modes import Mode
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.status import Status
from nuke_tui.engine.home_files import read_own
from nuke_tui.engine.run import Run
from nuke_tui.settings.writing import write_atomically
from nuke_tui.store.folders import home

_FILE = "calibration.log"
_RECENT_RUNS = 8


def record_calibration(run: Run, outcome: Outcome) -> None:
    state, plan = run.state, run.state.plan
    earlier = read_own(run.root, _FILE)
    if earlier is None:
        return
    fields = {
        "run": state.name,
        "mode": plan.mode,
        "status": outcome.status,
        "model": plan.models.get(Mode(plan.mode).rules.auditor, "none"),
        "files": len(plan.files),
        "kloc": f"{plan.lines / 1000:.1f}",
        "rounds": len(state.trail),
        "calls": state.usage.calls,
        "tokens": round(state.usage.tokens),
        # A run that reused readings says little about what a whole one takes.
        "expected": plan.estimate.expected if plan.estimate and not plan.reused else 0,
        "usd": "unknown" if state.usage.cost_usd is None else f"{state.usage.cost_usd:.2f}",
        "seconds": round(state.elapsed),
    }
    line = f"{datetime.now():%Y-%m-%dT%H:%M:%S} " + " ".join(f"{name}={value}" for name, value in fields.items())
    kept = [row for row in earlier.splitlines() if f" run={state.name} " not in row]
    write_atomically(home(run.root) / _FILE, "\n".join([*kept, line]) + "\n")


def past_ratios(root: Path, mode: Mode, model: str) -> list[float]:
    """For recent converged runs of this mode and model, the tokens taken divided by the tokens expected."""
    ratios = []
    for line in (read_own(root, _FILE) or "").splitlines():
        fields = dict(word.partition("=")[::2] for word in line.split())
        if (fields.get("mode"), fields.get("model"), fields.get("status")) == (mode, model, Status.CONVERGED):
            with suppress(KeyError, ValueError, ZeroDivisionError):
                ratios.append(int(fields["tokens"]) / int(fields["expected"]))
    return [ratio for ratio in ratios if ratio > 0][-_RECENT_RUNS:]
