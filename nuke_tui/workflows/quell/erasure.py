"""Telling a fix from the removal of the user's work, which also reaches zero."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from nuke_tui.domain.text import lines_of
from nuke_tui.repo.tree import Tree

_SLIP_LINES = 5
"""Taking back a change of this size is a fix like any other."""
_REMNANT = 0.2
"""A larger change that is cut down to this share of its lines, as by a stub, has been erased."""


def taken_back(root: Path, old_paths: Mapping[str, str], base: str | None, start: str, result: str) -> dict[str, bool]:
    """Blocking. The files in which the user's change is gone, or nearly, each with whether it was more than a slip."""
    trees = {commit: Tree(root, commit) for commit in (base, start, result) if commit}

    def lines(commit: str | None, path: str) -> list[str]:
        text = commit and trees[commit].optional_text(path)
        return [line for line in lines_of(text or "") if line.strip()]

    lost = {}
    for path, old_path in old_paths.items():
        old, now = lines(base, old_path), lines(result, path)
        own, left = ((Counter(side) - Counter(old)).total() for side in (lines(start, path), now))
        erased = not now or (own - left > _SLIP_LINES and left <= own * _REMNANT)
        if erased or now == old:
            lost[path] = erased
    return lost
