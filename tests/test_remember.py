"""A prompt that starts with `remember:`, and lessons that are shown with the files they name."""

import json

import pytest

from agents import call

RULE = "keep both transports in step"
CHANGELOG = "Never edit CHANGELOG.md by hand"
LESSON = f"- Lesson: {CHANGELOG}"
TOKEN = "ghp_" + "aB3xK9mQ2wE7" * 3
SENDER = {"agent": "hermes", "platform": "telegram", "sender_id": "7"}


def send(project, prompt, *, env=None, **fields):
    """What the user and the model are told."""
    payload = {"session_id": "s1", "cwd": str(project.root), "prompt": prompt, **fields}
    output = project.run("_hook", "prompt-submit", stdin=json.dumps(payload), env=env).stdout
    reply = json.loads(output or "{}")
    context = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
    return reply.get("systemMessage", ""), context


def stored(project):
    return [(it["title"], it["status"]) for it in project.json("lessons", "list")]


def guard(project, path, **options):
    return project.hook("stale-guard", tool_input={"file_path": path}, **options)


def test_a_prompt_becomes_a_lesson_and_both_are_told(shop):
    assert send(shop, "actually, can you also bump the docs?")[0] == ""
    notice, context = send(shop, f"remember: {RULE}")
    assert RULE in notice and notice in context and "Do not store it again" in context
    assert f"- Lesson: {RULE}" not in context
    assert f"- Lesson: {RULE}" in shop.prompt("change one of the transports", session="later")
    assert stored(shop) == [(RULE, "active")]
    shop.run(*notice.split("`")[1].split()[1:])
    assert stored(shop) == []


def test_a_lesson_is_no_question(shop):
    rule = "upload_with_retry must never sleep"
    assert "uploader.py" in shop.prompt(rule, session="asked")
    assert "uploader.py" not in send(shop, f"remember: {rule}")[1]
    assert shop.json("log", "--session", "s1")["sessions"][0]["turns"][0]["silence"] == "dictated"


def test_a_credential_is_neither_stored_nor_repeated(shop):
    told = "".join(send(shop, f"remember: deploy with {TOKEN}"))
    [file] = shop.state.glob("lessons/*")
    for text in (told, file.name + file.read_text()):
        assert "deploy with [REDACTED" in text and TOKEN[4:].lower() not in text.lower()


def test_a_held_lock_neither_delays_nor_loses_it(shop):
    with shop.holding("refresh"):
        with shop.holding("lessons"):
            assert "stored the lesson" in send(shop, f"remember: {RULE}")[0]
        assert RULE in shop.prompt("change one of the transports")


@pytest.mark.parametrize(
    ("text", "env", "cause"),
    [
        (RULE, {"NEURALMIND_NO_LEARN": 1}, "NEURALMIND_NO_LEARN"),
        (RULE, {"NEURALMIND_LESSONS_INJECT": 0}, "NEURALMIND_LESSONS_INJECT"),
        (" \n", {}, "write the lesson after"),
        ("word " * 200_000, {}, "over 4000 characters"),
    ],
    ids=["no-learn", "off", "empty", "huge"],
)
def test_the_user_is_told_when_nothing_is_stored(shop, text, env, cause):
    notice, context = send(shop, f"remember: {text}", env=env)
    assert "stored no lesson" in notice and cause in notice and notice in context
    assert stored(shop) == []


def test_a_folder_that_cannot_be_written_is_told_and_logged(shop):
    (shop.state / "lessons").write_text("")
    assert "stored no lesson" in send(shop, f"remember: {RULE}")[0]
    assert "lessons" in (shop.state / "hook-failures.v1.jsonl").read_text()


def test_a_senders_lesson_waits_for_promotion(shop):
    notice, _ = send(shop, f"[Bob] remember: {CHANGELOG}", **SENDER)
    assert "withheld" in notice and stored(shop) == [(CHANGELOG, "withheld")]
    assert shop.read("CHANGELOG.md") == ""
    assert LESSON not in shop.prompt("edit CHANGELOG.md", session="desk")
    shop.run(*notice.split("`")[1].split()[1:])
    assert LESSON in shop.read("CHANGELOG.md")


def test_a_subagents_task_is_not_the_users_word(shop):
    task = {"cwd": str(shop.root), "tool_input": {"prompt": f"remember: {RULE}"}}
    assert "systemMessage" not in shop.run("_hook", "subagent-task", stdin=json.dumps(task)).stdout
    assert send(shop, f"remember: {RULE}", agent_id="a1") == ("", "")
    assert stored(shop) == []
    assert send(shop, f"remember: {RULE}")[0]


def test_it_is_not_also_queued(shop):
    capture, said = {"NEURALMIND_CAPTURE": 1}, "never use npm, use bun instead"
    send(shop, f"remember: {said}", env=capture)
    shop.hook("stop", last_user_message=f"remember: {said}", env=capture)
    assert "NEURALMIND_CAPTURE=1" in shop.run("lessons", "drain").stdout
    send(shop, said, env=capture)
    drained = shop.run("lessons", "drain").stdout
    assert "1 with a correction" in drained and "NEURALMIND_CAPTURE" not in drained


def test_a_files_lessons_and_decisions_come_once_with_its_first_read(shop):
    shop.write("CHANGELOG.md", "# Changes\n")
    shop.commit("Generate it\n\nDecision: `CHANGELOG.md` is written by the release script")
    shop.run("build")
    shop.run("lessons", "add", CHANGELOG)
    assert shop.read("README.md") == ""
    shown = shop.read("CHANGELOG.md")
    assert LESSON in shown and "release script" in shown
    assert shop.read("CHANGELOG.md") == guard(shop, "CHANGELOG.md") == ""

    assert shop.read("CHANGELOG.md", agent_id="a1") == shown
    assert guard(shop, "CHANGELOG.md", session="never-read") == shown
    shop.start("compact")
    assert shop.read("CHANGELOG.md") == shown

    assert shop.read("CHANGELOG.md", session="a", env={"NEURALMIND_STALE_GUARD": 0}) == ""
    alone = shop.read("CHANGELOG.md", session="a", env={"NEURALMIND_LESSONS_INJECT": 0})
    assert "release script" in alone and LESSON not in alone


def test_a_read_that_nobody_waits_for_uses_nothing_up(shop):
    shop.run("lessons", "add", CHANGELOG)
    assert shop.read("CHANGELOG.md", agent="hermes") == ""
    assert LESSON in guard(shop, "CHANGELOG.md", agent="hermes")


def test_declared_files_reach_reads_and_prompts(shop):
    here = shop.root / "src/shop"
    files = ["--files", "basket.py", "docs/*.rst", here / "invoice.py"]
    added = shop.json("lessons", "add", "Ask Ann first", *files, cwd=here)
    assert added["files"] == ["src/shop/basket.py", "docs/*.rst", "src/shop/invoice.py"]
    for session, path in enumerate(["src/shop/basket.py", "docs/deploying.rst"]):
        assert "Ask Ann" in shop.read(path, session=session)
    for name in ["basket.py", "@src/shop/invoice.py", here / "basket.py", "deploying.rst"]:
        assert "Ask Ann" in shop.prompt(f"tidy up {name}."), name
    assert "Ask Ann" not in shop.prompt("tidy up config.py", session="other")
    for outside in ["../elsewhere.py", shop.home]:
        assert "project" in shop.run("lessons", "add", "x", "--files", outside, code=1).stderr


def test_a_file_that_exists_stands_for_itself_alone(shop):
    for path in ["a.py", "b.py", "deep/a.py"]:
        shop.write(path, "x = 1\n")
    files = ["a.py,b.py", "b.py", "*.{ts,tsx},c.py"]
    added = shop.json("lessons", "add", "Ask Ann first", "--files", *files)
    assert added["files"] == ["/a.py", "/b.py", "*.{ts,tsx}", "c.py"]
    assert "Ask Ann" not in shop.read("deep/a.py")
    assert "Ask Ann" in shop.read("a.py")
    send(shop, f"remember: {shop.root}/deep/a.py is generated")
    assert "is generated" in shop.read("deep/a.py", session="later")


@pytest.mark.parametrize(("name", "tool"), [("claude", "Bash"), ("hermes", "terminal")])
def test_a_lesson_from_an_agents_shell_is_the_agents(shop, request, name, tool):
    command = call(tool, command=f"{shop.binary} lessons add '{RULE}'")
    flags = ["--allowedTools", "Bash"] if name == "claude" else []
    request.getfixturevalue(name).ask("note it", calls=[command], flags=flags)
    assert [it["author"] for it in shop.json("lessons", "list")] == ["agent"]
    assert shop.json("lessons", "add", RULE)["author"] == "user"


def test_a_lesson_written_by_hand_is_found_by_the_next_read(shop):
    shop.write(".neuralmind/lessons/sql.md", "---\nfiles: *.py\n---\nFormat with ruff\n")
    with shop.holding("refresh"):
        assert "Format with ruff" in shop.read("src/shop/basket.py")


def test_a_denied_file_brings_no_lesson(shop):
    shop.run("lessons", "add", "Ask Ann first", "--files", "src/shop/basket.py")
    assert "Ask Ann" in shop.read("src/shop/basket.py", session="before")
    shop.write(".claude/settings.json", '{"permissions": {"deny": ["Read(basket.py)"]}}')
    assert shop.read("src/shop/basket.py") == ""
    assert "Ask Ann" not in shop.prompt("tidy up src/shop/basket.py")


def test_claude_code_tells_the_user_and_shows_the_lesson_before_the_edit(shop, claude):
    claude.neuralmind("install-hooks")
    stream = ["--output-format", "stream-json", "--verbose"]
    events = claude.run("-p", f"remember: {CHANGELOG}", *stream).stdout
    assert stored(shop) == [(CHANGELOG, "active")]
    notices = [it for it in map(json.loads, events.splitlines()) if it.get("level") == "notice"]
    assert any("NeuralMind stored the lesson" in it["content"] for it in notices)

    path = str(shop.root / "CHANGELOG.md")
    calls = [call("Read", file_path=path), call("Write", file_path=path, content="x\n")]
    turn = claude.ask("note the release", calls=calls)
    assert [json.dumps(body).count(LESSON) for body in turn.requests] == [0, 1, 1]


def test_hermes_tells_the_user_and_shows_the_lesson_before_the_edit(shop, hermes):
    hermes.neuralmind("install-hermes-plugin")
    answer = hermes.run("chat", "-Q", "-q", f"remember: {CHANGELOG}").stdout
    assert f'NeuralMind stored the lesson "{CHANGELOG}"' in answer
    assert "Do not store it again" in json.dumps(hermes.model.requests)

    write = call("write_file", path="CHANGELOG.md", content="x\n")
    turn = hermes.ask("note the release", calls=[call("read_file", path="CHANGELOG.md"), write])
    assert [json.dumps(body).count(LESSON) for body in turn.requests] == [0, 1, 1]
    assert LESSON in hermes.ask("note another release", calls=[write]).last_request
