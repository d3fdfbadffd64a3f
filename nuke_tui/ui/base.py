"""How a widget reaches the app, without importing it."""

from typing import TYPE_CHECKING, cast

from textual.dom import DOMNode

if TYPE_CHECKING:
    from nuke_tui.ui.app import NukeApp


def app_of(node: DOMNode) -> "NukeApp":
    return cast("NukeApp", node.app)
