"""Telling what a provider's error means for the call and for the run."""

import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal

FaultKind = Literal[
    "passing", "rate", "overflow", "fatal", "not-found", "refused", "stale-thinking",
    "no-chat", "no-effort", "no-marks", "no-tools", "limit-name", "reply-limit",
]  # fmt: skip

# The first that fits decides. Each is (kind, statuses or None for any, what the message says).
_KINDS: tuple[tuple[FaultKind, tuple[int, ...] | None, str], ...] = (
    (
        "overflow",
        (400, 422, 500),
        r"context.{0,12}(length|window|size)|(prompt|input) is too long|maximum prompt length",
    ),
    ("overflow", (400, 429), r"request too large"),
    ("overflow", (413,), ""),
    ("fatal", (429,), r"limit: 0\b|requestsperday"),
    # Some providers word a passing limit like a spent quota, or add a link to their billing page.
    ("rate", (429,), r"retry in|try again in|retrydelay|per.?min"),
    ("fatal", (400, 429), r"insufficient.quota|current quota|credit balance|billing|budget has been exceeded"),
    ("fatal", (400,), r"api usage limits|location is not supported|on-demand throughput"),
    ("rate", (429,), ""),
    ("fatal", (401, 402, 403), ""),
    ("no-tools", (404,), r"support tool use"),
    ("not-found", (404, 405), ""),
    ("fatal", None, r"provider not provided|missing credentials|credentials encoded in url"),
    ("fatal", None, r"api.key.{0,40}(set|valid|expired)|incorrect api.key"),
    ("fatal", None, r"model.{0,80}(not.found|not exist)|(unknown|invalid|not a valid) model|model identifier is inv"),
    ("stale-thinking", (400,), r"signature.{0,8} in .?thinking|thinking.{0,60}cannot be modified|encrypted.content"),
    ("no-chat", (400,), r"use /v1/responses"),
    ("no-effort", (400, 422), r"reasoning.effort|effort parameter|thinking.(level|budget)|not support thinking"),
    ("no-marks", (400, 422), r"cache_control|prompt_cache_"),
    # The model wrote a call that its server could not parse.
    ("passing", (400,), r"tool_use_failed|failed to call a function"),
    ("no-tools", (400, 422, 500, 501), r"(not |un)support.{0,20}(tool|function)|tool.{0,40}(not support|requires --)"),
    ("limit-name", (400, 422), r"use .?max_completion_tokens"),
    ("reply-limit", (400, 422), r"max_(completion_|output_)?tokens|maximum tokens you requested"),
    ("refused", (400, 422), ""),
)
_NO_REPLY = re.compile(r"expecting value: line|invalid response object|no .choices.")
_WRAPPERS = re.compile(r"^(litellm\.\w+: ?|\w+Error: ?|\w+Exception(?: \w+Error)?( - |: ?))+")
_IN_JSON = re.compile(r'"(?:message|error)": ?("(?:[^"\\]|\\.)+")')
_DELAY = re.compile(r"retry in ([\d.]+)s")


class ProviderError(Exception):
    def __init__(self, kind: FaultKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


def provider_error(message: str, details: str = "", status: int | None = None, retry_after: str = "") -> ProviderError:
    """`details` is what else the error holds, and `retry_after` the header as it came."""
    said = f"{message} {details}".lower()
    if _NO_REPLY.search(said):
        return ProviderError("passing", "the answer is not a model's reply; check the address")
    kinds = (kind for kind, among, words in _KINDS if (among is None or status in among) and re.search(words, said))
    # Gemini gives its wait in the message alone.
    retry_after = retry_after or "".join(_DELAY.findall(said)[:1])
    # LiteLLM gives a status to its own connection errors too.
    prefix = f"HTTP {status}: " if status and "connect" not in said else ""
    return ProviderError(next(kinds, "passing"), prefix + _cause(message), _seconds(retry_after))


def _cause(message: str) -> str:
    """The provider's own sentence. OpenRouter's says nothing, and the one that matters is in its `raw`."""
    if (quoted := _IN_JSON.search(message)) and '"raw"' not in message:
        with suppress(ValueError):
            return str(json.loads(quoted[1]))
    return _WRAPPERS.sub("", message).partition("\nTraceback")[0]


def _seconds(header: str) -> float | None:
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
