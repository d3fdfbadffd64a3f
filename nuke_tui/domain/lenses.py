"""Lenses, and the charters that bundle them."""

from nuke_tui.domain.record import Record


class Lens(Record):
    name: str
    charter: str
    looks_for: str
    phase: str
    """The phase of the fix spec that its findings belong to."""
    cross_cutting: bool = False
    surface: str | None = None
    """The lens joins an audit only when the scope has this surface."""


def charters(lenses: list[Lens]) -> dict[str, list[Lens]]:
    bundles: dict[str, list[Lens]] = {}
    for lens in lenses:
        bundles.setdefault(lens.charter, []).append(lens)
    return bundles
