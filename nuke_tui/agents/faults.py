"""Telling what a provider's error means for the call and for the run."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal

FaultKind = Literal[
    "passing", "rate", "overflow", "fatal", "not-found", "no-effort", "no-tools", "limit-name", "reply-limit", "refused"
]

# The first that fits decides. Each is (kind, statuses or None for any, what the message says).
_KINDS: tuple[tuple[FaultKind, tuple[int, ...] | None, str], ...] = (
    ("overflow", (400, 422, 500), r"context.{0,12}(length|window|size)|(prompt|input) is too long"),
    ("overflow", (400, 429), r"request too large"),
    ("overflow", (413,), ""),
    # Some providers word a passing limit like a spent quota, or add a link to their billing page.
    ("rate", (429,), r"retry in|try again in|retrydelay|per.?min"),
    ("fatal", (400, 429), r"insufficient.quota|current quota|credit balance|billing|budget has been exceeded"),
    ("rate", (429,), ""),
    ("fatal", (401, 402, 403), ""),
    ("not-found", (404, 405), ""),
    ("fatal", None, r"provider not provided|missing credentials|api.key.{0,40}(set|valid)|(unknown|invalid) model"),
    ("fatal", None, r"model.{0,80}(not.found|does not exist)|credentials encoded in url"),
    ("no-effort", (400, 422), r"reasoning.effort"),
    ("no-tools", (400, 422, 500, 501), r"(not |un)support.{0,20}(tool|function)|tool.{0,40}(not support|requires --)"),
    ("limit-name", (400, 422), r"use .?max_completion_tokens"),
    ("reply-limit", (400, 422), r"max_(completion_|output_)?tokens"),
    ("refused", (400, 422), ""),
)
_NO_REPLY = re.compile(r"expecting value: line|invalid response object|no .choices.")
_WRAPPERS = re.compile(r"^(litellm\.\w+: ?|\w+Error: ?|\w+Exception(?: \w+Error)?( - |: ?))+")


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
    cause = _WRAPPERS.sub("", message).partition("\nTraceback")[0]
    # LiteLLM gives a status to its own connection errors too.
    prefix = f"HTTP {status}: " if status and "connect" not in said else ""
    return ProviderError(next(kinds, "passing"), prefix + cause, _seconds(retry_after))


def _seconds(header: str) -> float | None:
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
