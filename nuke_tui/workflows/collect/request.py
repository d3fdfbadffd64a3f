"""What a collector was asked to do."""

from nuke_tui.domain.record import Record
from nuke_tui.domain.sweep.tasks import Config


class CollectRequest(Record):
    config: Config
    no_sandbox: bool = False
