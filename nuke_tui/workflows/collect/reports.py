"""Every part of a sweep reports in the same way."""

from nuke_tui.workflows.sweep.reports import files, hand_off

__all__ = ["files", "hand_off"]
