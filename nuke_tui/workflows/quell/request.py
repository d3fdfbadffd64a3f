"""What a quell was asked to do."""

from nuke_tui.domain.quell.records import Profile
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.repo.scope import Selection


class QuellRequest(Record):
    selection: Selection = Selection(diff="changed")
    or_whole: bool = False
    """Review the named paths whole if they hold no change."""
    profile: Profile = "general"
    floor: Severity = Severity.MEDIUM
    engines: list[str] = []
    """LiteLLM models, the programs `codex` and `claude`, or `tri`. With none, the `top` tier reviews."""
    max_cycles: int = 6
    ask: bool = False
    apply: bool = True
    accept_baseline: bool = False
    no_sandbox: bool = False
