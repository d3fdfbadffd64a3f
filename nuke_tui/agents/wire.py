"""Laying a request out for the provider and its prompt cache."""

import json
from typing import Any

from nuke_tui.agents.catalog import Model
from nuke_tui.agents.replies import Message
from nuke_tui.resources import table

_MARK = {"type": "ephemeral"}


def size_of(messages: list[Message], tools: list[dict[str, Any]]) -> int:
    """In characters."""
    calls = [call for message in messages for call in message.get("tool_calls", ())]
    return sum(len(message.get("content") or "") for message in messages) + len(json.dumps([tools, calls]))


def request(
    model: Model, agent: str, messages: list[Message], tools: list[dict[str, Any]], shared: int
) -> dict[str, Any]:
    """LiteLLM's parameters. The first `shared` messages are the same, byte for byte, in other agents' requests."""
    messages = list(messages)
    params = model.params | {"extra_headers": model.params["extra_headers"] | {"X-Nuke-Agent": agent}}
    if model.tools:
        params["tools"] = tools
    else:
        manual = table("nudges")["text_tools"].format(tools=json.dumps([tool["function"] for tool in tools]))
        messages[0] = messages[0] | {"content": f"{messages[0]['content']}\n{manual}"}
    if model.cache_marks:
        # Most conversations end after one turn. One that has gone on is likely to go on, so its end is marked too.
        going_on = any(message["role"] == "assistant" for message in messages)
        for at in (*range(shared), *([len(messages) - 1] if going_on else [])):
            messages[at] = _marked(messages[at])
    return params | {"messages": messages}


def _marked(message: Message) -> Message:
    if message["role"] == "tool":
        return message | {"cache_control": _MARK}
    return message | {"content": [{"type": "text", "text": message["content"], "cache_control": _MARK}]}
