"""Components, notebooks and mapped extensions, and what a build says of source it cannot use."""

import base64
import json
import random

import pytest

PHP = "<b>Menu</b>\n<?php\nfunction render_menu() { return 1; }\n"
MAP = 'languages: {".tpl": php}\n'
BLOB = base64.b64encode(random.Random(1).randbytes(9000)).decode()


def found(project, words):
    return [hit["path"] for hit in project.json("query", words)["files"]]


def notes(project, *args):
    """A build's notes, which it must also print."""
    done = project.run("build", "--json", *args)
    said = json.loads(done.stdout)["notes"]
    assert all(note in done.stderr for note in said)
    return "\n".join(said)


def notebook(*sources, output=""):
    outputs = [{"output_type": "stream", "text": [output]}]
    cells = [
        {"cell_type": "code", "outputs": outputs, "source": source.splitlines(keepends=True)}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("Cart.vue", "<template>{{ formatPrice(2) }}</template>"),
        ("Cart.svelte", "<b title={formatPrice(2)}></b>"),
    ],
)
def test_a_template_depends_on_what_it_calls(project, path, template):
    project.write("money.ts", "export function formatPrice(cents: number) { return cents }\n")
    script = "import { formatPrice } from './money'\nfunction checkOut() {}"
    project.write(path, f"<script>\n{script}\n</script>\n\n{template}\n")
    project.run("build")
    assert "checkOut" in project.run("skeleton", path).stdout
    assert f"{path}:6" in project.run("impact", "formatPrice").stdout


def test_a_notebook_is_indexed_by_cell_on_the_file_s_lines(project):
    text = notebook("import os", "%time 1\ndef forecast_sales():\n    pass", output="zeppelin")
    project.write("sales.ipynb", text)
    project.write("airships.md", "A zeppelin.\n")
    project.run("build")
    line = next(at for at, it in enumerate(text.splitlines(), 1) if "forecast_sales" in it)
    skeleton = project.run("skeleton", "sales.ipynb").stdout
    assert "cell 2" in skeleton
    assert any("forecast_sales" in it and str(line) in it for it in skeleton.splitlines())
    assert found(project, "zeppelin") == ["airships.md"]
    assert "def forecast_sales():" in project.prompt("how does forecast_sales work?")


def test_a_notebook_s_outputs_count_only_towards_a_larger_limit(project):
    project.write("plots.ipynb", notebook("def plot_sales(): ...", output="x" * (3 << 20)))
    project.write("huge.ipynb", notebook("def plot_sales(): ...", output="x" * (32 << 20)))
    project.write("long.ipynb", notebook("def plot_sales(): ...\n" + "# a b c d\n" * (1 << 18)))
    assert project.json("build")["skipped"] == {"oversized": 2}
    assert found(project, "plot_sales") == ["plots.ipynb"]


def test_a_notebook_that_is_not_json_is_plain_text(project):
    project.write("sales.ipynb", "forecast_sales was here\n")
    project.run("build")
    assert found(project, "forecast_sales") == ["sales.ipynb"]


def test_a_data_uri_neither_hides_its_file_nor_adds_words(project):
    logo = f'<img src="data:image/png;base64,{BLOB}/zeppelin/{BLOB}">'
    project.write("Logo.vue", f"{logo}\n<script>\nfunction spinLogo() {{}}\n</script>\n")
    project.write("packed.html", logo.replace("data:", "dada:"))
    project.write("airships.md", "A zeppelin.\n")
    assert project.json("build")["skipped"] == {"minified": 1}
    assert "Logo.vue:3" in project.run("search", "spinLogo").stdout
    assert found(project, "zeppelin") == ["airships.md"]


def test_a_change_of_languages_parses_only_the_affected_files_again(project):
    project.write("menu.tpl", PHP)
    project.write("app.py", "def main(): ...\n")
    project.write(".neuralmind.yaml", "")
    project.write(".neuralmindignore", ".neuralmind.yaml\n")
    project.commit("Start")
    before = project.json("build")["symbols"]
    for config, symbols, updated in [(MAP, 1, 1), (MAP, 1, 0), ("", 0, 1), ("", 0, 0)]:
        project.write(".neuralmind.yaml", config)
        built = project.json("build")
        assert (built["symbols"] - before, built["nodes_updated"]) == (symbols, updated)
        assert built["notes"] == []
    assert not (project.state / "trusted-config.v1.json").exists()


def test_every_command_that_parses_follows_the_languages(project):
    project.write(".neuralmind.yaml", MAP)
    project.write("menu.tpl", PHP)
    project.write("page.tpl", "<p>\n<?php\nfunction show_page() { render_menu(); }\n")
    project.run("build")
    assert "render_menu" in project.run("skeleton", "menu.tpl").stdout
    assert "show_page" in project.run("impact", "render_menu").stdout
    # No refresh can run, so the prompt itself must parse the changed file.
    with project.holding("refresh"):
        project.write("menu.tpl", "\n" + PHP)
        assert "render_menu() L4" in project.prompt("how does render_menu work?")


def test_a_worktree_without_the_languages_does_not_inherit_their_symbols(project):
    project.write("menu.tpl", PHP)
    project.commit("Start")
    project.write(".neuralmind.yaml", MAP)
    assert project.json("build")["symbols"] == 1
    assert project.worktree(project.root.parent / "other").json("build")["symbols"] == 0


def test_languages_leave_the_record_of_trust_as_it_was(project):
    project.write(".neuralmind.yaml", MAP + "include_ignored: [a]\n")
    project.run("build", "--trust-config")
    record = json.loads((project.state / "trusted-config.v1.json").read_text())
    assert record == {"respect_gitignore": True, "include_ignored": ["a"]}


def test_an_unknown_language_is_a_warning_that_lists_the_known(project):
    project.write(".neuralmind.yaml", "languages: {tpl: php, cgi: pyton}\n")
    project.write("menu.tpl", PHP)
    said = notes(project)
    assert "`pyton` for `cgi`" in said
    assert "Python" in said
    assert project.json("build")["symbols"] == 1


def test_a_glob_without_quotes_is_explained(project):
    project.write(".neuralmind.yaml", "languages:\n  *.tpl: php\n")
    assert "with quotes around what starts with `*`" in project.run("build", code=1).stderr


def test_a_build_says_when_much_source_has_no_parser(project):
    project.write("app.py", "def main(): ...\n")
    others = {
        "css": "a { color: red; }",
        "styl": "a\n  color: red",
        "html": "<p>",
        "csv": "class room,2",
        "dat": "1 2 3",
        "md": "import it",
        "module": "<?php\nfunction a() {}",
    }
    for number in range(3):
        for extension, text in others.items():
            project.write(f"a{number}.{extension}", text)
    assert notes(project) == ""
    for number in range(3):
        project.write(f"a{number}.hs", "main = pure ()\n")
        project.write(f"a{number}.jsm", "function load() {\n}\n")
    assert "6 of 10 source files (3 .hs, 3 .jsm)" in notes(project)
    assert "`languages`" in project.run("build").stderr
    assert "parser" not in project.run("query", "main").stderr
    assert notes(project, "--scope", "docs") == ""
    project.write(".neuralmind.yaml", "languages: {jsm: js, hs: plain text}\n")
    assert notes(project, "--scope", "all") == ""


def test_a_build_says_that_linked_source_is_left_out(project):
    outside = project.at(project.root.parent / "outside")
    for path in ["lib/deep/a.py", "env/a.py", "env/pyvenv.cfg", "node_modules/a/a.js", "art/a.png"]:
        outside.write(path, "a = 1\n")
    project.write("src/app.py", "def main(): ...\n")
    project.write(".gitignore", "result\n")
    quiet = {
        "alias": "src",
        "up": "..",
        "broken": "nowhere",
        "app.py": "src/app.py",
        "result": "../outside/lib",
        "node_modules": "../outside/lib",
        "python": "../outside/env",
        "package": "../outside/node_modules/a",
        "art": "../outside/art",
    }
    for name, target in quiet.items():
        (project.root / name).symlink_to(target)
    assert notes(project) == ""
    for number in range(7):
        (project.root / f"shared{number}").symlink_to("../outside/lib")
    assert notes(project).count("shared") == 5
    assert "shared4/ and 2 more is left out" in project.run("build").stderr
    assert "shared" not in project.run("query", "main").stderr
    project.write(".neuralmindignore", "shared*/\n")
    assert notes(project) == ""


def test_a_build_says_that_an_ignored_clone_is_left_out(project):
    def clone(path):
        project.write(f"{path}/a.py", "def inner(): ...\n")
        project.git("init", "-q", path)

    project.write(".gitignore", "engine/\nrepos/\nnode_modules/\ndeps/\nlogs/\ncopy/\n")
    project.commit("Start")
    project.write("logs/a.py", "")
    project.git("worktree", "add", "-q", "copy")
    for path in ["node_modules/a", "deps/a", "indexed"]:
        clone(path)
    assert notes(project) == ""
    clone("engine")
    clone("repos/api")
    assert "left out: engine/, repos/api/;" in notes(project)
    project.write(".neuralmind.yaml", "include_ignored: [engine/]\n")
    assert "left out: repos/api/;" in notes(project)
    project.write(".neuralmindignore", "repos/\n")
    assert notes(project) == ""
