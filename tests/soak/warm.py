"""Imported once, by the process from which every command of the soak is forked."""

import gc
import pkgutil
from importlib import import_module

import nuke_tui
from nuke_tui.agents.gateway_process import load_litellm

load_litellm()
for name in ("openai.resources", "httpcore", "watchfiles", "tests.soak.mortal"):
    import_module(name)
for module in pkgutil.walk_packages(nuke_tui.__path__, "nuke_tui."):
    if not module.name.startswith(("nuke_tui.ui.", "nuke_tui.__main__")):
        import_module(module.name)
gc.freeze()
