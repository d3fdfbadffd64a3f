"""Which findings quote code that is no longer in the person's files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.text import MASK
from nuke_tui.store.folders import HOME
from nuke_tui.ui.session import Session


def _squeezed(code: str) -> str:
    return "".join(code.split())


class Staleness:
    """A file is read again only when its size or time has changed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._texts: dict[str, str] = {}
        self._known: dict[tuple[str, str], bool] = {}

    def applies(self, session: Session) -> bool:
        """A folder from elsewhere is about other files, and a quell's findings are about its worktree."""
        return session.folder.parent == self._root / HOME and session.state.workflow != "quell"

    def check(self, findings: Sequence[Finding]) -> frozenset[str]:
        """The keys of the stale ones. Blocking."""
        stamps = {path: self._stamp(path) for path in {site.path for one in findings for site in one.sites}}
        if changed := [path for path, stamp in stamps.items() if self._stamps.get(path, ()) != stamp]:
            from nuke_tui.repo.tree import Tree

            with suppress(NukeError, OSError):
                tree = Tree(self._root, None)
                self._texts |= {path: _squeezed(tree.optional_text(path) or "") for path in changed}
                self._stamps, self._known = stamps, {}
        return frozenset(one.key for one in findings if any(self._gone(site.path, site.quote) for site in one.sites))

    def _gone(self, path: str, quote: str) -> bool:
        if (path, quote) not in self._known:
            pieces = map(_squeezed, quote.split(MASK))
            self._known[path, quote] = path in self._texts and any(piece not in self._texts[path] for piece in pieces)
        return self._known[path, quote]

    def _stamp(self, path: str) -> tuple[int, int] | None:
        try:
            facts = (self._root / path).lstat()
        except (OSError, ValueError):
            return None
        return facts.st_mtime_ns, facts.st_size
