"""Resolving a halted merge by keys."""

from nuke_tui.ui.conflict.screen import ConflictScreen

__all__ = ["ConflictScreen"]
