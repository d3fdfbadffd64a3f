"""A program on a real pseudo-terminal, timed by the bytes that it draws."""

import os
import pty
import re
import select
import termios
import time
from contextlib import contextmanager

_CONTROL = re.compile(r"\x1b\[[0-9;?<>$]*[a-zA-Z]")
_PATIENCE = 60


class Terminal:
    def __init__(self, master, began):
        self._master, self._since, self._drawn = master, began, b""

    def press(self, key):
        self.idle(0)
        self._since, self._drawn = time.perf_counter(), b""
        os.write(self._master, key.encode())

    def idle(self, seconds):
        end = time.perf_counter() + seconds
        while select.select([self._master], [], [], max(0, end - time.perf_counter()))[0]:
            self._drawn = os.read(self._master, 1 << 20)

    def shows(self, pattern):
        """The seconds from the last key, or from the start, until `pattern` was drawn; and the match."""
        while True:
            ready = select.select([self._master], [], [], _PATIENCE)[0]
            self._drawn = self._drawn[-20_000:] + (os.read(self._master, 1 << 20) if ready else b"")
            taken, text = time.perf_counter() - self._since, _CONTROL.sub("", self._drawn.decode(errors="replace"))
            if found := re.search(pattern, text):
                return taken, found
            assert taken < _PATIENCE, f"{pattern} was never drawn:\n{text[-3000:]}"


@contextmanager
def on_a_terminal(spawn):
    """`spawn` takes the options of `Popen`."""
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (48, 160))
    began, env = time.perf_counter(), {"TERM": "xterm-256color", "COLUMNS": "160", "LINES": "48"}
    process = spawn(stdin=slave, stdout=slave, stderr=slave, env=os.environ | env)
    try:
        yield Terminal(master, began)
    finally:
        process.kill()
        process.wait()
        os.close(master)
        os.close(slave)
