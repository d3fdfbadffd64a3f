"""Under GitHub Actions, a run's annotations and job summary."""

import os
from pathlib import Path

from nuke_tui.cli.output import say, say_to_runner, under_actions
from nuke_tui.domain.state import State


def report_to_actions(state: State) -> None:
    """Elsewhere it does nothing. Standard output is left to the result, and no failure here changes the exit code."""
    if not under_actions():
        return
    from nuke_tui.exports.annotations import annotations
    from nuke_tui.exports.comment import comment

    for command in annotations(state):
        say_to_runner(command)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(summary).open("a", encoding="utf-8") as file:
                file.write(f"\n{comment(state)}")
        except OSError as error:
            say(f"nuke-tui: cannot write the job summary to {summary}: {error.strerror}", aside=True)
