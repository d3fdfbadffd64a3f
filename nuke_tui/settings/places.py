"""Where settings are kept."""

from pathlib import Path

from platformdirs.unix import Unix

REPO_FILE = "nuke.toml"
USER_FOLDERS = Unix("nuke-tui")
"""The XDG folders, on macOS too: that is where people look for a terminal program's files."""


def user_file() -> Path:
    return USER_FOLDERS.user_config_path / "config.toml"
