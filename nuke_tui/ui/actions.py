"""Every action, declared once. Bindings, the footer, the help, the palette and rebinding all come from here.

An id is `group.name`, and is public: users rebind by it. Its handler is `action_<name>` on whatever binds the group.
"""

from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import Keys, format_key

from nuke_tui.domain.errors import NukeError


class Action(NamedTuple):
    id: str
    keys: str
    label: str
    """For the footer. Without one, the action is in the help and the palette only."""
    help: str

    @property
    def group(self) -> str:
        return self.id.partition(".")[0]


GROUPS = {
    "app": "Anywhere",
    "move": "Lists and text",
    "home": "Home",
    "run": "A run",
    "wave": "Wave",
    "agent": "Wave and transcript",
    "transcript": "Transcript",
    "ledger": "Ledger",
    "plan": "Plan gate",
    "question": "Questions",
    "conflict": "Conflict",
    "dialog": "Dialogs",
}

_TABLE = (
    ("app.history", "H", "", "Go to the home screen and its past runs"),
    ("app.back", "escape", "", "Go back"),
    ("app.theme", "T", "", "Choose a theme"),
    ("app.palette", ":,ctrl+p", "", "Open the command palette"),
    ("app.help", "?", "help", "Show the keys"),
    ("app.quit", "q", "quit", "Quit; a live run stays resumable"),
    ("move.down", "j,down", "", "Move down"),
    ("move.up", "k,up", "", "Move up"),
    ("move.forward", "pagedown,ctrl+d", "", "Move a page down"),
    ("move.backward", "pageup,ctrl+u", "", "Move a page up"),
    ("move.first", "g,home", "", "Move to the top"),
    ("move.last", "G,end", "", "Move to the bottom"),
    ("home.audit", "a", "audit", "Plan an audit of the repository"),
    ("home.check", "c", "check branch", "Plan an audit of this branch's changes"),
    ("home.sweep", "s", "sweep", "Plan a sweep"),
    ("home.quell", "l", "quell", "Plan a quell of the uncommitted changes"),
    ("home.open", "enter", "open", "Open the run"),
    ("home.resume", "r", "resume", "Resume the run"),
    ("home.compare", "d", "compare", "Compare the run with the marked one, or with the one before it"),
    ("home.mark", "space", "mark", "Mark the run"),
    ("home.delete", "D", "delete", "Delete the marked runs, or this one"),
    ("home.folder", "o", "", "Open a run's folder from elsewhere, such as CI"),
    ("home.model", "M", "model", "Choose the model"),
    ("run.answer", "a", "answer", "Answer the waiting question"),
    ("run.resume", "r", "resume", "Resume the run, which retries its failed agents"),
    ("run.pause", "p", "pause", "Pause or go on; calls in flight finish"),
    ("run.budget", "b", "budget", "Change the budget"),
    ("run.round_cap", "R", "", "Change the round cap"),
    ("run.dry_target", "Y", "", "Change how many dry rounds end the audit"),
    ("run.zoom", "z", "zoom", "Let the pane fill the screen, or put it back"),
    ("run.plan", "1", "", "Go to the Plan"),
    ("run.wave", "2", "", "Go to the Wave"),
    ("run.ledger", "3", "", "Go to the Ledger"),
    ("run.rounds", "4", "", "Go to the Rounds"),
    ("wave.open", "enter", "transcript", "Show the agent's transcript, live"),
    ("agent.stop", "x", "stop", "Stop the agent; its work stays undone until a resume"),
    ("agent.retry", "r", "retry", "Start the agent afresh"),
    ("transcript.previous", "h,left", "previous", "Show the seat's previous agent"),
    ("transcript.next", "l,right", "next", "Show the seat's next agent"),
    ("transcript.whole", "f", "full text", "Show long messages whole, or shorten them"),
    ("ledger.open", "enter", "open", "Open the finding's detail, or close it"),
    ("ledger.filter", "/", "filter", "Filter: sev:high lens:security path:src is:open text"),
    ("ledger.wontfix", "w", "wontfix", "Dismiss as WONTFIX, with a reason"),
    ("ledger.false_positive", "x", "false positive", "Dismiss as a false positive"),
    ("ledger.explain", "X", "", "Dismiss as a false positive, with a reason"),
    ("ledger.undo", "u", "undo", "Take back the last decision"),
    ("ledger.reopen", "U", "", "Take back the decision on the marked findings, or on this one"),
    ("ledger.fix", "f", "fix", "Fix the marked findings, or this one"),
    ("ledger.edit", "e", "edit", "Open $EDITOR at the line"),
    ("ledger.mark", "space", "mark", "Mark the finding"),
    ("ledger.mark_all", "A", "", "Mark every finding that the filter shows, or none"),
    ("ledger.sort", "s", "sort", "Sort by importance, place or id"),
    ("ledger.group", "v", "group", "Group by file, by lens or not at all"),
    ("ledger.copy", "c", "copy", "Copy as Markdown"),
    ("ledger.prove", "P", "prove", "Prove it: have a script written and run that shows the fault"),
    ("ledger.next", "J", "", "Go to the next finding, also from the detail"),
    ("ledger.previous", "K", "", "Go to the previous finding, also from the detail"),
    ("plan.approve", "y", "run", "Start the run"),
    ("plan.mode", "m", "mode", "Switch the mode"),
    ("plan.scope", "s", "scope", "Change the scope"),
    ("plan.model", "M", "model", "Choose the model"),
    ("plan.cancel", "n", "cancel", "Cancel; nothing is spent or written"),
    ("question.yes", "y", "yes", "Approve, or ratify"),
    ("question.no", "n", "no", "Decline; a finding stays open"),
    ("question.edit", "e", "edit the argument", "Edit a WONTFIX's argument"),
    ("question.mode", "m", "mode", "At the blast-radius gate: decline, and plan again in another mode"),
    ("question.scope", "s", "scope", "At the blast-radius gate: decline, and plan again with another scope"),
    ("conflict.previous_hunk", "h,left", "", "Go to the previous hunk"),
    ("conflict.next_hunk", "l,right", "hunk", "Go to the next hunk"),
    ("conflict.next_side", "j,down", "side", "Go to the next side"),
    ("conflict.previous_side", "k,up", "", "Go to the previous side"),
    ("conflict.pick", "space", "pick", "Keep this side"),
    ("conflict.both", "b", "both", "Keep both sides"),
    ("conflict.undo", "z", "undo", "Take back the last pick"),
    ("conflict.editor", "e", "editor", "Open $EDITOR at the hunk"),
    ("conflict.proceed", "c", "continue", "Continue, once no marker is left"),
    ("conflict.leave", "escape", "later", "Leave the conflict for later"),
    ("dialog.accept", "enter", "accept", "Accept the text or the choice; it never approves a question"),
    ("dialog.close", "escape", "close", "Close; a question waits for later"),
)
ACTIONS = {row[0]: Action(*row) for row in _TABLE}
_NAMED = {key.value for key in Keys}
_LIVE_TOGETHER = (
    ("app", "move", "home"),
    ("app", "move", "run", "ledger"),
    ("app", "move", "run", "wave"),
    ("app", "move", "agent", "wave"),
    ("app", "move", "agent", "transcript"),
    ("app", "move", "plan"),
    ("dialog", "move", "question"),
    ("conflict",),
)


def bindings(*names: str, **labels: str) -> list[BindingType]:
    """The bindings of these groups or single actions. `labels` rewords the footer, by the action's name.

    They have priority, so each is carried out before the next key is routed and typing ahead is safe.
    """
    made: list[BindingType] = []
    for action in ACTIONS.values():
        if action.id in names or action.group in names:
            name = action.id.partition(".")[2]
            label = labels.get(name, action.label)
            made.append(Binding(action.keys, name, label, bool(label), priority=True, id=action.id))
    return made


def keys_of(action: str, keymap: Mapping[str, str]) -> list[str]:
    """The action's keys, as a person reads them."""
    return [_shown(key.strip()) for key in keymap.get(action, ACTIONS[action].keys).split(",")]


def _shown(key: str) -> str:
    """`slash` as `/`. A key that prints nothing keeps its name."""
    return key.replace("escape", "esc") if key in _NAMED or "+" in key else format_key(key)


def check_keymap(keymap: Mapping[str, str]) -> None:
    for name, keys in keymap.items():
        if name not in ACTIONS:
            nearest = get_close_matches(name, ACTIONS, n=1, cutoff=0.4)
            hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
            raise NukeError(f"In [keys], '{name}' is not an action.{hint}")
        for key in map(str.strip, keys.split(",")):
            bare = key.rpartition("+")[2] or key
            if not (bare in _NAMED or len(_shown(bare)) == 1):
                raise NukeError(f"In [keys], '{key}' is not a key. Write one as x, X, ctrl+x, f2 or comma.")
    for name in ("plan.approve", "question.yes"):
        if "enter" in keys_of(name, keymap):
            raise NukeError(f"In [keys], '{name}' cannot be enter, which never approves.")
    for groups in _LIVE_TOGETHER:
        taken = {action.id: keys_of(action.id, keymap) for action in ACTIONS.values() if action.group in groups}
        for key, count in Counter(key for keys in taken.values() for key in set(keys)).items():
            if count > 1:
                rivals = " and ".join(name for name, keys in taken.items() if key in keys)
                raise NukeError(f"In [keys], '{key}' would serve both {rivals}. Rebind the other one too.")
