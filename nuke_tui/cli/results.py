"""Printing a run's result."""

from pathlib import Path

from nuke_tui.cli.output import say, say_json
from nuke_tui.domain.state import State
from nuke_tui.domain.status import Exit
from nuke_tui.domain.summary import document
from nuke_tui.store import folders
from nuke_tui.workflows import reports


def print_result(state: State, folder: Path, root: Path, as_json: bool) -> int:
    run_dir = folders.shown(folder, root)
    if as_json:
        say_json(document(state, run_dir))
    else:
        # From a subfolder, a path that is relative to the root would lead nowhere.
        say(reports(state.workflow).hand_off(state, run_dir if Path.cwd() == root else str(folder)))
    return state.outcome.exit_code if state.outcome else Exit.INTERRUPTED
