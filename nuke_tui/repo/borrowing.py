"""What a worktree borrows from the checkout, which git does not bring: dependencies and submodules."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nuke_tui.domain.plan import Gate
from nuke_tui.repo.toolchains import is_environment
from nuke_tui.resources import table


class Loans(NamedTuple):
    paths: list[Path]
    setups: list[Gate]
    """The gates whose set-up must still run."""


def find_loans(root: Path, modes: Mapping[str, str], gates: Sequence[Gate], granted: Sequence[str]) -> Loans:
    """Blocking. `modes` lists the commit. What is there replaces one of our set-ups, and yields to the user's own."""
    makers: dict[str, str] = table("fixing")["borrowed"]
    ours = {rule["run"] for project in table("gates").values() for rule in project["commands"]}
    folders = {str(parent) for path in modes for parent in PurePosixPath(path).parents}
    found = {Path(name).expanduser(): name for name in makers if name[0] == "~" and Path(name).expanduser().is_dir()}
    for folder in (root / name for name in folders):
        for path in folder.iterdir() if folder.is_dir() else ():
            name = str(path.relative_to(root))
            if name not in modes and name not in folders and path.exists():
                kind = ".venv" if is_environment(path) else next((k for k in makers if fnmatchcase(path.name, k)), "")
                found |= {path: kind} if kind else {}

    setups = []
    for gate in gates:
        folder = root / gate.folder
        made = [path for path, kind in found.items() if gate.setup and re.search(makers[kind], gate.setup)]
        if gate.setup in ours and any(folder.is_relative_to(p.parent) or not p.is_relative_to(root) for p in made):
            continue
        if gate.setup:
            setups.append(gate)
            found = {p: k for p, k in found.items() if p not in made or _elsewhere(p, root, folder)}
    submodules = [root / path for path, mode in modes.items() if mode == "160000" and (root / path / ".git").exists()]
    grants = [path for name in granted if (path := root / Path(name).expanduser()).exists()]
    return Loans(sorted({*found, *submodules, *(Path(os.path.normpath(path)) for path in grants)}), setups)


def _elsewhere(path: Path, root: Path, folder: Path) -> bool:
    return path.is_relative_to(root) and not path.is_relative_to(folder)


def link_loans(paths: Sequence[Path], root: Path, worktree: Path) -> None:
    """Blocking. Where there is no sandbox to mount them, they are linked."""
    for path in (path for path in paths if path.is_relative_to(root)):
        place = worktree / path.relative_to(root)
        place.parent.mkdir(parents=True, exist_ok=True)
        if path.name == "node_modules":
            _link_packages(path, place, root, worktree)
        elif place.is_dir():
            shutil.copytree(path, place, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        elif not os.path.lexists(place):
            place.symlink_to(path)


def _link_packages(source: Path, place: Path, root: Path, worktree: Path) -> None:
    """A workspace's link to one of its own packages must lead into the worktree, or the checkout would be tested."""
    place.mkdir(exist_ok=True)
    for entry in source.iterdir():
        target = entry.resolve()
        if entry.name.startswith("@") or entry.name == ".bin":
            _link_packages(entry, place / entry.name, root, worktree)
        elif target.is_relative_to(root) and "node_modules" not in target.relative_to(root).parts:
            (place / entry.name).symlink_to(worktree / target.relative_to(root))
        elif entry.name != ".cache":
            (place / entry.name).symlink_to(entry)


def import_roots(folder: Path, environment: Path | None, root: Path, worktree: Path) -> list[str]:
    """Blocking. The folders, from the top, that Python must search before any installed copy of the project."""
    places = _editable_folders(environment) if environment else ()
    editable = [worktree / place.relative_to(root) for place in places if place.is_relative_to(root)]
    usual = [
        place
        for place in (folder / "src", folder)
        if not (place / "__init__.py").exists() and (any(place.glob("*/__init__.py")) or any(place.glob("*.py")))
    ]
    return [str(place.relative_to(worktree)) for place in dict.fromkeys(usual + editable)]


def _editable_folders(environment: Path) -> Iterator[Path]:
    """An editable install is a folder in a `.pth` file or, from setuptools, a finder that maps names to packages."""
    for file in environment.glob("lib/python*/site-packages/*.pth"):
        yield from map(Path, file.read_text(errors="replace").splitlines())
    for file in environment.glob("lib/python*/site-packages/__editable__*_finder.py"):
        for mapping in re.findall(r"(?m)^MAPPING\b.*", file.read_text(errors="replace")):
            yield from (Path(package).parent for package in re.findall(r": '([^']+)'", mapping))
