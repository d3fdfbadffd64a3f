"""A model's reply, and the calls in it, whether native or written as text."""

import json
import re
from typing import Any, NamedTuple

from nuke_tui.domain.record import Record

Message = dict[str, Any]
SUBMIT = "submit"
_LANDMARK = re.compile(r'\{\s*["}]|</think(?:ing)?>')
# Models put raw newlines inside strings, and nothing is lost by reading them.
_DECODER = json.JSONDecoder(strict=False)
_MOST_FAULTS = 500
"""Each costs a pass over the text, so a long reply that is nothing but faults would stall the run."""
_RUN_BY_THE_PROVIDER = "srvtoolu_"


class Reply(Record):
    message: Message
    """Whole, as it must be sent back: providers check their thinking blocks."""
    cut_off: bool = False
    refused: bool = False
    """A filter stopped it, perhaps part-way."""
    prompt_cut: bool = False
    """The server dropped a part of the prompt."""
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    written_tokens: int = 0
    seconds: float = 0

    @property
    def text(self) -> str:
        return str(self.message.get("content") or "")


class ToolCall(NamedTuple):
    id: str | None
    """None for a call that was written as text."""
    name: str
    arguments: dict[str, Any] | None
    """None when they are not a JSON object."""


def json_value(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def _as_object(value: object) -> dict[str, Any] | None:
    value = json_value(value or "{}") if isinstance(value, str) else value
    return value if isinstance(value, dict) else None


def object_in(text: str) -> dict[str, Any] | None:
    """The JSON object in a reply, wherever prose, fences or think tags have left it.

    Of several it is the longest, so that an empty example never stands in for the report after it.
    """
    if re.match(r"\s*<think", text) and "</think" not in text:
        return None
    found: list[tuple[int, dict[str, Any]]] = []
    broken, faults, at = 0, 0, 0
    while mark := _LANDMARK.search(text, at):
        at = mark.end()
        if mark[0].startswith("<"):
            found, broken = [], 0
            continue
        try:
            value, at = _DECODER.raw_decode(text, mark.start())
            found.append((at - mark.start(), value))
        except json.JSONDecodeError as error:
            broken, faults, at = max(broken, error.pos - mark.start()), faults + 1, max(at, error.pos)
            if faults > _MOST_FAULTS:
                return None
        except (RecursionError, ValueError):
            return None
    size, value = max(found, key=lambda entry: entry[0], default=(0, None))
    # A longer object that is broken was the real report, and what parsed is only a piece or an example.
    return value if size >= broken else None


def calls_in(reply: Reply, tools: list[str]) -> list[ToolCall]:
    native = [(call.get("id") or "", call.get("function", {})) for call in reply.message.get("tool_calls") or ()]
    if functions := [(name, f) for name, f in native if not name.startswith(_RUN_BY_THE_PROVIDER)]:
        return [ToolCall(name, f.get("name") or "", _as_object(f.get("arguments", ""))) for name, f in functions]
    written = object_in(reply.text)
    if written is None:
        return []
    name = written.get("tool") or written.get("name")
    if name in (*tools, SUBMIT):
        return [ToolCall(None, str(name), _as_object(written.get("arguments", written.get("parameters", {}))))]
    return [ToolCall(None, SUBMIT, written)]


def for_history(reply: Reply) -> Message:
    """The reply as a message that every provider takes back: none accepts an empty one, or broken arguments."""
    message: Message = reply.message | {"role": "assistant"}
    if calls := message.get("tool_calls"):
        message["tool_calls"] = [
            call
            if _as_object(call.get("function", {}).get("arguments"))
            else call | {"function": call.get("function", {}) | {"arguments": "{}"}}
            for call in calls
        ]
    elif not reply.text.strip():
        message["content"] = "(no reply)"
    return message
