"""`recap --clear` leaves no word of a prompt, a transcript or a command's output."""

import json
import shutil

WORD = "zyzzyva"
RECORDING = {"NEURALMIND_CAPTURE": 1, "NEURALMIND_RECALL_TRACE": 1}


def holding_the_word(project):
    files = [file for file in project.state.rglob("*") if file.is_file()]
    found = [file for file in files if WORD.encode() in file.read_bytes()]
    return {str(file.relative_to(project.state)) for file in found}


def slip(project):
    project.prompt(f"no, upload_with_retry takes {WORD} instead", env=RECORDING)
    project.hook("stop", last_assistant_message=f"I used {WORD}.", env=RECORDING)
    project.hook("compress-bash", tool_input={"command": "env"}, tool_response={"stdout": WORD})
    project.run("lessons", "drain", "--command", f"echo {WORD}", code=1)
    project.settle()


def test_no_byte_of_a_secret_is_left(shop):
    slip(shop)
    stored = holding_the_word(shop)
    assert stored == {
        "recaps/s1.jsonl",
        "transcripts/s1.jsonl",
        "transcripts/s1.entry.json",
        "last_output.json",
    }
    for shelf in ["set-aside/1.5", "superseded/1.5", "set-aside/2.5/superseded/0.5"]:
        for name in stored:
            shop.write(f".neuralmind/{shelf}/{name}", (shop.state / name).read_bytes())
    for name in [
        "recaps/old.jsonl.pruned",
        "digests/2900.v1",
        "worktrees/x/last_output.json",
        "last_output.json.0123456789abcdef.tmp",
        "transcripts/s1.jsonl.0123456789abcdef.tmp",
        "lessons/half.md.0123456789abcdef.tmp",
        ".tmpAb12Cd.tmp",
        "hook-failures.v1.jsonl",
        "debug.log",
        "debug.old.log",
        "last-event.json",
        "recent_queries.jsonl",
        "memory/query_events.jsonl",
    ]:
        shop.write(f".neuralmind/{name}", WORD)
    hashed = [shop.state / "sessions/turns", shop.state / "recall-trace.jsonl"]
    assert len(holding_the_word(shop)) == 29 and all(file.exists() for file in hashed)

    assert shop.json("recap", "--clear") == {
        "cleared": 5,
        "transcripts": 4,
        "shell_outputs": 5,
        "other_files": 19,
        "left": {"lessons": 0, "paths": []},
    }
    assert holding_the_word(shop) == set() and not any(file.exists() for file in hashed)
    assert "upload" in shop.prompt("how does upload_with_retry back off")


def test_it_says_what_it_left(shop):
    (shop.home / ".reflect").mkdir()
    envelope = {"session_id": "s2", "last_user_msg": f"no, use {WORD}", "cwd": str(shop.root)}
    shop.run("fleet", "capture", stdin=json.dumps(envelope))
    shop.run("lessons", "add", f"Use {WORD}")
    shop.write(".neuralmind/audit_events.jsonl", WORD)
    said = shop.run("recap", "--clear").stdout
    assert "1 transcript," in said and "Left 1 lesson," in said
    assert f"Left {shop.home}/.reflect/hermes-transcripts," in said
    assert f"Left {shop.state}/audit_events.jsonl," in said
    left = {name.partition("/")[0] for name in holding_the_word(shop)}
    assert left == {"lessons", "lessons.index", "audit_events.jsonl"}
    shop.run("lessons", "forget", "use")
    assert holding_the_word(shop) == {"audit_events.jsonl"}


def test_no_link_is_followed_out_of_the_folder(shop):
    slip(shop)
    outside = shop.home / "outside"
    shutil.copytree(shop.state / "recaps", outside / "recaps")
    (shop.state / "set-aside").mkdir()
    (shop.state / "set-aside/1.5").symlink_to(outside)
    assert shop.json("recap", "--clear")["cleared"] == 1
    assert (outside / "recaps/s1.jsonl").exists()
