"""Showing the recorded audit, on the screen or headless."""

import asyncio
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from nuke_tui.cli.output import say
from nuke_tui.ui.headless import plan_text, progress
from nuke_tui.wiring import recording
from nuke_tui.wiring.past import read_state
from nuke_tui.workflows import reports

_NEXT = "That was a recording. In your own repository, `nuke-tui audit plan` shows what an audit would cost."


def replay(seconds: int, headless: bool) -> None:
    recorded = recording.Recording.load(recording.DEMO)
    with _unwinding_on_signals(), recording.staged(recorded, seconds) as stage:
        if headless:
            state = asyncio.run(read_state(stage.folder))
            say(f"{recorded.label}\n\n{plan_text(state.workflow, state.plan)}", aside=True)
            asyncio.run(stage.play(lambda state: progress(state, lambda line: say(line, aside=True))))
            state = asyncio.run(read_state(stage.folder))
            hand_off = reports(state.workflow).hand_off(state, stage.folder.name).splitlines()
            # The lines that name the run point at files and commands which are about to be gone.
            pointers = (f"{stage.folder.name}/", f"nuke-tui fix {state.name}", f"nuke-tui resume {state.name}")
            say("\n".join(line for line in hand_off if not any(pointer in line for pointer in pointers)))
        else:
            from nuke_tui.cli.screen import watch_run

            watch_run(stage.root, stage.folder, label="RECORDING", meanwhile=stage.play)
    say(f"\n{_NEXT}")


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """These would end the process on the spot. As a Ctrl-C, asyncio cancels the replay, and its folder is removed."""
    before = {signal.SIGINT: signal.signal(signal.SIGINT, signal.default_int_handler)}
    for number in (signal.SIGTERM, signal.SIGHUP):
        before[number] = signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
