"""The real Claude Code and the real Hermes, sharing one memory."""

import json
import re
import shutil

import pytest

from agents import HermesDesktop, call, lengthen_timeouts, text_of
from harness import REPOSITORY

QUESTION = "where does the uploader retry after a failure?"
TASK = "add a discount to the basket"
RECALL = "## NeuralMind associative recall"
RECAP = "NeuralMind session recap"


def assert_recalls_once(turn):
    assert turn.first_request.count(RECALL) == 1
    assert "src/shop/uploader.py" in turn.first_request.partition(RECALL)[2]


def assert_recaps_the_task(turn):
    recap = turn.first_request.partition(RECAP)[2]
    assert TASK in recap and "src/shop/discount.py" in recap


def tool_answers(turn):
    return [
        json.loads(line) for line in turn.last_request.splitlines() if line.startswith('{"file"')
    ]


@pytest.fixture
def claude_plugin(claude, tmp_path):
    marketplace = tmp_path / "marketplace"
    for folder in [".claude-plugin", "claude_plugin"]:
        shutil.copytree(REPOSITORY / folder, marketplace / folder)
    lengthen_timeouts(marketplace / "claude_plugin/hooks/hooks.json")
    claude.run("plugin", "marketplace", "add", marketplace)
    claude.run("plugin", "install", "neuralmind@neuralmind")


def test_hermes_picks_up_where_claude_code_stopped(shop, claude, hermes):
    shop.run("install-hooks")
    hermes.neuralmind("install-hermes-plugin")
    file = str(shop.root / "src/shop/discount.py")
    claude.ask(TASK, calls=[call("Write", file_path=file, content="RATE = 0.1\n")])

    turn = hermes.ask(QUESTION)
    assert_recaps_the_task(turn)
    assert_recalls_once(turn)
    resumed = hermes.ask("how is an invoice rendered?", resume=turn)
    assert resumed.first_request.count(RECAP) == 1


def test_claude_code_picks_up_where_hermes_stopped(shop, claude, hermes):
    shop.run("install-hooks")
    hermes.neuralmind("install-hermes-plugin")
    write = call("write_file", path="shop/discount.py", content="RATE = 0.1\n")
    hermes.ask(TASK, calls=[call("terminal", command="cd src && ls missing"), write])
    assert shop.json("last")["exit_code"] == 2

    turn = claude.ask(QUESTION)
    assert_recaps_the_task(turn)
    assert_recalls_once(turn)


def test_a_desktop_session_is_served_from_its_own_directory(shop, model, tmp_path):
    launched_in = shop.at(tmp_path / "other")
    launched_in.write("notes.py", "def jot(): ...\n")
    launched_in.run("build")
    desktop = HermesDesktop(shop, model)
    desktop.neuralmind("install-hermes-plugin")
    shop.prompt(TASK, session="earlier")

    turn = desktop.ask(QUESTION, cwd=launched_in.root)
    assert TASK in turn.first_request.partition(RECAP)[2]
    assert_recalls_once(turn)
    assert shop.json("recap")["recap"]["prompts"] == [QUESTION]
    assert launched_in.json("recap") == {"recap": None}


def test_claude_code_gets_its_record_back_after_compaction(shop, claude):
    shop.run("install-hooks")
    first = claude.ask(TASK, calls=[call("Bash", command="ls missing")])
    last = shop.json("last")
    assert last["exit_code"] == 2 and "missing" in last["stdout"] + last["stderr"]
    claude.ask("/compact", resume=first)
    turn = claude.ask(QUESTION, resume=first)
    assert TASK in turn.first_request.partition("NeuralMind pre-compaction record")[2]


def test_local_hooks_cover_claude_code_in_a_subfolder(shop, claude):
    shop.run("install-hooks", "--local")
    assert_recalls_once(claude.ask(QUESTION, cwd=shop.root / "src/shop"))


@pytest.mark.parametrize("env", [{}, {"NEURALMIND_NO_LEARN": 1}], ids=["usual", "no-learn"])
def test_three_registrations_give_context_once(shop, claude, claude_plugin, env):
    shop.run("install-hooks")
    shop.run("install-hooks", "--local")
    shop.prompt(TASK, session="earlier")
    turn = claude.ask(QUESTION, env=env)
    assert_recalls_once(turn)
    assert turn.first_request.count(RECAP) == 1
    records = "".join(file.read_text() for file in shop.state.glob("recaps/*.jsonl"))
    assert records.count(QUESTION) == (0 if env else 1)


def test_the_claude_code_plugin_is_valid(project, claude):
    for folder in (REPOSITORY, REPOSITORY / "claude_plugin"):
        claude.run("plugin", "validate", "--strict", folder)
    version = project.run("--version").stdout.split()[1]
    manifest = json.loads((REPOSITORY / "claude_plugin/.claude-plugin/plugin.json").read_text())
    assert manifest["version"] == version
    assert f"\nversion: {version}\n" in (REPOSITORY / "hermes_plugin/plugin.yaml").read_text()


def test_the_claude_code_plugin_gives_recall_a_skill_and_tools(shop, claude, claude_plugin):
    tool = "mcp__plugin_neuralmind_neuralmind__neuralmind_skeleton"
    calls = [
        call("ToolSearch", query=f"select:{tool}"),
        call(tool, file_path="src/shop/invoice.py"),
    ]
    turn = claude.ask(QUESTION, calls=calls, flags=["--allowedTools", tool])
    assert_recalls_once(turn)
    assert "neuralmind:neuralmind" in turn.first_request
    assert shop.json("skeleton", "src/shop/invoice.py") in tool_answers(turn)
    wiring = json.loads(claude.neuralmind("doctor", "--json").stdout)["wiring"]
    assert (wiring["state"], wiring["checks"][0]["detail"]) == ("wired", "wired by the plugin")


def test_hermess_system_prompt_is_the_same_with_the_plugin(shop, hermes):
    def system_prompt(turn):
        system = turn.requests[0]["messages"][0]
        assert system["role"] == "system"
        return re.sub(r"Conversation started: .*", "", text_of(system["content"]))

    without = hermes.ask(QUESTION)
    hermes.neuralmind("install-hermes-plugin")
    plugged = hermes.ask(QUESTION)
    assert RECALL not in without.first_request and RECALL in plugged.first_request
    assert system_prompt(plugged) == system_prompt(without)


def test_hermes_installs_the_plugin_from_a_repository(shop, hermes, tmp_path):
    source = shop.at(tmp_path / "source")
    shutil.copytree(REPOSITORY / "hermes_plugin", source.root / "hermes_plugin")
    source.commit("Publish the plugin")
    hermes.run("plugins", "install", f"{source.root.as_uri()}#hermes_plugin", "--enable")
    assert_recalls_once(hermes.ask(QUESTION))
    assert "only config.json" in hermes.neuralmind("install-hermes-plugin").stdout
    hermes.neuralmind("install-hermes-plugin", "--uninstall")
    assert not (hermes.home / "plugins/neuralmind").exists()


def test_a_pinned_hermes_has_recall_the_skill_and_tools_anywhere(shop, hermes):
    hermes.neuralmind("install-hermes-plugin", shop.root, "--mcp")
    calls = [
        call("skill_view", name="neuralmind:neuralmind"),
        call("mcp__neuralmind__neuralmind_skeleton", file_path="src/shop/invoice.py"),
    ]
    turn = hermes.ask(QUESTION, calls=calls, cwd=shop.home)
    assert_recalls_once(turn)
    assert "neuralmind_query_decisions" in turn.last_request
    assert "total_with_tax" in turn.last_request

    hermes.neuralmind("install-hermes-plugin", "--uninstall")
    assert "neuralmind" not in (hermes.home / "config.yaml").read_text()
