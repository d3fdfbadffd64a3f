"""The import graph. It is found by patterns and not by parsing, so that a plan of a million lines stays quick."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache

from nuke_tui.repo.symbols import language_of
from nuke_tui.resources import table

Graph = dict[str, list[str]]
"""For each file, the repository's files that it imports."""

_PYTHON = re.compile(r"\n[ \t]*(?:from[ \t]+([.\w]+)[ \t]+import[ \t]+(\([^)]*\)|.+)|import[ \t]+(.+))")
_ENTRY_FILES = ("__init__", "index", "mod")


class _Modules:
    """Files by every ending of their path, without the suffix: `a/b/c.py` is `c`, `b/c` and `a/b/c`."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.exact: dict[str, str] = {}
        self.endings: dict[str, list[tuple[str, str]]] = {}
        self.folders: dict[str, list[str]] = {}
        for path in paths:
            stem, folder = posixpath.splitext(path)[0], posixpath.dirname(path)
            self.folders.setdefault(folder, []).append(path)
            for name in (stem, folder) if posixpath.basename(stem) in _ENTRY_FILES else (stem,):
                self.exact.setdefault(name, path)
                parts = name.lower().split("/")
                for at in range(len(parts)):
                    self.endings.setdefault("/".join(parts[at:]), []).append(("/".join(name.split("/")[:at]), path))

    def beside(self, importer: str, name: str) -> str | None:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        return self.exact.get("" if target == "." else target) or self.exact.get(posixpath.splitext(target)[0])

    def anywhere(self, importer: str, name: str) -> str | None:
        # `import json` does not mean a package's own `json.py`: Python looks only where packages begin.
        found = [
            path
            for above, path in self.endings.get(name.lower(), ())
            if not (importer.endswith(".py") and above and f"{above}/__init__" in self.exact)
        ]
        return max(found, key=lambda path: len(posixpath.commonprefix([path, importer])), default=None)


def import_graph(texts: dict[str, str]) -> Graph:
    by_family: dict[str, list[str]] = {}
    for path in texts:
        if language := language_of(path):
            by_family.setdefault(table("languages")[language].get("family", language), []).append(path)
    graph: Graph = {}
    for family, paths in by_family.items():
        modules = _Modules(paths)
        for path in paths:
            finder = _python if family == "Python" else _by_pattern
            if found := {target for target in finder(path, texts[path], modules) if target and target != path}:
                graph[path] = sorted(found)
    return graph


def _python(path: str, text: str, modules: _Modules) -> Iterator[str | None]:
    def resolve(dotted: str) -> str | None:
        name = dotted.lstrip(".")
        dots = len(dotted) - len(name)
        name = name.replace(".", "/")
        return modules.beside(path, "../" * (dots - 1) + name) if dots else modules.anywhere(path, name)

    for package, members, plain in _PYTHON.findall(f"\n{text}"):
        listed = re.sub(r"#.*|[()]", "", members or plain).split(",")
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
            yield from next(filter(None, map(modules.folders.get, tails)), ())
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
