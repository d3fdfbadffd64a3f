"""Imported once, by the process from which every command of the soak is forked."""

import gc
import pkgutil
from importlib import import_module

import nuke_tui
from nuke_tui.agents.gateway_process import load_litellm
from nuke_tui.domain.record import Record
from nuke_tui.resources.templates import _environment

litellm = load_litellm()
litellm.token_counter(model="scripted", text="Load the tokenizer.")
for name in ("openai.resources", "httpcore", "anyio._backends._asyncio", "watchfiles", "tests.soak.mortal"):
    import_module(name)
for module in pkgutil.walk_packages(nuke_tui.__path__, "nuke_tui."):
    if not module.name.startswith(("nuke_tui.ui.", "nuke_tui.__main__")):
        import_module(module.name)
kinds = [Record]
for kind in kinds:
    kind.model_rebuild()
    kinds += kind.__subclasses__()
for name in _environment().list_templates(filter_func=lambda name: name.startswith(("prompts/", "reports/"))):
    _environment().get_template(name)
gc.freeze()
