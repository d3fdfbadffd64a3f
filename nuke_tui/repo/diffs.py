"""Which files differ from a base, and which commit that base is."""

from nuke_tui.domain.changes import Change
from nuke_tui.domain.errors import NukeError
from nuke_tui.repo.git import Git
from nuke_tui.repo.tree import INDEX, OUR_FOLDERS, Tree

_USUAL_BRANCHES = ("main", "master", "develop", "trunk")


def fork_point(git: Git, ref: str | None) -> str:
    """Where HEAD left `ref`, or the default branch."""
    shallow = git.maybe("rev-parse", "--is-shallow-repository") == "true"
    fetch = f"git fetch {'--unshallow ' if shallow else ''}origin '+refs/heads/*:refs/remotes/origin/*'"
    advice = f"Fetch it with `{fetch}`, or name another with --base REF."
    if git.commit("HEAD") is None:
        raise NukeError("There are no commits yet, so no base to compare with. `audit changed` reads every file.")
    name = ref or _default_branch(git, shallow)
    target = name and (git.commit(name) or git.commit(f"origin/{name}"))
    if not target:
        raise NukeError(f"The base {f'{ref!r} ' if ref else 'branch '}is not in this clone. {advice}")
    base = git.maybe("merge-base", target, "HEAD")
    if base is None:
        raise NukeError(f"This clone holds no commit that HEAD shares with {name}. {advice}")
    return base


def _default_branch(git: Git, shallow: bool) -> str | None:
    current = git.maybe("symbolic-ref", "--quiet", "--short", "HEAD")
    remote = git.maybe("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    # A clone of one branch may call that branch the default, which would make every change look like none.
    if remote and (remote != f"origin/{current}" or current in _USUAL_BRANCHES or not shallow):
        return remote
    names = filter(None, (git.maybe("config", "init.defaultBranch"), *_USUAL_BRANCHES))
    refs = [ref for name in names for ref in (f"origin/{name}", name) if git.commit(ref)]
    others = [ref for ref in refs if ref != current] or refs
    return min(others, key=lambda ref: int(git.text("rev-list", "--count", f"{ref}..HEAD")), default=None)


def changed_files(tree: Tree, base: Tree | None) -> dict[str, Change]:
    """Every path that may differ, without hunks."""
    before = set(base.paths if base else ())
    changes = {path: Change(status="added", old_path=path) for path in tree.paths if path not in before}
    deleted = (path for path in before if path not in tree and path not in tree.sparse)
    changes |= {path: Change(status="deleted", old_path=path) for path in deleted}
    if base is None:
        return changes
    sides = {None: [], INDEX: ["--cached"]}.get(tree.revision, [str(tree.revision)])
    options = ("--name-status", "-z", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
    fields = iter(tree.git.fields("diff", *options, str(base.revision), *sides, "--"))
    edited = _edited(tree.git, str(base.revision)) if tree.revision is None else None
    for status in fields:
        old = path = next(fields)
        if status == "M" and edited is not None and path not in edited:
            continue
        if status.startswith("R"):
            path = next(fields)
            if old not in tree:
                changes.pop(old, None)
        if old in before and path in tree and not path.startswith(OUR_FOLDERS):
            changes[path] = Change(status="modified" if old == path else "renamed", old_path=old)
    return dict(sorted(changes.items()))


def _edited(git: Git, base: str) -> set[str]:
    """Without refreshing the index, which is the user's, `git diff` also lists the files that were only touched."""
    staged = git.fields("diff", "--cached", "--name-only", "-z", "--no-renames", base, "--")
    return {*staged, *git.fields("ls-files", "--modified", "-z")}
