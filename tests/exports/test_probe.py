from nuke_tui.settings.files import load_settings
from nuke_tui.wiring.probe import probe
from tests.support.endpoint import Reply, error

KEY = "k3y9Zq81LmXw27Tb"


def settings_for(endpoint, model="openai/scripted"):
    return load_settings({"api_base": endpoint.flags(model)[-1]})


async def test_a_model_that_answers_passes_after_one_tiny_call(endpoint, model):
    endpoint.on("probe", "OK")
    assert await probe(settings_for(endpoint, model), model) is None
    [request] = endpoint.requests
    assert len(request.text) < 100
    assert "thinking" not in request.body


async def test_a_model_that_thinks_past_the_tiny_limit_passes(endpoint):
    endpoint.on("probe", Reply(text="", cut_off=True))
    assert await probe(settings_for(endpoint), "openai/scripted") is None


async def test_a_refused_key_gives_the_cause_without_the_key(endpoint, config, monkeypatch):
    monkeypatch.setenv("WORK", KEY)
    config('[models.work]\nmodel = "openai/scripted"\napi_key_env = "WORK"')
    endpoint.on("probe", error(401, f"Incorrect key {KEY}"))
    cause = await probe(settings_for(endpoint), "work")
    assert "401" in cause and "Incorrect key" in cause and KEY not in cause
    assert len(endpoint.requests) == 1


async def test_an_unset_key_variable_is_named_and_nothing_is_sent(endpoint, config):
    config('[models.work]\nmodel = "openai/scripted"\napi_key_env = "WORK_UNSET"')
    assert "WORK_UNSET" in await probe(settings_for(endpoint), "work")
    assert endpoint.requests == []
