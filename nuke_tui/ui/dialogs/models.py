"""Choosing a model among those that this machine can reach. Nothing is saved until it has answered."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.content import Content

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.text import money
from nuke_tui.resources import table
from nuke_tui.settings.files import load_settings, save_settings
from nuke_tui.settings.schema import Settings
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.dialogs.simple import Dialog, Prompt
from nuke_tui.ui.paint import ACCENT, BAD, MUTED, cell, line, text
from nuke_tui.ui.widgets.rows import Rows
from nuke_tui.ui.widgets.sheet import Pager, Row

OTHER, NONE = "Another model…", "Analyzers only"
_PROMISE = "No source leaves this machine until you choose. The choice is tried with one tiny call"


def visible_models(settings: Settings) -> dict[str, str]:
    """Each name with a remark. Blocking."""
    from nuke_tui.agents.catalog import resolve_model
    from nuke_tui.agents.ollama import local_models

    def priced(name: str) -> str:
        prices = resolve_model(settings, name).prices
        return f"{money(prices.input)} in, {money(prices.output)} out per 1M" if prices else "price unknown"

    hosted = [name for variable, names in table("offers").items() if os.environ.get(variable) for name in names]
    own = dict.fromkeys(filter(None, (settings.model, *settings.models)), "from your settings")
    return own | {name: priced(name) for name in hosted} | dict.fromkeys(local_models(), "on your Ollama server")


class _Offers(Rows):
    remarks: dict[str, str] = {}

    def draw(self, key: str, width: int) -> Content:
        return cell(key, min(width - 1, 2 + max(map(len, self.remarks)))) + line(self.remarks[key], MUTED)


class ModelPicker(Dialog):
    """`then` gets the model's name, or None for the analyzers alone, which only an `optional` model allows."""

    BINDINGS = bindings("dialog", accept="choose", close="cancel")

    def __init__(
        self,
        flags: dict[str, Any],
        then: Callable[[str | None], object],
        *,
        optional: bool,
        cancelled: Callable[[], object] = lambda: None,
    ) -> None:
        kept = ". With --api-base, a model is not saved." if flags.get("api_base") else ", then saved."
        self._opening = [Row(text(_PROMISE + kept))]
        super().__init__("Choose a model", self._opening)
        self._flags, self._then, self._optional, self._cancelled = flags, then, optional, cancelled
        self._offers = _Offers()
        self._offers.empty = "Looking for models…"

    def contents(self) -> ComposeResult:
        yield Pager(self.sheet, can_focus=False)
        yield self._offers

    async def on_mount(self) -> None:
        app_of(self).attempt(self._look())

    async def _look(self) -> None:
        settings = await asyncio.to_thread(load_settings, self._flags)
        seen = await asyncio.to_thread(visible_models, settings)
        if not seen:
            keys = ", ".join(list(table("offers"))[:3])
            self._opening += [Row(), Row(text(f"No key ({keys}…) is set, and no Ollama answers.", MUTED))]
        self._say()
        alone = {NONE: "free; no model reads the code"} if self._optional else {}
        self._offers.remarks = seen | {OTHER: "any LiteLLM name"} | alone
        self._offers.fill(list(self._offers.remarks))

    def _say(self, *news: Content) -> None:
        self.sheet.show([*self._opening, *(row for one in news for row in (Row(), Row(one)))])

    async def on_rows_chosen(self) -> None:
        await self.run_action("accept")

    async def action_accept(self) -> None:
        choice = self._offers.current
        if choice == NONE:
            self._settle(None)
        elif choice == OTHER:
            hint = "As LiteLLM names it: provider/model. Its key comes from the provider's usual variable."
            await self.app.push_screen(Prompt("Model", hint, self._try))
        elif choice:
            self._try(choice)

    def _try(self, name: str) -> None:
        if name:
            self._say(line(f"Trying {name}…", ACCENT))
            self.run_worker(partial(self._probe, name), exclusive=True)  # type: ignore[arg-type]

    async def _probe(self, name: str) -> None:
        from nuke_tui.wiring.probe import probe

        try:
            fault = await probe(load_settings(self._flags | {"model": name}), name)
        except NukeError as error:
            fault = str(error)
        if fault:
            self._say(text(f"✗ {name}: {fault}", BAD))
        elif self.app.screen is self:
            self._settle(name)

    def _settle(self, name: str | None) -> None:
        super().action_close()
        try:
            # Saved without its address, the name would send the next run's source to the provider's own host.
            if name is None or not self._flags.get("api_base"):
                save_settings(model=name, analyzers_only=True if name is None else None)
        except (NukeError, OSError) as error:
            app_of(self).tell(f"The choice could not be saved: {error}", bad=True)
        self._then(name)

    def action_close(self) -> None:
        super().action_close()
        self._cancelled()
