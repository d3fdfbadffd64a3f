"""Asking an Ollama server about its models."""

import json
import os
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen

from nuke_tui.agents.catalog import Model


def _ask(api_base: str | None, path: str, body: dict[str, str] | None = None, timeout: float = 5) -> dict[str, Any]:
    """The server's answer, or nothing: a server that is down is reported by the first real call."""
    base = api_base or os.environ.get("OLLAMA_API_BASE") or "http://localhost:11434"
    try:
        data = json.dumps(body).encode() if body else None
        request = Request(f"{base.rstrip('/')}/api/{path}", data, {"Content-Type": "application/json"})
        with urlopen(request, timeout=timeout) as response:
            answer = json.load(response)
    except (OSError, ValueError, HTTPException):
        return {}
    return answer if isinstance(answer, dict) else {}


def local_models() -> list[str]:
    names = (entry.get("name", "") for entry in _ask(None, "tags", timeout=0.5).get("models", []))
    return [f"ollama_chat/{name}" for name in names if name and not name.endswith("cloud")]


def fit_to_server(model: Model) -> None:
    """Learn the model's window and abilities."""
    shown = _ask(model.params.get("api_base"), "show", {"model": model.name.partition("/")[2]})
    windows = [size for key, size in shown.get("model_info", {}).items() if key.endswith(".context_length")]
    model.window = model.params["num_ctx"] = min([model.window, *windows])
    abilities = shown.get("capabilities")
    model.tools = model.tools and (abilities is None or "tools" in abilities)
    if "thinking" not in (abilities or ()):
        model.params.pop("reasoning_effort", None)
