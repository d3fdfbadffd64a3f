"""What a command needs of the user's machine: the folders of its programs, and a few variables."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from nuke_tui.repo.secrets import SECRET_VARIABLE
from nuke_tui.resources import table

_BESIDE_BIN = ("lib", "lib64", "libexec", "include")


def inherited(granted: Iterable[str], network: bool) -> dict[str, str]:
    rules = table("fixing")["sandbox"]
    patterns = rules["variables"] + (rules["network_variables"] if network else [])
    env = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns) and not SECRET_VARIABLE.search(name)
    }
    fixed: dict[str, str] = rules["set"]
    return env | fixed | {name: os.environ[name] for name in granted if name in os.environ}


def is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")  # noqa: PTH112, PTH113


def toolchain_folders(env: dict[str, str], checkout: Path, environments: Iterable[Path]) -> list[Path]:
    """Blocking. The folders outside the system's and the checkout that the programs on the PATH live in."""
    rules, home = table("fixing")["sandbox"], Path.home()
    system = [Path(name) for name in rules["system"]]
    found = {home / name for name in rules["toolchains"]} | {Path(env[name]) for name in rules["homes"] if name in env}
    waiting = [Path(entry) for entry in env.get("PATH", "").split(os.pathsep)] + [one / "bin" for one in environments]
    seen: set[Path] = set()
    while waiting:
        folder = waiting.pop()
        if folder in seen or not folder.is_absolute() or any(map(folder.is_relative_to, system)):
            continue
        seen.add(folder)
        prefix = folder.parent
        if is_environment(prefix):
            found.add(prefix)
        else:
            found |= {folder, *(prefix / name for name in _BESIDE_BIN if folder.name == "bin" and prefix != home)}
        waiting += _linked_from(folder)
    found |= {Path(os.path.realpath(folder)) for folder in found}
    usable = {
        folder
        for folder in found
        if folder.is_absolute()
        and os.path.exists(folder)  # noqa: PTH110 (it does not raise where a parent may not be read)
        and not (home.is_relative_to(folder) or checkout.is_relative_to(folder) or folder.is_relative_to(checkout))
    }
    return sorted(folder for folder in usable if usable.isdisjoint(folder.parents))


def _linked_from(folder: Path) -> Iterator[Path]:
    """The `bin` folders that this one's links lead to, as from a virtual environment to its Python."""
    with suppress(OSError):
        for link in filter(Path.is_symlink, folder.iterdir()):
            target = Path(os.path.normpath(folder / link.readlink())).parent
            if target.name == "bin":
                yield target
