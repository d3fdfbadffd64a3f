"""Turning a request into the files to read."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from nuke_tui.domain.changes import Change, hunks_between
from nuke_tui.domain.errors import NothingToDoError, NukeError
from nuke_tui.domain.plan import Exclusion
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import lines_of, some
from nuke_tui.repo.diffs import changed_files, fork_point
from nuke_tui.repo.exclusions import Exclusions, patterns
from nuke_tui.repo.git import Git, in_git
from nuke_tui.repo.tree import INDEX, Tree, UnreadableError
from nuke_tui.settings.files import repo_settings
from nuke_tui.settings.places import REPO_FILE
from nuke_tui.settings.schema import RepoSettings

DIFFS = ("changed", "staged", "branch")
MAX_FILES = 50_000
MAX_CHARACTERS = 200_000_000


class Selection(Record):
    """What was asked for. Paths and globs are relative to the root; with a diff, they narrow it."""

    diff: Literal["changed", "staged", "branch", "commit"] | None = None
    paths: list[str] = []
    ref: str | None = None
    """The base of `branch`, the commit of `commit` or, with no diff, the commit that is read instead of the disk."""

    @property
    def label(self) -> str:
        return " ".join(filter(None, (self.diff, *self.paths))) or "everything"


def select(words: Sequence[str], root: Path, cwd: Path, base: str | None = None) -> Selection:
    """Read scope words as typed in `cwd`. A folder with a diff's name is written `./branch`."""
    diffs = list(dict.fromkeys(word for word in words if word in DIFFS))
    if len(diffs) > 1:
        raise NukeError(f"Choose one of {' and '.join(diffs)}.")
    if base and diffs not in ([], ["branch"]):
        raise NukeError(f"--base goes with `branch`; `{diffs[0]}` always compares with HEAD.")
    paths = [_from_root(word, root, cwd) for word in words if word not in DIFFS]
    diff = "branch" if base else next(iter(diffs), None)
    return Selection.model_validate({"diff": diff, "paths": [] if "." in paths else paths, "ref": base})


def _from_root(word: str, root: Path, cwd: Path) -> str:
    start = root if not (cwd / word).exists() and (root / word).exists() else cwd.resolve()
    path = Path(os.path.normpath(start / word))
    path = path if path.is_relative_to(root) else path.resolve()
    if not path.is_relative_to(root):
        raise NukeError(f"{word} is outside the repository {root}. Name another repository with -C DIR.")
    return path.relative_to(root).as_posix()


@dataclass
class Scope:
    """Its texts are not masked yet: they must go through a `Source` before they go anywhere else."""

    selection: Selection
    tree: Tree
    base: Tree | None
    settings: RepoSettings
    texts: dict[str, str] = field(default_factory=dict)
    """The files in scope. A deleted one has the text that it had."""
    others: dict[str, str] = field(default_factory=dict)
    """The rest of the repository's own text files."""
    changes: dict[str, Change] = field(default_factory=dict)
    old_texts: dict[str, str] = field(default_factory=dict)
    excluded: list[Exclusion] = field(default_factory=list)

    @property
    def trusted(self) -> Tree:
        """Where settings and instructions are read. Under a diff that is the base, so a change cannot excuse itself."""
        return self.base or self.tree


def open_trees(root: Path, selection: Selection) -> tuple[Tree, Tree | None]:
    """The files to read and, under a diff that has one, their base."""
    if selection.diff is None:
        return Tree(root, selection.ref), None
    if not in_git(root):
        raise NukeError(f"`{selection.diff}` needs git, and {root} is not a checkout. Name paths instead.")
    git = Git(root)
    revision = INDEX if selection.diff == "staged" else None
    if selection.diff == "commit" and not (revision := git.commit(selection.ref or "HEAD")):
        raise NukeError(f"There is no commit '{selection.ref}' in this clone.")
    if selection.diff == "branch":
        base: str | None = fork_point(git, selection.ref)
    else:
        base = git.commit(f"{revision}~" if selection.diff == "commit" else "HEAD")
    return Tree(root, revision), Tree(root, base) if base else None


def resolve_scope(root: Path, selection: Selection, exclude: Sequence[str] = ()) -> Scope:
    tree, base = open_trees(root, selection)
    scope = Scope(selection, tree, base, _settings_of(base or tree))
    rules = Exclusions([*exclude, *scope.settings.exclude], selection.paths)
    changes = changed_files(tree, base) if selection.diff else {}
    named = _matching(selection.paths, sorted({*tree.paths, *changes, *tree.sparse}))
    wanted = [path for path in named if path in (changes if selection.diff else tree)]

    reasons = {path: why for path in wanted if (why := rules.by_name(path))}
    if len(wanted) - len(reasons) > MAX_FILES:
        raise NukeError(f"The scope has over {MAX_FILES:,} files, which is the limit. Name a part of it.")
    room = MAX_CHARACTERS
    for path in (path for path in wanted if path not in reasons):
        try:
            room -= _admit(scope, rules, path, changes.get(path))
        except UnreadableError as why:
            reasons[path] = str(why)
        if room < 0:
            raise NukeError(f"The scope has over {MAX_CHARACTERS // 10**6} MB of text, the limit. Name a part of it.")
    unseen = _outermost(set(named).intersection(tree.sparse_changes(base)), tree)
    scope.excluded = rules.listed([*reasons.items(), *((path, "outside the sparse checkout") for path in unseen)])
    if not scope.texts:
        left_out = some(f"{entry.path} ({entry.why})" for entry in scope.excluded)
        why_empty = (
            f"every file is excluded: {left_out}" if left_out else "there is no change" if selection.diff else ""
        )
        error = NothingToDoError if selection.diff else NukeError
        raise error(f"Nothing to audit in {selection.label}: {why_empty or 'there are no files'}.")

    for path in tree.paths:
        if room > 0 and path not in scope.texts and path not in reasons and not rules.by_name(path):
            text = tree.optional_text(path)
            if text and not rules.by_content(path, text):
                scope.others[path] = text
                room -= len(text)
    # An empty `__init__.py` has nothing to read, but it decides what an import means.
    packages = (path for path in tree.paths if path.endswith("/__init__.py") and not rules.by_name(path))
    scope.others = dict.fromkeys((path for path in packages if path not in scope.texts), "") | scope.others
    return scope


def _outermost(paths: set[str], tree: Tree) -> set[str]:
    """Each of these files, or the largest folder around it of which the tree has nothing."""

    def around(path: str) -> list[str]:
        return [path[: at + 1] for at, letter in enumerate(path) if letter == "/"]

    present = {folder for path in tree.paths for folder in around(path)} if paths else set()
    return {next((folder for folder in around(path) if folder not in present), path) for path in paths}


def _settings_of(tree: Tree) -> RepoSettings:
    try:
        return repo_settings(tree.read(REPO_FILE) if REPO_FILE in tree else None)
    except UnreadableError as why:
        raise NukeError(f"{REPO_FILE} cannot be used: {why}.") from why


def _admit(scope: Scope, rules: Exclusions, path: str, change: Change | None) -> int:
    """Add a file to the scope, unless it turns out unchanged. Gives the size of what was added."""
    old = scope.base.optional_text(change.old_path) if scope.base and change and change.status != "added" else None
    text = (scope.base if scope.base and change and change.status == "deleted" else scope.tree).text(path)
    if change and change.status == "modified" and old == text:
        return 0
    why = rules.by_content(path, text)
    if change and why == "empty" and old and old.strip():
        text, change, why = old, Change(status="deleted", old_path=change.old_path), None
    # A change may not excuse itself, with a header that calls it generated or by making a read file look minified.
    was = rules.by_content(path, old or "") if change and why else why
    if why and was is not None and (why != "generated" or was == why):
        raise UnreadableError(why)
    if change and change.status in ("modified", "renamed"):
        change = change.model_copy(update={"hunks": hunks_between(lines_of(old or ""), lines_of(text))})
        scope.old_texts[path] = old or ""
    if change:
        scope.changes[path] = change
    scope.texts[path] = text
    return len(text)


def _matching(asked: list[str], paths: list[str]) -> list[str]:
    chosen: set[str] = set()
    for name in asked:
        found = [path for path in paths if path == name or path.startswith(f"{name}/")]
        if not found and any(mark in name for mark in "*?["):
            with suppress(NukeError):
                found = list(map(str, patterns([name]).match_files(paths)))
        if not found:
            places = {str(place) for path in paths[:5000] for place in (Path(path), *Path(path).parents)}
            nearest = get_close_matches(name, places, n=1, cutoff=0.75)
            hint = f" Did you mean {nearest[0]}?" if nearest else ""
            raise NukeError(f"'{name}' matches no file that git tracks or would track.{hint}")
        chosen.update(found)
    return sorted(chosen) if asked else paths
