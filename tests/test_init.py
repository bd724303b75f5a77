"""`neuralmind init`, `prompt-size` and `completions`."""

import json
import shlex
import subprocess

import pytest

from harness import answering

DISABLING = '{"hooksConfig": {"disabled": ["neuralmind _hook stop --from gemini"]}}'
QUESTION = "where does the uploader retry after a failure?"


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
    printed = project.run("init", env=no_agents).stdout
    assert "Not found: Claude Code, Hermes, Codex, Gemini CLI, OpenCode." in printed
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


def test_a_dry_run_lists_every_change_and_makes_none(shop, no_agents, tmp_path):
    clone = shop.at(tmp_path / "clone")
    shop.git("clone", "-q", ".", clone.root)
    for folder in [".claude", ".codex", ".gemini", ".config/opencode"]:
        (shop.home / folder).mkdir(parents=True)
    before = sorted(tmp_path.rglob("*"))
    planned = clone.run("init", "--dry-run", env=no_agents).stdout
    assert sorted(tmp_path.rglob("*")) == before

    clone.run("init", env=no_agents)
    made = [path for path in tmp_path.rglob("*") if path.is_file() and path not in before]
    made = [path for path in made if not {".neuralmind", ".git"} & set(path.parts)]
    assert len(made) > 10 and all(str(path) in planned for path in made)


@pytest.mark.parametrize(("answer", "is_allowed"), [("", True), ("what?\ny", True), ("n", False)])
def test_on_a_terminal_it_asks_before_it_changes_hermes(shop, no_agents, answer, is_allowed):
    config = shop.at(shop.home).write(".hermes/config.yaml", "# Mine\nmodel: small # cheap\n")
    (shop.root / ".claude").mkdir()
    code, shown = answering(shop, "init", answer=answer, env=no_agents)
    assert code == 0
    assert shown.index("every project") < shown.index(str(config)) < shown.index("[Y/n]")
    assert config.read_text().startswith("# Mine\nmodel: small # cheap\n")
    assert ("neuralmind" in config.read_text()) == is_allowed
    assert (len(list(shop.home.rglob("*"))) > 2) == is_allowed
    assert (shop.root / ".claude/settings.json").exists()
    assert ("[Y/n]" in answering(shop, "init", answer="n", env=no_agents)[1]) != is_allowed


def test_yes_asks_nothing_and_agent_picks(shop):
    code, shown = answering(shop, "init", "--yes", "--agent", "gemini-cli", answer="n")
    assert code == 0 and "[Y/n]" not in shown
    assert sorted(path.name for path in shop.home.iterdir()) == [".gemini", ".local"]
    assert "opencode" in shop.run("init", "--agent", "vim", code=2).stderr


def test_the_sample_question_is_about_the_projects_own_code(project, no_agents):
    for number in range(100):
        project.write(f"tests/test_{number}.py", f"def check_checkout_{number}():\n    ...\n")
    inline = "#[test]\nfn totals_are_rounded() {\n    a();\n    b();\n}\n"
    project.write("src/cart.rs", f"pub fn total_with_tax() {{}}\n\n{inline}")
    assert 'Ask "how does total_with_tax work?"' in project.run("init", env=no_agents).stdout


@pytest.mark.parametrize("kind", ["plain", "submodules", "no git"])
def test_doctor_says_where_claude_code_has_no_hooks(shop, kind):
    def found(folder):
        return shop.json("doctor", folder)["wiring"]["checks"][0]

    if kind == "submodules":
        shop.write(".gitmodules", "")
    elif kind == "no git":
        (shop.root / ".git").rename(shop.home / "git")
    shop.run("install-hooks")
    assert (found(".")["status"], found("src")["status"]) == ("ok", "warn")
    assert "not in subfolders" in found(".")["detail"]
    shop.run(*shlex.split(found("src")["fix"].split("`")[1])[1:])
    assert found("src")["status"] == "ok" and "subfolders" not in found(".")["detail"]
    assert (shop.home / ".claude/settings.json").exists() == (kind != "plain")
    assert ("has them too" in shop.run("install-hooks", "--uninstall").stderr) == (kind != "plain")


@pytest.mark.parametrize(
    ("check", "path", "text", "detail"),
    [
        (
            "gemini-cli",
            "~/.gemini/settings.json",
            '{"hooksConfig": {"enabled": false}}',
            "every hook",
        ),
        ("gemini-cli", "~/.gemini/settings.json", DISABLING, "one of the hooks"),
        ("gemini-cli", "~/.gemini/trustedFolders.json", '{"ROOT": "DO_NOT_TRUST"}', "do not trust"),
        ("claude-code", "src/.claude/settings.json", '{"disableAllHooks": true}', "every hook"),
        ("claude-code", "~/.claude.json", "{}", "not with the MCP tools"),
    ],
)
def test_doctor_names_what_keeps_an_agent_from_us(shop, check, path, text, detail):
    def found():
        checks = shop.json("doctor", "src")["wiring"]["checks"]
        return next(it["detail"] for it in checks if it["name"] == check)

    shop.run("init", "--agent", check)
    assert detail not in found()
    shop.write(path.replace("~", str(shop.home)), text.replace("ROOT", str(shop.root)))
    assert detail in found()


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
