"""Results that a resumed run gets back without doing the work again."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import BaseModel

from nuke_tui.store.archive import Archive

T = TypeVar("T", bound=BaseModel)


class Steps:
    """A result is queued behind the events appended before it, so it is never on disk without them."""

    def __init__(self, archive: Archive, results: dict[str, str]) -> None:
        self._archive = archive
        self._results = results

    def get(self, key: str, kind: type[T]) -> T | None:
        return kind.model_validate_json(self._results[key]) if key in self._results else None

    def put(self, key: str, result: BaseModel) -> None:
        self._results[key] = result.model_dump_json()
        self._archive.put_step(key, self._results[key])

    async def once(self, key: str, kind: type[T], work: Callable[[], Awaitable[T]]) -> T:
        if (result := self.get(key, kind)) is None:
            result = await work()
            self.put(key, result)
        return result
