"""The receipts of a fix, and its hand-off."""

import shlex
from typing import Any

from nuke_tui.domain import describe
from nuke_tui.domain.events.fix import Fixes
from nuke_tui.domain.events.patches import Patch
from nuke_tui.domain.findings import Disposition
from nuke_tui.domain.state import State
from nuke_tui.domain.text import plain
from nuke_tui.resources.templates import render

PATCH = "fixes.patch"


def _values(state: State) -> dict[str, Any]:
    fixes = state.part(Fixes)
    chosen = [state.findings[key] for key in fixes.chosen]
    fixed = sum(finding.disposition is Disposition.FIXED for finding in chosen)
    return {
        "state": state,
        "plan": state.plan,
        "describe": describe,
        "fixes": fixes,
        "chosen": chosen,
        "headline": f"{fixed} of {len(chosen)} fixed · {state.status.label if state.outcome else 'not ended'}",
        "others": sum(finding.open and key not in fixes.chosen for key, finding in state.findings.items()),
    }


def files(state: State) -> dict[str, str]:
    return {"report.md": render("reports/fix-report.md", patch=state.part(Patch).command or PATCH, **_values(state))}


def hand_off(state: State, run_dir: str) -> str:
    command = state.part(Patch).command
    patch = f"<({command})" if command else shlex.quote(f"{run_dir}/{PATCH}")
    return plain(render("reports/fix-hand-off.txt", run_dir=run_dir, patch=patch, **_values(state)))
