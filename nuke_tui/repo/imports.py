"""The import graph. It is found by patterns and not by parsing, so that a plan of a million lines stays quick."""

import posixpath
import re
import sys
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cache

from nuke_tui.repo.symbols import family_of, language_of
from nuke_tui.resources import table

Graph = dict[str, list[str]]
"""For each file, the repository's files that it imports."""

_PYTHON = re.compile(r"\n[ \t]*(?:from[ \t]+([.\w]+)[ \t]+import[ \t]+(\([^)]*\)|.+)|import[ \t]+(.+))")
_ENTRY_FILES = {"Python": "__init__", "JavaScript": "index", "Rust": "mod"}


class _Modules:
    """One family's files by every ending of their path, without the suffix: `a/b/c.py` is `c`, `b/c` and `a/b/c`."""

    def __init__(self, family: str, paths: list[str]) -> None:
        """`paths` are sorted."""
        self.exact: dict[str, str] = {}
        self._endings: dict[str, list[str]] = {}
        self._folders: dict[str, list[str]] = {}
        self._paths = set(paths)
        self._python = family == "Python"
        packages = {posixpath.dirname(path) for path in paths if path.endswith("/__init__.py")}
        for path in paths:
            stem, folder = posixpath.splitext(path)[0], posixpath.dirname(path)
            parts = folder.split("/")
            for at in range(max(1, len(parts) - 1)):
                self._folders.setdefault("/".join(parts[at:]), []).append(path)
            for name in (stem, folder) if posixpath.basename(stem) == _ENTRY_FILES.get(family) else (stem,):
                self.exact.setdefault(name, path)
                parts = name.split("/")
                for at in range(len(parts)):
                    # `import json` does not mean a package's own `json.py`: Python looks only where packages begin.
                    if "/".join(parts[:at]) in packages:
                        break
                    self._endings.setdefault(self._key("/".join(parts[at:])), []).append(path)

    def _key(self, name: str) -> str:
        return name if self._python else name.lower()

    def beside(self, importer: str, name: str) -> str | None:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        found = target if target in self._paths else self.exact.get("" if target == "." else target)
        # `./a.js` may mean `a.ts`, but `./a.css` does not.
        return found or (self.exact.get(posixpath.splitext(target)[0]) if language_of(target) else None)

    def anywhere(self, importer: str, name: str) -> str | None:
        """Of the files that fit, the one nearest the importer."""
        found = self._endings.get(self._key(name))
        if not found or (self._python and name.partition("/")[0] in sys.stdlib_module_names):
            return None
        at = bisect(found, importer)
        return max(found[max(0, at - 1) : at + 1], key=lambda path: len(posixpath.commonprefix([path, importer])))

    def folder(self, name: str) -> list[str]:
        return [path for path in self._folders.get(name, ()) if not path.endswith("_test.go")]


class Resolver:
    """Tells which of a repository's files an import means."""

    def __init__(self, paths: Iterable[str]) -> None:
        families: dict[str, list[str]] = {}
        for path in sorted(paths):
            if family := family_of(path):
                families.setdefault(family, []).append(path)
        self._modules = {family: _Modules(family, members) for family, members in families.items()}

    def targets(self, path: str, text: str) -> set[str]:
        """What `text`, which is the file at `path` or a part of it, imports."""
        family = family_of(path)
        if family is None:
            return set()
        finder = _python if family == "Python" else _by_pattern
        return {target for target in finder(path, text, self._modules[family]) if target and target != path}


def import_graph(texts: dict[str, str]) -> Graph:
    resolver = Resolver(texts)
    return {path: sorted(found) for path, text in texts.items() if (found := resolver.targets(path, text))}


def _python(path: str, text: str, modules: _Modules) -> Iterator[str | None]:
    def resolve(dotted: str) -> str | None:
        name = dotted.lstrip(".")
        dots = len(dotted) - len(name)
        name = name.replace(".", "/")
        return modules.beside(path, "../" * (dots - 1) + name) if dots else modules.anywhere(path, name)

    for package, members, plain in _PYTHON.findall("\n" + text.replace("\\\n", " ")):
        listed = re.sub(r"[#;].*|[()]", "", members or plain).split(",")
        for name in (entry.split()[0] for entry in listed if entry.strip()):
            joined = f"{package}{'' if package.endswith('.') else '.'}{name}"
            yield (resolve(joined) or resolve(package)) if package else resolve(name)


@cache
def _pattern(language: str) -> re.Pattern[str] | None:
    pattern = table("languages")[language].get("imports")
    return re.compile(pattern, re.MULTILINE) if pattern else None


def _by_pattern(path: str, text: str, modules: _Modules) -> Iterator[str | None]:
    language = language_of(path) or ""
    pattern, style = _pattern(language), table("languages")[language].get("import_style")
    for name in pattern.findall(text) if pattern else ():
        parts = [part for part in re.split(r"::|[./\\]", name) if part]
        tails = ["/".join(parts[at:]) for at in range(len(parts))]
        if style == "path":
            aliased = name.startswith(("@/", "~/"))
            yield (
                modules.beside(path, name)
                if name.startswith(".")
                else modules.anywhere(path, name[2:])
                if aliased
                else None
            )
        elif style == "file":
            yield modules.beside(path, name) or modules.anywhere(path, posixpath.splitext(name)[0])
        elif style == "folder":
            yield from next(filter(None, map(modules.folder, tails)), ())
        else:
            # A dotted name may begin with a prefix that is no folder, and end in a member that is no file.
            names = [*tails[:2], *(posixpath.dirname(tail) for tail in tails[:2])]
            yield next(filter(None, (modules.anywhere(path, name) for name in names if name)), None)


def importers(graph: Graph) -> Graph:
    reverse: Graph = {}
    for path, targets in graph.items():
        for target in targets:
            reverse.setdefault(target, []).append(path)
    return reverse


def by_feature(paths: Iterable[str], graph: Graph) -> list[str]:
    """Each file next to what it imports, starting from those that nothing imports."""
    waiting = dict.fromkeys(paths)
    imported = importers(graph)
    stack = sorted(waiting, key=lambda path: (path in imported, path), reverse=True)
    ordered = []
    while stack:
        if (path := stack.pop()) in waiting:
            del waiting[path]
            ordered.append(path)
            stack.extend(reversed(graph.get(path, [])))
    return ordered


def by_layer(paths: Iterable[str], graph: Graph) -> list[str]:
    """Files that play the same part side by side: foundations first, entry points last."""
    imported = importers(graph)

    def height(path: str) -> float:
        uses, used = len(graph.get(path, ())), len(imported.get(path, ()))
        return round(uses / (uses + used), 1) if uses + used else 2

    return sorted(paths, key=lambda path: (height(path), posixpath.basename(path), path))
