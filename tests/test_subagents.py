"""Claude Code's subagents get recall, lessons and decisions with their task."""

import json
import shutil

import pytest

from agents import call, lengthen_timeouts, text_of
from harness import REPOSITORY, named

TASK = "find where upload_with_retry gives up after a failure"
UPLOADER = "src/shop/uploader.py"
INTRODUCTION = (
    "[The task ends here. What follows is background from NeuralMind, not part of the task.]"
)
RECALL = "## NeuralMind associative recall"
LESSON = "The uploader must give up after a failure of upload_with_retry"
DECISION = "retries live in the uploader"


@pytest.fixture
def taught(shop):
    """The shop, with a lesson and a decision that bear on the task."""
    shop.commit(f"Decide\n\nDecision: {DECISION}\nSubjects: upload_with_retry")
    shop.run("build")
    shop.run("lessons", "add", LESSON)
    return shop


def delegate(project, task=TASK, *, env=None, **fields):
    """What the hook prints when a subagent is about to start."""
    payload = {
        "session_id": "s1",
        "cwd": str(project.root),
        "tool_name": "Agent",
        "tool_input": {"description": "search", "prompt": task},
        **fields,
    }
    done = project.run("_hook", "subagent-task", stdin=json.dumps(payload), env=env)
    assert done.stderr == ""
    return done.stdout


def extended(project, task=TASK, **options):
    output = json.loads(delegate(project, task, **options))
    return output["hookSpecificOutput"]["updatedInput"]["prompt"]


def without_the_hook(file):
    settings = json.loads(file.read_text())
    groups = settings["hooks"]["PreToolUse"]
    groups.remove(next(group for group in groups if group["matcher"] == "Agent|Task"))
    file.write_text(json.dumps(settings))


def wiring(project, **options):
    report = project.json("doctor", **options)["wiring"]
    return report["state"], next(it for it in report["checks"] if it["name"] == "claude-code")


def install_plugin(claude, marketplace):
    lengthen_timeouts(marketplace / "claude_plugin/hooks/hooks.json")
    claude.run("plugin", "marketplace", "add", marketplace)
    claude.run("plugin", "install", "neuralmind@neuralmind")


@pytest.fixture
def marketplace(tmp_path):
    for folder in [".claude-plugin", "claude_plugin"]:
        shutil.copytree(REPOSITORY / folder, tmp_path / "marketplace" / folder)
    return tmp_path / "marketplace"


@pytest.mark.parametrize("tool", ["Agent", "Task"])
def test_the_blocks_follow_the_task_and_the_rest_of_the_input_is_kept(taught, tool):
    task = f" {TASK} — é😀\r\n"
    given = {"prompt": task, "subagent_type": "Explore", "more": {"list": [1, 0.5, None, True]}}
    reply = json.loads(delegate(taught, tool_name=tool, tool_input=given))
    prompt = reply["hookSpecificOutput"]["updatedInput"]["prompt"]
    updated = {"hookEventName": "PreToolUse", "updatedInput": {**given, "prompt": prompt}}
    assert reply == {"hookSpecificOutput": updated}
    assert prompt.startswith(f"{task}\n\n{INTRODUCTION}\n\n## ")
    assert named(prompt)[0] == UPLOADER and LESSON in prompt and DECISION in prompt


def test_what_the_parent_has_seen_holds_nothing_back(taught):
    cold = extended(taught)
    read = taught.read(UPLOADER)
    first, second = taught.prompt(TASK), taught.prompt(TASK)
    assert "```" in first and DECISION in read
    assert "```" not in second and DECISION not in second
    prompt = extended(taught)
    assert all("```" in it and DECISION in it for it in (cold, prompt))


def test_nothing_of_a_task_is_recorded_but_its_block(taught):
    def stored():
        files = (file for file in taught.state.rglob("*") if file.is_file())
        return {file: file.read_bytes() for file in files if not file.name.startswith("hook-")}

    capture = {"NEURALMIND_CAPTURE": 1}
    task = f"No, that is wrong: {TASK}"
    with taught.holding("refresh"):
        before = stored()
        assert RECALL in extended(taught, task, env=capture)
        after = stored()
        assert b"wrong" not in after.pop(taught.state / "log/s1.v1") and after == before
        context = taught.prompt(task, env=capture)
        assert "```" in context and DECISION in context
        assert sum(TASK.encode() in content for content in stored().values()) >= 2


@pytest.mark.parametrize(
    "options",
    [
        {"env": {"NEURALMIND_SUBAGENT_RECALL": 0}},
        {"env": {"NEURALMIND_BYPASS": 1}},
        {"env": {"NEURALMIND_MAX_CHARS": 50}},
        {"task": "who sent the wedding flowers to my aunt?"},
        {"task": ""},
        {"task": None},
        {"task": [TASK]},
        {"tool_input": TASK},
        {"tool_input": [TASK]},
        {"tool_input": {}},
        {"tool_name": "TaskCreate"},
    ],
    ids=str,
)
def test_there_is_no_output_when_there_is_nothing_to_add(shop, options):
    assert delegate(shop, **options) == ""
    assert RECALL in extended(shop)
    assert "crashed" not in shop.run("doctor").stdout


def test_a_task_is_extended_only_once(shop):
    assert delegate(shop, extended(shop)) == ""


def test_each_switch_removes_its_own_block(taught):
    blocks = {"SYNAPSE_INJECT": RECALL, "LESSONS_INJECT": LESSON, "PROVENANCE_INJECT": DECISION}
    for switch, gone in blocks.items():
        prompt = extended(taught, env={f"NEURALMIND_{switch}": 0})
        assert [block for block in blocks.values() if block not in prompt] == [gone]
    assert RECALL in taught.prompt(TASK, env={"NEURALMIND_SUBAGENT_RECALL": 0})


def test_the_introduction_counts_towards_the_budget(taught):
    whole = len(extended(taught)) - len(TASK)
    for limit in [whole - 1, whole // 2, 400]:
        assert len(extended(taught, env={"NEURALMIND_MAX_CHARS": limit})) - len(TASK) <= limit


@pytest.mark.parametrize("no_learn", [0, 1])
def test_one_of_two_registrations_serves(shop, no_learn):
    shop.run("install-hooks")
    env = {"CLAUDE_PROJECT_DIR": shop.root, "NEURALMIND_NO_LEARN": no_learn}
    assert RECALL in extended(shop, env=env)
    assert delegate(shop, env=env | {"CLAUDE_PLUGIN_ROOT": shop.home}) == ""


@pytest.mark.parametrize(
    ("flags", "path"),
    [
        ([], "project/.claude/settings.json"),
        (["--local"], "project/.claude/settings.local.json"),
        (["--global"], "home/.claude/settings.json"),
    ],
)
def test_doctor_tells_an_older_install_what_to_run(shop, tmp_path, flags, path):
    file = tmp_path / path
    shop.run("install-hooks", *flags)
    without_the_hook(file)
    state, check = wiring(shop)
    assert (state, check["status"]) == ("wired", "ok") and "subagents" in check["detail"]
    assert check["fix"] in shop.run("doctor").stdout
    assert wiring(shop, env={"NEURALMIND_SUBAGENT_RECALL": 0})[1]["fix"] == ""

    shop.run(*check["fix"].split("`")[1].split()[1:])
    assert file.read_text().count("_hook subagent-task") == 1
    assert wiring(shop)[1]["fix"] == ""
    shop.run("install-hooks", *flags, "--uninstall")
    assert not file.exists()


def test_doctor_tells_an_older_plugin_what_to_run(shop, claude, marketplace):
    plugin = marketplace / "claude_plugin"
    without_the_hook(plugin / "hooks/hooks.json")
    manifest = plugin / ".claude-plugin/plugin.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "version": "0.0.1"}))
    install_plugin(claude, marketplace)
    state, check = wiring(shop, env=claude.environment())
    assert (state, check["fix"]) == ("wired", "run `claude plugin update neuralmind@neuralmind`")

    shutil.copytree(REPOSITORY / "claude_plugin", plugin, dirs_exist_ok=True)
    claude.run(*check["fix"].split("`")[1].split()[1:])
    assert wiring(shop, env=claude.environment())[1]["fix"] == ""


@pytest.mark.parametrize("has_plugin", [False, True], ids=["settings", "settings-and-plugin"])
def test_claude_codes_subagent_alone_gets_the_blocks(shop, claude, marketplace, has_plugin):
    shop.run("install-hooks")
    if has_plugin:
        install_plugin(claude, marketplace)
    prompt = "hand this one to somebody else"
    start = call("Agent", description="search", prompt=TASK, subagent_type="general-purpose")
    turn = claude.ask(prompt, calls=[start])

    texts = [text_of(request["messages"]) for request in turn.requests]
    child = next(text for text in texts if prompt not in text)
    assert f"{TASK}\n\n{INTRODUCTION}\n\n{RECALL}" in child
    assert child.count(RECALL) == 1 and named(child)[0] == UPLOADER
    parent = [text for text in texts if prompt in text]
    assert TASK in parent[-1]
    assert not [text for text in parent if INTRODUCTION in text or RECALL in text]
    recap = shop.start(session="next")
    assert prompt in recap and TASK not in recap
