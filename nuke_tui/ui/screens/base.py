"""The keys that work on every full screen."""

from textual.command import CommandPalette
from textual.screen import Screen

from nuke_tui.domain.errors import NukeError
from nuke_tui.ui.actions import ACTIONS, bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.dialogs.help import Help
from nuke_tui.ui.dialogs.simple import Choice
from nuke_tui.ui.widgets.key_bar import KeyBar

WIDE = 130


class Page(Screen[None]):
    BINDINGS = bindings("app")
    AUTO_FOCUS = ""

    def on_screen_suspend(self) -> None:
        """Under a dialog its keys do nothing, so its footer goes blank."""
        self.query(KeyBar).refresh()

    def on_screen_resume(self) -> None:
        self.query(KeyBar).refresh()

    async def action_history(self) -> None:
        if app_of(self).label:
            # A run that was started there would be paid for, and then removed with the recording's folder.
            raise NukeError("A recording has no history. Run nuke-tui in your own repository.")
        await app_of(self).show_home()

    def action_back(self) -> None:
        if self.app.screen is self and len(self.app.screen_stack) > 2:
            self.app.pop_screen()

    async def action_theme(self) -> None:
        app = app_of(self)
        names = sorted(app.available_themes)
        await app.push_screen(
            Choice("Theme", names, app.choose_theme, app.theme, lambda name: setattr(app, "theme", name))
        )

    async def action_palette(self) -> None:
        await self.app.push_screen(CommandPalette(placeholder="Search the actions…"))

    async def action_help(self) -> None:
        names = (active.binding.id for active in self.active_bindings.values())
        groups = [ACTIONS[name].group for name in names if name in ACTIONS]
        await self.app.push_screen(Help(sorted(groups, key=lambda group: group == "app"), app_of(self).keymap))

    async def action_quit(self) -> None:
        await self.app.action_quit()
