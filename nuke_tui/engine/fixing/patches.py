"""Leaving a change as a patch in the run's folder."""

import asyncio

from nuke_tui.domain.text import MASK
from nuke_tui.engine.fixing.views import commits_of, ground_at
from nuke_tui.engine.run import Run
from nuke_tui.settings.writing import write_atomically


async def write_patch(run: Run, name: str, old: str, new: str) -> bool:
    """False where it might hold a secret: a patch must be exact, and no secret is stored in a run's folder."""
    commits = commits_of(run)
    paths = await asyncio.to_thread(commits.changed, old, new)
    sources = [(await ground_at(run, commit, paths)).source for commit in (old, new)]
    # Whole files, because git heads each hunk with a line from anywhere above it.
    if any(MASK in source.texts.get(path, "") for source in sources for path in paths):
        (run.folder / name).unlink(missing_ok=True)
        return False
    await asyncio.to_thread(lambda: write_atomically(run.folder / name, commits.patch(old, new)))
    return True


def patch_command(old: str, new: str, git: str = "git") -> str:
    """What prints the patch that was not written."""
    return f"{git} diff-tree -p --binary {old} {new}"
