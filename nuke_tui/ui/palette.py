"""The command palette: the actions that work where the person is."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from nuke_tui.ui.actions import ACTIONS
from nuke_tui.ui.base import app_of
from nuke_tui.ui.paint import MUTED, text


class ActionCommands(Provider):
    def _commands(self) -> Iterator[tuple[str, Content, Callable[[], Any]]]:
        app = app_of(self.screen)
        active = {one.binding.id: one for one in self.screen.active_bindings.values() if one.enabled}
        for name, (node, binding, *_) in active.items():
            if name in ACTIONS and ACTIONS[name].group != "move":
                key = text(f"  {app.key_for(name)}", MUTED)
                yield ACTIONS[name].help, key, partial(app.run_action, binding.action, node)

    async def discover(self) -> Hits:
        for words, key, command in self._commands():
            yield DiscoveryHit(text(words) + key, command, text=words)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for words, key, command in self._commands():
            if score := matcher.match(words):
                yield Hit(score, matcher.highlight(words) + key, command, text=words)
