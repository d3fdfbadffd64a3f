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
from email.utils import parsedate_to_datetime
from typing import Any

Json = dict[str, Any]
MAX_REPLY_CHARACTERS = 1_000_000
_DELTA_INTERVAL = 0.1

# The first that fits decides. Each is (kind, statuses or None for any, what the message says).
_FAULTS: tuple[tuple[str, tuple[int, ...] | None, str], ...] = (
    (
        "overflow",
        (400, 413, 422, 429, 500),
        r"contextwindowexceeded|context.{0,12}(length|window|size)|request too large",
    ),
    ("overflow", (413,), ""),
    ("rate", (429,), r"retry in|retrydelay|per.?minute"),
    ("fatal", (400, 429), r"insufficient.quota|current quota|credit balance|billing|budget has been exceeded"),
    ("rate", (429,), ""),
    ("fatal", (401, 402, 403, 404), ""),
    (
        "fatal",
        None,
        r"provider not provided|missing credentials|api.key.{0,40}(set|valid)|model.not.found|invalid model",
    ),
    ("no-tools", (400, 422, 500, 501), r"not support.{0,20}(tool|function)|tool.{0,40}(not support|requires --)"),
    ("reply-limit", (400, 422), r"max_(completion_|output_)?tokens"),
    ("refused", (400, 422), ""),
)


def fault_of(error: Exception) -> Json:
    status = getattr(error, "status_code", None)
    message = str(getattr(error, "message", None) or error) or type(error).__name__
    said = f"{type(error).__name__} {message} {getattr(error, 'body', '')}".lower()
    fitting = (kind for kind, among, words in _FAULTS if (among is None or status in among) and re.search(words, said))
    cause = re.sub(r"^(litellm\.\w+: ?|\w+Error: ?|\w+Exception( - |: ?))+", "", message).partition("\n")[0][:400]
    prefix = f"HTTP {status}: " if status and "connect" not in said else ""
    return {"kind": next(fitting, "passing"), "message": prefix + cause, "retry_after": _retry_after(error)}


def _retry_after(error: Exception) -> float | None:
    response = getattr(error, "response", None)
    for holder, name in ((error, "litellm_response_headers"), (error, "headers"), (response, "headers")):
        headers = {key.lower(): value for key, value in dict(getattr(holder, name, None) or {}).items()}
        if value := headers.get("retry-after"):
            with contextlib.suppress(ValueError):
                return max(0.0, float(value))
            with contextlib.suppress(ValueError):
                return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


async def _streamed(litellm: Any, params: Json, tell: Callable[[Json], None]) -> Any:
    stream = await litellm.acompletion(**params, stream_options={"include_usage": True})
    chunks, size, unsent, sent_at = [], 0, "", 0.0
    try:
        async for chunk in stream:
            chunks.append(chunk)
            for delta in (choice.delta for choice in chunk.choices):
                parts = [getattr(delta, "reasoning_content", None), delta.content]
                text = "".join(filter(None, parts + [call.function.arguments for call in delta.tool_calls or ()]))
                size, unsent = size + len(text), unsent + text
            if size > MAX_REPLY_CHARACTERS:
                raise ValueError(f"the reply went past {MAX_REPLY_CHARACTERS:,} characters")
            if time.monotonic() - sent_at > _DELTA_INTERVAL:
                tell({"delta": unsent})
                unsent, sent_at = "", time.monotonic()
    finally:
        with contextlib.suppress(Exception):
            await stream.aclose()
    # LiteLLM closes a broken stream with "stop", as though the model had finished.
    if not (stream.received_any_finish_reason or stream.received_finish_reason or stream.intermittent_finish_reason):
        raise ConnectionError("the connection closed before the reply was finished")
    return litellm.stream_chunk_builder(chunks, messages=params["messages"])


def _reply_of(response: Any) -> Json:
    choice, usage = response.choices[0], getattr(response, "usage", None)
    details = getattr(usage, "prompt_tokens_details", None)
    return {
        "message": choice.message.model_dump(exclude_none=True),
        "cut_off": choice.finish_reason in ("length", "content_filter"),
        "input_tokens": getattr(usage, "prompt_tokens", 0) or 0,
        "output_tokens": getattr(usage, "completion_tokens", 0) or 0,
        "cached_tokens": getattr(details, "cached_tokens", 0) or 0,
        "written_tokens": getattr(usage, "cache_creation_input_tokens", 0) or 0,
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
        tell({"reply": _reply_of(response) | {"seconds": time.monotonic() - began}})
    except TimeoutError:
        tell({"fault": {"kind": "passing", "message": f"no whole reply within {limit:g} s"}})
    except Exception as error:
        tell({"fault": fault_of(error)})


async def _serve() -> None:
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
    # Otherwise LiteLLM loads a `.env` and downloads its price table.
    os.environ.update(LITELLM_MODE="PRODUCTION", LITELLM_OFFLINE_MODE="true", LITELLM_LOCAL_MODEL_COST_MAP="true")
    gc.disable()
    import litellm

    gc.freeze()
    gc.enable()
    litellm.suppress_debug_info = True
    running: dict[int, asyncio.Task[None]] = {}
    while True:
        request = await requests.get()
        running = {number: task for number, task in running.items() if not task.done()}
        if not request.get("cancel"):
            running[request["id"]] = asyncio.create_task(_answer(litellm, request, teller(request["id"])))
        elif request["id"] in running:
            running[request["id"]].cancel()


if __name__ == "__main__":
    asyncio.run(_serve())
