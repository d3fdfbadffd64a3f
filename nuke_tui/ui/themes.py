"""Themes are files: ours in `themes/`, and the user's beside their settings."""

from pathlib import Path

from pydantic import field_validator
from textual.color import Color, ColorParseError
from textual.theme import Theme

from nuke_tui.domain.errors import NukeError
from nuke_tui.resources import THEMES
from nuke_tui.settings.files import read_toml, user_file, validated
from nuke_tui.settings.schema import Table

DEFAULT = "dark"
_ROLES = ("primary", "secondary", "accent", "success", "warning", "error")


class ThemeFile(Table):
    dark: bool = True
    background: str
    foreground: str
    panel: str
    quiet: str
    border: str
    cursor: str
    primary: str
    secondary: str
    accent: str
    success: str
    warning: str
    error: str

    @field_validator("*")
    @classmethod
    def _is_a_colour(cls, value: object) -> object:
        try:
            return Color.parse(value) and value if isinstance(value, str) else value
        except ColorParseError:
            raise ValueError(f"'{value}' is not a colour, such as #7aa2f7 or ansi_blue") from None


def _read(path: Path) -> Theme:
    try:
        file = validated(ThemeFile, read_toml(path.read_bytes(), str(path)), str(path))
    except OSError as error:
        raise NukeError(f"Cannot read {path}: {error.strerror}") from error
    colours = file.model_dump(include={*_ROLES, "background", "foreground", "panel"})
    ansi = file.background.startswith("ansi_")
    variables = {f"text-{role}": colours[role] for role in _ROLES} | {
        "text": file.foreground,
        "quiet": file.quiet,
        "frame": file.border,
        "cursor-line": file.cursor,
        "ansi-background": "ansi_black" if file.dark else "ansi_white",
        "ansi-foreground": "ansi_white" if file.dark else "ansi_black",
        "input-cursor-background": file.primary,
    }
    return Theme(path.stem, **colours, surface=file.background, dark=file.dark, ansi=ansi, variables=variables)


def load_themes() -> tuple[dict[str, Theme], list[str]]:
    """The themes by name, and a complaint for each file that is broken. One of the user's replaces ours."""
    themes, complaints = {}, []
    for folder in (THEMES, user_file().parent / "themes"):
        for path in sorted(folder.glob("*.toml")):
            try:
                themes[path.stem] = _read(path)
            except NukeError as error:
                complaints.append(str(error))
    return themes, complaints
