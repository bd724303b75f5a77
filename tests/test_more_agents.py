"""The real Codex, Gemini CLI and OpenCode, wired by `init`, sharing one memory with Claude Code."""

import json
import shutil
from dataclasses import dataclass, replace

import pytest

from agents import call, text_of

QUESTION = "where does the uploader retry after a failure?"
RECALL = "## NeuralMind associative recall"
RECAP = "NeuralMind session recap"
OWN_RECORD = "NeuralMind pre-compaction record"
LESSON = "Amounts in basket.py are whole cents"
SKILL = "outline a file, see what depends on a symbol"
BASKET = "src/shop/basket.py"


def patch_adding(path):
    return f"*** Begin Patch\n*** Add File: {path}\n+RATE = 1\n*** End Patch\n"


@dataclass
class Tools:
    """How one agent's model writes a file, runs a command, reads a file and calls our server."""

    write: object
    shell: object
    read: object
    skeleton: object


TOOLS = {
    "claude": Tools(
        lambda path: call("Write", file_path=path, content="RATE = 1\n"),
        lambda command: call("Bash", command=command),
        lambda path: call("Read", file_path=path),
        lambda path: call("mcp__neuralmind__neuralmind_skeleton", file_path=path),
    ),
    "codex": Tools(
        lambda path: {"name": "apply_patch", "input": patch_adding(path)},
        lambda command: call("exec_command", cmd=command),
        lambda path: call("exec_command", cmd=f"sed -n '1,40p' {path}"),
        lambda path: call("neuralmind_skeleton", file_path=path) | {"namespace": "mcp__neuralmind"},
    ),
    "gemini": Tools(
        lambda path: call("write_file", file_path=path, content="RATE = 1\n"),
        lambda command: call("run_shell_command", command=command),
        lambda path: call("read_file", file_path=path),
        lambda path: call("mcp_neuralmind_neuralmind_skeleton", file_path=path),
    ),
    "opencode": Tools(
        lambda path: call("write", filePath=path, content="RATE = 1\n"),
        lambda command: call("bash", command=command, description="run"),
        lambda path: call("read", filePath=path),
        lambda path: call("neuralmind_neuralmind_skeleton", file_path=path),
    ),
}
NEW = ["codex", "gemini", "opencode"]
ALLOWED = {"claude": ["--allowedTools", "mcp__neuralmind"]}


@pytest.fixture
def wired(shop, model, request):
    """Gives the agent of a name, after `init` and the consent that it asks for."""

    def wire(name, project=shop):
        agent = request.getfixturevalue(name)
        project.run("init", "--agent", name, env=agent.environment())
        if name == "codex":
            agent.trust_hooks()
        return agent

    return wire


def wiring(agent, check):
    checks = json.loads(agent.neuralmind("doctor", "--json").stdout)["wiring"]["checks"]
    return next(it for it in checks if it["name"] == check)


def test_each_agent_picks_up_where_another_stopped(shop, wired):
    before = None
    for number, name in enumerate(["claude", *NEW, "claude"]):
        agent, tools = wired(name), TOOLS[name]
        task, file = f"{QUESTION} (round {number})", f"src/shop/rate_{number}.py"
        calls = [tools.write(file), tools.shell(f"ls missing-{number}")]
        turn = agent.ask(task, calls=calls, answer=f"Finished round {number}.")

        assert turn.first_request.count(RECALL) == 1, name
        assert "src/shop/uploader.py" in turn.first_request.partition(RECALL)[2], name
        assert turn.first_request.count(RECAP) == (before is not None), name
        assert all(part in turn.first_request.partition(RECAP)[2] for part in before or []), name
        assert shop.json("recap")["recap"]["prompts"] == [task], name
        last = shop.json("last")
        assert f"missing-{number}" in last["stdout"] + last["stderr"], name
        assert last["exit_code"] == (None if name == "codex" else 2), name
        before = [task, file, f"Finished round {number}."]


@pytest.mark.parametrize("name", ["claude", *NEW])
def test_init_gives_all_of_it_in_a_subfolder_of_a_new_worktree(shop, wired, name):
    agent, tools = wired(name), TOOLS[name]
    shop.run("lessons", "add", LESSON, "--file", BASKET)
    worktree = shop.worktree("../feature")
    worktree.write("src/shop/coupon.py", "def redeem_coupon(code): ...\n")
    calls = [tools.read("shop/basket.py"), tools.skeleton("src/shop/coupon.py")]
    turn = agent.ask(QUESTION, calls=calls, cwd=worktree.root / "src", flags=ALLOWED.get(name, []))

    assert turn.first_request.count(RECALL) == 1
    # Codex lists a skill by its path alone.
    assert any(mark in text_of(turn.requests[0]) for mark in [SKILL, "neuralmind/SKILL.md"])
    assert LESSON not in turn.first_request and turn.last_request.count(LESSON) == 1
    assert "redeem_coupon" in turn.last_request


@pytest.mark.parametrize("name", ["claude", *NEW])
@pytest.mark.parametrize("fault", [None, "echo broken >&2; exit 2"], ids=["missing", "failing"])
def test_a_bad_binary_costs_no_prompt_and_no_tool_call(shop, wired, tmp_path, name, fault):
    program = tmp_path / "v1/neuralmind"
    program.parent.mkdir()
    shutil.copy(shop.binary, program)
    agent = wired(name, replace(shop, binary=program))
    program.unlink()
    if fault:
        program.write_text(f"#!/bin/sh\n{fault}\n")
        program.chmod(0o755)

    turn = agent.ask(QUESTION, calls=[TOOLS[name].write("src/shop/rate.py")])
    assert QUESTION in turn.first_request and RECALL not in turn.first_request
    assert (shop.root / "src/shop/rate.py").exists()
    found = wiring(agent, {"claude": "claude-code", "gemini": "gemini-cli"}.get(name, name))
    assert found["status"] == "warn" and str(program) in found["detail"]


@pytest.mark.parametrize("name", ["codex", "opencode"])
def test_a_session_gets_its_record_back_after_compaction(wired, name):
    agent = wired(name)
    first = agent.ask(QUESTION, calls=[TOOLS[name].write("src/shop/rate.py")], tokens=10_000_000)
    assert OWN_RECORD not in first.first_request
    record = first.last_request.partition(OWN_RECORD)[2]
    assert QUESTION in record and "src/shop/rate.py" in record
    assert first.last_request.count(OWN_RECORD) == 1


@pytest.mark.parametrize(
    ("name", "delegate"),
    [
        ("gemini", call("invoke_agent", agent_name="generalist", prompt=QUESTION)),
        ("opencode", call("task", subagent_type="general", description="look", prompt=QUESTION)),
    ],
)
def test_a_subagent_gets_recall_and_its_task_is_not_the_users(shop, wired, model, name, delegate):
    agent = wired(name)
    model.turns.append({"when": QUESTION, "calls": [TOOLS[name].write("src/shop/rate.py")]})
    turn = agent.ask("hand it over", calls=[delegate])
    [first, subagents, *_] = (text_of(request) for request in turn.requests)
    assert RECALL not in first
    assert "src/shop/uploader.py" in subagents.partition(RECALL)[2]
    assert "[The task ends here." in subagents.partition(RECALL)[0]
    recap = shop.json("recap")["recap"]
    assert (recap["prompts"], recap["files"]) == (["hand it over"], ["src/shop/rate.py"])


@pytest.mark.parametrize(
    ("name", "file", "rule"),
    [
        ("codex", ".codexignore", "uploader.py\n"),
        ("gemini", ".geminiignore", "uploader.py\n"),
        ("opencode", "opencode.json", '{"permission": {"read": {"*/upl*.py": "deny"}}}'),
    ],
)
def test_an_agents_rules_hold_for_its_hooks_and_its_tools(shop, wired, name, file, rule):
    agent = wired(name)
    shop.write(file, rule)
    turn = agent.ask(QUESTION, calls=[TOOLS[name].skeleton("src/shop/uploader.py")])
    assert "uploader.py" not in turn.first_request.partition(RECALL)[2]
    assert "is withheld by the agent's permission rules" in turn.last_request
    assert "src/shop/uploader.py" in shop.prompt(QUESTION, session="claude's")


def test_a_prompt_that_one_agent_gives_another_is_not_the_users(shop, wired, model):
    claude, codex = wired("claude"), wired("codex")
    command = f"CODEX_HOME={codex.home} {codex.program} exec 'remember: {QUESTION}' </dev/null"
    turn = claude.ask(
        "ask Codex", calls=[call("Bash", command=command)], flags=["--allowedTools", "Bash"]
    )
    [inner] = [request for request in model.requests if "input" in request]
    assert "src/shop/uploader.py" in text_of(inner).partition(RECALL)[2]
    assert QUESTION not in shop.run("lessons", "list").stdout + shop.run("sessions").stdout
    # A terminal may have such a variable from a session that is long over, or elsewhere.
    codex.ask(f"remember: {QUESTION}", env={"CLAUDE_CODE_SESSION_ID": f"not-{turn.session}"})
    assert QUESTION in shop.run("lessons", "list").stdout


def test_codex_waits_for_the_users_consent_and_doctor_says_so(shop, codex):
    assert "/hooks" in codex.neuralmind("init", "--agent", "codex").stderr
    assert {hook["trustStatus"] for hook in codex.hooks()} == {"untrusted"}
    assert RECALL not in codex.ask(QUESTION).first_request
    assert "/hooks" in wiring(codex, "codex")["fix"]

    codex.trust_hooks()
    assert "/hooks" not in codex.neuralmind("init", "--agent", "codex").stderr
    assert wiring(codex, "codex")["status"] == "ok"
    file = codex.home / "hooks.json"
    file.write_text(file.read_text().replace('"timeout": 600', '"timeout": 601', 1))
    assert "/hooks" in wiring(codex, "codex")["fix"]


def test_doctor_sees_that_the_gemini_extension_is_disabled(wired):
    gemini = wired("gemini")
    assert wiring(gemini, "gemini-cli")["status"] == "ok"
    gemini.run("extensions", "disable", "neuralmind", "--scope", "workspace")
    assert wiring(gemini, "gemini-cli")["detail"] == "the extension is disabled"


def test_opencode_records_a_patch_and_the_words_that_were_typed(shop, wired, model):
    opencode = wired("opencode")
    assert wiring(opencode, "opencode")["status"] == "ok"
    task = 'add a "flat" rate'
    patch = call("apply_patch", patchText=patch_adding("src/shop/rate.py"))
    model.turns.append({"when": '"add a', "calls": [patch]})
    opencode.run("run", "-m", "standin/gpt-5", task, env={"PWD": shop.root})
    recap = shop.json("recap")["recap"]
    assert (recap["prompts"], recap["files"]) == ([task], ["src/shop/rate.py"])


def test_opencode_resumed_gets_no_second_recap_and_remembers_a_lesson(shop, wired):
    opencode = wired("opencode")
    shop.prompt("an earlier task", session="earlier")
    first = opencode.ask(QUESTION)
    turn = opencode.ask(f"remember: {LESSON}", resume=first)
    assert turn.first_request.count(RECAP) == 1
    assert LESSON in shop.run("lessons", "list").stdout


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode"])
def test_install_mcp_gives_the_tools_alone(shop, model, request, name):
    agent = request.getfixturevalue(name)
    agent.neuralmind("install-mcp", "--client", name)
    turn = agent.ask(QUESTION, calls=[TOOLS[name].skeleton(BASKET)])
    assert RECALL not in turn.first_request and '"skeleton"' in turn.last_request


def test_claude_code_says_which_prompts_it_has_scheduled(shop, wired):
    schedule = call("CronCreate", cron="0 9 1 1 *", prompt=QUESTION)
    turn = wired("claude").ask("look at it next year", calls=[schedule])
    assert shop.prompt(QUESTION, session=turn.session) == ""
    assert RECALL in shop.prompt(QUESTION, session="another")


def test_claude_code_takes_the_form_that_windows_gets(shop, claude):
    """There is no shell in it."""
    args = ["_hook", "prompt-submit", "--from", "claude"]
    entry = {"type": "command", "command": str(shop.binary), "args": args, "timeout": 10}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [entry]}]}}
    file = shop.write(".claude/settings.local.json", json.dumps(settings))
    assert RECALL in claude.ask(QUESTION).first_request
    shop.run("uninstall", "--yes")
    assert not file.exists()


def test_claude_code_is_wired_throughout_a_repository_with_the_project_in_a_subfolder(shop, claude):
    shutil.rmtree(shop.state)
    claude.neuralmind("init", "src", "--agent", "claude")
    assert RECALL in claude.ask(QUESTION, cwd=shop.root / "src/shop").first_request
