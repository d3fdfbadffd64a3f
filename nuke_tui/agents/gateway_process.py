"""The process that holds LiteLLM, whose import and streaming would stall the screen's loop.

It is run by path, and speaks one JSON object a line:

    in   {"id", "params", "timeout"} or {"id", "cancel": true}
    out  {"id", "delta"} any number of times, then {"id", "reply"} or {"id", "fault"}

It ends when its input does, so it never outlives its parent.
"""

import asyncio
import contextlib
import gc
import json
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
MAX_REPLY_CHARACTERS = 1_000_000
_DELTA_INTERVAL = 0.1
_HEADERS = ("headers", "litellm_response_headers")
_UNFINISHED = ("MAX_TOKENS", "MALFORMED_FUNCTION_CALL", "insufficient_system_resource", "error")
"""Providers' own reasons for a reply's end, which LiteLLM may pass off as "stop" or "tool_calls"."""
_TOO_LONG = f"the reply went past {MAX_REPLY_CHARACTERS:,} characters"


def _fault_of(error: Exception, params: Json) -> Json:
    message = str(getattr(error, "message", None) or error) or type(error).__name__
    response = getattr(error, "response", None)
    found = [getattr(response, "headers", None), *(getattr(error, name, None) for name in _HEADERS)]
    headers = {key.lower(): value for one in found for key, value in dict(one or {}).items()}
    return {
        "message": _without_keys(message, params)[:4000],
        "details": f"{type(error).__name__} {getattr(error, 'body', '')}"[:4000],
        "status": getattr(error, "status_code", None),
        "retry_after": headers.get("retry-after", ""),
    }


def _without_keys(message: str, params: Json) -> str:
    """Providers echo a key that they refuse, and a key need not look like one."""
    named = [*os.environ.items(), *params.items(), *params.get("extra_headers", {}).items()]
    values = [value for name, value in named if re.search(r"(?i)key|token|secret|passw|auth", name)]
    keys = {word for value in values if isinstance(value, str) for word in value.split() if len(word) > 6}
    for key in sorted(keys, key=len, reverse=True):
        message = message.replace(key, "[key]")
    return re.sub(r"(?<=://)[^/@\s]+(?=@)", "[key]", message)


async def _streamed(litellm: Any, params: Json, tell: Callable[[Json], None]) -> Any:
    stream = await litellm.acompletion(**params, stream_options={"include_usage": True})
    chunks, size, unsent, sent_at = [], 0, "", 0.0
    details: list[Json] = []
    try:
        async for chunk in stream:
            chunks.append(chunk)
            for delta in (choice.delta for choice in chunk.choices):
                parts = [getattr(delta, "reasoning_content", None), delta.content]
                text = "".join(filter(None, parts + [call.function.arguments for call in delta.tool_calls or ()]))
                size, unsent = size + len(text), unsent + text
                for piece in getattr(delta, "reasoning_details", None) or ():
                    _add_detail(details, piece)
            if size > MAX_REPLY_CHARACTERS:
                raise ValueError(_TOO_LONG)
            if time.monotonic() - sent_at > _DELTA_INTERVAL:
                tell({"delta": unsent})
                unsent, sent_at = "", time.monotonic()
    finally:
        with contextlib.suppress(Exception):
            await stream.aclose()
    # LiteLLM closes a broken stream with "stop", as though the model had finished.
    if not (stream.received_any_finish_reason or stream.received_finish_reason or stream.intermittent_finish_reason):
        raise ConnectionError("the connection closed before the reply was finished")
    response = litellm.stream_chunk_builder(chunks, messages=params["messages"])
    if details:
        response.choices[0].message.reasoning_details = details
    return response


def _add_detail(details: list[Json], piece: Json) -> None:
    """OpenRouter streams a block of reasoning in pieces, which LiteLLM drops, and wants it back whole."""
    last = details[-1] if details else {}
    key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    if key and not last.get("signature") and all(last.get(name) == piece.get(name) for name in ("type", "index")):
        whole = (last.get(key) or "") + (piece.get(key) or "")
        last |= {name: value for name, value in piece.items() if value} | {key: whole}
    else:
        details.append(dict(piece))


def _reply_of(response: Any, params: Json) -> Json:
    choice, usage = response.choices[0], getattr(response, "usage", None)
    details = getattr(usage, "prompt_tokens_details", None)
    message = choice.message.model_dump(exclude_none=True)
    if signed := message.get("provider_specific_fields", {}).pop("reasoning_details", None):
        message["reasoning_details"] = signed
    if len(str([message.get("content"), message.get("tool_calls")])) > MAX_REPLY_CHARACTERS:
        raise ValueError(_TOO_LONG)
    output_tokens = getattr(usage, "completion_tokens", 0) or 0
    # For Ollama, LiteLLM overwrites "length" when the reply holds a tool call.
    ran_out = "num_ctx" in params and output_tokens >= params.get("max_tokens", float("inf"))
    reason = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    return {
        "message": message,
        "cut_off": choice.finish_reason == "length" or reason in _UNFINISHED or ran_out,
        "refused": choice.finish_reason == "content_filter",
        "input_tokens": getattr(usage, "prompt_tokens", 0) or 0,
        "output_tokens": output_tokens,
        "cached_tokens": getattr(details, "cached_tokens", 0) or 0,
        "written_tokens": getattr(details, "cache_creation_tokens", 0) or 0,
    }


async def _answer(litellm: Any, request: Json, tell: Callable[[Json], None]) -> None:
    limit = request["timeout"]
    params = request["params"] | {"max_retries": 0, "num_retries": 0, "drop_params": True, "timeout": limit + 5}
    began = time.monotonic()
    try:
        async with asyncio.timeout(limit):
            response = await (
                _streamed(litellm, params, tell) if params.get("stream") else litellm.acompletion(**params)
            )
        tell({"reply": _reply_of(response, params) | {"seconds": time.monotonic() - began}})
    except TimeoutError:
        tell({"fault": {"message": f"no whole reply within {limit:g} s"}})
    except Exception as error:
        tell({"fault": _fault_of(error, params)})


def load_litellm() -> Any:
    # Otherwise LiteLLM loads a `.env` and downloads its price table.
    os.environ.update(LITELLM_MODE="PRODUCTION", LITELLM_OFFLINE_MODE="true", LITELLM_LOCAL_MODEL_COST_MAP="true")
    gc.disable()
    import litellm

    gc.freeze()
    gc.enable()
    litellm.suppress_debug_info = True
    return litellm


async def serve() -> None:
    loop = asyncio.get_running_loop()
    requests: asyncio.Queue[Json] = asyncio.Queue()
    # LiteLLM prints, so the protocol moves to a descriptor of its own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def listen() -> None:
        try:
            for line in sys.stdin.buffer:
                loop.call_soon_threadsafe(requests.put_nowait, json.loads(line))
        finally:
            os._exit(0)

    def teller(number: int) -> Callable[[Json], None]:
        def tell(news: Json) -> None:
            line = json.dumps(news | {"id": number}, ensure_ascii=False, default=str)
            replies.write(line.encode(errors="replace") + b"\n")
            replies.flush()

        return tell

    threading.Thread(target=listen, daemon=True).start()
    litellm = load_litellm()
    running: dict[int, asyncio.Task[None]] = {}
    while True:
        request = await requests.get()
        running = {number: task for number, task in running.items() if not task.done()}
        if not request.get("cancel"):
            running[request["id"]] = asyncio.create_task(_answer(litellm, request, teller(request["id"])))
        elif request["id"] in running:
            running[request["id"]].cancel()


if __name__ == "__main__":
    asyncio.run(serve())
