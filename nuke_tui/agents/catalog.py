"""What is known of a model without importing LiteLLM or asking anyone."""

import json
import os
import re
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.usage import Prices
from nuke_tui.settings.schema import ModelSettings, Settings

_UNKNOWN_WINDOW = 128_000
_OLLAMA_WINDOW = 32_768
"""Ollama allocates the whole window, so a model's full one could exhaust the machine."""
_UNKNOWN_REPLY, _LONGEST_REPLY = 16_000, 32_000
_GPT_NEEDS_RESPONSES, _GPT_NEEDS_MARKS = (5, 4), (5, 6)
"""From these versions on, GPT refuses tools with reasoning in a chat completion, and caches only up to a mark."""


@dataclass
class Model:
    """A run corrects the limits and abilities as the provider shows them to be otherwise."""

    name: str
    params: dict[str, Any] = field(repr=False)
    """For LiteLLM. They may hold a key, and are never stored."""
    window: int
    max_tokens: int
    timeout: float
    prices: Prices | None
    long_prices: dict[int, Prices]
    """Those of a whole request whose input is over so many tokens."""
    cache: bool | None
    """Whether the provider caches prompt prefixes; None when only its replies can tell."""
    cache_marks: bool
    claude: bool
    tools: bool
    web_search: bool
    responses: bool
    """Whether it is called through OpenAI's Responses API."""
    limit_name: str = "max_tokens"

    @property
    def ollama(self) -> bool:
        return self.name.startswith("ollama_chat/") and not self.name.endswith("cloud")

    @property
    def reply_tokens(self) -> int:
        return min(self.max_tokens, self.window // 4)

    @property
    def room(self) -> int:
        """The characters that a request may hold. Dense code has about three to a token."""
        return (self.window - self.reply_tokens) * 3

    def prices_at(self, input_tokens: float) -> Prices | None:
        passed = [size for size in self.long_prices if input_tokens > size]
        return self.long_prices[max(passed)] if passed else self.prices

    def narrow(self, tokens: float) -> None:
        """The provider has shown that it takes no more than this, whatever its window was said to be."""
        self.window = min(self.window, int(tokens))


@cache
def _table() -> dict[str, dict[str, Any]]:
    spec = find_spec("litellm")
    assert spec and spec.origin, "LiteLLM is a dependency"
    known: dict[str, dict[str, Any]] = json.loads(
        Path(spec.origin).with_name("model_prices_and_context_window_backup.json").read_bytes()
    )
    return known


def _row(key: str) -> dict[str, Any]:
    row = _table().get(key, {})
    return _table().get(row.get("alias_of", ""), row)


def _entry(name: str, any_provider: bool) -> dict[str, Any]:
    """Many of the table's keys lack their provider, so a bare match counts when the provider agrees."""
    name = re.sub("/(converse|responses)/", "/", name)
    provider, _, bare = name.partition("/")
    entry = _row(bare)
    agrees = any_provider or str(entry.get("litellm_provider")).startswith(provider)
    return _row(name) or (entry if agrees else {})


def _prices(entry: dict[str, Any], suffix: str = "") -> Prices | None:
    if not (entry.get("input_cost_per_token") and entry.get("output_cost_per_token")):
        return None
    keys = {
        "input": "input_cost_per_token",
        "output": "output_cost_per_token",
        "cache_read": "cache_read_input_token_cost",
        "cache_write": "cache_creation_input_token_cost",
    }
    return Prices(**{name: entry.get(key + suffix, entry[key]) * 1e6 for name, key in keys.items() if entry.get(key)})


def _long_prices(entry: dict[str, Any]) -> dict[int, Prices]:
    steps = filter(None, (re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key) for key in entry))
    return {int(step[2]) * 1000: prices for step in steps if (prices := _prices(entry, step[1]))}


def _gpt_version(name: str) -> tuple[int, int]:
    found = re.search(r"\bgpt-(\d)(?:\.(\d+))?\b", name)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def _can_search(entry: dict[str, Any], name: str, responses: bool) -> bool:
    """Beside a tool of ours, that is. Where it cannot, LiteLLM drops the search and says nothing."""
    if entry.get("litellm_provider") in ("openai", "azure") and not responses:
        return False
    return bool(entry.get("supports_search_tools_with_functions" if "gemini" in name else "supports_web_search"))


def has_responses(name: str) -> bool:
    return name.startswith(("openai/", "azure/", "gpt-"))


def resolve_model(settings: Settings, name: str) -> Model:
    """`name` is a LiteLLM name, or that of a `[models.NAME]` table."""
    own = settings.models.get(name) or ModelSettings(model=name)
    # Plain `ollama/` goes through the completion endpoint, which has no native tool calls.
    wire_name = own.model.replace("ollama/", "ollama_chat/", 1) if own.model.startswith("ollama/") else own.model
    real_name = (own.base_model or wire_name).lower()
    gpt = _gpt_version(real_name)
    responses = has_responses(wire_name) and (gpt >= _GPT_NEEDS_RESPONSES or "/responses/" in wire_name)
    entry = _entry(own.base_model or wire_name, any_provider=own.base_model is not None)
    ollama = wire_name.startswith("ollama_chat/")
    claude = "claude" in real_name or wire_name.startswith("anthropic/")
    marks = claude or gpt >= _GPT_NEEDS_MARKS
    cached = bool(entry.get("supports_prompt_caching")) if entry else (marks or None)
    known_reply = entry.get("max_output_tokens")
    params = _params(settings, own, wire_name)
    window = own.window or entry.get("max_input_tokens") or _UNKNOWN_WINDOW
    if ollama:
        # Without `num_ctx`, Ollama cuts a long prompt and says nothing.
        window = params.setdefault("num_ctx", own.window or _OLLAMA_WINDOW)
    return Model(
        name=wire_name,
        params=params,
        window=window,
        max_tokens=own.max_tokens or (min(known_reply, _LONGEST_REPLY) if known_reply else _UNKNOWN_REPLY),
        timeout=own.timeout or settings.timeout,
        prices=own.prices or _prices(entry),
        long_prices={} if own.prices else _long_prices(entry),
        cache=own.cache if own.cache is not None else (False if ollama else cached),
        cache_marks=marks and own.cache is not False,
        claude=claude,
        tools=own.tools is not False,
        web_search=_can_search(entry, real_name, responses),
        responses=responses,
    )


def _params(settings: Settings, own: ModelSettings, name: str) -> dict[str, Any]:
    effort = settings.effort or own.effort
    params: dict[str, Any] = {"model": name, "reasoning_effort": effort or "medium", "extra_headers": own.headers}
    if own.base_model:
        params["base_model"] = own.base_model
    if api_base := own.api_base or settings.api_base:
        params["api_base"] = api_base
        if name.startswith("openai/") and not os.environ.get("OPENAI_API_KEY"):
            params["api_key"] = "none"  # A local server needs no key, but the client insists on one.
    if own.api_key_env:
        params["api_key"] = os.environ.get(own.api_key_env, "")
    return params | (own.model_extra or {})


def check_keys(settings: Settings, names: list[str]) -> None:
    """Refuse a model whose own key variable is empty: LiteLLM would send the provider's usual key in its place."""
    for name in names:
        variable = settings.models[name].api_key_env if name in settings.models else None
        if variable and not os.environ.get(variable):
            raise NukeError(f"The model '{name}' takes its key from {variable}, which is not set.")
