"""A short soak. `python -m tests.soak` is the whole."""

import subprocess
import sys
from pathlib import Path

from tests.support.fixing import needs_sandbox


@needs_sandbox
def test_fix_sweep_and_quell_keep_their_promises_under_faults_and_kills():
    command = [sys.executable, "-m", "tests.soak", "--runs", "3", "--seed", "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)

    assert "3 of 3 runs kept every promise" in done.stdout, done.stdout + done.stderr
    assert " kill " in done.stdout
