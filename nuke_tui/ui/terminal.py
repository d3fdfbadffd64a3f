"""Living with a real terminal, which can be lent to an editor or vanish."""

import os
import signal
from typing import IO, Any

from textual.drivers.linux_driver import LinuxDriver

from nuke_tui.domain.text import one_line

SAVE_TITLE, RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


def title_sequence(title: str) -> str:
    return f"\x1b]2;{one_line(title, 120)}\x07"


class _Forgiving:
    """Textual's writer thread dies with the terminal, and its full queue would then block the run for good."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, data: str) -> None:
        self._try(self._stream.write, data)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, operation: Any, *arguments: str) -> None:
        try:
            operation(*arguments)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            os.kill(os.getpid(), signal.SIGHUP)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Terminal(LinuxDriver):
    lent = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file = _Forgiving(self._file)  # type: ignore[assignment, arg-type]

    def write(self, data: str) -> None:
        """The run goes on while an editor has the terminal, and nothing may be drawn then."""
        if not self.lent:
            super().write(data)

    def start_application_mode(self) -> None:
        self.lent = False
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if self._writer_thread:
            self.write(SAVE_TITLE)

    def stop_application_mode(self) -> None:
        self.write(RESTORE_TITLE)
        super().stop_application_mode()
        self.lent = True
