"""The finding under the Ledger's cursor, in full."""

import asyncio
from functools import partial

from nuke_tui.domain.findings import Finding
from nuke_tui.ui.finding_sheet import finding_sheet, sources_of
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
        # Highlighting would hold up the frame that moves the cursor.
        if self.is_running:
            await self.wait_for_refresh()
        sources = await sources_of(self._session, finding) if finding else {}
        self._sheet.show(await asyncio.to_thread(finding_sheet, finding, sources, stale) if finding else [])
        self.border_title = line(finding.id if finding else "Detail")
        if moved:
            self.scroll_home(animate=False)
