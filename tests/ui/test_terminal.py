import os
import pty
import select
import subprocess
import sys
import time
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import nuke_tui
from nuke_tui.domain.events.agents import AgentEnded
from nuke_tui.domain.events.run import Noted, QuestionAsked
from nuke_tui.domain.findings import Site
from nuke_tui.domain.questions import Question
from nuke_tui.ui.code import excerpt, highlighted
from tests.support.stories import entry, past_run, unfolding
from tests.support.user import PATIENCE, watching

ODD = "[/bold][b \x1b]0;x\x07\x1b[2J"
SHOWN = "[/bold][b \ufffd]0;x\ufffd\ufffd[2J"


async def test_markup_and_escape_sequences_stay_text_everywhere(repo):
    odd = entry(1, f"{ODD}.py", 1, ODD, title=ODD, fix=ODD, labels=[ODD], lens=ODD)
    async with unfolding(repo.root, [odd]) as log, watching(repo.root, log.folder, (200, 60)) as user:
        log.append(Noted(text=f"note {ODD}"))
        log.append(AgentEnded(id="behavioral-r2-1", status="failed", result=f"failed {ODD}"))
        await user.sees(f"note {SHOWN}", f"failed {SHOWN}", f"{SHOWN}.py:1", f"▶1 │ {SHOWN}")
        await user.press("v", "/", *"[/b", "enter", "c", "e")
        await user.sees(f"{SHOWN}.py (1)", "/[/b")
        assert "\x1b" not in user.screen + user.app.clipboard
        log.append(QuestionAsked(question=Question(key="k", kind="commands", title=f"run {ODD}", body=f"$ {ODD}")))
        await user.sees("a to answer")
        await user.press("a")
        await user.sees(f"run {SHOWN}", f"$ {SHOWN}")
        assert "\x1b" not in user.screen


@given(st.text(st.sampled_from("a \t\n\r\x0c\x85\u2028\"'#[\ufeff")), st.integers(-1, 5))
def test_highlighting_keeps_an_editors_lines(code, number):
    assert len(highlighted(code, "a.py")) == code.count("\n") + 1
    assert any("▶" in row.lead.plain for row in excerpt(Site(path="a.py", line=number, quote="a"), code, 2))


async def test_shrinking_to_twenty_by_five_and_back_keeps_everything_usable(repo):
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("F-001")
        before = await user.settled()
        await user.pilot.resize_terminal(20, 5)
        for keys, words in (
            (["1"], "1 Plan"),
            (["2"], "2 Wave"),
            (["4"], "4 Rounds"),
            (["3"], "F-001"),
            (["?"], "Keys"),
        ):
            await user.press(*keys)
            await user.sees(words)
        await user.press("escape", "w")
        await user.sees("WONTFIX")
        await user.press("escape")
        await user.pilot.resize_terminal(80, 24)
        await user.until(lambda: user.screen == before)
        await user.pilot.resize_terminal(160, 48)
        await user.sees("✓ dry", "Trace")


class Terminal:
    """The real command in a pseudo-terminal of its own."""

    def __init__(self, repo, *arguments):
        self.fd, far = pty.openpty()
        adopt = "import os, sys; os.login_tty(0); os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
        env = os.environ | {"PYTHONPATH": str(Path(nuke_tui.__file__).parents[1]), "COLUMNS": "80", "LINES": "24"}
        command = [sys.executable, "-c", adopt, "-P", "-m", "nuke_tui", *arguments]
        self.process = subprocess.Popen(command, cwd=repo.root, env=env, stdin=far)
        os.close(far)
        self.seen = b""

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.seen[-2000:]
            if select.select([self.fd], [], [], 0.05)[0]:
                self.seen += os.read(self.fd, 65536)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def test_a_run_whose_terminal_closes_is_resumed_with_nothing_paid_twice(repo, endpoint, held):
    with Terminal(repo, "audit", "micro", *endpoint.flags()) as terminal:
        terminal.until(lambda: b"7 done" in terminal.seen)
        os.close(terminal.fd)
        assert terminal.process.wait(PATIENCE) == 130
    held.set()
    assert repo.run("resume", "--json").json["status"] == "converged"
    agents = [request.agent for request in endpoint.requests if request.agent != "behavioral-1"]
    assert len(agents) == len(set(agents))


def test_after_the_screen_the_result_is_printed_and_the_exit_code_is_the_runs(repo):
    repo.commit({"bad.py": "def broken():\n    return undefined_name\n"})
    with Terminal(repo, "audit", "--no-model", "--fail-on", "info") as terminal:
        terminal.until(lambda: b"audit done" in terminal.seen)
        os.write(terminal.fd, b"q")
        terminal.until(lambda: b"fix-spec.md" in terminal.seen.partition(b"\x1b[?1049l")[2])
        assert terminal.process.wait(PATIENCE) == 1
        os.close(terminal.fd)
    assert b"\x07" in terminal.seen


def test_the_first_frame_needs_neither_the_engine_nor_litellm_nor_pydantic():
    check = "import sys, nuke_tui.cli.screen, nuke_tui.ui.app, nuke_tui.ui.screens.home; print(*sys.modules)"
    env = os.environ | {"PYTHONPATH": str(Path(nuke_tui.__file__).parents[1])}
    loaded = subprocess.check_output([sys.executable, "-P", "-c", check], env=env, text=True).split()
    assert [name for name in loaded if name.startswith(("litellm", "nuke_tui.engine", "pydantic"))] == []
