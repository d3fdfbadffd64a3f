"""Trying a model with one tiny call, before anything is saved or spent on it."""

import asyncio

from nuke_tui.agents.catalog import check_keys, resolve_model
from nuke_tui.agents.gateway import ProviderError, gateway
from nuke_tui.agents.ollama import fit_to_server
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.text import one_line
from nuke_tui.repo.secrets import Masker
from nuke_tui.settings.schema import Settings

_REPLY_TOKENS = 64
_PATIENCE = 60
"""In seconds. A local server may first have to load the model."""


async def probe(settings: Settings, model_name: str) -> str | None:
    """None if the model answers; otherwise the cause, masked. No source is sent, and nothing is retried."""
    try:
        check_keys(settings, [model_name])
        model = await asyncio.to_thread(resolve_model, settings, model_name)
        if model.ollama:
            await asyncio.to_thread(fit_to_server, model)
        params = model.params | {
            "extra_headers": model.params["extra_headers"] | {"X-Nuke-Agent": "probe probe"},
            "messages": [{"role": "user", "content": "Reply with OK."}],
            "max_tokens": _REPLY_TOKENS,
        }
        # A thinking budget has a minimum far above this reply's limit, and providers refuse the pair.
        params.pop("reasoning_effort", None)
        await gateway().complete(params, min(model.timeout, _PATIENCE), lambda _: None)
    except (NukeError, ProviderError) as error:
        # A model that reasons may use up so small a limit, or know it by another name, which a run finds out.
        # Its name, key and endpoint have been accepted by then.
        if not (isinstance(error, ProviderError) and error.kind in ("reply-limit", "limit-name")):
            return one_line(Masker(settings.secrets()).mask(str(error)), 300)
    return None
