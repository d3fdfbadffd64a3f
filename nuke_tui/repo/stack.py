"""What a repository is made of: languages, libraries, surfaces, instruction files and skills."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nuke_tui.domain.plan import Gate, Skill, Stack
from nuke_tui.domain.text import one_line
from nuke_tui.repo.exclusions import patterns
from nuke_tui.repo.gate_table import find_gates, gateless_areas
from nuke_tui.repo.packing import is_test
from nuke_tui.repo.scope import Scope
from nuke_tui.repo.secrets import Masker
from nuke_tui.repo.symbols import family_of, language_of, without_docstrings
from nuke_tui.resources import table
from nuke_tui.settings.decoding import decode

_MAX_LIBRARIES = 40
_SAMPLES = frozenset({"example", "examples", "docs", "benchmarks"})


def survey_stack(
    scope: Scope, user_gates: Sequence[Gate], skill_folders: Sequence[str]
) -> tuple[Stack, dict[str, str]]:
    """The stack, and the text of each instruction file and skill that it names."""
    rules, trusted = table("stacks"), scope.trusted
    folders = {folder for path in scope.texts for folder in _folders_above(path)}
    everything = scope.others | scope.texts
    manifests = [
        path for path in map(str, patterns(rules["manifests"]).match_files(everything)) if _folder(path) in folders
    ]
    languages = Counter(filter(None, map(language_of, scope.texts)))
    guides = {
        path: text
        for path in map(str, patterns(rules["instructions"]).match_files(trusted.paths))
        if (_folder(path) in folders or path.startswith(".")) and (text := trusted.optional_text(path))
    }
    skill_texts = dict(_skill_files(scope, skill_folders))
    # A description goes into the plan, which is stored before anything is frozen.
    mask = Masker().mask
    skills = [skill for path, text in skill_texts.items() if (skill := _skill(path, mask(text), list(languages)))]
    configured = {gate.folder: gate for gate in (*user_gates, *scope.settings.gates)}
    gates = list(({gate.folder: gate for gate in find_gates(trusted, folders)} | configured).values())
    libraries = dict.fromkeys(name for path in manifests for name in _libraries(path, everything[path]))
    stack = Stack(
        languages=[language for language, _ in languages.most_common()],
        manifests=manifests,
        libraries=list(libraries)[:_MAX_LIBRARIES],
        surfaces=_surfaces(scope.texts, manifests),
        gates=gates,
        gateless=gateless_areas(scope.texts, gates),
        instructions=list(guides),
        skills=skills,
    )
    return stack, guides | {skill.path: skill_texts[skill.path] for skill in skills}


def _folder(path: str) -> str:
    return posixpath.dirname(path)


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = _folder(path)
        yield path


def _surfaces(texts: dict[str, str], manifests: list[str]) -> list[str]:
    # What tests and examples import says nothing of how the product is exposed.
    own = [path for path in texts if not is_test(path) and _SAMPLES.isdisjoint(path.lower().split("/"))]
    names = {name.lower() for path in own for name in _imported(path, texts[path])}
    words = {name[: border.start()] for name in names for border in re.finditer(r"[./:\\]|$", name)}
    found = [
        name
        for name, signs in table("stacks")["surfaces"].items()
        if words & set(signs["imports"]) or any(patterns(signs["files"]).match_files(own))
    ]
    return [*found, "library"] if manifests and "web" not in found else found or ["library"]


def _imported(path: str, text: str) -> list[str]:
    pattern = table("stacks")["imported"].get(family_of(path))
    return re.findall(pattern, f"\n{without_docstrings(path, text)}") if pattern else []


def _libraries(path: str, text: str) -> Iterator[str]:
    """Names and versions only: they are all that the researcher may send to a search engine."""
    pairs: list[tuple[str, str]] = []
    if path.endswith(".json"):
        with suppress(ValueError, AttributeError, RecursionError):
            manifest = json.loads(text)
            pairs = [
                pair
                for key in ("dependencies", "peerDependencies", "require")
                for pair in manifest.get(key, {}).items()
            ]
    for glob, pattern in table("stacks")["libraries"].items():
        if patterns([glob]).match_file(path):
            pairs += re.findall(pattern, text, re.MULTILINE)
    for name, version in pairs:
        if re.fullmatch(r"[@\w][\w./:-]{0,80}", name) and name not in table("stacks")["not_libraries"]:
            yield f"{name} {version}" if re.fullmatch(r"[\^~<>=!v ]*\d[\w.*,<>=| -]{0,30}", str(version)) else name


def _skill_files(scope: Scope, user_folders: Sequence[str]) -> Iterator[tuple[str, str]]:
    for path in map(str, patterns(table("stacks")["skills"]).match_files(scope.trusted.paths)):
        if text := scope.trusted.optional_text(path):
            yield path, text
    for folder in user_folders:
        for file in sorted(Path(folder).expanduser().rglob("SKILL.md")):
            with suppress(OSError):
                yield f"{folder.rstrip('/')}/{file.parent.name}/SKILL.md", decode(file.read_bytes())


def _skill(path: str, text: str, languages: list[str]) -> Skill | None:
    """A skill applies to the scope's languages that its name or description mentions, or else to a lens it names."""
    header = text.split("\n---", 1)[0][:2000]
    described = re.search(r"(?ms)^description:\s*[>|]?-?\s*(.*?)(?=^\S|\Z)", header)
    name, description = posixpath.basename(_folder(path)), one_line(described[1] if described else "", 200)
    words = set(re.findall(r"[a-z#+]+", f"{name} {description}".lower()))
    about = table("languages")
    file_types = [
        suffix
        for language in languages
        if words & {language.lower(), *about[language].get("also_called", ())}
        for suffix in about[language]["suffixes"]
    ]
    general = words & {*table("lenses"), "review", "audit"} and not words & {name.lower() for name in about}
    if not (file_types or general):
        return None
    return Skill(name=name, description=description, path=path, file_types=file_types or ["*"])
