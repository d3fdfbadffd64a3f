"""Learning a model's real limits from the requests that its provider refuses."""

from typing import Any, NamedTuple

from nuke_tui.agents.catalog import Model, has_responses
from nuke_tui.agents.faults import FaultKind

_LEAST_REPLY_LIMIT = 1024


class Sent(NamedTuple):
    """A request as it was sent. Other calls may have corrected the model since."""

    params: dict[str, Any]
    size: int
    max_tokens: int
    responses: bool = False
    cache_marks: bool = False


def correct(model: Model, kind: FaultKind, sent: Sent) -> bool:
    """Whether the model is now known well enough for another attempt to differ."""
    effort = "reasoning_effort" in sent.params
    if kind == "overflow":
        # A refused request costs nothing, so small steps find the limit without giving away room.
        model.narrow(0.9 * (sent.size / 3 + sent.max_tokens))
    elif kind == "not-found" and sent.responses and "api_base" in sent.params:
        # A gateway may lack `/responses`, and given an effort LiteLLM would go there by itself.
        model.responses = model.web_search = False
        model.params.pop("reasoning_effort", None)
    elif kind == "no-chat" and effort and not sent.responses and has_responses(model.name):
        model.responses = True
    elif kind in ("no-effort", "no-chat") and effort:
        model.params.pop("reasoning_effort", None)
    elif kind == "no-marks" and sent.cache_marks:
        model.cache_marks = False
    elif kind == "no-tools" and "tools" in sent.params:
        model.tools = False
    elif kind == "limit-name" and "max_tokens" in sent.params:
        model.limit_name = "max_completion_tokens"
    elif kind == "reply-limit" and sent.max_tokens > _LEAST_REPLY_LIMIT:
        model.max_tokens = min(model.max_tokens, max(_LEAST_REPLY_LIMIT, sent.max_tokens // 2))
    else:
        return False
    return True
