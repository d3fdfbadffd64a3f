"""Tool schemas, made from the models that validate the replies."""

from collections.abc import Collection
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

_NOISE = ("title", "default", "minLength", "minItems", "$defs")


@cache
def schema_of(model: type[BaseModel], omit: Collection[str] = ()) -> dict[str, Any]:
    """Flat and short: several providers refuse references, and every request pays for every word."""
    whole = model.model_json_schema()

    def flat(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return flat(whole["$defs"][node["$ref"].rpartition("/")[2]] | {"description": node.get("description")})
        if "anyOf" in node:
            return flat(node["anyOf"][0] | {"description": node.get("description")})
        kept = {key: value for key, value in node.items() if key not in _NOISE and value is not None}
        if "properties" in kept:
            kept.pop("description", None)
            kept["properties"] = {name: flat(part) for name, part in kept["properties"].items() if name not in omit}
        if "items" in kept:
            kept["items"] = flat(kept["items"])
        return kept

    return flat(whole)


def offer(name: str, description: str, parameters: dict[str, Any]) -> dict[str, Any]:
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def fault_in(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".lstrip(": ") for fault in error.errors()[:6])
