from pathlib import Path

import pytest

from nuke_tui.domain.errors import NukeError
from nuke_tui.resources import THEMES
from nuke_tui.settings.files import load_settings
from nuke_tui.ui.actions import ACTIONS, check_keymap
from tests.support.stories import past_run
from tests.support.user import at_home, watching


async def test_a_rebound_key_acts_and_shows_and_the_old_one_does_nothing(repo, config):
    config('[keys]\n"ledger.false_positive" = "!"\n')
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("! false positive")
        await user.press("x", "!")
        await user.sees("✗ false")
        assert user.screen.count("✗ false") == 1


@pytest.mark.parametrize(
    ("keymap", "complaint"),
    [
        ({"ledger.wontfx": "W"}, "Did you mean 'ledger.wontfix'"),
        ({"ledger.wontfix": "ctrl-w"}, "is not a key"),
        ({"ledger.wontfix": ""}, "is not a key"),
        ({"ledger.wontfix": "p"}, "both run.pause and ledger.wontfix"),
        ({"question.yes": "enter"}, "never approves"),
    ],
)
def test_a_bad_binding_is_refused_with_its_cause(keymap, complaint):
    with pytest.raises(NukeError, match=complaint):
        check_keymap(keymap)


def test_the_manual_names_every_action():
    manual = (Path(__file__).parents[2] / "docs" / "keys.md").read_text()
    assert [name for name in ACTIONS if f"`{name}`" not in manual] == []


async def test_the_palette_carries_out_an_action(repo):
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("F-001")
        await user.press(":")
        await user.sees("Search the actions")
        await user.press(*"Group by file")
        await user.no_longer_sees("Dismiss as")
        await user.sees("Group by file, by lens")
        await user.press("enter")
        await user.sees("stats.py (3)")


async def test_the_mouse_picks_rows_and_footer_keys(repo):
    def place(words):
        return next((line.index(words), y) for y, line in enumerate(user.screen.split("\n")) if words in line)

    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("F-002", "w wontfix")
        await user.pilot.click(offset=place("F-002"))
        await user.pilot.click(offset=place("w wontfix"))
        await user.sees("WONTFIX F-002")


async def test_a_users_theme_is_chosen_and_saved_and_a_broken_one_spares_the_rest(repo, config):
    folder = config("").parent / "themes"
    folder.mkdir()
    (folder / "zebra.toml").write_text((THEMES / "light.toml").read_text())
    (folder / "broken.toml").write_text((THEMES / "dark.toml").read_text().replace("#14171f", "nightish"))
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.is_told("'nightish' is not a colour")
        await user.sees("F-001")
        await user.press("T", "G", "enter")
        assert user.app.theme == load_settings().theme == "zebra"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_home_opens_in_the_users_theme_and_then_offers_their_own_too(repo, config, encoding):
    folder = config('theme = "light"\n'.encode(encoding)).parent / "themes"
    folder.mkdir()
    (folder / "light.toml").write_text((THEMES / "dark.toml").read_text())
    (folder / "zebra.toml").write_text((THEMES / "dark.toml").read_text())
    async with at_home(repo.root) as user:
        assert user.app.theme == "light"
        await user.until(lambda: "zebra" in user.app.available_themes)
        await user.until(lambda: user.app.screen.styles.background.hex.lower() == "#14171f")


async def test_a_bad_setting_ends_the_home_screen_with_its_cause(repo, config):
    config('modle = "x"\n')
    async with at_home(repo.root) as user:
        await user.until(lambda: user.app.failure)
    assert "Did you mean 'model'" in str(user.app.failure)


async def test_no_color_leaves_no_colour_on_the_screen(repo, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("F-001 high", "✓ converged", "┏━ 3 Ledger")
        styles = [segment.style for strip in user.app.screen._compositor.render_strips() for segment in strip]
    colours = {colour.name for one in styles if one for colour in (one.color, one.bgcolor) if colour}
    assert colours <= {"default"}
