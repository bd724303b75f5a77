"""`neuralmind _hook`: whatever an agent sends, the turn goes on."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import FIXTURES, PATIENCE_SECONDS, wait_until

ACTIONS = [
    *("session-start", "prompt-submit", "stale-guard", "compress-read", "compress-bash"),
    *("cap-search", "edit-activity", "pre-compact", "stop", "session-end", "read-activity"),
    *("subagent-task", "offload", "unknown", "--help", ""),
]
QUESTION = "where does the uploader retry after a failure?"
RECALL = "## NeuralMind associative recall"


def recorded(name, project):
    """A payload that Claude Code sent, moved to this project."""
    text = (FIXTURES / f"payloads/claude_code/{name}.json").read_text()
    return text.replace("/project", str(project.root))


def log(project, name):
    file = project.state / f"hook-{name}.v1.jsonl"
    return (
        [json.loads(line) for line in file.read_text().split("\n") if line] if file.exists() else []
    )


def records(project):
    lines = [line for file in project.state.glob("recaps/*") for line in file.open()]
    return [json.loads(line) for line in lines if line.strip()]


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("action", ACTIONS)
def test_bad_input_is_met_with_silence(shop, action):
    fields = ("session_id", "cwd", "prompt", "source", "tool_input", "tool_response")
    mistyped = [json.dumps(dict.fromkeys(fields, value)) for value in (None, 7, [], {}, "\0")]
    for stdin in ["", "{", "[]", "{}", b"\xff\xfe\xfd", "[" * 100_000, *mistyped]:
        done = shop.run("_hook", action, "--extra", stdin=stdin)
        assert (done.stdout, done.stderr) == ("", "")
    assert not [entry for entry in log(shop, "failures") if "crashed" in entry["cause"]]
    assert RECALL in shop.prompt(QUESTION)


def test_an_unbuilt_project_gets_nothing_printed_or_written(project):
    project.copy_fixture("shop")
    before = snapshot(project.root.parent)
    for payload in (FIXTURES / "payloads/claude_code").iterdir():
        for action in ACTIONS:
            assert project.run("_hook", action, stdin=recorded(payload.stem, project)).stdout == ""
    assert snapshot(project.root.parent) == before
    assert not project.state.exists()
    project.run("build")
    event = recorded("UserPromptSubmit", project)
    assert RECALL in project.run("_hook", "prompt-submit", stdin=event).stdout


def test_claude_codes_own_payloads_are_recorded(shop):
    for action, name in [
        ("session-start", "SessionStart_startup"),
        ("prompt-submit", "UserPromptSubmit"),
        ("prompt-submit", "UserPromptSubmit_task_notification"),
        ("compress-read", "PostToolUse_Read"),
        ("stale-guard", "PreToolUse_Edit"),
        ("edit-activity", "PostToolUse_Edit"),
        ("edit-activity", "PostToolUse_NotebookEdit"),
        ("edit-activity", "PostToolUse_Write_subagent"),
        ("compress-bash", "PostToolUse_Bash"),
        ("stop", "Stop"),
    ]:
        shop.run("_hook", action, stdin=recorded(name, shop))
    recap = shop.start(session="next")
    assert "add retry logic to the uploader" in recap and "task-notification" not in recap
    assert "src/sub.py, nb.ipynb, src/app.py" in recap
    assert log(shop, "failures") == []


@pytest.mark.parametrize(
    "spell",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.encode().replace(b"?", b"? \xe9\xff"),
        lambda text: text.replace("?", r"? \ud83d").encode(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["bom", "invalid-utf-8", "lone-surrogate", "utf-16"],
)
def test_an_oddly_spelled_prompt_is_served_and_recorded(shop, spell):
    payload = json.dumps({"session_id": 42, "cwd": str(shop.root), "prompt": QUESTION})
    reply = json.loads(shop.run("_hook", "prompt-submit", stdin=spell(payload)).stdout)
    assert reply["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert "src/shop/uploader.py" in reply["hookSpecificOutput"]["additionalContext"]
    assert QUESTION in (shop.state / "recaps/42.jsonl").read_text()


def test_a_session_in_a_subfolder_uses_the_root(shop):
    inside = shop.at(shop.root / "src/shop")
    assert "src/shop/uploader.py" in inside.prompt(
        QUESTION, env={"CLAUDE_PROJECT_DIR": inside.root}
    )
    assert not inside.state.exists()


@pytest.mark.parametrize("switch", ["BYPASS", "NO_LEARN"])
def test_a_switch_stops_every_write(shop, switch):
    env = {f"NEURALMIND_{switch}": 1}
    # A refresh comes due with time, and is no record.
    with shop.holding("refresh"):
        before = snapshot(shop.state)
        assert (RECALL in shop.prompt(QUESTION, env=env)) == (switch == "NO_LEARN")
        shop.read("src/shop/uploader.py", env=env)
    assert snapshot(shop.state) == before
    assert RECALL in shop.prompt(QUESTION)
    assert [record["text"] for record in records(shop)] == [QUESTION]


def test_latency_is_logged(shop):
    shop.prompt(QUESTION)
    shop.hook("cap-search")
    [entry] = log(shop, "latency")
    assert entry["action"] == "prompt-submit" and entry["ms"] > 0


def test_a_failure_is_logged_without_the_prompt(shop):
    shop.run(
        "_hook",
        "prompt-submit",
        stdin='{"prompt": "my private words',
        env={"NEURALMIND_NO_LEARN": 1},
    )
    [failure] = log(shop, "failures")
    assert "not JSON" in failure["cause"] and "private" not in failure["cause"]


def test_a_stdin_that_never_ends_times_out(shop):
    command, pipe = [shop.binary, "_hook", "prompt-submit"], subprocess.PIPE
    env = shop.environment(NEURALMIND_HOOK_TIMEOUT=0.1)

    def failures():
        with subprocess.Popen(command, cwd=shop.root, env=env, stdin=pipe, stdout=pipe) as hook:
            assert (hook.wait(PATIENCE_SECONDS), hook.stdout.read()) == (0, b"")
        return log(shop, "failures")

    # On a busy machine it may have to end before it has logged why.
    assert "timed out after 0.1 s" in wait_until(failures)[0]["cause"]


def test_a_guest_that_never_returns_times_out(shop):
    assert RECALL in shop.prompt(QUESTION)
    turns = shop.state / "sessions/turns"
    turns.unlink()
    os.mkfifo(turns)

    def failures():
        assert shop.prompt(QUESTION, session="s2", env={"NEURALMIND_HOOK_TIMEOUT": 0.3}) == ""
        return [it for it in log(shop, "failures") if "the disk is slow" in it["cause"]]

    assert "timed out after 0.3 s" in wait_until(failures)[0]["cause"]


def test_a_hook_that_times_out_says_what_it_has_so_far(shop):
    shop.prompt(QUESTION)
    shop.settle()
    # Only the summary of links reads this at a session's start.
    (shop.state / "synapses").mkdir(exist_ok=True)
    os.mkfifo(shop.state / "synapses/shared")

    def recap():
        return shop.start(session="s2", env={"NEURALMIND_HOOK_TIMEOUT": 0.5})

    # On a busy machine it may have nothing yet.
    assert QUESTION in wait_until(recap)
    assert "timed out after 0.5 s" in log(shop, "failures")[-1]["cause"]


def test_a_closed_stdout_is_no_failure(shop):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run(
        [shop.binary, "_hook", "prompt-submit"],
        input=json.dumps({"prompt": QUESTION}).encode(),
        stdout=writer,
        cwd=shop.root,
        env=shop.environment(),
        check=True,
    )
    os.close(writer)
    assert log(shop, "failures") == []
    assert [entry["action"] for entry in log(shop, "latency")] == ["prompt-submit"]


def test_twin_registrations_serve_each_event_once(shop):
    registrations = [{}, {"CLAUDE_PLUGIN_ROOT": "/plugin"}]
    with ThreadPoolExecutor(2) as pool:
        for turn in range(10):
            twins = [
                pool.submit(shop.prompt, QUESTION, session=turn, env=it) for it in registrations
            ]
            assert sorted(RECALL in twin.result() for twin in twins) == [False, True]
    assert len([record for record in records(shop) if record["kind"] == "prompt"]) == 10


def test_twins_serve_once_even_when_nothing_may_be_written(shop):
    shop.run("install-hooks")
    env = {"NEURALMIND_NO_LEARN": 1, "CLAUDE_PROJECT_DIR": shop.root}
    assert shop.prompt(QUESTION, env={**env, "CLAUDE_PLUGIN_ROOT": "/plugin"}) == ""
    assert RECALL in shop.prompt(QUESTION, env=env)


def test_one_registration_may_send_the_same_payload_again(shop):
    assert RECALL in shop.prompt(QUESTION)
    assert RECALL in shop.prompt(QUESTION)
