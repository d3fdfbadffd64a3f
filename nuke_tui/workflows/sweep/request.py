"""What a sweep was asked to do."""

from nuke_tui.domain.record import Record


class SweepRequest(Record):
    fix: bool = False
    max_fixes: int | None = None
    """For each worker: they cannot count together across machines."""
    manual: bool = False
    publish: bool = False
    no_sandbox: bool = False
