"""The real agents in worktrees, and in several terminals."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from agents import call, lengthen_timeouts, text_of

LESSON, TASK = "Install packages with bun, not npm", "add the lodash package with npm"
EARLIER = "add gift wrapping"
SKELETON = "mcp__neuralmind__neuralmind_skeleton"


@pytest.fixture
def taught(shop):
    shop.run("lessons", "add", LESSON)
    shop.prompt(EARLIER, session="earlier")
    shop.edited("src/shop/basket.py", session="earlier")
    return shop


def assert_knew_the_main_checkout(turn):
    assert turn.first_request.count(LESSON) == 1 and EARLIER in turn.first_request


def assert_is_recapped(block, *more):
    assert f'It started with: "{TASK}"' in block
    assert all(text in block for text in ["deps.py", "Added lodash.", *more]), block


def test_claude_code_in_its_own_worktree(taught, claude):
    claude.neuralmind("init")
    tree = taught.root / ".claude/worktrees/x"
    calls = [
        call("Write", file_path=str(tree / "deps.py"), content="DEPS = 1\n"),
        call("Bash", command="sed -i '1i# MIT' src/shop/config.py && git commit -qam 'Add MIT'"),
    ]
    flags = ["--worktree", "x", "--allowedTools", "Bash"]
    assert_knew_the_main_checkout(
        claude.ask(TASK, calls=calls, answer="Added lodash.", flags=flags)
    )
    taught.git("worktree", "remove", "--force", "--force", tree)
    assert_is_recapped(claude.ask("go on").first_request, "src/shop/config.py", '"Add MIT"')


@pytest.mark.parametrize("pin", [[], ["."]])
def test_hermes_in_its_own_worktree(taught, hermes, pin):
    hermes.neuralmind("install-hermes-plugin", "--mcp", *pin)
    calls = [
        call("write_file", path="deps.py", content="def pin_lodash(): ...\n"),
        call(SKELETON, file_path="deps.py"),
    ]
    turn = hermes.ask(TASK, calls=calls, answer="Added lodash.", flags=["-w"])
    assert_knew_the_main_checkout(turn)
    assert "pin_lodash()" in text_of(turn.requests[-1]["messages"][-1])
    assert len(taught.git("worktree", "list").splitlines()) == 1
    assert_is_recapped(hermes.ask("go on").first_request, "first): deps.py")


def test_a_session_that_enters_a_worktree_is_one_and_its_tools_follow(taught, claude):
    taught.run("install-hooks")
    claude.run("mcp", "add", "neuralmind", "--", "neuralmind", "mcp")
    file = taught.root / ".claude/worktrees/x/deps.py"
    calls = [
        call("EnterWorktree", name="x"),
        call("Write", file_path=str(file), content="def pin_lodash(): ...\n"),
        call(SKELETON, file_path="deps.py"),
    ]
    flags = ["--allowedTools", f"EnterWorktree,{SKELETON}"]
    turn = claude.ask(TASK, calls=calls, answer="Added lodash.", flags=flags)
    assert '"file":"deps.py"' in turn.last_request
    [session] = taught.json("sessions", "lodash")["sessions"]
    assert (session["id"], session["worktree"]) == (turn.session, "x")
    assert (session["first_prompt"], session["files"]) == (TASK, ["deps.py"])


@contextmanager
def terminal(claude):
    """A Claude Code process that stays open. Gives a function that sends it one message."""
    streaming = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    with subprocess.Popen(
        [claude.program, "-p", "--permission-mode", "acceptEdits", *streaming],
        cwd=claude.project.root,
        env=claude.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def say(text, *calls):
            claude.model.turns.insert(0, {"when": text, "calls": list(calls), "text": "done"})
            message = {"type": "user", "message": {"role": "user", "content": text}}
            print(json.dumps(message), file=process.stdin, flush=True)
            assert "result" in (json.loads(line)["type"] for line in process.stdout)
            return text_of([it for it in claude.model.requests if it.get("tools")][-1]["messages"])

        try:
            yield say
        finally:
            process.kill()


def test_clear_brings_back_its_own_terminals_work(shop, claude):
    shop.run("install-hooks")
    lengthen_timeouts(shop.root / ".claude/settings.json")
    with terminal(claude) as a, terminal(claude) as b:
        for say, task in [(a, "wrap gifts"), (b, "retry uploads")]:
            say(task, call("Write", file_path=str(shop.root / f"{task[0]}.md"), content="x\n"))
        a("/clear")
        seen = a("go on")
    assert 'It started with: "wrap gifts"' in seen and "retry uploads" not in seen
    assert 'It started with: "retry uploads"' in shop.start(session="new")
