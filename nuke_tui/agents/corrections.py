"""Learning a model's real limits from the requests that its provider refuses."""

from typing import Any, NamedTuple

from nuke_tui.agents.catalog import Model
from nuke_tui.agents.faults import FaultKind

_LEAST_REPLY_LIMIT = 1024


class Sent(NamedTuple):
    """A request as it was sent. Other calls may have corrected the model since."""

    params: dict[str, Any]
    size: int
    max_tokens: int


def _rerouted(model: Model) -> bool:
    """Given an effort, LiteLLM sends the newer GPT models to `/responses`, which a gateway may lack."""
    return model.name.startswith("openai/gpt-") and "api_base" in model.params


def correct(model: Model, kind: FaultKind, sent: Sent) -> bool:
    """Whether the model is now known well enough for another attempt to differ."""
    if kind == "overflow":
        # A refused request costs nothing, so small steps find the limit without giving away room.
        model.narrow(0.9 * (sent.size / 3 + sent.max_tokens))
    elif "reasoning_effort" in sent.params and (kind == "no-effort" or (kind == "not-found" and _rerouted(model))):
        model.params.pop("reasoning_effort", None)
    elif kind == "no-tools" and "tools" in sent.params:
        model.tools = False
    elif kind == "limit-name" and "max_tokens" in sent.params:
        model.limit_name = "max_completion_tokens"
    elif kind == "reply-limit" and sent.max_tokens > _LEAST_REPLY_LIMIT:
        model.max_tokens = min(model.max_tokens, max(_LEAST_REPLY_LIMIT, sent.max_tokens // 2))
    else:
        return False
    return True
