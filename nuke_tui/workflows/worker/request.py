"""What a worker was asked to do."""

from nuke_tui.domain.record import Record
from nuke_tui.domain.sweep.tasks import WorkerTask


class WorkerRequest(Record):
    task: WorkerTask
    no_sandbox: bool = False
