"""How long a person waits before anything is shown."""

import os
import subprocess
import sys
from functools import partial

from nuke_tui.settings.files import save_settings
from tests.benchmark.ledgers import with_past_run, with_runs
from tests.benchmark.rows import Row, command, measurement, seconds
from tests.benchmark.terminal import on_a_terminal

_BARE_APP = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("A bare app")

Bare().run()
"""


def until_drawn(spawn, pattern, repeat=5):
    def once():
        with on_a_terminal(spawn) as terminal:
            return terminal.shows(pattern)[0]

    return min(once() for _ in range(repeat))


@measurement
def commands(folder):
    repo, offline = with_runs(folder, 1000), os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "true"}
    litellm = seconds(lambda: subprocess.run([sys.executable, "-c", "import litellm"], env=offline, check=True), 2)
    assert command(repo, "history").count("\n") == 1001
    for what, word, limit in (("`--help`", "--help", 0.1), ("`history`, 1,000 runs", "history", 0.3)):
        taken = seconds(partial(command, repo, word), 3)
        yield Row(f"{what}, against `import litellm`", taken / litellm, "×", limit, f"{taken:.2f} s; {litellm:.2f} s")


@measurement
def frames(folder):
    repo = with_past_run(folder, findings=10_000)
    save_settings(model="anthropic/claude-sonnet-5-5", theme="light")
    bare = until_drawn(partial(subprocess.Popen, [sys.executable, "-c", _BARE_APP]), "A bare app")
    first = until_drawn(repo.spawn, "A light audit of this repository")
    yield Row("First frame, against a bare Textual app", first / bare, "×", 1.5, f"{first:.2f} s; {bare:.2f} s")
    opened = until_drawn(partial(repo.spawn, "show"), r"F-\d+ ", 3)
    detail = f"the ledger is drawn {opened:.2f} s after `show` starts"
    yield Row("Opening a past run with 10,000 findings, after the first frame", opened - first, " s", 1, detail)
