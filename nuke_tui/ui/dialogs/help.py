"""The keys, with those that work where the person is first."""

from collections.abc import Collection, Mapping

from nuke_tui.ui.actions import ACTIONS, GROUPS, bindings, keys_of
from nuke_tui.ui.dialogs.simple import Dialog
from nuke_tui.ui.paint import cell, text
from nuke_tui.ui.widgets.sheet import Row, heading


class Help(Dialog):
    BINDINGS = bindings("app.help", "app.quit", help="", quit="")

    def __init__(self, here: Collection[str], keymap: Mapping[str, str]) -> None:
        nearest = [group for group in here if group != "move"]
        rows = []
        for group in dict.fromkeys([*nearest, *GROUPS]):
            rows += heading(GROUPS[group])
            rows += [
                Row(text(action.help), cell(" ".join(keys_of(action.id, keymap)), 17, "bold"))
                for action in ACTIONS.values()
                if action.group == group
            ]
        super().__init__("Keys", rows[1:])

    action_help = action_quit = Dialog.action_close
