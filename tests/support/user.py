"""A person at the real app: they press keys and read the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from nuke_tui.ui.app import NukeApp
from nuke_tui.wiring.launch import Launch
from nuke_tui.workflows.audit.request import AuditRequest

PATIENCE = 60


class User:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    @property
    def screen(self):
        """All that is in view, as lines of text."""
        app = self.app
        update = app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
        return "\n".join("".join(strip.text for strip in line).rstrip() for line in update.strips)

    @property
    def state(self):
        return self.app.driven.state

    async def press(self, *keys):
        """All at once, as a fast typist or a slow link delivers them."""
        for key in keys:
            character = key if len(key) == 1 else {"space": " "}.get(key)
            self.app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, character))
        taken = asyncio.Event()
        if self.app.call_later(taken.set):
            await self.until(lambda: taken.is_set() or self.app._exit)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.app._exception is None, self.app._exception
            assert time.monotonic() < deadline, f"still waiting, with this in view:\n{self.screen}"
            await asyncio.sleep(0.03)

    async def sees(self, *texts):
        await self.until(lambda: (screen := self.screen) and all(text in screen for text in texts))

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    async def is_told(self, text):
        await self.until(lambda: any(text in note.message for note in self.app._notifications))

    async def settled(self):
        """The screen, once it has stopped changing."""
        before = None
        while before != (before := self.screen):
            await self.pilot.pause(0.25)
        return before


@asynccontextmanager
async def sitting(root, opening, size=(80, 24), **options):
    app = NukeApp(root, opening, **options)
    async with app.run_test(size=size) as pilot:
        yield User(app, pilot)


def flags_for(endpoint):
    _, model, _, api_base = endpoint.flags()
    return {"model": model, "api_base": api_base}


def launching(repo, flags, workflow, request, size=(80, 24)):
    """As the command line does on a terminal."""
    launch = Launch(root=repo.root, workflow=workflow, request=request, flags=flags)
    return sitting(repo.root, lambda app: app.show_plan(launch, ask=False), size, flags=flags)


def auditing(repo, flags, size=(80, 24), **request):
    return launching(repo, flags, "audit", AuditRequest(**{"mode": "micro"} | request), size)


def watching(root, folder, size=(80, 24), **options):
    return sitting(root, lambda app: app.show_run(folder), size, **options)


def at_home(root, size=(80, 24), **options):
    return sitting(root, None, size, **options)
