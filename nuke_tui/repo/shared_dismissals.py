"""The file of decisions that a team reviews and commits."""

from collections.abc import Collection, Sequence
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.memory import Dismissal
from nuke_tui.repo.tree import Tree, UnreadableError
from nuke_tui.settings.decoding import decode
from nuke_tui.settings.files import read_toml, validated
from nuke_tui.settings.schema import Table
from nuke_tui.settings.writing import write_atomically

SHARED_FILE = "nuke-dismissed.toml"
_HEADER = "# Findings that this team has decided on, with `nuke-tui dismiss --share`.\n"


class _SharedFile(Table):
    dismissed: list[Dismissal] = []


def _parsed(data: bytes) -> list[Dismissal]:
    return validated(_SharedFile, read_toml(data, SHARED_FILE), SHARED_FILE).dismissed


def shared_dismissals(tree: Tree) -> list[Dismissal]:
    try:
        return _parsed(tree.read(SHARED_FILE)) if SHARED_FILE in tree else []
    except UnreadableError as why:
        raise NukeError(f"{SHARED_FILE} cannot be used: {why}.") from why


def update_shared(root: Path, add: Sequence[Dismissal], remove: Collection[str]) -> bool:
    """`remove` holds subjects. The team's own comments and order are kept. Says whether the file changed."""
    import tomlkit

    path = root / SHARED_FILE
    if path.is_symlink():
        raise NukeError(f"{path} is a link, and is not followed.")
    data = path.read_bytes() if path.exists() else _HEADER.encode()
    replaced = {*remove, *(dismissal.subject for dismissal in add)}
    outdated = [at for at, dismissal in enumerate(_parsed(data)) if dismissal.subject in replaced]
    if not (add or outdated):
        return False
    document = tomlkit.parse(decode(data))
    tables = document.setdefault("dismissed", tomlkit.aot())
    for at in reversed(outdated):
        del tables[at]
    for dismissal in add:
        tables.append(dismissal.model_dump(mode="json"))
    write_atomically(path, tomlkit.dumps(document))
    return True
