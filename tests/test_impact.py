"""`impact`: what depends on a symbol or a file, in each language."""

import json
import re

import pytest

from harness import REPOSITORY

CASES = sorted((REPOSITORY / "tests/fixtures/impact").glob("*.txt"))


def listed(project, target):
    """Each dependent as `PATH:LINE RELATION`, with `?` if it is not certain."""
    return [
        f"{it['path']}{':' + str(it['line']) if it['line'] else ''} {it['relation']}"
        + ("" if it["certain"] else "?")
        for it in project.json("impact", ".", target)["dependents"]
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_each_case_gives_exactly_its_dependents(project, case):
    """A case has a heading, files after `-- PATH --`, and answers after `== TARGET ==`."""
    parts = re.split(r"(?m)^(--|==) (\S+) \1\n", case.read_text())[1:]
    sections = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    for mark, path, text in sections:
        if mark == "--":
            project.write(path, text)
    project.run("build")
    expected = {it: text.strip().splitlines() for mark, it, text in sections if mark == "=="}
    assert any(expected.values())
    assert {target: listed(project, target) for target in expected} == expected


def matches(found):
    return [f"{it['path']}:{it['line']} {it['reason']}" for it in found["text_matches"]]


def test_every_other_line_with_the_name_is_counted_and_can_be_listed(project):
    project.write("cart.py", "class Cart:\n    def pop(self): ...\n\nCart().pop()\n[].pop()\n")
    project.write("other.py", "def f(given):\n    given.pop()  \n    # pop it\n    popular = 1\n")
    project.write("tool.pl", "pop @cart;\n")
    project.run("build")
    found = project.json("impact", "Cart.pop")
    assert (found["count"], found["unattributed"], found["text_matches"]) == (1, 3, [])
    assert "also on 3 lines with no tie to it; see --text" in project.run("impact", "pop").stderr
    assert matches(project.json("impact", "Cart.pop", "--text")) == [
        "other.py:2 unresolved",
        "tool.pl:1 unparsed",
        "other.py:3 text",
    ]


def test_a_name_in_a_language_that_is_not_parsed_is_shown_as_text(project):
    project.write("lib/tax.zig", "pub fn vatRate() u8 {}\nconst vatRates = 1;\n")
    project.run("build")
    assert project.run("impact", "vatRate").stdout == (
        "No use was resolved, but the name is in this text:\n"
        "  lib/tax.zig:1 text (unparsed): pub fn vatRate() u8 {}\n"
    )
    assert "no indexed file defines or uses" in project.run("impact", "vatRat", code=1).stderr


def test_a_file_that_is_only_named_in_text_is_not_said_to_be_unused(project):
    project.write("templates/base.html", "<html></html>\n")
    project.write("templates/spare.html", "<html></html>\n")
    project.write("views.py", "PAGE = 'templates/base.html'\n")
    project.run("build")
    assert matches(project.json("impact", "base.html")) == ["views.py:1 text"]
    assert project.run("impact", "spare.html").stdout == "No dependents found.\n"


def test_a_popular_name_gets_a_bounded_answer_that_counts_the_rest(project):
    child = "class C{}(Base):\n    def __init__(self):\n        super().__init__()\n"
    children = "".join(map(child.format, range(130)))
    project.write("all.py", f"class Base:\n    def __init__(self): ...\n{children}")
    project.run("build")
    done = project.run("impact", "__init__")
    lines = done.stdout.splitlines()
    assert len(lines) == 112
    assert lines[10].startswith("… and 121 more definitions")
    assert lines[-1].startswith("  … and 30 more places")
    assert "ask about the class" in done.stderr
    for limit, length in [([], 130), (["--limit", "5"], 5)]:
        found = project.json("impact", "__init__", *limit)
        assert (len(found["dependents"]), found["count"]) == (length, 130)
        assert found["truncated"] == bool(limit)


def test_what_could_not_be_seen_is_said(project):
    project.write("src/money.ts", "export const cents = 100;\n")
    project.write("src/pay.ts", "import { cents } from '@pay/money';\n")
    project.write("tsconfig.json", '{"compilerOptions": {"paths": {"@pay/*": ["./src/*"]}}}')
    project.run("build")
    assert "notes" not in project.json("impact", "money.ts")
    assert listed(project, "money.ts") == ["src/pay.ts imports"]

    project.write("tsconfig.json", '{"compilerOptions": {"paths": ')
    project.write("src/table.ts", "cents;\n" * 400_000)
    found = project.json("impact", "money.ts")
    assert found["dependents"] == []
    for path, cause in [
        ("src/table.ts", "too large"),
        ("tsconfig.json", "parsed"),
        ("pay.ts", "resolved"),
    ]:
        assert any(path in note and cause in note for note in found["notes"])


def test_an_import_is_resolved_once_its_file_appears(project):
    project.write("tsconfig.json", '{"compilerOptions": {"baseUrl": "web"}}')
    project.write("web/pay.ts", "import { cents } from 'money';\n")
    assert project.json("build")["links"] == 0
    project.write("web/money.ts", "export const cents = 100;\n")
    assert project.json("build")["links"] == 1


def test_a_mapped_extension_and_a_notebook_are_part_of_the_graph(project):
    project.write(".neuralmind.yaml", "languages: {bzl: python}\n")
    project.write("rules.bzl", "from prices import total\ntotal()\n")
    project.write("prices.py", "def total(): ...\n")
    source = ["import prices as p\n", "p.total()"]
    cells = [{"cell_type": "code", "outputs": [{"text": ["total()"]}], "source": source}]
    project.write("plot.ipynb", json.dumps({"cells": cells, "nbformat": 4}, indent=1))
    project.run("build")
    assert listed(project, "total") == [
        "plot.ipynb:14 calls",
        "rules.bzl:1 imports",
        "rules.bzl:2 calls",
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def seek(): ...\nx = (y" + "\n.seek()" * 5000 + ")"),
        (
            "a.py",
            "def seek(): ...\n"
            + "".join(f"v{n + 1} = v{n}\n" for n in range(5000))
            + "v5000.seek()",
        ),
        ("a.py", "def seek(): ...\nclass A(B): ...\nclass B(A): ...\nA().seek()\nx = x.seek()"),
        (
            "a.ts",
            "export * from './a';\nimport { seek } from './a';\n"
            "function f() { return f(); }\nf().seek();",
        ),
        (
            "a.rs",
            "fn seek() {}\nmod a { pub use super::b::*; }\n"
            "mod b { pub use super::a::*; }\nfn f() { a::seek() }",
        ),
        (
            "a.py",
            "def seek(): ...\n"
            + "".join(f"a{n + 1} = a{n}, b{n}\nb{n + 1} = a{n}, b{n}\n" for n in range(60))
            + "(a60 or b60).seek()",
        ),
    ],
    ids=["chain", "assignments", "bases", "exports", "globs", "tuples"],
)
def test_cycles_and_long_chains_end_in_an_answer(project, path, text):
    project.write(path, text)
    project.run("build")
    found = project.json("impact", "seek")
    assert found["count"] + found["unattributed"] > 0


def test_a_chain_of_configs_that_is_too_long_costs_only_its_settings(project):
    for n in range(700):
        project.write(f"configs/tsconfig.{n}.json", json.dumps({"extends": f"./tsconfig.{n + 1}"}))
    own = {"extends": "./configs/tsconfig.0.json", "compilerOptions": {"baseUrl": "web"}}
    project.write("tsconfig.json", json.dumps(own))
    project.write("web/money.ts", "export const cents = 100;\n")
    project.write("web/pay.ts", "import { cents } from 'money';\n")
    project.run("build")
    assert listed(project, "money.ts") == ["web/pay.ts imports"]


@pytest.mark.parametrize(
    ("path", "text", "target"),
    [
        (
            "a.go",
            'package a\nimport "io"\ntype F int\nfunc (F) Close() {}\n'
            "func g(c io.Closer) { c.Close() }",
            "F.Close",
        ),
        (
            "a.go",
            "package a\ntype F int\nfunc (F) Close() {}\n"
            "var c, err = New()\nfunc g() { c.Close() }",
            "F.Close",
        ),
        (
            "a.ts",
            "interface Options { retries: number }\nconst given: Options = { retries: 3 };",
            "Options.retries",
        ),
    ],
)
def test_what_may_be_the_target_behind_another_type_is_counted(project, path, text, target):
    project.write(path, text)
    project.run("build")
    found = project.json("impact", target)
    assert found["count"] + found["unattributed"] == 1


def test_a_name_from_outside_is_followed_through_its_alias(project):
    project.write("a.js", "import { useState as remember } from 'react';\nremember(1);\n")
    project.run("build")
    assert listed(project, "react.useState") == ["a.js:1 imports", "a.js:2 calls"]


def test_a_package_says_who_runs_it_without_naming_it(project):
    project.write("shop/__init__.py", "")
    project.write("shop/cart.py", "")
    project.write("main.py", "from shop import cart\n")
    project.run("build")
    assert "1 file, such as main.py, ran it too" in project.run("impact", "shop/__init__.py").stderr


def test_wakeup_names_a_go_projects_central_packages(project):
    project.write("go.mod", "module example.com/bank\n")
    project.write("internal/ledger/book.go", "package ledger\n\ntype Book struct{}\n")
    project.write("internal/ledger/post.go", "package ledger\n\nfunc Post() {}\n")
    project.write("internal/spare/spare.go", "package spare\n\nfunc Idle() {}\n")
    for name, use in [("a", "ledger.Post()"), ("b", "ledger.Post()"), ("c", "_ = ledger.Book{}")]:
        imports = 'import "example.com/bank/internal/ledger"'
        project.write(f"cmd/{name}/main.go", f"package main\n{imports}\nfunc main() {{ {use} }}\n")
    project.run("build")
    central = project.run("wakeup").stdout.partition("Most used")[2]
    assert "`internal/ledger/`: " in central
    assert "spare" not in central
