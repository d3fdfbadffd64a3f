"""The footer: as many of the keys that work here as fit, and always those for help and quitting."""

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from nuke_tui.ui.actions import ACTIONS
from nuke_tui.ui.base import app_of
from nuke_tui.ui.paint import MUTED, joined, text

_ALWAYS = ("app.back", "app.help", "app.quit")
_URGENT = ("home.resume", "run.answer", "run.resume", "run.pause")


class KeyBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: clip; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def _hints(self) -> list[tuple[str, Content]]:
        shown: dict[str, Binding] = {}
        labels: dict[str, str] = getattr(self.screen, "footer_labels", {})
        actives = list(self.screen.active_bindings.values()) if self.screen.is_active else []
        nodes, order = [active.node for active in actives], {name: at for at, name in enumerate(ACTIONS)}
        # The focused widget's keys first. Textual's own order changes when a key is rebound.
        for active in sorted(actives, key=lambda one: (nodes.index(one.node), order.get(one.binding.id or "", 0))):
            if (active.binding.show or active.binding.id in labels) and active.binding.id in ACTIONS and active.enabled:
                shown.setdefault(str(active.binding.id), active.binding)
        room, hints = self.size.width + 2, {}
        for name in sorted(shown, key=lambda name: (name not in _ALWAYS, name not in _URGENT)):
            binding = shown[name]
            key = text(app_of(self).key_for(name), "bold $text-primary")
            hint = joined([key, text(labels.get(name, binding.description), MUTED)])
            if (room := room - hint.cell_length - 2) >= 0:
                hints[name] = (binding.key, hint)
        return [hints[name] for name in sorted(hints, key=lambda name: name in _ALWAYS)]

    def render(self) -> Content:
        return joined((hint for _, hint in self._hints()), "  ")

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for key, hint in self._hints():
            edge += hint.cell_length + 2
            if event.x <= edge:
                self.app.simulate_key(key)
                return
