"""Which findings quote code that is no longer in the person's files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.findings import Finding, Site
from nuke_tui.domain.grounding import squeeze
from nuke_tui.domain.text import MASK
from nuke_tui.store.folders import HOME
from nuke_tui.ui.session import Session


class Staleness:
    """A file is read again only when its size or time has changed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._texts: dict[str, str] = {}
        self._checked = 0
        self._stale: frozenset[str] = frozenset()

    def applies(self, session: Session) -> bool:
        """A folder from elsewhere is about other files, and a quell's findings are about its worktree."""
        return session.folder.parent == self._root / HOME and session.state.workflow != "quell"

    def check(self, findings: Sequence[Finding]) -> frozenset[str]:
        """The keys of the stale ones, in a ledger that only grows. Blocking."""
        arrived = findings[self._checked :]
        paths = {*self._stamps, *(site.path for one in arrived for site in one.sites)}
        stamps = {path: self._stamp(path) for path in paths}
        if changed := [path for path, stamp in stamps.items() if self._stamps.get(path, ()) != stamp]:
            from nuke_tui.repo.tree import Tree

            with suppress(NukeError, OSError):
                tree = Tree(self._root, None)
                self._texts |= {path: squeeze(tree.optional_text(path) or "") for path in changed}
        if changed or arrived:
            self._stale = frozenset(one.key for one in findings if any(map(self._gone, one.sites)))
        self._stamps, self._checked = stamps, len(findings)
        return self._stale

    def _gone(self, site: Site) -> bool:
        text = self._texts.get(site.path)
        return text is not None and any(squeeze(piece) not in text for piece in site.quote.split(MASK))

    def _stamp(self, path: str) -> tuple[int, int] | None:
        try:
            facts = (self._root / path).lstat()
        except (OSError, ValueError):
            return None
        return facts.st_mtime_ns, facts.st_size
