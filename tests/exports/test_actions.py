import json
import re
from urllib.parse import unquote

import pytest

from nuke_tui.cli.actions import report_to_actions
from nuke_tui.cli.output import say, say_json
from tests.exports.hostile import NASTY
from tests.exports.states import all_of, entry, state_of


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "summary.md"


def test_elsewhere_nothing_is_printed(capsys):
    report_to_actions(state_of(entry()))
    assert capsys.readouterr() == ("", "")


def test_the_worst_standing_findings_are_annotated_up_to_what_github_shows(summary, capsys):
    found = [entry(n) for n in range(1, 13)] + [entry(13, severity="critical"), entry(14, severity="low")]
    report_to_actions(state_of(*found, entry(15, severity="medium", disposition="WONTFIX-RATIFIED")))
    lines = capsys.readouterr().err.splitlines()
    assert [line.split()[0] for line in lines] == ["::error"] * 10 + ["::notice"]
    assert lines[0].startswith("::error file=stats.py,line=6,title=F-013 · critical")


def test_hostile_text_stays_inside_its_annotation(summary, capsys):
    report_to_actions(all_of(NASTY))
    incomplete, found = capsys.readouterr().err.splitlines()
    assert incomplete.startswith("::error title=nuke-tui audit%3A incomplete")
    named = dict(pair.split("=", 1) for pair in re.match("::error (.*?)::", found)[1].split(","))
    assert list(named) == ["file", "line", "title"]
    assert unquote(named["file"]) == re.sub("[\x1b\u202e]", "\ufffd", NASTY)


def test_ordinary_output_cannot_command_the_runner_and_json_keeps_its_text(summary, capsys):
    text = "a ##[error]x\n  ::stop-commands::y\nstd::vector"
    say(text)
    assert capsys.readouterr().out == "a ## [error]x\n  : :stop-commands::y\nstd::vector\n"
    say_json([text])
    out = capsys.readouterr().out
    assert json.loads(out) == [text] and "##[" not in out


def test_a_summary_that_cannot_be_written_is_reported_and_stops_nothing(summary, capsys):
    summary.mkdir()
    report_to_actions(state_of())
    assert "cannot write the job summary" in capsys.readouterr().err
