"""Access to `references/` and `themes/`, in the wheel or in a checkout."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_HOME = _HERE if (_HERE / "references").is_dir() else _HERE.parent.parent
REFERENCES = _HOME / "references"
THEMES = _HOME / "themes"


@cache
def table(name: str) -> dict[str, Any]:
    """The contents of `references/<name>.toml`."""
    return tomllib.loads((REFERENCES / f"{name}.toml").read_text(encoding="utf-8"))
