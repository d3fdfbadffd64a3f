import json
import subprocess

import pytest
from ruff import find_ruff_bin

from nuke_tui.domain.grounding import locate
from nuke_tui.domain.text import MASK, lines_of
from nuke_tui.repo.analyzers import analyze, python
from nuke_tui.repo.imports import import_graph
from nuke_tui.resources import table

LOGIC = "".join(f"    if row.kind == {n}:\n        total = add(total, row.cost{n})\n" for n in range(5))


def analysis(texts):
    result = analyze(texts, import_graph(texts), [])
    assert not result.failures
    for candidate in (candidate for found in result.candidates.values() for candidate in found):
        assert candidate.lens in table("lenses")
        assert all(locate(s.quote, lines_of(texts[s.path]), s.line)[0] == s.line for s in candidate.sites)
    return result


def test_every_ruff_code_in_the_table_is_a_stable_rule():
    listed = subprocess.run([find_ruff_bin(), "rule", "--all", "--output-format=json"], capture_output=True, check=True)
    stable = {rule["code"] for rule in json.loads(listed.stdout) if not rule["preview"]} | {"invalid-syntax"}
    assert {code for group in table("analyzers-python").values() for code in group["codes"]} <= stable


@pytest.mark.parametrize(
    ("code", "line", "lens", "words"),
    [
        ("def f():\n    return totl\n", 2, "correctness", "totl"),
        ("import os\ndef f(name):\n    os.system('ls ' + name)\n", 3, "security", "S605"),
        ("def f(db, n):\n    db.execute(f'SELECT * FROM t WHERE n = {n}')\n", 2, "security", "S608"),
        ("def f(x, seen=[]):\n    seen.append(x)\n", 1, "correctness", "B006"),
        ("x = 1\ndef f(:\n  (\n\n\n", 2, "correctness", "does not parse"),
    ],
)
def test_ruff_reports_a_python_fault_once_at_its_line(code, line, lens, words):
    [found] = analysis({"build/a.py": code}).candidates["ruff"]
    assert (found.path, found.line, found.lens) == ("build/a.py", line, lens)
    assert words in found.title


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "import os\nos.system('clear')\n"),
        ("a.py", "import os\ndef f(c):\n    os.system(c)  # noqa: S605\n"),
        ("tests/test_a.py", "def test_it(text):\n    assert eval(text)\n"),
        ("a.py", f"KEYS = {{'{MASK}': 1, '{MASK}': 2}}\n"),
        ("a.py", "type Pair[T] = tuple[T, T]\n"),
    ],
)
def test_ruff_is_silent_on_harmless_waived_and_masked_code(path, code):
    assert analysis({path: code}).candidates["ruff"] == []


SCRIPTS = {
    "eval": ("eval(text)", "page.eval(text); eval('1')"),
    "shell": ("require('child_process').exec(`ls ${dir}`)", "require('child_process').exec('ls'); re.exec(a + b)"),
    "sql": ("db.query('SELECT a FROM t WHERE b = ' + b)", "db.query('SELECT a FROM t ' + 'WHERE b = ?', [b])"),
    "html": ("el.innerHTML = `<b>${name}</b>`", "el.innerHTML = `<b>${escapeHtml(name)}</b>`"),
    "unchecked-peer": ("get({ rejectUnauthorized: false })", "get({ rejectUnauthorized: strict })"),
    "nan": ("a = b === NaN", "a = b || NaN"),
    "typeof": ("a = typeof b === 'array'", "a = typeof b == 'object' || typeof b === kind"),
    "fresh-object": ("a = b === []", "a = b === [c][0]"),
    "assignment-as-condition": ("if (role = 'admin') go()", "if (m = re.exec(s)) go()"),
    "negated-operand": ("a = !key in map", "a = !(key in map)"),
    "async-for-each": ("rows.forEach(async (row) => save(row))", "rows.map(async (row) => save(row))"),
    "async-predicate": ("rows.filter(async (row) => ok(row))", "rows.filter((row) => run(async () => row))"),
    "map-parse-int": ("parts.map(parseInt)", "parts.map((p) => parseInt(p, 10))"),
    "finally": ("function f() { try { g() } finally { return 1 } }", "try { g() } finally { h(() => { return 1 }) }"),
    "unthrown-error": ("if (bad) new TypeError('no');", "if (bad) throw new TypeError('no');"),
    "debugger": ("debugger;", "log('debugger')"),
    "focused-test": ("it.only('works', run)", "rows.only('works')"),
}


@pytest.mark.parametrize("name", table("analyzers-javascript")["rules"])
def test_each_script_rule_finds_its_fault_and_spares_the_right_form_in_every_grammar(name):
    wrong, right = SCRIPTS[name]
    paths = ["a.js", "a.ts", "a.tsx"]
    found = analysis(dict.fromkeys(paths, f"{right};\n{wrong};\n// eslint-disable-next-line\n{wrong};\n"))
    hits = [(c.path, c.line, c.trace) for c in found.candidates["ast-grep"]]
    assert hits == [(path, 2, [f"The ast-grep rule {name} matched this line."]) for path in paths]


@pytest.mark.parametrize(
    ("suffix", "back", "real"),
    [
        ("py", "from a import x", True),
        ("py", "try:\n    import a\nexcept ImportError:\n    pass", True),
        ("py", "if TYPE_CHECKING:\n    pass\nelse:\n    import a", True),
        ("py", "if typing.TYPE_CHECKING:\n    from a import x", False),
        ("py", "def f():\n    import a", False),
        ("py", "if __name__ == '__main__':\n    import a", False),
        ("py", '"""\nimport a\n"""', False),
        ("js", "const a = require('./a')", True),
        ("js", "export * from './a'", True),
        ("js", "const f = () => require('./a')", False),
        ("js", "const a = import('./a')", False),
        ("js", "import './a.css'", False),
        ("ts", "import { X } from './a.js'\nnew X()", True),
        ("ts", "import { X } from './a'\nclass Y extends X {}", True),
        ("ts", "import type { X } from './a'", False),
        ("ts", "import { type X } from './a'\nlet x: X", False),
        ("ts", "import { X } from './a'\nlet x: X", False),
        ("ts", "export type { X } from './a'", False),
    ],
)
def test_only_imports_that_run_at_load_time_close_a_cycle(suffix, back, real):
    forth = "import b\n" if suffix == "py" else "import './b'\n"
    found = analysis({f"a.{suffix}": forth, f"b.{suffix}": f"{back}\n"}).candidates["import cycles"]
    assert [c.title for c in found] == [f"Import cycle: a.{suffix} → b.{suffix} → a.{suffix}"] * real


def test_a_knot_of_thousands_of_files_is_one_candidate():
    texts = {f"m{n}.py": f"import m{(n + 1) % 1500}\n" for n in range(1500)} | {"m1.py": "import m0, m2\n"}
    [found] = analysis(texts).candidates["import cycles"]
    assert (found.paths, found.trace[-1]) == (["m0.py", "m1.py"], "In all, 1500 files depend on each other this way.")


def test_a_block_in_three_places_is_one_candidate_whatever_its_comments():
    commented = LOGIC.replace("\n", "\n        # why\n", 1)
    result = analysis({"a.py": f"def a(row):\n{LOGIC}\ndef b(row):\n{LOGIC}", "c.py": f"def c(row):\n{commented}"})
    assert [[span[:3] for span in block] for block in result.blocks] == [
        [("a.py", 2, 11), ("a.py", 14, 23), ("c.py", 2, 12)]
    ]
    assert [c.title for c in result.candidates["duplicated blocks"]] == ["The same 10 lines of code stand in 3 places"]


def test_two_short_copies_are_only_a_lead_and_tables_are_not_even_that():
    rows = "ROWS = [\n" + "".join(f"    ('row', {n}),\n" for n in range(40)) + "]\n"
    result = analysis({f"{name}.py": f"{rows}def {name}(row):\n{LOGIC}" for name in "ab"})
    assert (len(result.blocks), result.candidates["duplicated blocks"]) == (1, [])


def test_without_a_model_hits_are_unverified_entries_that_name_their_tool(empty_repo):
    repo = empty_repo.commit({"a.py": "def f():\n    return totl\n", "b.js": "eval(text)\n"})
    result = repo.run("audit", "--no-model", "--json")
    assert result.code == 0
    assert [(f["id"], f["path"], f["line"]) for f in result.json["findings"]] == [
        ("U-001", "a.py", 2),
        ("U-002", "b.js", 1),
    ]
    assert "ruff" in repo.report("findings.md")


def test_a_tool_that_fails_makes_the_run_incomplete_and_spares_the_others(repo, monkeypatch, tmp_path):
    monkeypatch.setattr(python, "find_ruff_bin", lambda: str(tmp_path / "missing"))
    result = repo.commit({"b.js": "eval(text)\n"}).run("audit", "--no-model", "--json")
    assert (result.code, [f["path"] for f in result.json["findings"]]) == (3, ["b.js"])
    assert "'ruff' failed" in result.json["reason"]
