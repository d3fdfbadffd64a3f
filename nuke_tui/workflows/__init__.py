"""The protocols, each a package of plain async functions."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, Protocol, cast

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.state import State

if TYPE_CHECKING:
    from nuke_tui.engine.preflight import Prepared
    from nuke_tui.engine.run import Run
    from nuke_tui.settings.schema import Settings

NAMES = [package.name for package in iter_modules(__path__) if package.ispkg]


class Workflow(Protocol):
    """What `workflows.<name>.protocol` provides."""

    def prepare(self, root: Path, request: Any, settings: "Settings") -> "Prepared":
        """Plan a run. Blocking; it writes nothing and calls no model."""

    async def conduct(self, run: "Run") -> Outcome:
        """Carry a run as far as it can go. On `resume` it is called again."""


class Reports(Protocol):
    """What `workflows.<name>.reports` provides. It needs nothing but the state, so past runs load no engine."""

    def files(self, state: State) -> dict[str, str]:
        """The run's readable files, by name."""

    def hand_off(self, state: State, run_dir: str) -> str:
        """The result, as the terminal shows it."""


def _module(name: str, part: str) -> object:
    if name not in NAMES:
        raise NukeError(f"This nuke-tui has no workflow '{name}'. The run may come from a newer one.")
    return import_module(f"{__name__}.{name}.{part}")


def workflow(name: str) -> Workflow:
    return cast(Workflow, _module(name, "protocol"))


def reports(name: str) -> Reports:
    return cast(Reports, _module(name, "reports"))
