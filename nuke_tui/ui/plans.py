"""Showing a plan, and changing what it was made from."""

import shlex
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from nuke_tui.domain.describe import plan_rows
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.plan import Plan
from nuke_tui.ui.widgets.sheet import Row, labelled

if TYPE_CHECKING:
    from nuke_tui.wiring.launch import Launch

_FIELDS = {"mode": ("mode", "profile"), "scope": ("selection",)}


def plan_sheet(plan: Plan, only: tuple[str, ...] = ()) -> list[Row]:
    pairs, section = [], ""
    for label, words in plan_rows(plan):
        section = label or section
        if not only or section in only:
            pairs.append((label, words))
    rows = zip(pairs, labelled(pairs), strict=True)
    return [row._replace(body=row.body.stylize("bold")) if label == "Estimate" else row for (label, _), row in rows]


def _field(launch: "Launch | None", what: str) -> str | None:
    return next((name for name in _FIELDS[what] if launch and getattr(launch.request, name, None)), None)


def can_change(launch: "Launch | None", what: str) -> bool:
    """`what` is `mode` or `scope`. Not every workflow's request has them."""
    return _field(launch, what) is not None


def wants_a_model(launch: "Launch") -> bool:
    asked = vars(launch.request)
    return launch.workflow != "collect" and not (asked.get("no_model") or asked.get("manual"))


def with_request(launch: "Launch", **changes: object) -> "Launch":
    return replace(launch, request=launch.request.model_copy(update=changes))


def in_next_mode(launch: "Launch") -> "Launch":
    name = _field(launch, "mode") or ""
    current = getattr(launch.request, name)
    kind: Any = type(launch.request).model_fields[name].annotation
    modes = list(get_args(kind) or kind)
    return with_request(launch, **{name: modes[(modes.index(current) + 1) % len(modes)]})


def scope_words(launch: "Launch") -> str:
    selection = vars(launch.request)["selection"]
    return shlex.join([selection.diff, *selection.paths] if selection.diff in _diffs() else selection.paths)


def in_scope(launch: "Launch", words: str) -> "Launch":
    from nuke_tui.repo.scope import select

    try:
        chosen = select(shlex.split(words), launch.root, launch.root)
    except ValueError as error:
        raise NukeError(f"That scope cannot be read: {error}.") from None
    # A base or a commit has no word of its own, so it stays for as long as its kind of diff does.
    before = vars(launch.request)["selection"]
    if chosen.diff == before.diff or (chosen.diff is None and before.diff == "commit"):
        chosen = before.model_copy(update={"paths": chosen.paths})
    return with_request(launch, selection=chosen)


def _diffs() -> tuple[str, ...]:
    from nuke_tui.repo.scope import DIFFS

    return DIFFS
