"""Which fixes the combined branch really holds. A merged commit is not enough: a person may have undone it."""

from collections.abc import Mapping
from pathlib import Path

from nuke_tui.domain.sweep.pooling import Pooled, survives
from nuke_tui.repo.commits import Commits
from nuke_tui.repo.merging import contains
from nuke_tui.workflows.collect.gathering import Results


def applied_on(root: Path, head: str, results: Results, pooled: Mapping[str, Pooled]) -> set[str]:
    """Blocking. The keys of their findings."""
    commits = Commits(root)
    merged = {
        number: [fix.commit_hash for fix in result.fixes_applied if contains(commits.git, head, fix.commit_hash)]
        for number, result in results.items()
    }

    def stands(agent: int, commit: str) -> bool:
        if commit not in merged[agent]:
            return False
        revisions = f"{commit}^", commit, merged[agent][-1], head
        paths = commits.changed(f"{commit}^", commit)
        if all(survives(*(commits.read(at, path) or b"" for at in revisions)) for path in paths):
            return True
        # Counting lines is misled where another worker changed equal ones. Then making the fix again changes nothing.
        again = commits.replay(commit, head, "The fix, made again")
        return again is not None and commits.tree(again) == commits.tree(head)

    return {key for key, one in pooled.items() if any(stands(a, fix.commit_hash) for a, fix in one.fixes.items())}
