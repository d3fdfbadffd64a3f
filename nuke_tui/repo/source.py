"""The frozen, masked text that packs, tools and grounding all read."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import lru_cache

from nuke_tui.domain.text import lines_of
from nuke_tui.repo.secrets import Leak, Masker
from nuke_tui.repo.symbols import Symbol, symbols_in
from nuke_tui.repo.tree import Tree

Keeper = Callable[[dict[str, str]], Awaitable[None]]


def aside(shelf: str, path: str) -> str:
    """The name of a text that is frozen with the files and is none of them, such as a file's base version."""
    return f"//{shelf}/{path}"


@lru_cache(32)
def _lines(text: str) -> tuple[str, ...]:
    """A file's findings come together, and each asks for its lines several times."""
    return tuple(lines_of(text))


class Source:
    """A file is read from the tree once, when it is first wanted, and never changes afterwards."""

    def __init__(
        self, tree: Tree, masker: Masker, frozen: dict[str, str] | None = None, keep: Keeper | None = None
    ) -> None:
        self.tree = tree
        self.masker = masker
        self.texts = frozen or {}
        self._keep = keep
        self._symbols: dict[str, list[Symbol]] = {}
        self._loading = asyncio.Lock()

    async def freeze(self, texts: dict[str, str]) -> list[Leak]:
        """Mask these texts and hold them, in place of any held under the same names."""
        if not texts:
            return []
        masked, leaks = await asyncio.to_thread(self.masker.mask_files, texts)
        if self._keep:
            await self._keep(masked)
        self.texts.update(masked)
        for path in masked:
            self._symbols.pop(path, None)
        return leaks

    async def load(self, paths: Iterable[str]) -> list[str]:
        """Freeze those that are readable, and give their paths. Ask for many at once: masking is slow to start."""
        wanted = [path for path in dict.fromkeys(paths) if not path.startswith("/")]
        if any(path not in self.texts and path in self.tree for path in wanted):
            async with self._loading:
                missing = [path for path in wanted if path not in self.texts]
                read = await asyncio.to_thread(lambda: {path: self.tree.optional_text(path) for path in missing})
                await self.freeze({path: text for path, text in read.items() if text is not None})
        return [path for path in wanted if path in self.texts]

    async def find(self, path: str) -> str | None:
        """The loaded file that a model means by `path`."""
        return next(iter(await self.load([self.tree.relative(path)])), None)

    def lines(self, path: str) -> Sequence[str]:
        return _lines(self.texts[path])

    def symbols(self, path: str) -> list[Symbol]:
        if path not in self._symbols:
            self._symbols[path] = symbols_in(path, self.texts[path])
        return self._symbols[path]
