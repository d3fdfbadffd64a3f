from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.usage import Budget
from nuke_tui.settings.files import load_settings, save_settings

SONNET = "anthropic/claude-sonnet-5-5"


def planned(repo, *flags):
    return repo.run("audit", "plan", "--json", *flags).json["plan"]


def test_a_flag_beats_a_variable_which_beats_the_users_file(repo, config, monkeypatch):
    config('model = "openai/file"\n[tiers]\nclerk = "openai/small"\n')
    assert planned(repo)["models"] == {"clerk": "openai/small", "worker": "openai/file", "session": "openai/file"}
    monkeypatch.setenv("NUKE_MODEL", "openai/variable")
    assert set(planned(repo)["models"].values()) == {"openai/variable"}
    assert set(planned(repo, "--model", "openai/flag")["models"].values()) == {"openai/flag"}


def test_a_variable_for_one_key_of_a_table_keeps_its_other_keys(config, monkeypatch):
    config('[tiers]\nclerk = "openai/small"\n')
    monkeypatch.setenv("NUKE_TIERS__TOP", "openai/large")
    tiers = load_settings().tiers
    assert (tiers.clerk, tiers.top) == ("openai/small", "openai/large")


@pytest.mark.parametrize(
    ("theirs", "flags", "limit"), [("2usd", [], 2), ("9usd", [], 5), ("2usd", ["--budget", "7usd"], 7)]
)
def test_a_repository_can_lower_the_budget_but_not_raise_it_or_beat_a_flag(repo, config, theirs, flags, limit):
    config(f'model = "{SONNET}"\nbudget = "5usd"\n')
    repo.write({"nuke.toml": f'budget = "{theirs}"\n'})
    assert planned(repo, *flags)["budget"] == {"limit": limit, "unit": "usd"}


def test_both_files_exclude(repo, config):
    config('exclude = ["a.py"]\n')
    repo.write({"nuke.toml": 'exclude = ["./b.py", "nuke.toml"]\n', "a.py": "a = 1\n", "b.py": "b = 1\n"})
    assert list(planned(repo)["files"]) == ["stats.py"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('modle = "x"', "Did you mean 'model'?"),
        ('[tiers]\nclerc = "x"', "Did you mean 'clerk'?"),
        ('[[gates]]\ntests = "x"', "Did you mean 'test'?"),
        ("[sandbox]\nnetwrk = true", "Did you mean 'network'?"),
        ('[models.a]\nmodel = "x"\nprices = {input = 1, output = 2, cache_red = 3}', "Did you mean 'cache_read'?"),
        ('budget = "lots"', "'lots' is not a budget"),
        ("budget = {limit = -1, unit = 'usd'}", "is not a budget"),
        ('[[gates]]\ntest = ""', "would always pass"),
        ("jobs = 0", "'jobs'"),
        ("timeout = inf", "'timeout'"),
        ('model = ""', "'model'"),
        ("model = ", "not valid TOML"),
    ],
)
def test_a_fault_in_the_users_file_names_the_file_and_the_cause(repo, config, content, message):
    path = config(content)
    result = repo.run("audit", "plan")
    assert result.code == 2
    assert str(path) in result.err and message in result.err


@pytest.mark.parametrize("line", ['model = "x"', 'api_base = "x"', "[sandbox]\nnetwork = true", 'skills = ["~"]'])
def test_a_repository_may_not_set_what_it_is_not_trusted_with(repo, line):
    result = repo.write({"nuke.toml": line}).run("audit", "plan")
    assert (result.code, "nuke.toml may not set" in result.err) == (2, True)


@pytest.mark.parametrize("prefix", ["../other", "/etc", "a/../.."])
def test_a_gate_cannot_lie_outside_the_repository(repo, prefix):
    result = repo.write({"nuke.toml": f'[[gates]]\nprefix = "{prefix}"\ntest = "true"'}).run("audit", "plan")
    assert (result.code, "inside the repository" in result.err) == (2, True)


def test_a_bad_variable_is_named(repo, monkeypatch):
    monkeypatch.setenv("NUKE_JOBS", "many")
    result = repo.run("audit", "plan")
    assert (result.code, "NUKE_JOBS" in result.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(config, encoding):
    config('exclude = ["café/"]\r\n'.encode(encoding))
    assert load_settings().exclude == ["café/"]


def test_saving_keeps_comments_and_tables(config):
    path = config('# mine\n[tiers]\ntop = "a"\n')
    save_settings(model="b")
    assert "# mine" in path.read_text()
    assert (load_settings().model, load_settings().tiers.top) == ("b", "a")


@given(st.integers(1, 10**6), st.sampled_from([("", 1), ("k", 1e3), ("M", 1e6), (" K tokens", 1e3)]))
def test_a_budget_is_tokens_unless_it_names_money(number, scale):
    assert Budget.parse(f"{number}{scale[0]}") == Budget(limit=number * scale[1], unit="tokens")
    assert Budget.parse(f"{number}usd") == Budget.parse(f"${number}") == Budget(limit=number, unit="usd")


@given(st.text("0123.,-$kmusde ", max_size=8))
def test_any_text_is_a_positive_budget_or_a_clear_error(text):
    with suppress(NukeError):
        assert Budget.parse(text).limit > 0
