"""Events as Codex and Gemini CLI send them, and what Cursor and Copilot CLI need of a hook."""

import json
import re
import subprocess

import pytest

from harness import FIXTURES, REPOSITORY, hook_lines, named

QUESTION = "where does the uploader retry after a failure?"
UPLOADER = "src/shop/uploader.py"
LESSON = "Totals in cart.py are whole cents"
FOLDERS = {"codex": "codex", "gemini": "gemini_cli"}


def send(project, agent, action, sample, *, is_named=True, env=None, **fields):
    """The context that the recorded payload `sample` gets, with `fields` changed."""
    text = (FIXTURES / "payloads" / FOLDERS[agent] / f"{sample}.json").read_text()
    payload = json.loads(text.replace('"/project', f'"{project.root}'))
    stdin = json.dumps(payload | {"session_id": "s1"} | fields)
    flags = ["--from", agent] if is_named else []
    printed = project.run("_hook", action, *flags, stdin=stdin, env=env).stdout
    assert project.json("doctor")["status"] != "fail"
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def shown_to(agent, project, question=QUESTION, env=None):
    payload = json.dumps({"session_id": "", "cwd": str(project.root), "prompt": question})
    printed = project.run("_hook", "prompt-submit", "--from", agent, stdin=payload, env=env).stdout
    return named(json.loads(printed)["hookSpecificOutput"]["additionalContext"]) if printed else []


@pytest.fixture
def cart(shop):
    for name in ["cart", "tax", "new"]:
        shop.write(f"src/{name}.py", "def total(items): ...\n")
    shop.run("build")
    shop.run("lessons", "add", LESSON, "--file", "src/cart.py")
    return shop


@pytest.mark.parametrize("is_named", [True, False], ids=["own file", "Claude Code's file"])
def test_a_codex_patch_is_guarded_and_recorded(cart, is_named):
    send(cart, "codex", "prompt-submit", "UserPromptSubmit", is_named=is_named)
    assert LESSON in send(cart, "codex", "stale-guard", "PreToolUse_apply_patch", is_named=is_named)
    send(cart, "codex", "edit-activity", "PostToolUse_apply_patch", is_named=is_named)
    assert sorted(cart.json("recap")["recap"]["files"]) == [
        "src/cart.py",
        "src/new.py",
        "src/tax.py",
    ]


def test_a_read_through_the_shell_is_told_once_and_a_subagents_apart(cart):
    read = [cart, "codex", "compress-bash", "PostToolUse_Bash_read_in_subfolder"]
    assert LESSON in send(*read, agent_id="helper")
    assert LESSON in send(*read)
    assert send(*read) == ""
    assert cart.json("last")["stdout"].startswith("def total")


def test_a_denied_files_lesson_does_not_follow_a_shell_read(cart):
    read = [cart, "codex", "compress-bash", "PostToolUse_Bash_read_in_subfolder"]
    rules = cart.write(".codexignore", "cart.py\n")
    assert send(*read) == ""
    rules.unlink()
    assert LESSON in send(*read)


def test_codex_gets_no_more_bytes_than_it_passes_on(shop):
    lines = "".join(f"    # {'购物车折扣计算' * 18} {line}\n" for line in range(36))
    shop.write("src/discount.py", f"def apply_discount():\n{lines}    ...\n")
    shop.run("build")
    for number in range(5):
        shop.run("lessons", "add", f"apply_discount {number}: {'折扣不得叠加使用' * 40}")
        shop.commit(f"Round\n\nDecision: `apply_discount` {number} {'先打折后计税' * 80}")
    shop.run("build")
    prompt = "explain apply_discount"
    assert len(shop.prompt(prompt, session="claude's").encode()) > 10_000
    block = send(shop, "codex", "prompt-submit", "UserPromptSubmit", prompt=prompt)
    assert 5_000 < len(block.encode()) <= 10_000


def test_gemini_records_only_what_succeeded(cart):
    send(cart, "gemini", "prompt-submit", "BeforeAgent")
    failed = {"tool_response": {"error": {"message": "no"}}}
    assert send(cart, "gemini", "compress-read", "AfterTool_read_file", **failed) == ""
    send(cart, "gemini", "edit-activity", "AfterTool_replace", **failed)
    assert cart.json("recap")["recap"]["files"] == []
    assert LESSON in send(cart, "gemini", "compress-read", "AfterTool_read_file")
    send(cart, "gemini", "edit-activity", "AfterTool_replace", is_named=False)
    assert cart.json("recap")["recap"]["files"] == ["src/cart.py"]
    send(cart, "gemini", "compress-bash", "AfterTool_run_shell_command_failed")
    assert cart.json("last")["exit_code"] == 1


@pytest.mark.parametrize("sample", ["SessionStart_resume", "PreCompress_manual"])
def test_gemini_is_told_again_what_it_has_lost(cart, sample):
    read = [cart, "gemini", "compress-read", "AfterTool_read_file"]
    send(cart, "gemini", "prompt-submit", "BeforeAgent")
    assert LESSON in send(*read) and send(*read) == ""
    assert send(cart, "gemini", "session-start", sample) == ""
    assert LESSON in send(*read)


def test_gemini_is_told_that_its_brackets_are_escaped(shop):
    shop.write("src/tax.py", "def tax_rate(price) -> int:\n    return 1\n")
    shop.run("build")
    block = send(shop, "gemini", "prompt-submit", "BeforeAgent", prompt="explain tax_rate")
    assert "-> int" in block and block.endswith("In the files they are plain.)")


CUSTOM = {"customIgnoreFilePaths": [".aiexclude"]}
ASKING = '{"permission": {"read": {"src*der.py": "ask"}}, // why\n}'
PROFILE = '[permissions.work.filesystem]\n":root" = "deny"\n'


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("codex", "~/.codex/config.toml", PROFILE + '":workspace_roots" = {"**/upl*" = "none"}'),
        ("codex", ".codex/config.toml", PROFILE + '"ROOT/src/shop" = "deny"'),
        ("codex", "~/.codex/config.toml", PROFILE + '"ROOT" = {"." = "write", src = "deny"}'),
        ("gemini", ".geminiignore", "\ufeffsrc/shop/\r\n"),
        ("gemini", ".gemini/settings.json", json.dumps({"context": {"fileFiltering": CUSTOM}})),
        ("opencode", ".ignore", "uploader.py"),
        ("opencode", "~/.config/opencode/opencode.jsonc", ASKING),
        ("opencode", ".opencode/opencode.json", '{"permission": "deny"}'),
    ],
)
def test_each_agents_own_rules_withhold_a_file_from_it_alone(shop, agent, file, text):
    shop.write(".aiexclude", "uploader.py\n")
    assert UPLOADER in shown_to(agent, shop)
    shop.write(file.replace("~", str(shop.home)), text.replace("ROOT", str(shop.root)))
    assert UPLOADER not in shown_to(agent, shop)
    assert UPLOADER in shown_to("claude", shop)


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("codex", ".codex/config.toml", PROFILE + '"/" = "deny"\n"ROOT" = "write"'),
        ("opencode", "opencode.json", '{"permission": {"*": "deny", "read": {"src/*": "allow"}}}'),
    ],
)
def test_a_narrower_rule_allows_a_file_again(shop, agent, file, text):
    shop.write(file, text.replace("ROOT", str(shop.root)))
    assert UPLOADER in shown_to(agent, shop)


def test_cursors_ignore_file_holds_when_it_runs_claude_codes_hooks(shop):
    shop.write(".cursorignore", "uploader.py\n")
    assert UPLOADER in shown_to("claude", shop)
    assert UPLOADER not in shown_to("claude", shop, env={"CURSOR_VERSION": "3.20"})


@pytest.mark.parametrize("source", ["schedule_wakeup", "loop_wakeup", "system", "user", "sdk"])
def test_a_prompts_source_says_whose_words_it_has(shop, source):
    shop.prompt(f"remember: {LESSON}", source=source)
    is_a_persons = source in ("user", "sdk")
    assert (LESSON in shop.run("lessons", "list").stdout) == is_a_persons
    assert (shop.json("recap")["recap"] is not None) == is_a_persons


def test_a_prompt_that_the_agent_has_scheduled_is_not_the_users(shop):
    scheduled = "remember: check the uploader's retries " + "again " * 200
    shop.prompt(QUESTION)
    shop.hook("stop", session_crons=[{"id": "1", "prompt": scheduled[:1000] + "… [+239 chars]"}])
    assert shop.prompt(scheduled) == ""
    assert shop.json("recap")["recap"]["prompts"] == [QUESTION]
    assert "retries" not in shop.run("lessons", "list").stdout
    assert shop.prompt(scheduled, session="another") != ""


@pytest.mark.parametrize("program", [None, "echo no >&2; exit 2", "kill -9 $$"])
def test_a_committed_hook_succeeds_without_a_working_binary(project, tmp_path, program):
    """Copilot CLI denies a tool call if its hook fails, and Cursor blocks a prompt on a 2."""
    project.run("install-hooks")
    if program:
        project.at(tmp_path).write("bin/neuralmind", f"#!/bin/sh\n{program}\n").chmod(0o755)
    files = [project.root / ".claude/settings.json", REPOSITORY / "claude_plugin/hooks/hooks.json"]
    for line in {line for file in files for line in hook_lines(file)}:
        options = {"env": {"PATH": str(tmp_path / "bin")}, "capture_output": True, "input": b"{}"}
        done = subprocess.run(line, shell=True, **options)
        assert (done.returncode, done.stdout) == (0, b"")
        assert program or done.stderr == b""


def test_a_hook_whose_arguments_were_dropped_blocks_nothing(project):
    project.run(code=2)
    assert project.run(stdin="{}", env={"CLAUDE_PROJECT_DIR": project.root}).stdout == ""


def test_a_teammate_is_told_once_a_session_to_run_init(shop, tmp_path):
    start = {"session_id": "s1", "source": "startup"}

    def told(project, action="session-start", **fields):
        payload = json.dumps(start | {"cwd": str(project.root)} | fields)
        printed = project.run("_hook", action, stdin=payload).stdout
        return json.loads(printed).get("systemMessage", "") if printed else ""

    shop.git("clone", "-q", ".", tmp_path / "plain")
    shop.run("install-hooks")
    shop.commit("Add the hooks")
    shop.git("clone", "-q", ".", tmp_path / "clone")
    clone = shop.at(tmp_path / "clone")
    assert re.fullmatch(r".*`neuralmind init`.*", told(clone))
    assert told(clone, "prompt-submit", prompt=QUESTION, source="user") == ""
    assert told(clone, source="compact") == told(shop) == told(shop.at(tmp_path / "plain")) == ""
    assert not clone.state.exists()
    shop.run("install-hooks", "--global")
    assert told(shop.at(shop.home)) == ""


def test_an_old_and_a_new_line_in_two_files_serve_an_event_once(shop):
    payload = json.dumps({"session_id": "s1", "cwd": str(shop.root), "prompt": QUESTION})
    flags = [[], ["--from", "claude"]]
    answers = [shop.run("_hook", "prompt-submit", *it, stdin=payload).stdout for it in flags]
    assert [UPLOADER in answer for answer in answers] == [True, False]
