"""The lenses of `references/lenses.toml`."""

from nuke_tui.domain.lenses import Lens
from nuke_tui.resources import table


def all_lenses() -> list[Lens]:
    return [Lens(name=name, **fields) for name, fields in table("lenses").items()]


def lenses_for(surfaces: list[str]) -> list[Lens]:
    return [lens for lens in all_lenses() if lens.surface is None or lens.surface in surfaces]
