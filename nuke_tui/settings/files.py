"""Reading settings from their sources, and saving a choice."""

import tomllib
from difflib import get_close_matches
from types import UnionType
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from nuke_tui.domain.errors import NukeError
from nuke_tui.settings.decoding import decode
from nuke_tui.settings.places import REPO_FILE, user_file
from nuke_tui.settings.schema import RepoSettings, Settings
from nuke_tui.settings.writing import write_atomically

M = TypeVar("M", bound=BaseModel)


def load_settings(flags: dict[str, Any] | None = None, stored: dict[str, Any] | None = None) -> Settings:
    """`stored` are the options of a run that is being resumed; only flags override them."""
    path = user_file()
    try:
        values = read_toml(path.read_bytes(), str(path)) if path.exists() else {}
    except OSError as error:
        raise NukeError(f"Cannot read {path}: {error.strerror}") from error
    settings = validated(Settings, values, str(path))
    kept = {name: value for name, value in (stored or {}).items() if value is not None}
    given = {name: value for name, value in (flags or {}).items() if value is not None}
    variables = _environment()
    named = " or ".join(f"NUKE_{name.upper()}" for name in variables)
    for layer, origin in ((variables, named), (kept, "the run"), (given, "the command line")):
        if layer:
            # A model named in a stronger source serves every tier, whatever a weaker source gave them.
            values = _merged(values | ({"tiers": {}, "analyzers_only": False} if "model" in layer else {}), layer)
            settings = validated(Settings, values, origin)
    return settings.overridden(variables | given)


def _merged(weaker: dict[str, Any], stronger: dict[str, Any]) -> dict[str, Any]:
    return weaker | {
        key: _merged(weaker[key], value) if isinstance(value, dict) and isinstance(weaker.get(key), dict) else value
        for key, value in stronger.items()
    }


def _environment() -> dict[str, Any]:
    from pydantic_settings import BaseSettings, EnvSettingsSource

    class Variables(BaseSettings, Settings):  # type: ignore[misc]
        pass

    try:
        return EnvSettingsSource(Variables, env_prefix="NUKE_", env_ignore_empty=True, env_nested_delimiter="__")()
    except ValueError as error:
        raise NukeError(f"A NUKE_* variable cannot be read: {error}. Write a list or a table as JSON.") from error


def repo_settings(data: bytes | None) -> RepoSettings:
    values = read_toml(data, REPO_FILE) if data else {}
    if reserved := sorted(values.keys() & Settings.model_fields.keys() - RepoSettings.model_fields.keys()):
        raise NukeError(
            f"{REPO_FILE} may not set '{reserved[0]}': a repository is not trusted with it. Put it in {user_file()}."
        )
    return validated(RepoSettings, values, REPO_FILE)


def read_toml(data: bytes, origin: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(data))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise NukeError(f"{origin} is not valid TOML: {error}") from error


def validated(kind: type[M], values: dict[str, Any], origin: str) -> M:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] != "extra_forbidden":
            raise NukeError(f"In {origin}, '{key}': {fault['msg'].removeprefix('Value error, ')}") from None
        nearest = get_close_matches(str(fault["loc"][-1]), _keys_at(kind, fault["loc"][:-1]), n=1, cutoff=0.4)
        hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
        raise NukeError(f"In {origin}, '{key}' is not a setting.{hint}") from None


def _keys_at(kind: Any, place: tuple[int | str, ...]) -> list[str]:
    for part in place:
        kind = kind.model_fields[part].annotation if hasattr(kind, "model_fields") else get_args(kind)[-1]
        kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
    return list(kind.model_fields)


def save_settings(**values: Any) -> None:
    """Set keys in the user's file, keeping its comments and order. None removes a key."""
    import tomlkit

    path = user_file().resolve()
    document = tomlkit.parse(decode(path.read_bytes()) if path.exists() else "")
    for key, value in values.items():
        if value is None:
            document.pop(key, None)
        else:
            document[key] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, tomlkit.dumps(document))
