"""`neuralmind init`, `prompt-size` and `completions`."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

QUESTION = "where does the uploader retry after a failure?"


@pytest.fixture
def no_agents(project, tmp_path):
    """An environment whose PATH has git and neuralmind only."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in (Path(shutil.which("git")), project.binary):
        (folder / program.name).symlink_to(program)
    return {"PATH": folder}


def test_init_wires_both_agents_and_its_undo_works(project, hermes):
    project.copy_fixture("shop")
    (project.home / ".claude").mkdir()
    printed = hermes.neuralmind("init").stdout
    assert "## NeuralMind associative recall" in printed
    report = json.loads(hermes.neuralmind("doctor", "--json").stdout)
    assert [check["detail"][:8] for check in report["wiring"]["checks"][:2]] == ["wired by"] * 2
    assert report["status"] == "ok"
    assert not (project.state / "recaps").exists()
    assert "up to date" in hermes.neuralmind("init").stdout

    for line in printed.splitlines():
        if line.startswith("To undo: neuralmind "):
            hermes.neuralmind(*shlex.split(line)[3:])
    assert not (project.root / ".claude").exists()
    assert not (hermes.home / "plugins/neuralmind").exists()


def test_init_without_agents_only_builds(project, no_agents):
    assert project.run("init", env=no_agents).stdout.count("Not found") == 2
    assert list(project.root.iterdir()) == [project.state]
    assert list(project.home.iterdir()) == []


def test_init_leaves_a_project_alone_when_the_hooks_are_global(project):
    project.run("install-hooks", "--global")
    project.run("init")
    assert not (project.root / ".claude").exists()
    project.run("install-hooks", "--global", "--uninstall")
    project.run("init")
    assert (project.root / ".claude").exists()


def test_init_goes_on_past_one_agents_broken_settings(project, no_agents):
    project.write(".claude/settings.json", "{")
    project.at(project.home).write(".hermes/config.yaml", "")
    assert "settings.json" in project.run("init", code=1, env=no_agents).stderr
    assert (project.home / ".hermes/plugins/neuralmind/plugin.yaml").exists()


def test_prompt_size_is_what_a_hook_adds(shop):
    shop.prompt("give José's basket a discount", session="earlier")
    sizes = shop.json("prompt-size", "--prompt", QUESTION)
    assert not (shop.state / "SYNAPSE_MEMORY.md").exists()
    recap, turn = shop.start(), shop.prompt(QUESTION)
    assert "José" in recap and (shop.state / "SYNAPSE_MEMORY.md").exists()
    assert (sizes["recap"]["chars"], sizes["recap"]["bytes"]) == (len(recap), len(recap.encode()))
    assert sizes["typical_turn"]["chars"] == len(turn) > 0
    assert sizes["first_turn"]["chars"] == len(f"{recap}\n\n{turn}")
    assert sizes["hermes"] is None


def test_one_setting_caps_the_whole_block(shop):
    shop.prompt("give the basket a discount", session="earlier")
    usual = shop.json("prompt-size")
    cap = usual["first_turn"]["chars"] - 50
    capped = shop.json("prompt-size", env={"NEURALMIND_MAX_CHARS": cap})
    assert usual["samples"] > 1 and 0 < capped["first_turn"]["chars"] <= capped["max_chars"] == cap
    assert shop.json("prompt-size", env={"NEURALMIND_MAX_CHARS": 50_000})["max_chars"] < 10_000


def test_prompt_size_shows_hermess_figures_too(shop, hermes):
    rows = [line.split() for line in hermes.neuralmind("prompt-size").stdout.splitlines()]
    [system_prompt] = [row for row in rows if row[:2] == ["system", "prompt"]]
    assert int(system_prompt[2]) > 1000


def test_bash_completes_a_command(project):
    complete = (
        'COMP_WORDS=(neuralmind doc); COMP_CWORD=1; _neuralmind neuralmind doc; echo "$COMPREPLY"'
    )
    script = f"{project.run('completions', 'bash').stdout}\n{complete}"
    assert subprocess.check_output(["bash"], input=script, text=True) == "doctor\n"
