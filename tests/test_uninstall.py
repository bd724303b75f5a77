"""`neuralmind uninstall` and `install-mcp`, over the files that users already have."""

import json
import re
import shutil
import subprocess
import tomllib
from random import Random

import pytest
import yaml

import configs
from harness import FIXTURES, answering

AGENTS = "claude,hermes,codex,gemini,opencode"
CLIENTS = ["claude-code", "cursor", "cline", "vscode", "claude-desktop"]
CLIENTS += ["hermes", "codex", "gemini-cli", "opencode"]
RECEIPT = ".local/state/neuralmind/installed.json"


def contents(*folders):
    """Every file's bytes and every folder, but for git's own changing files."""
    paths = (path for folder in folders for path in folder.rglob("*"))
    kept = (path for path in paths if not re.search(r"/\.git/(?!info|neuralmind)", str(path)))
    return {path: path.is_file() and path.read_bytes() for path in kept}


@pytest.fixture
def repository(project):
    project.write("cart.py", "def add_to_cart(item): ...\n")
    project.commit("Start")
    return project


@pytest.fixture
def wired(repository):
    repository.at(repository.home).write(".hermes/config.yaml", "# Mine\n")
    repository.before = contents(repository.home)
    repository.run("init", "--agent", AGENTS)
    return repository


@pytest.mark.parametrize("seed", range(40))
def test_installing_and_uninstalling_gives_the_same_bytes_back(repository, seed):
    random, home = Random(seed), repository.at(repository.home)
    for place, files in [(home, configs.IN_HOME), (repository, configs.IN_PROJECT)]:
        for path, make in files.items():
            if random.random() < 0.8 or "hermes" in path:
                place.write(path, make(random) if random.random() < 0.9 else b"")
    before = contents(repository.home, repository.root)

    commands = [["install-mcp", "--client", client] for client in CLIENTS]
    commands += [["init", "--agent", AGENTS], ["install-hooks", "--global"]]
    for command in random.sample(commands, len(commands)) + random.sample(commands, 2):
        repository.run(*command)

    for place, files in [(home, configs.IN_HOME), (repository, configs.IN_PROJECT)]:
        for file in (place.root / path for path in files):
            # With the hooks in the user's own settings, `init` leaves the project's alone.
            is_needed = place is home or "mcp" in file.name
            old, new = before.get(file) or b"", file.read_bytes() if file.exists() else b""
            assert b"neuralmind" in new or not is_needed, file
            comments = re.findall(rb"(?:#| //| /\*) [^\r\n]*", old)
            assert all(comment in new for comment in comments), file
    codex = tomllib.loads((home.root / ".codex/config.toml").read_text("utf-8-sig"))
    hermes = yaml.safe_load((home.root / ".hermes/config.yaml").read_text("utf-8-sig"))
    assert codex["mcp_servers"]["neuralmind"] == hermes["mcp_servers"]["neuralmind"]
    assert "neuralmind" in hermes["plugins"]["enabled"]
    assert "hunter2" not in (home.root / RECEIPT).read_text()

    repository.run("uninstall", "--yes", "--purge")
    assert contents(repository.home, repository.root) == before


def test_it_says_what_data_remains_until_that_is_purged(wired):
    wired.run("lessons", "add", "Keep totals in cents")
    wired.write(".neuralmind-team-memory.json", "{}")
    printed = wired.run("uninstall", "--yes").stdout
    assert contents(wired.home) == wired.before and not (wired.root / ".claude").exists()
    assert f"  {wired.state}\n" in printed and "--purge" in printed
    assert "cents" in wired.run("lessons", "list").stdout

    printed = wired.run("uninstall", "--yes", "--purge").stdout
    assert not wired.state.exists() and not (wired.root / ".git/neuralmind").exists()
    assert ".neuralmind-team-memory.json" in printed
    assert (wired.root / ".neuralmind-team-memory.json").exists()
    assert "nothing to remove" in wired.run("uninstall").stdout


def test_nothing_goes_without_a_yes(wired):
    before = contents(wired.home, wired.root)
    assert "--yes" in wired.run("uninstall", "--purge", code=1).stderr
    assert f"Delete {wired.state}" in wired.run("uninstall", "--purge", "--dry-run").stdout
    assert answering(wired, "uninstall", "--purge", answer="")[0] == 1
    assert contents(wired.home, wired.root) == before
    code, shown = answering(wired, "uninstall", answer="y")
    assert code == 0 and shown.index(".codex/hooks.json") < shown.index("[y/N]")
    assert contents(wired.home) == wired.before


def test_other_projects_and_other_homes_are_reached_from_anywhere(wired, tmp_path):
    other = wired.at(tmp_path / "other")
    other.write("notes.py", "def jot(): ...\n")
    other.commit("Start")
    other.run("init", "--agent", "claude,codex", env={"CODEX_HOME": tmp_path / "work-codex"})
    (tmp_path / "work-hermes").mkdir()
    other.run("install-hermes-plugin", "--hermes-home", tmp_path / "work-hermes")
    other.run("fleet", "install", "--home", tmp_path / "fleet")

    assert f"  {other.state}\n" in wired.run("uninstall", "--yes", cwd=wired.home).stdout
    assert not (other.root / ".claude").exists() and not (tmp_path / "work-codex").exists()
    assert list((tmp_path / "work-hermes").iterdir()) == list(tmp_path.rglob("fleet/**/*.py")) == []
    wired.run("uninstall", "--yes", "--purge", cwd=wired.home)
    assert not other.state.exists() and contents(wired.home) == wired.before


def test_one_agent_can_be_unwired_alone(wired):
    wired.run("uninstall", "--yes", "--agent", "codex")
    assert not (wired.home / ".codex").exists()
    assert (wired.home / ".gemini").exists() and (wired.root / ".claude").exists()


def test_what_the_user_has_added_or_taken_over_stays(wired):
    config = wired.home / ".codex/config.toml"
    config.write_text(f"model = 'a'\n\n{config.read_text()}\n[tui]\nbell = true\n")
    skill = wired.home / ".claude/skills/neuralmind/SKILL.md"
    skill.write_text(mine := re.sub(r"<!--.*-->", "Also run the tests.", skill.read_text()))
    theirs = '{"mcpServers": {"neuralmind": {"command": "neuralmind", "args": ["mcp"]}}}'
    server = wired.write(".mcp.json", theirs)

    assert "your own" in wired.run("init", "--agent", "claude").stderr
    wired.run("install-mcp")
    assert str(server) in wired.run("uninstall", "--yes").stderr
    assert config.read_text() == "model = 'a'\n\n[tui]\nbell = true\n"
    assert (skill.read_text(), server.read_text()) == (mine, theirs)


def test_a_broken_file_stops_no_other_and_is_done_once_it_is_mended(wired):
    file = wired.home / ".codex/hooks.json"
    text = file.read_text()
    file.write_text(text + "}")
    assert str(file) in wired.run("uninstall", "--yes", code=1).stderr
    assert not (wired.home / ".gemini").exists()
    file.write_text(text)
    wired.run("uninstall", "--yes")
    assert contents(wired.home) == wired.before


def test_hooks_are_removed_without_a_receipt_and_in_windowss_spelling(wired):
    (wired.home / RECEIPT).unlink()
    entry = {"type": "command", "command": r"C:\tools\neuralmind.exe _hook prompt-submit"}
    settings = json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [entry]}]}})
    file = wired.at(wired.home).write(".claude/settings.json", settings)
    wired.run("install-hooks", "--global")
    assert "tools" not in file.read_text()
    file.write_text(settings)
    name = re.sub("[^A-Za-z0-9]", "-", str(wired.root))
    wired.at(wired.home).write(f".claude/projects/{name}/memory/synapse-activations.md", "# Links")

    notes = wired.run("uninstall", "--yes").stderr
    left = {path.name for path, text in contents(wired.home).items() if text}
    assert left == {".claude.json", "settings.json", "config.toml", "config.yaml"}
    assert file.read_text() == "{}"
    assert not (wired.home / ".gemini/extensions/neuralmind").exists()
    assert ".claude.json" in notes and "config.toml" in notes
    assert not (wired.root / ".claude").exists()


def test_an_entry_that_the_user_has_replaced_stays(wired):
    theirs = '{"mcpServers": {"neuralmind": {"command": "docker"}}}'
    file = wired.at(wired.home).write(".claude.json", theirs)
    assert str(file) in wired.run("uninstall", "--yes").stderr
    assert file.read_text() == theirs


def test_a_new_file_that_will_hold_credentials_is_private(wired):
    for path in [".claude.json", ".codex/config.toml", RECEIPT]:
        assert (wired.home / path).stat().st_mode & 0o777 == 0o600


def test_a_link_that_a_pull_has_brought_is_not_followed(wired, tmp_path):
    (wired.root / ".claude").rename(tmp_path / "other")
    (wired.root / ".claude").symlink_to(tmp_path / "other")
    before = contents(tmp_path / "other")
    assert "outside the project" in wired.run("uninstall", "--yes", code=1).stderr
    assert contents(tmp_path / "other") == before
    assert not (wired.home / ".claude.json").exists()


def test_a_folder_that_has_moved_to_the_users_dotfiles_is_followed(wired, tmp_path):
    (wired.home / ".codex").rename(tmp_path / "dotfiles")
    (wired.home / ".codex").symlink_to(tmp_path / "dotfiles")
    wired.run("uninstall", "--yes")
    assert not any(contents(tmp_path / "dotfiles").values())
    assert not (wired.home / RECEIPT).exists()


def test_a_file_that_has_moved_to_the_users_dotfiles_stays_valid(wired, tmp_path):
    dotfile = (wired.home / ".codex/hooks.json").rename(tmp_path / "hooks.json")
    (wired.home / ".codex/hooks.json").symlink_to(dotfile)
    wired.run("uninstall", "--yes")
    assert json.loads(dotfile.read_text()) == {}


def test_a_teammates_hooks_and_an_unrelated_broken_file_stay(wired, tmp_path):
    wired.commit("Add the hooks")
    clone = wired.at(tmp_path / "clone")
    wired.git("clone", "-q", ".", clone.root)
    clone.write(".claude/settings.local.json", "// Not JSON")
    local = wired.root / ".claude/settings.local.json"
    local.write_text(json.dumps(json.loads(local.read_text()) | {"env": {"TOKEN": "x"}}))

    notes = clone.run("uninstall", "--yes").stderr
    assert clone.git("diff") == "" and f"install-hooks {clone.root} --uninstall" in notes
    assert not (wired.root / ".claude/settings.json").exists()
    assert f"{local} has settings of yours" in notes


def test_installers_that_run_at_once_are_all_undone(project, tmp_path):
    others = [project.at(tmp_path / f"project-{number}") for number in range(4)]
    for other in others:
        other.write("notes.py", "def jot(): ...\n")
        other.commit("Start")
    command = [project.binary, "init", "--agent", "claude,codex"]
    options = {"env": project.environment(), "stdout": subprocess.DEVNULL}
    runs = [subprocess.Popen(command, cwd=other.root, **options) for other in others]
    assert [run.wait() for run in runs] == [0] * 4
    project.run("uninstall", "--yes", "--purge")
    assert contents(project.home) == {}
    assert {path.name for it in others for path in it.root.iterdir()} == {".git", "notes.py"}


def test_purge_leaves_a_folder_that_a_clone_brought(repository):
    brought = repository.write(".neuralmind/notes.txt", "theirs")
    repository.run("uninstall", "--yes", "--purge")
    assert brought.exists()


@pytest.mark.parametrize("has_git", [False, True])
def test_purge_leaves_a_project_that_has_our_name(project, tmp_path, has_git):
    namesake = project.at(tmp_path / "neuralmind")
    namesake.write("cart.py", "def add_to_cart(item): ...\n")
    if has_git:
        # As in a submodule, `.git` is a file, so the project has no folder of its own.
        namesake.git("init", "-q", "--separate-git-dir", tmp_path / "elsewhere.git")
    before = contents(namesake.root)
    namesake.run("build")
    assert f"Deleted {namesake.state}" in namesake.run("uninstall", "--yes", "--purge").stdout
    assert contents(namesake.root) == before
    assert not (tmp_path / "elsewhere.git/neuralmind").exists()


def test_install_mcp_serves_the_clients_that_are_found(project, no_agents):
    assert "--client" in project.run("install-mcp", "--all", code=1, env=no_agents).stderr
    for folder in [".cursor", configs.VS_CODE]:
        (project.home / folder).mkdir(parents=True)
    project.run("install-mcp", "--all", env=no_agents)
    cursor = json.loads((project.root / ".cursor/mcp.json").read_text())["mcpServers"]
    assert cursor == {
        "neuralmind": {"command": "neuralmind", "args": ["mcp", "${workspaceFolder}"]}
    }
    vs_code = json.loads((project.home / configs.VS_CODE / "mcp.json").read_text())["servers"]
    assert vs_code["neuralmind"]["command"] == str(no_agents["PATH"] / "neuralmind")
    assert not (project.root / ".mcp.json").exists() and not (project.home / configs.CLINE).exists()


def test_print_gives_each_clients_own_format_and_writes_nothing(project):
    entry = json.loads(project.run("install-mcp", "--print").stdout)["mcpServers"]["neuralmind"]
    assert entry == {"command": "neuralmind", "args": ["mcp"]}
    codex = tomllib.loads(project.run("install-mcp", "--print", "--client", "codex").stdout)
    assert codex["mcp_servers"]["neuralmind"]["command"] == str(project.binary)
    assert contents(project.home, project.root) == {}


@pytest.mark.parametrize(
    ("command", "is_kept"),
    [("neuralmind-mcp", True), ("/old/venv/bin/neuralmind-mcp", False), ("docker", True)],
)
def test_the_python_neuralminds_entry_keeps_working(project, command, is_kept):
    entry = {"command": command, "args": [], "env": {"MINE": "1"}}
    file = project.at(project.home).write(
        f"{configs.VS_CODE}/settings.json", json.dumps({"mcp.servers": {"neuralmind": entry}})
    )
    project.run("install-mcp", "--client", "vscode")
    expected = entry if is_kept else entry | {"command": f"{project.binary}-mcp"}
    assert json.loads(file.read_text()) == {"mcp.servers": {"neuralmind": expected}}
    assert not file.with_name("mcp.json").exists()
    project.run("uninstall", "--yes")
    assert json.loads(file.read_text()) == {"mcp.servers": {"neuralmind": entry}}


@pytest.mark.parametrize(
    ("client", "path", "text", "cause"),
    [
        ("claude-code", ".mcp.json", '{"mcpServers": {"a": 1 "b": 2}}', "line 1"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": []}', "`mcpServers` is not an object"),
        ("codex", "../home/.codex/config.toml", "a = 1\nb = \n", "line 2"),
    ],
)
def test_a_bad_file_is_named_and_left_alone(project, client, path, text, cause):
    file = project.write(path, text)
    error = project.run("install-mcp", "--client", client, code=1).stderr
    assert str(file.resolve()) in error and cause in error
    assert file.read_text() == text


def test_a_clones_link_does_not_lead_the_installer_out_of_the_project(project):
    outside = project.at(project.home).write("notes.json", "{}")
    (project.root / ".mcp.json").symlink_to(outside)
    assert "outside the project" in project.run("install-mcp", code=1).stderr
    assert outside.read_text() == "{}"


def test_a_released_install_is_removed(repository):
    (repository.root / ".claude").mkdir()
    shutil.copy(FIXTURES / "python_neuralmind/settings.json", repository.root / ".claude")
    repository.run("uninstall", "--yes")
    assert not (repository.root / ".claude").exists()
