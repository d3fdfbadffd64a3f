"""Finding the commands that check each path prefix. Nothing is run here."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from nuke_tui.domain.plan import Gate
from nuke_tui.repo.symbols import language_of
from nuke_tui.repo.tree import Tree
from nuke_tui.resources import table


def find_gates(tree: Tree, folders: set[str]) -> list[Gate]:
    """For each of these folders that holds a project, the first fitting command of each kind in our table."""
    listing: dict[str, list[str]] = {}
    for path in tree.paths:
        folder, name = posixpath.split(path)
        listing.setdefault(folder, []).append(name)
        if folder:
            listing.setdefault(posixpath.dirname(folder), []).append(f"{posixpath.basename(folder)}/")

    def holds(folder: str, condition: str) -> bool:
        glob, _, pattern = condition.partition(" ~ ")
        names = {name for name in set(listing.get(folder, ())) if any(fnmatchcase(name, g) for g in glob.split("|"))}
        texts = (tree.optional_text(posixpath.join(folder, name)) or "" for name in names)
        return any(re.search(pattern, text) for text in texts) if pattern else bool(names)

    gates = []
    tested: dict[str, tuple[str, ...]] = {}
    for folder in sorted(folders):
        commands: dict[str, str] = {}
        for name, project in table("gates").items():
            # Below a project whose tests already cover it, a folder needs a stronger sign to be a project of its own.
            inside = "nested" in project and folder.startswith(tested.get(name, ()))
            if holds(folder, project["nested" if inside else "marker"]):
                found: dict[str, str] = {}
                for rule in project["commands"]:
                    if all(holds(folder, condition) for condition in rule.get("when", ())):
                        found.setdefault(rule["kind"], rule["run"])
                if "test" in found:
                    tested[name] = (*tested.get(name, ()), f"{folder}/" if folder else "")
                if found.keys() - {"setup"}:
                    commands |= {k: f"{commands[k]} && {run}" if k in commands else run for k, run in found.items()}
        if commands:
            gates.append(Gate(prefix=f"{folder or '.'}/", **commands))
    return gates


def gateless_areas(paths: Iterable[str], gates: Sequence[Gate]) -> list[str]:
    """The top folders that hold code which no gate checks."""
    checked = tuple(gate.folder for gate in gates if gate.checks)
    unchecked = (path for path in paths if language_of(path) and not path.startswith(checked))
    return sorted({f"{path.partition('/')[0]}/" if "/" in path else "./" for path in unchecked})
