"""The user's keys and themes, read and checked."""

from difflib import get_close_matches
from pathlib import Path

from pydantic import field_validator
from textual.color import Color, ColorParseError
from textual.theme import Theme

from nuke_tui.domain.errors import NukeError
from nuke_tui.resources import THEMES
from nuke_tui.settings.files import load_settings, read_toml, validated
from nuke_tui.settings.places import user_file
from nuke_tui.settings.schema import Table
from nuke_tui.ui.actions import check_keymap
from nuke_tui.ui.themes import DEFAULT, Looks, theme_of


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
    return theme_of(path.stem, file.model_dump())


def load_looks() -> Looks:
    """A broken theme gets a complaint and spares the rest. One of the user's replaces ours of the same name."""
    settings = load_settings()
    check_keymap(settings.keys)
    themes, complaints = {}, []
    for folder in (THEMES, user_file().parent / "themes"):
        for path in sorted(folder.glob("*.toml")):
            try:
                themes[path.stem] = _read(path)
            except NukeError as error:
                complaints.append(str(error))
    chosen = settings.theme or DEFAULT
    if chosen not in themes:
        nearest = get_close_matches(chosen, themes, n=1, cutoff=0)
        complaints.append(f"There is no theme '{chosen}'. Did you mean '{nearest[0]}'?")
    return Looks(themes, chosen if chosen in themes else DEFAULT, settings.keys, complaints)
