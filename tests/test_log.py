"""`log` tells what each turn was given and what came of it, and `stats` adds that up."""

import json
import os
import time

import pytest

from agents import call, text_of
from harness import named
from test_mcp import call as call_tool
from test_more_agents import wired  # noqa: F401

TASK = "make upload_with_retry give up sooner"
UPLOADER, BASKET, INVOICE = (f"src/shop/{name}.py" for name in ["uploader", "basket", "invoice"])
DECISION = "retries live in the uploader"
LESSON = "Amounts in basket.py are whole cents"
SHOWING = {"NEURALMIND_SHOW_BLOCKS": 1}
LINE = "NeuralMind added "
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
DAY = 86_400


@pytest.fixture
def taught(shop):
    shop.commit(f"Decide\n\nDecision: {DECISION}\nSubjects: upload_with_retry")
    shop.run("build")
    shop.run("lessons", "add", LESSON)
    return shop


def turns(project, *args, **options):
    sessions = project.json("log", *args, **options)["sessions"]
    return [turn for session in sessions for turn in session["turns"]]


def figures(project, **options):
    return project.json("stats", **options)["figures"]


def tokens(*blocks):
    return sum(-(-len(block) // 4) for block in blocks)


def reply(project, action, env, agent="claude", **fields):
    payload = json.dumps({"session_id": "s1", "cwd": str(project.root), **fields})
    return json.loads(
        project.run("_hook", action, "--from", agent, stdin=payload, env=env).stdout or "{}"
    )


def logged(project):
    return [file for file in (project.state / "log").rglob("*") if file.is_file()]


def test_a_turn_has_what_it_got_and_what_it_did(taught):
    taught.prompt("add coupons", session="earlier")
    recap = taught.start()
    block = taught.prompt(TASK)
    taught.edited(UPLOADER)
    lesson = taught.read(BASKET)
    taught.edited("src/shop/backoff.py")
    taught.prompt("thanks")

    [session] = taught.json("log", "--session", "s")["sessions"]
    worked, thanked = session["turns"]
    assert (session["id"], session["agent"], session["branch"]) == ("s1", "claude", "main")
    assert (worked["prompt"], worked["silence"], worked["reason"]) == (TASK, None, None)
    assert [file["path"] for file in worked["files"]] == named(block)
    used = {"rank": 1, "kind": "match", "was_open": False, "opened": True, "edited": True}
    assert [it for it in worked["files"] if it["opened"]] == [{"path": UPLOADER, **used}]
    assert [(it["path"], it["edited"], it["created"]) for it in worked["missed"]] == [
        (BASKET, False, False),
        ("src/shop/backoff.py", True, True),
    ]
    assert (worked["decisions"], worked["lessons"]) == ([DECISION], [LESSON])
    assert [(it["occasion"], it["path"]) for it in worked["blocks"]] == [
        ("recap", None),
        ("prompt", None),
        ("file", BASKET),
    ]
    size = (len(recap + block + lesson), tokens(recap, block, lesson))
    assert (worked["chars"], worked["tokens"]) == size
    assert (thanked["silence"], thanked["files"], thanked["chars"]) == ("nothing_to_go_on", [], 0)

    text = taught.run("log").stdout
    assert text.index("add coupons") < text.index(TASK) < text.index("thanks")
    for line in [
        f"Named      edited  {UPLOADER}",
        f"Missed     opened  {BASKET}",
        f"Decisions  {DECISION}",
        f"Lessons    {LESSON}",
        f"Added      about {size[1]} tokens: {tokens(recap)} for the recap",
        "No file    the prompt has nothing to go on",
    ]:
        assert f"\n  {line}" in text


def test_stats_count_the_blocks_that_led_nowhere(shop):
    blocks = [shop.prompt(TASK)]
    shop.edited(UPLOADER)
    blocks += [shop.prompt(f"what does {name} do?") for name in ["add_product", "render_invoice"]]
    shop.prompt("thanks")
    stats = shop.json("stats")
    assert stats["recall"]["hit_rate"] == 1
    assert stats["figures"] == {
        "turns": 4,
        "blocks": 3,
        "useful_blocks": 1,
        "turns_needing_file": 1,
        "turns_named_needed": 1,
        "idle_turns": 3,
        "quiet_turns": 1,
        "tokens": tokens(*blocks),
    }
    assert stats["figures"] == shop.json("log")["figures"]
    assert stats["figures"] == call_tool(shop, "stats", {})["figures"]
    text = shop.run("stats").stdout
    for words in ["1 of 3 blocks (33%)", "1 of 1 turn (100%)", "1 of 3 turns (33%)", "an estimate"]:
        assert words in text


def test_the_latest_turns_are_shown_and_a_session_is_found_by_its_start(shop):
    for nth in range(12):
        shop.prompt(f"step {nth}", session=["alpha", "alps"][nth % 2])
    assert sorted(int(it["prompt"][5:]) for it in turns(shop)) == list(range(2, 12))
    assert shop.run("log").stdout.startswith("2 earlier turns; `--n` shows more.")
    assert len(turns(shop, "--n", "99")) == 12
    assert [it["prompt"] for it in turns(shop, "--session", "alph", "-n", "1")] == ["step 10"]
    assert "give more of it" in shop.run("log", "--session", "alp", code=1).stderr
    assert "no session with the id `beta`" in shop.run("log", "--session", "beta", code=1).stderr


def test_a_turn_that_nobody_typed_keeps_its_work_to_itself(shop):
    shop.prompt(TASK)
    shop.hook("stop", session_crons=[{"prompt": "check the build"}])
    shop.prompt("check the build")
    shop.edited(UPLOADER)
    shop.prompt("look at add_product", source="task-notification")
    assert [(it["typed"], it["prompt"], it["silence"]) for it in turns(shop)] == [
        (True, TASK, None),
        (False, None, "scheduled"),
        (False, None, "untyped"),
    ]
    assert (figures(shop)["turns"], figures(shop)["useful_blocks"]) == (1, 0)


def test_a_switch_or_a_fault_is_named_as_the_reason(shop):
    shop.prompt(TASK, env={"NEURALMIND_SYNAPSE_INJECT": 0})
    shop.prompt(TASK, env={"NEURALMIND_MAX_CHARS": 20})
    with shop.holding("refresh"):
        (shop.state / "index/manifest").write_text("damaged")
        shop.prompt(TASK)
        (shop.state / "index/manifest").unlink()
        shop.prompt(TASK)
        assert [it["silence"] for it in turns(shop)] == ["off", "no_room", "fault", "no_index"]


def test_a_subagents_blocks_count_and_its_reads_do_not(taught):
    taught.prompt("thanks")
    task = {"tool_name": "Agent", "tool_input": {"prompt": TASK}}
    assert UPLOADER in json.dumps(reply(taught, "subagent-task", {}, **task))
    lesson = taught.read(BASKET, agent_id="a1")
    [turn] = turns(taught)
    given, read = turn["blocks"]
    assert (given["occasion"], given["files"][0], given["decisions"]) == (
        "task",
        UPLOADER,
        [DECISION],
    )
    assert (read["lessons"], read["chars"], turn["missed"]) == ([LESSON], len(lesson), [])
    assert figures(taught)["tokens"] == given["tokens"] + tokens(lesson)
    assert [file.name for file in logged(taught)] == ["s1.v1"]


@pytest.mark.parametrize(("name", "value"), [("SESSION_RECAP", 0), ("NO_LEARN", 1), ("BYPASS", 1)])
def test_the_recaps_switches_stop_the_log(taught, name, value):
    def work(env):
        taught.prompt(TASK, env=env)
        taught.read(BASKET, env=env)
        reply(taught, "subagent-task", env, tool_input={"prompt": TASK})

    off = {f"NEURALMIND_{name}": value}
    work(off)
    assert logged(taught) == []
    assert name == "BYPASS" or name in taught.run("log", env=off).stdout
    work({})
    assert len(turns(taught)) == 1
    assert (
        len(turns(taught, env=off))
        == figures(taught, env=off)["turns"]
        == (name != "SESSION_RECAP")
    )


def test_a_sender_that_does_not_share_is_not_shown_or_counted(shop):
    shop.prompt(TASK, session="phone", platform="telegram", sender_id="7001234")
    shop.edited(UPLOADER, session="phone")
    assert len(turns(shop)) == figures(shop)["useful_blocks"] == 1
    apart = {"NEURALMIND_RECAP_SENDERS": "none"}
    assert turns(shop, env=apart) == [] and not any(figures(shop, env=apart).values())
    other = {"_caller": {"platform": "telegram", "sender_id": "8"}}
    assert call_tool(shop, "stats", other)["figures"]["turns"] == 0
    assert "7001234" not in logged(shop)[0].read_text()


def retire(project, env=None):
    """Makes `s1` the oldest of many sessions, and has a start prune them."""
    project.settle()
    line = json.dumps({"kind": "edit", "path": BASKET, "ts": time.time()})
    for nth in range(10):
        project.write(f".neuralmind/recaps/later-{nth}.jsonl", line + "\n")
    then = time.time() - 3 * DAY
    for name in ["recaps/s1.jsonl", "log/s1.v1"]:
        os.utime(project.state / name, (then, then))
    project.start("resume", session="later-0", env=env)
    project.settle()
    assert not (project.state / "recaps/s1.jsonl").exists()


def test_only_figures_outlive_a_record(shop):
    shop.prompt(TASK)
    shop.edited(UPLOADER)
    before = shop.json("log")
    retire(shop)
    [tally] = logged(shop)
    assert tally.parent.name == "figures" and "upload" not in tally.read_text()
    assert shop.json("log") == before | {"sessions": []}
    assert "no longer kept" in shop.run("log", "--session", "s1").stdout
    assert "`neuralmind stats` counts" in shop.run("log").stdout


def test_without_digests_nothing_outlives_it(shop):
    shop.prompt(TASK)
    assert logged(shop)
    retire(shop, env={"NEURALMIND_SESSION_DIGEST_DAYS": 0})
    assert logged(shop) == []


def test_clearing_deletes_logs_and_figures(shop):
    shop.prompt(TASK)
    retire(shop)
    shop.prompt(TASK, session="s2")
    assert len(logged(shop)) == figures(shop)["turns"] == 2
    shop.run("recap", "--clear")
    assert logged(shop) == [] and "none is logged" in shop.run("stats").stdout


def test_no_words_and_no_code_are_in_the_log(taught):
    assert "def upload_with_retry" in taught.prompt(f"{TASK} with {TOKEN}")
    assert LESSON in taught.read(BASKET)
    taught.edited(f"notes/{TOKEN}.md")
    stored = logged(taught)[0].read_text()
    assert UPLOADER in stored
    assert [it for it in [TOKEN, "upload_with_retry", "retries", "cents"] if it in stored] == []
    shown = taught.run("log", "--json").stdout
    assert TOKEN not in shown and shown.count("[REDACTED:") == 2

    taught.run("lessons", "forget", taught.json("lessons", "list")[0]["id"])
    assert turns(taught)[0]["lessons"] == ["(gone or withheld)"]


def test_an_agent_is_not_shown_what_it_may_not_read(taught):
    taught.commit(f"Decide\n\nDecision: wombats send the bytes\nSubjects: {UPLOADER}")
    taught.run("build")
    taught.prompt(f"tidy {BASKET} and upload_with_retry")
    taught.read(UPLOADER)
    taught.read(INVOICE)
    denied = {"permissions": {"deny": [f"Read(./{UPLOADER})", f"Read(./{INVOICE})"]}}
    taught.write(".claude/settings.json", json.dumps(denied))
    telltales = ["uploader.py", "invoice.py", "wombats"]
    assert all(it in taught.run("log", "--json").stdout for it in telltales)
    shown = taught.run("log", "--json", env={"CLAUDECODE": 1})
    assert [it for it in telltales if it in shown.stdout] == []
    assert "leave out 2 files" in shown.stderr
    assert ".py" not in json.dumps(call_tool(taught, "stats", {}))


def test_stored_text_cannot_drive_the_terminal_or_forge_a_line(shop):
    hostile = "a\x1b[2J\x07\u202eb\nForged"
    shop.prompt(f"{TASK} {hostile}")
    file = {"path": "x\u202e.py", "kind": hostile, "was_open": False}
    given = {"chars": 9, "silence": hostile, "path": hostile, "lessons": [hostile]}
    given["files"] = [file, file | {"path": hostile}]
    with (shop.state / "log/s1.v1").open("a") as log:
        log.write(f"\x1e1\tprompt\t{time.time()}\t\t{json.dumps(given)}\n")
    text = shop.run("log").stdout
    assert "x\\u202e.py" in text and "does not know the reason" in text
    assert not {*"\x1b\x07\u202e"} & {*text} and "\nForged" not in text


def test_a_torn_or_unknown_line_spoils_no_other(shop):
    shop.prompt(TASK)
    log = shop.state / "log/s1.v1"
    whole = log.read_bytes()
    log.write_bytes(whole + b"\x1e1\tdream\t1\t\t{}\n\x1e2\tprompt\n\xff\x00" + whole[:-20])
    shop.edited(UPLOADER)
    [turn] = turns(shop)
    assert turn["files"][0]["edited"]


def test_stats_stand_when_the_log_cannot_be_read(shop):
    shop.write(".neuralmind/log", "no folder")
    assert UPLOADER in shop.prompt(TASK)
    done = shop.run("stats")
    assert "11 files" in done.stdout and "the turns are not counted: " in done.stderr
    assert "log" in shop.run("log", code=1).stderr


def test_a_record_from_before_the_log_counts_for_nothing(shop):
    line = json.dumps({"kind": "prompt", "text": "older work", "ts": time.time() - 60})
    shop.write(".neuralmind/recaps/s1.jsonl", line + "\n")
    assert shop.run("log").stdout == "Turns: none is logged in this project yet.\n"
    shop.prompt(TASK)
    assert [it["prompt"] for it in turns(shop)] == [TASK]


def test_a_start_leaves_the_records_as_they_were(shop):
    shop.prompt(TASK)
    assert TASK in shop.start(session="s2")
    assert [file.name for file in (shop.state / "recaps").iterdir()] == ["s1.jsonl"]
    assert [it["id"] for it in shop.json("log")["sessions"]] == ["s1"]


def test_a_worktrees_turns_are_in_the_one_log(shop):
    tree = shop.worktree("../tree")
    tree.run("build")
    tree.prompt(TASK)
    tree.settle()
    [session] = shop.json("log")["sessions"]
    assert (session["worktree"], session["branch"]) == ("tree", "tree")


def test_each_block_has_one_line_if_the_user_asks(taught):
    assert "systemMessage" not in reply(taught, "prompt-submit", {}, prompt=TASK, session_id="0")
    for action, fields, what in [
        ("session-start", {"source": "startup"}, "a recap"),
        ("prompt-submit", {"prompt": TASK}, "and 1 decision"),
        ("stale-guard", {"tool_input": {"file_path": BASKET}}, "1 lesson for basket.py"),
    ]:
        said = reply(taught, action, SHOWING, **fields)
        context, [line] = (
            said["hookSpecificOutput"]["additionalContext"],
            said["systemMessage"].split("\n"),
        )
        assert line.startswith(LINE) and line.endswith(f"{what} (about {tokens(context)} tokens).")
        assert LINE not in context
    assert reply(taught, "prompt-submit", SHOWING, prompt="thanks") == {}
    for agent in ["claude", "gemini", "opencode"]:
        said = reply(taught, "subagent-task", SHOWING, tool_input={"prompt": TASK}, agent=agent)
        assert "for a task" in said["systemMessage"]


def test_hermes_gets_no_line_as_it_would_be_part_of_the_answer(shop):
    said = reply(shop, "prompt-submit", SHOWING, prompt=TASK, agent="hermes")
    assert list(said) == ["hookSpecificOutput"]


def test_claude_code_shows_the_line_and_does_not_send_it(taught, claude):
    taught.run("install-hooks")
    first = claude.ask(
        "hello", calls=[call("Read", file_path=str(taught.root / BASKET))], env=SHOWING
    )
    assert LESSON in first.last_request
    stream = ["--output-format", "stream-json", "--verbose", "--resume", first.session]
    assert f"{LINE}uploader.py" in claude.run("-p", TASK, *stream, env=SHOWING).stdout
    last = claude.ask("thanks", resume=first, env=SHOWING)
    assert UPLOADER in last.first_request.partition("associative recall")[2]
    assert LINE not in text_of(claude.model.requests)
    assert [it["prompt"] for it in turns(taught)] == ["hello", TASK, "thanks"]


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode"])
def test_no_other_agent_sends_the_line(shop, wired, model, name):  # noqa: F811
    agent = wired(name)
    said = reply(shop, "prompt-submit", SHOWING, name, prompt=TASK, session_id="")
    assert (
        LINE in said["systemMessage"] and "```" in said["hookSpecificOutput"]["additionalContext"]
    )
    # The missing code shows that the agent passes its variables on.
    env = SHOWING | {"NEURALMIND_RECALL_EXCERPT": 0}
    first = agent.ask(TASK, env=env)
    agent.ask("thanks", resume=first, env=env)
    block = first.first_request.partition("associative recall")[2]
    assert UPLOADER in block and f"From {UPLOADER}" not in block
    assert LINE not in text_of(model.requests)
    assert [it["prompt"] for it in turns(shop)] == [TASK, "thanks"]
