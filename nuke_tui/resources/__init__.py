"""Access to `references/` and `themes/`, in the wheel or in a checkout."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from nuke_tui.domain.lenses import Lens

_HERE = Path(__file__).parent
_HOME = _HERE if (_HERE / "references").is_dir() else _HERE.parent.parent
REFERENCES = _HOME / "references"
THEMES = _HOME / "themes"


@cache
def table(name: str) -> dict[str, Any]:
    """The contents of `references/<name>.toml`."""
    return tomllib.loads((REFERENCES / f"{name}.toml").read_text(encoding="utf-8"))


def all_lenses() -> list[Lens]:
    return [Lens(name=name, **fields) for name, fields in table("lenses").items()]


def lenses_for(surfaces: list[str]) -> list[Lens]:
    return [lens for lens in all_lenses() if lens.surface is None or lens.surface in surfaces]
