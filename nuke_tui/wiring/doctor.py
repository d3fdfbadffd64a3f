"""Checking what runs depend on. A check that fails hides no other."""

import asyncio
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from nuke_tui.agents.catalog import resolve_model
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.plan import Gate
from nuke_tui.domain.text import counted, some
from nuke_tui.repo.git import Git, in_git
from nuke_tui.repo.sandbox import why_no_sandbox
from nuke_tui.repo.scope import Selection, resolve_scope
from nuke_tui.repo.secrets import Masker
from nuke_tui.repo.stack import survey_stack
from nuke_tui.settings.files import load_settings
from nuke_tui.settings.places import REPO_FILE, user_file
from nuke_tui.settings.schema import Settings
from nuke_tui.store import folders
from nuke_tui.wiring.probe import probe

_OLDEST_GIT = [2, 33]
# The first whose pattern is in the cause.
_MODEL_MENDS = (
    (r"which is not set", "Export that variable."),
    (r"quota|credit|billing|HTTP 4(02|29)", "Check the account's quota and rate limit, then try again."),
    (r"HTTP 40[13]|api.?key|credentials", "Export a valid key in the provider's variable, such as ANTHROPIC_API_KEY."),
    (r"HTTP 404|provider|not.found|invalid model", "Check the name, which is PROVIDER/MODEL, and the endpoint's path."),
    (r"", "Check that the server is up, and that api_base, any proxy and the model's parameters are right."),
)


class Check(NamedTuple):
    subject: str
    result: Literal["ok", "warn", "fail"]
    """`warn` is for what some commands can do without."""
    found: str
    mend: str = ""


async def examine(root: Path, flags: dict[str, Any]) -> list[Check]:
    try:
        settings = load_settings(flags)
    except NukeError as error:
        settings = Settings()
        mine = [Check("settings", "fail", str(error), "Correct it. Until then, no model can be checked.")]
        models = None
    else:
        mine = [Check("settings", "ok", f"{user_file()}{'' if user_file().exists() else ' (not made yet)'}")]
        models = asyncio.create_task(_models(settings))
    git, *others = await asyncio.to_thread(lambda: [_git(root), *_repository(root, settings), _sandbox()])
    return [git, *mine, *(await models if models else ()), *others]


def _git(root: Path) -> Check:
    try:
        git = Git(root)
        version = git.text("version").removeprefix("git version ")
        if not in_git(root):
            return Check("git", "warn", f"{root} is no checkout: only `audit` of paths works", "Run `git init`.")
        shallow = git.text("rev-parse", "--is-shallow-repository") == "true"
    except NukeError as error:
        return Check("git", "fail", str(error), "`git status` must work in this folder.")
    if [int(part) for part in re.findall(r"\d+", version)[:2]] < _OLDEST_GIT:
        return Check("git", "warn", f"{version} is too old to make fixes with", "Install git 2.33 or later.")
    if shallow:
        return Check("git", "warn", "a shallow clone may lack the base of `branch`", "Run `git fetch --unshallow`.")
    if git.commit("HEAD") is None:
        return Check("git", "warn", "there is no commit for a fix to start from", "Make a first commit.")
    return Check("git", "ok", f"{version}, in {root}")


async def _models(settings: Settings) -> list[Check]:
    tiers: dict[str, list[str]] = {}
    for tier in Tier:
        if name := settings.model_name(tier):
            tiers.setdefault(name, []).append(tier)
    if not tiers:
        mend = f'Run `nuke-tui` and pick one, or put model = "PROVIDER/MODEL" in {user_file()}.'
        return [Check("model", "warn" if settings.analyzers_only else "fail", "none is set: only analyzers run", mend)]
    return await asyncio.gather(*(_model(settings, name, served) for name, served in tiers.items()))


async def _model(settings: Settings, name: str, tiers: list[str]) -> Check:
    title = f"{name} ({', '.join(tiers)})"
    if cause := await probe(settings, name):
        mend = next(mend for pattern, mend in _MODEL_MENDS if re.search(pattern, cause, re.IGNORECASE))
        return Check("model", "fail", f"{title}: {cause}", mend)
    model = resolve_model(settings, name)
    if model.prices or model.ollama:
        return Check("model", "ok", f"{title} answers")
    mend = "Give budgets in tokens, or set `prices` and `window` in a [models.NAME] table."
    return Check("model", "warn", f"{title} answers, but its price is unknown", mend)


def _repository(root: Path, settings: Settings) -> Iterator[Check]:
    try:
        folders.home(root)
        scope = resolve_scope(root, Selection(), settings.exclude)
        # Every audit begins by masking, so a scanner that cannot start here would stop them all.
        Masker().mask_files({"empty.txt": "\n"})
    except (NukeError, OSError) as error:
        yield Check("files", "fail", str(error), "Mend that, or name another repository with -C DIR.")
        return
    yield Check("files", "ok", f"{counted(len(scope.texts), 'file')} to read, {len(scope.excluded)} excluded")
    stack, _ = survey_stack(scope, settings.gates, settings.skills)
    yield from (_gate(root, gate) for gate in stack.gates if gate.checks)
    if stack.gateless or not stack.gates:
        found = f"none for {some(stack.gateless) or 'this repository'}, so a fix there is not tested"
        yield Check("gates", "warn", found, f'Add [[gates]] with prefix = "./" and test = "…" to {REPO_FILE}.')


def _gate(root: Path, gate: Gate) -> Check:
    folder = root / gate.folder
    if not folder.is_dir():
        return Check("gates", "fail", f"{gate.prefix} is no folder", "Correct the gate's prefix.")
    # What `setup` installs is not there yet.
    commands = [gate.setup] if gate.setup else gate.checks.values()
    missing = sorted({name for name in map(_program, commands) if name and not _installed(name, folder)})
    if missing:
        mend = f"Install it, activate the project's environment, or give the gate a `setup` in {REPO_FILE}."
        return Check("gates", "warn", f"{gate.prefix} needs {some(missing)}, which was not found", mend)
    return Check("gates", "ok", f"{gate.prefix} {'; '.join(gate.checks.values())} (not run)")


def _program(command: str) -> str | None:
    """The first program that a shell command starts, where that is plain to see."""
    try:
        first = next((word for word in shlex.split(command) if not re.match(r"\w+=", word)), "")
    except ValueError:
        return None
    return first if re.fullmatch(r"[\w./+-]+", first) and first not in ("cd", ".", "source", "export", "set") else None


def _installed(program: str, folder: Path) -> bool:
    """Gates also find the project's own tools, and `python` where there is only `python3`."""
    if "/" in program:
        return bool(shutil.which(folder / program))
    own = (str(folder / tools / program) for tools in (".venv/bin", "venv/bin", "node_modules/.bin"))
    return any(map(shutil.which, (*own, program, *(["python3"] if program == "python" else []))))


def _sandbox() -> Check:
    cause = why_no_sandbox()
    if cause is None:
        return Check("sandbox", "ok", "bubblewrap works")
    if sys.platform != "linux":
        mend = "This system has none. Use a Linux container, or approve running commands unconfined when asked."
    elif shutil.which("bwrap"):
        mend = "Allow it user namespaces: on Ubuntu through an AppArmor profile, in a container through its options."
    else:
        mend = "Install the package `bubblewrap`."
    return Check("sandbox", "warn", f"{cause}. Fixes and proofs use it; reading code does not", mend)
