"""Telling a run that was started here from one that arrived, as in an archive of a repository.

A run's log names the endpoint that gets the source and the keys, and the commands that were approved. So a mark of each
run is kept outside the repository.
"""

from contextlib import suppress
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.state import State
from nuke_tui.domain.text import digest, one_line
from nuke_tui.settings.places import USER_FOLDERS


def _mark(state: State) -> Path:
    return USER_FOLDERS.user_state_path / "runs" / digest(state.name, repr(state.started))


def claim(state: State) -> None:
    # Without a writable home, the run still works, and only its `resume` asks for trust.
    with suppress(OSError):
        _mark(state).parent.mkdir(parents=True, exist_ok=True)
        _mark(state).touch()


def check_origin(state: State, chosen_address: str | None) -> None:
    """Refuse a run from elsewhere that would do more than the user's own settings say."""
    address = state.options.get("api_base")
    if _mark(state).exists():
        return
    if address and address != chosen_address:
        risk = f"send the source and your key to {one_line(str(address), 200)}"
    elif state.request.get("no_sandbox") or any(question.kind == "commands" for question in state.questions.values()):
        risk = "run commands that you have not approved"
    else:
        return
    raise NukeError(f"{state.name} was not started here, and would {risk}. If it is yours, add --trust.")
