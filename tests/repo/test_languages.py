import pytest

from nuke_tui.repo.imports import import_graph
from nuke_tui.repo.symbols import language_of, symbols_in
from nuke_tui.resources import table

SYMBOLS = {
    "a.py": ("class A:\n    @cache\n    def f(self): ...\n", ["A", "A.f"]),
    "a.js": (
        "class A { f() {} }\nconst g = () => 1, n = 2\nexports.h = function () {}\n",
        ["A", "A.f", "g", "exports.h"],
    ),
    "a.ts": ("interface I {}\nexport abstract class A { f(): void {} }\ntype T = 1\n", ["I", "A", "A.f", "T"]),
    "a.tsx": ("export const View = () => <b />\nenum E { A }\n", ["View", "E"]),
    "a.go": ("package a\ntype A struct{}\nfunc (a A) F() {}\nfunc g() {}\n", ["A", "F", "g"]),
    "a.rs": ("struct A;\nimpl A { fn f() {} }\n", ["A", "A", "A.f"]),
    "A.java": ("class A { A() {} void f() {} }\n", ["A", "A.A", "A.f"]),
    "a.kt": ("class A {\n  fun f() {}\n}\n", ["A", "A.f"]),
    "a.scala": ("object A { def f() = 1 }\n", ["A", "A.f"]),
    "A.cs": ("namespace N;\nclass A { void F() {} }\n", ["A", "A.F"]),
    "a.rb": ("module M\n  class A\n    def f; end\n  end\nend\n", ["M", "M.A", "M.A.f"]),
    "a.php": ("<?php\nclass A { function f() {} }\n", ["A", "A.f"]),
    "a.c": ("static char *f(int x) { return 0; }\n", ["f"]),
    "a.cpp": ("class A { int f() { return 0; } };\nint A::g() { return 1; }\n", ["A", "A.f", "A::g"]),
    "a.swift": ("class A {\n  func f() {}\n}\n", ["A", "A.f"]),
    "a.sh": ("f() { :; }\n", ["f"]),
}
IMPORTS = [
    ("src/p/a.py", "from p.b import x", "src/p/b.py"),
    ("src/p/q/a.py", "from .. import (\n    b,  # why\n)", "src/p/b.py"),
    ("a.py", "import os, p as q", "p/__init__.py"),
    ("src/a.js", "const b = require('../lib')", "lib/index.js"),
    ("src/a.ts", "import {\n  b,\n} from './b.js'", "src/b.ts"),
    ("src/a.tsx", "import b from '@/ui/b'", "src/ui/b.tsx"),
    ("a.vue", "import b from './b.vue'", "b.vue"),
    ("main.go", 'import (\n\t"example.com/app/store"\n)', "store/db.go"),
    ("src/main.rs", "mod store;", "src/store/mod.rs"),
    ("src/a.rs", "use crate::store::db::Row;", "src/store/db.rs"),
    ("src/main/java/app/A.java", "import app.store.Db;", "src/main/java/app/store/Db.java"),
    ("app/A.kt", "import app.store.Db", "app/store/Db.java"),
    ("app/A.scala", "import app.store.Db", "app/store/Db.scala"),
    ("src/App/A.cs", "using App.Store;", "src/App/Store/Db.cs"),
    ("lib/a.rb", "require_relative 'a/db'", "lib/a/db.rb"),
    ("app/A.php", "use App\\Models\\User;", "app/Models/User.php"),
    ("src/a.c", '#include "db.h"', "src/db.h"),
    ("src/a.cpp", '#include "app/db.hpp"', "include/app/db.hpp"),
]


def test_every_language_of_the_table_has_an_example_here():
    languages = table("languages")
    assert set(map(language_of, SYMBOLS)) == {name for name in languages if "grammar" in languages[name]}
    assert {language_of(row[0]) for row in IMPORTS} == {n for n in languages if "imports" in languages[n]} | {"Python"}


@pytest.mark.parametrize("path", SYMBOLS)
def test_symbols_are_named_with_those_around_them(path):
    text, names = SYMBOLS[path]
    assert [symbol.name for symbol in symbols_in(path, text)] == names


@pytest.mark.parametrize(("path", "text", "target"), IMPORTS)
def test_an_import_leads_to_its_file(path, text, target):
    assert import_graph({path: f"{text}\n", target: ""}) == {path: [target]}


def test_a_c_include_means_the_header_and_not_the_source_beside_it():
    assert import_graph({"a.c": '#include "db.h"\n', "db.c": "", "db.h": ""}) == {"a.c": ["db.h"]}


def test_a_packages_own_module_is_not_the_library_of_that_name(empty_repo):
    files = {"p/__init__.py": "", "p/a.py": "import yaml\n", "p/yaml.py": "from . import a\n"}
    assert empty_repo.commit(files).run("audit", "--no-model", "--json").json["findings"] == []


@pytest.mark.parametrize(
    ("manifest", "content", "library", "source", "code", "surface"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["flask>=3"]', "flask >=3", "a.py", "import flask", "web"),
        ("package.json", '{"dependencies": {"openai": "^4.1"}}', "openai ^4.1", "a.ts", "import A from 'openai'", "ai"),
        ("go.mod", "module a\nrequire a.io/b v1.2.0", "a.io/b v1.2.0", "a.go", 'import (\n\t"net/http"\n)', "web"),
        ("Cargo.toml", '[dependencies]\nclap = "4"', "clap 4", "a.rs", "use clap::Parser;", "cli"),
        ("build.gradle", "api 'a.b:c:1.2'", "a.b:c 1.2", "A.java", "import org.springframework.web.X;", "web"),
        ("a.csproj", '<PackageReference Include="B" Version="2" />', "B 2", "A.cs", "using Grpc.Core;", "daemon"),
        ("Gemfile", "gem 'sinatra', '~> 4'", "sinatra ~> 4", "a.rb", "require 'sinatra/base'", "web"),
        ("composer.json", '{"require": {"a/b": "^1"}}', "a/b ^1", "a.php", "use Illuminate\\Http\\Request;", "web"),
    ],
)
def test_the_plan_names_the_stack(empty_repo, plan, manifest, content, library, source, code, surface):
    stack = plan(empty_repo.write({manifest: f"{content}\n", source: f"{code}\n"}))["stack"]
    assert (stack["languages"], stack["manifests"]) == ([language_of(source)], [manifest])
    assert (stack["libraries"], stack["surfaces"][0]) == ([library], surface)


def test_prose_examples_and_tests_give_no_surface(empty_repo, plan):
    code = '"""Use it as in\n\n    from flask import Flask\n"""\n# from django, the next\nimport argparse\n'
    repo = empty_repo.write({"a.py": code, "tests/test_a.py": "import flask\n", "examples/b.py": "import django\n"})
    assert plan(repo)["stack"]["surfaces"] == ["cli"]


def test_gates_are_found_by_prefix_and_areas_without_are_named(empty_repo, plan):
    files = {"api/go.mod": "module a\n", "api/a.go": "package a\n", "tools/a.py": "x = 1\n"}
    stack = plan(empty_repo.write(files))["stack"]
    assert [(gate["prefix"], gate["test"].split()[:2]) for gate in stack["gates"]] == [("api/", ["go", "test"])]
    assert stack["gateless"] == ["tools/"]


def test_only_skills_that_fit_the_scope_are_mapped(repo, plan):
    about = {"idioms": "Writing Python", "borrowing": "Review Rust code", "slides": "Making slides"}
    repo.write({f".claude/skills/{name}/SKILL.md": f"---\ndescription: {text}\n---\n" for name, text in about.items()})
    assert [(skill["name"], skill["file_types"][0]) for skill in plan(repo)["stack"]["skills"]] == [("idioms", ".py")]
