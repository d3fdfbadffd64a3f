"""What a tool is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from nuke_tui.agents.schemas import fault_in, offer, schema_of


class ToolError(Exception):
    """Told to the model, which may try again."""


@dataclass
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    action: Callable[[Any], Awaitable[str]]

    @property
    def offer(self) -> dict[str, Any]:
        return offer(self.name, self.description, schema_of(self.arguments))

    async def run(self, arguments: dict[str, Any]) -> str:
        try:
            return await self.action(self.arguments.model_validate(arguments))
        except ValidationError as error:
            return f"Error: {fault_in(error)}"
        except ToolError as error:
            return f"Error: {error}"
