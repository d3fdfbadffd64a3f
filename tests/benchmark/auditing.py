"""An audit's time and memory."""

import re
import subprocess
import time
from collections import Counter
from contextlib import suppress
from math import ceil
from pathlib import Path

from nuke_tui.settings.schema import Settings
from tests.benchmark.corpus import corpus
from tests.benchmark.provider import Provider
from tests.benchmark.rows import Row, command, measurement, seconds
from tests.benchmark.tokens import audit

_REPLY_SECONDS = 2


@measurement
def wall_time(folder):
    repo, jobs = corpus(folder, 50_000), Settings().jobs
    with Provider(seconds=_REPLY_SECONDS, findings=1) as provider:
        began = time.monotonic()
        audit(repo, provider)
        taken = time.monotonic() - began
    # Each stage waits for the one before it, and at best keeps every slot full until its last call.
    stages = Counter((call.role.replace("researcher", "scout"), call.round) for call in provider.calls)
    chain = sum(ceil(calls / jobs) for calls in stages.values()) * _REPLY_SECONDS
    start_up = provider.calls[0].arrived - began
    detail = f"{taken:.1f} s, of which {start_up:.1f} s is start-up; chain {chain} s, {stages.total()} calls"
    yield Row("Wall time against the longest chain, 50 KLOC", (taken - start_up) / chain, "×", 1.15, detail)


def _resident(pid):
    """The MiB that a process and all below it hold."""
    with suppress(OSError, TypeError):
        own = int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
        children = [one for file in Path(f"/proc/{pid}/task").glob("*/children") for one in file.read_text().split()]
        return own + sum(map(_resident, children))
    return 0


@measurement
def million_lines(folder):
    repo = corpus(folder, 1_000_000)
    with Provider(findings=1) as provider:
        yield Row(
            "`audit plan`, 1M lines", seconds(lambda: command(repo, "audit", "plan", *provider.flags), 2), " s", 5
        )
        began, peak = time.monotonic(), 0
        process = repo.spawn("audit", *provider.flags, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, _resident(process.pid))
            time.sleep(0.1)
    assert process.returncode == 0
    detail = f"{len(provider.calls):,} calls in {time.monotonic() - began:.0f} s"
    yield Row("Peak memory of all processes, `light` on 1M lines", peak, " MiB", 1024, detail)
