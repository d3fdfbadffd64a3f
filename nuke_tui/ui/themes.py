"""Themes are files: ours in `themes/`, and the user's beside their settings."""

import tomllib
from typing import Any, NamedTuple

from textual.theme import Theme

from nuke_tui.resources import THEMES
from nuke_tui.settings.places import user_file

DEFAULT = "dark"
_ROLES = ("primary", "secondary", "accent", "success", "warning", "error")


class Looks(NamedTuple):
    themes: dict[str, Theme]
    chosen: str
    keymap: dict[str, str]
    complaints: list[str]


def theme_of(name: str, file: dict[str, Any]) -> Theme:
    colours = {role: file[role] for role in (*_ROLES, "background", "foreground", "panel")}
    dark, ansi = file["dark"], file["background"].startswith("ansi_")
    variables = {f"text-{role}": file[role] for role in _ROLES} | {
        "text": file["foreground"],
        "quiet": file["quiet"],
        "frame": file["border"],
        "cursor-line": file["cursor"],
        "ansi-background": "ansi_black" if dark else "ansi_white",
        "ansi-foreground": "ansi_white" if dark else "ansi_black",
        "input-cursor-background": file["primary"],
    }
    return Theme(name, **colours, surface=file["background"], dark=dark, ansi=ansi, variables=variables)


def stock_looks() -> Looks | None:
    """Our own themes and keys, where a glance at the user's file shows that these will do for a first frame.

    Checking the settings takes as long as starting Textual, so the home screen is drawn first.
    """
    path = user_file()
    try:
        glance = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    except (OSError, ValueError, RecursionError):
        return None
    ours = {one.stem: theme_of(one.stem, tomllib.loads(one.read_text("utf-8"))) for one in THEMES.glob("*.toml")}
    chosen = str(glance.get("theme", DEFAULT))
    return Looks(ours, chosen, {}, []) if chosen in ours and "keys" not in glance else None
