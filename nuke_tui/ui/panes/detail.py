"""The finding under the Ledger's cursor, in full."""

import asyncio
from contextlib import suppress
from functools import partial

from nuke_tui.domain.findings import Finding
from nuke_tui.store.log import StoreError
from nuke_tui.ui.finding_sheet import Sources, finding_sheet, sources_of
from nuke_tui.ui.paint import line
from nuke_tui.ui.session import Session
from nuke_tui.ui.widgets.sheet import Pager, Sheet


class Detail(Pager):
    def __init__(self, session: Session) -> None:
        self._sheet = Sheet()
        super().__init__(self._sheet, classes="pane")
        self.border_title = "Detail"
        self._session = session
        self._shown: tuple[Finding | None, bool] = (None, False)

    def show(self, finding: Finding | None, stale: bool) -> None:
        before, was_stale = self._shown
        if self.display and (finding is not before or stale != was_stale):
            self._shown = (finding, stale)
            moved = not (finding and before and finding.key == before.key)
            self.run_worker(partial(self._load, finding, stale, moved), exclusive=True)  # type: ignore[arg-type]

    async def _load(self, finding: Finding | None, stale: bool, moved: bool) -> None:
        sources: Sources = {}
        if finding:
            # Without the frozen text, the quotes are shown.
            with suppress(StoreError, ValueError):
                sources = await sources_of(self._session, finding)
        self._sheet.show(await asyncio.to_thread(finding_sheet, finding, sources, stale) if finding else [])
        self.border_title = line(finding.id if finding else "Detail")
        if moved:
            self.scroll_home(animate=False)
