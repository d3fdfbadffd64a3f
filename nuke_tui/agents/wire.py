"""Laying a request out for the provider and its prompt cache."""

import json
from hashlib import sha256
from typing import Any

from nuke_tui.agents.catalog import Model
from nuke_tui.agents.replies import Message
from nuke_tui.domain.text import tokens_in
from nuke_tui.resources import table

_CLAUDE_MARK = {"cache_control": {"type": "ephemeral"}}
_GPT_MARK = {"prompt_cache_breakpoint": {"mode": "explicit"}}
_THINKING = ("thinking_blocks", "reasoning_content", "reasoning_details", "reasoning_items")


def size_of(messages: list[Message], tools: list[dict[str, Any]]) -> int:
    """In bytes, which follow tokens more closely than characters do: one of Chinese is about a token."""
    rest = [message.get(key, ()) for message in messages for key in ("tool_calls", "reasoning_content")]
    texts = [message.get("content") or "" for message in messages]
    return sum(len(text.encode(errors="replace")) for text in texts) + len(json.dumps([tools, *filter(None, rest)]))


def fitted(messages: list[Message], tools: list[dict[str, Any]], room: int) -> list[Message]:
    """The conversation without as many of its oldest tool results as it takes to fit. Its opening stays whole."""
    messages, note = list(messages), table("nudges")["dropped"]
    turns = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    for at in range(turns[0], len(messages)) if turns else ():
        if size_of(messages, tools) <= room:
            break
        if at not in turns and len(messages[at]["content"]) > len(note):
            messages[at] = messages[at] | {"content": note}
    return messages


def was_cut(model: Model, messages: list[Message], counted: int) -> bool:
    """Some local servers drop the part of a prompt that does not fit, and only their token count shows it."""
    if model.ollama and counted > 0.98 * model.params["num_ctx"]:
        return True
    # Runs of white space or of one character pack into very few tokens, so they are not counted.
    words = (word for message in messages for word in (message.get("content") or "").split())
    return 0 < counted < 0.6 * tokens_in(sum(min(len(word), 12) + 1 for word in words))


def without_thinking(messages: list[Message], before: int) -> list[Message]:
    """A provider signs thinking together with all that led to it, and refuses it once any of that has changed."""
    bare = [{key: value for key, value in message.items() if key not in _THINKING} for message in messages[:before]]
    return bare + messages[before:]


def request(
    model: Model, agent: str, messages: list[Message], tools: list[dict[str, Any]], shared: int, search: bool = False
) -> dict[str, Any]:
    """LiteLLM's parameters. The first `shared` messages are the same, byte for byte, in other agents' requests."""
    messages = list(messages)
    params = model.params | {"extra_headers": model.params["extra_headers"] | {"X-Nuke-Agent": agent}}
    if model.tools:
        params["tools"] = tools
    else:
        manual = table("nudges")["text_tools"].format(tools=json.dumps([tool["function"] for tool in tools]))
        messages[0] = messages[0] | {"content": f"{messages[0]['content']}\n{manual}"}
    if search:
        params["web_search_options"] = {}
    if model.cache_marks and model.claude:
        # Most conversations end after one turn. One that has gone on is likely to go on, so its end is marked too.
        going_on = any(message["role"] == "assistant" for message in messages)
        for at in (*range(shared), *([len(messages) - 1] if going_on else [])):
            messages[at] = _marked(messages[at], _CLAUDE_MARK)
    elif model.cache_marks:
        # OpenAI marks the end itself. The key brings the requests of one prefix to the machine that holds it.
        params.setdefault("prompt_cache_key", sha256(json.dumps(messages[:shared]).encode()).hexdigest()[:32])
        messages[:shared] = [_marked(message, _GPT_MARK) for message in messages[:shared]]
    return (_for_responses(params) if model.responses else params) | {"messages": messages}


def _marked(message: Message, mark: dict[str, Any]) -> Message:
    if message["role"] == "tool":
        return message | mark
    return message | {"content": [{"type": "text", "text": message["content"]} | mark]}


def _for_responses(params: dict[str, Any]) -> dict[str, Any]:
    """Unlike a chat completion, this API by default stores the request, and makes every argument of a tool required."""
    provider, name = params["model"].split("/", 1) if "/" in params["model"] else ("openai", params["model"])
    params = {"store": False, "include": ["reasoning.encrypted_content"], **params}
    if "tools" in params:
        params["tools"] = [tool | {"function": tool["function"] | {"strict": False}} for tool in params["tools"]]
    if "web_search_options" in params:
        params["allowed_openai_params"] = [*params.get("allowed_openai_params", ()), "web_search_options"]
    return params | {"model": f"{provider}/responses/{name.removeprefix('responses/')}"}
