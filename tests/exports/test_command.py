import pytest


@pytest.fixture
def audited(repo):
    assert repo.run("audit", "--no-model").code == 0
    return repo


def test_json_is_the_document_that_show_gives(audited):
    assert audited.run("export", "--format", "json").json == audited.run("show", "--json").json


def test_a_files_name_chooses_the_format_and_nothing_is_printed(audited, tmp_path):
    result = audited.run("export", "-o", tmp_path / "out.sarif.json")
    assert (result.code, result.out) == (0, "")
    assert (tmp_path / "out.sarif.json").read_text() == audited.run("export", "--format", "sarif").out


def test_a_missing_format_run_or_folder_is_named(audited, tmp_path):
    for arguments, cause in (
        ([], "--format sarif|json|markdown|html"),
        (["nope", "--format", "html"], "No run is named 'nope'"),
        (["-o", tmp_path / "absent" / "a.md"], "No such file or directory"),
    ):
        result = audited.run("export", *arguments)
        assert result.code == 2 and cause in result.err


def test_a_document_is_utf8_whatever_the_locale(audited):
    out, _ = audited.spawn("export", "--format", "html", env={"PYTHONIOENCODING": "ascii"}).communicate()
    assert "audit · " in out
