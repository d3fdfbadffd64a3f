"""Key press to paint, in a real audit at its busiest: skeptics stream, and each ruling reorders the ledger."""

import json
import random
import threading
import time
from functools import partial
from statistics import quantiles
from unittest.mock import patch

from tests.benchmark.corpus import corpus
from tests.benchmark.provider import Provider
from tests.benchmark.rows import Row, measurement
from tests.benchmark.terminal import on_a_terminal
from tests.support import wire

_AGENTS = 20
_SORTED = (r"by place · ", r"by id · ", r"─ (?:[\d,]+ open of )?(\d\d,\d\d\d) ─")


class _Trickle(list):
    """A skeptic's reply, as 20 pieces a second for three to six seconds."""

    streaming = set()
    crowded = threading.Event()

    def __iter__(self):
        head, opening, *rest = self[:]
        yield from (head, opening)
        self.streaming.add(id(self))
        if len(self.streaming) >= _AGENTS:
            self.crowded.set()
        try:
            for step in range(random.Random(rest[-4]).randint(60, 120)):
                time.sleep(0.05)
                delta = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": f"{step} "}}
                yield f"event: content_block_delta\ndata: {json.dumps(delta)}\n\n".encode()
        finally:
            self.streaming.discard(id(self))
        yield from rest


def _encode(request, *rest, encode=wire.encode):
    kind, pieces = encode(request, *rest)
    return kind, _Trickle(pieces) if request.role == "skeptic" else pieces


def _presses(terminal):
    """Each press as (whether it sorts, seconds, the agents that were streaming)."""
    pauses, cursor = random.Random(0), "none"
    for number in range(30):
        for key in ("j", "j", "x", "\x1b[6~", "k", "j", "s"):
            terminal.idle(pauses.uniform(0.03, 0.15))
            terminal.press(key)
            if key == "s":
                taken, _ = terminal.shows(_SORTED[number % 3])
            else:
                taken, found = terminal.shows(rf"▌ (?!{cursor} )([CFUR]-\d+) ")
                cursor = found[1]
            yield key == "s", taken, len(_Trickle.streaming)


@measurement
def keys(folder):
    repo = corpus(folder, 50_000)
    with Provider(findings=180, thinking=10) as provider, patch.object(wire, "encode", _encode):
        words = ("audit", "--jobs", _AGENTS, "--budget", "1000M", *provider.flags)
        with on_a_terminal(partial(repo.spawn, *words)) as terminal:
            findings = terminal.shows(_SORTED[-1])[1][1]
            while not _Trickle.crowded.is_set():
                terminal.idle(0.1)
            presses = list(_presses(terminal))
    streaming = sum(agents for *_, agents in presses) / len(presses)
    for what, sorts in (("moving and dismissing", False), ("sorting", True)):
        times = [1000 * taken for kind, taken, _ in presses if kind is sorts]
        marks = quantiles(times, n=20, method="inclusive")
        detail = (
            f"{findings} findings, {streaming:.0f} agents streaming; "
            f"{len(times)} presses, median {marks[9]:.0f} ms, worst {max(times):.0f} ms"
        )
        yield Row(f"Key press to paint, p95: {what}", marks[-1], " ms", 50, detail)
