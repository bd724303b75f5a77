"""What release 0.1 stored still opens, and docs/formats.md lists all that is stored.

Never change the files in fixtures/stored-v1: a new version gets a folder of its own. Its links are
dated 2099, so that they do not fade before the test reads them.
"""

import json
import re
import shutil
from fnmatch import fnmatch

import pytest

from harness import FIXTURES, REPOSITORY

STORED = FIXTURES / "stored-v1"
# The formats that came after that release.
ADDED = FIXTURES / "stored-added"
BASKET, INVOICE = "src/shop/basket.py", "src/shop/invoice.py"
UPLOADER, SESSIONS = "src/shop/uploader.py", "src/shop/sessions.py"
FOR_EVER = {"NEURALMIND_SESSION_RECAP_MAX_AGE_DAYS": 99_999}


def documented(heading, kind=r"\w+"):
    """The file patterns of one table."""
    text = (REPOSITORY / "docs/formats.md").read_text()
    table = text.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    cells = re.findall(rf"(?m)^\| (`.*?) \| {kind} \|", table)
    return [pattern for cell in cells for pattern in re.findall("`(.*?)`", cell)]


def files_in(folder):
    return [str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()]


def copy(source, target):
    shutil.copytree(source, target, dirs_exist_ok=True, copy_function=shutil.copy)


@pytest.fixture
def stored(project):
    """A project and a home as that release left them, without their caches, and built again."""
    project.copy_fixture("shop")
    copy(STORED / "project", project.root)
    project.commit("Start")
    copy(STORED / "state", project.state)
    copy(STORED / "hermes", project.home / ".hermes")
    assert project.run("build").stderr == ""
    return project


def exported(project, namespace, key):
    bundle = json.loads(project.run("memory", "export", "--namespace", namespace).stdout)
    return {(row["source"], row["target"]): row["weight"] for row in bundle[key]}


def test_links_from_snapshots_logs_and_the_bundle(stored):
    assert exported(stored, "personal", "transitions") == {
        (BASKET, INVOICE): 1.0,
        (INVOICE, UPLOADER): 1.0,
        (UPLOADER, SESSIONS): 1.0,
    }
    assert exported(stored, "personal", "synapses") == {
        ("src_shop_basket_py", "src_shop_invoice_py"): 0.3,
        ("src_shop_invoice_py", "src_shop_uploader_py"): 0.3,
        ("src_shop_sessions_py", "src_shop_uploader_py"): 0.3,
    }
    assert exported(stored, "shared", "synapses") == {
        ("src_shop_basket_py", "src_shop_invoice_py"): 0.3,
        ("src_shop_config_py", "src_shop_transport_py"): 0.9,
    }


def test_a_session_goes_on_where_it_was(stored):
    assert stored.json("stats")["recall"] == {"edited": 2, "named": 1, "hit_rate": 0.5}
    stored.edited(BASKET, session="wrapping")
    stored.edited("README.md", session="wrapping")
    assert stored.json("stats")["recall"]["edited"] == 3
    assert (INVOICE, BASKET) in exported(stored, "personal", "transitions")


def test_the_recap_and_the_last_command(stored):
    recap = stored.json("recap", env=FOR_EVER)["recap"]
    assert (recap["branch"], recap["files"]) == ("main", [INVOICE, BASKET])
    assert recap["prompts"] == ["add gift wrapping to add_product"]
    last = stored.json("last")
    assert (last["command"], last["exit_code"], last["stdout"]) == ("pytest -q", 0, "3 passed")


def test_decisions(stored):
    found = [stored.json("why", file)["decisions"] for file in [UPLOADER, INVOICE, BASKET]]
    assert [[(it["rationale"], it["status"]) for it in each] for each in found] == [
        [("Retry here: the transport is called once", "ACTIVE")],
        [("Round late: cents must add up", "STALE")],
        [],
    ]


def test_lessons_and_the_fleet(stored):
    assert "Use bun, not npm" in stored.prompt("add the lodash package with npm")
    status = stored.json("fleet", "status")
    assert (status["documents"], status["occurrences"], status["set_aside"]) == (1, 2, 1)
    assert "event is not JSON" in json.dumps(status)
    assert stored.json("metrics", "stats")["all_time"]["fleet_shadow_events"] == 2


def test_lessons_are_found_through_the_old_index_until_a_build_replaces_it(stored):
    index, old = stored.state / "lessons.index", FIXTURES / "caches-v1/lessons.index"
    with stored.holding("refresh"):
        shutil.copy(old, index)
        block = stored.prompt("add the lodash package with npm", env={"NEURALMIND_NO_LEARN": 1})
        assert "Use bun, not npm" in block
        assert index.read_bytes() == old.read_bytes()
    stored.run("build")
    assert index.read_bytes().endswith(b"NMLES003")
    assert "Use bun, not npm" in stored.prompt("add the lodash package with npm")


def restore_old_index(project):
    shutil.rmtree(project.state / "index")
    copy(FIXTURES / "caches-v1/index", project.state / "index")


@pytest.mark.parametrize(
    ("command", "says"),
    [
        (["stats", "--json"], '"built": true'),
        (["memory", "export"], BASKET),
        (["prompt-size", "--json"], '"typical_turn"'),
        (["prompt-size", "--prompt", "upload_with_retry", "--json"], '"samples": 1'),
        (["query", "upload_with_retry"], UPLOADER),
        (["next", BASKET], INVOICE),
        (["why", UPLOADER], "transport is called once"),
    ],
)
def test_a_command_that_finds_the_old_index_answers(stored, command, says):
    restore_old_index(stored)
    done = stored.run(*command)
    assert says in done.stdout and done.stderr == ""


def test_doctor_only_warns_of_the_old_index_and_a_prompt_replaces_it(stored):
    def index():
        done = stored.json("doctor")
        return next(check for check in done["checks"] if check["name"] == "index")

    restore_old_index(stored)
    assert (index()["status"], index()["detail"]) == ("warn", "another release wrote the index")
    stored.prompt("upload_with_retry")
    stored.settle()
    assert index()["status"] == "ok"


def test_hook_logs(stored):
    assert stored.json("stats")["hooks"]["edit-activity"] == {
        "count": 1,
        "p50_ms": 2.5,
        "p95_ms": 2.5,
    }
    assert "the disk was full" in stored.run("doctor", code=None).stdout


def test_a_builds_choices(stored):
    stored.write(".neuralmind/memory.db", "it has been read already")
    built = stored.json("build")
    assert (built["scope"], built["migrated"]) == ("all", None)
    stored.git("add", "-f", ".neuralmind/lessons")
    stored.run("build")
    assert [it["id"] for it in stored.json("lessons", "list")] == ["use-bun-not-npm-69ac08"]
    assert "adopted 1 file" in stored.run("build", "--adopt").stderr
    assert (stored.state / "recaps/cloned.jsonl").exists()


def test_hermes_settings_and_history(stored):
    hermes = stored.home / ".hermes"
    assert [it["subject"] for it in stored.json("rewind", "log")] == ["after memory", "turn start"]
    assert stored.run("rewind", "show", "HEAD~1", "memory").stdout == "Deploy on Tuesdays."
    stored.run("install-hermes-plugin", "--no-enable")
    config = json.loads((hermes / "plugins/neuralmind/config.json").read_text())
    assert (config["project"], config["rewind"]) == ("/srv/shop", True)
    stored.run("fleet", "install")
    shim = json.loads((hermes / "skills/reflect/shim/neuralmind.json").read_text())
    assert shim["project"] == "/srv/shop"


def test_links_from_a_later_release_are_refused_and_kept(stored):
    file = stored.state / "synapses/personal"
    later = file.read_bytes()[:4] + b"\x02" + file.read_bytes()[5:]
    file.write_bytes(later)
    assert "a later release wrote it" in stored.run("build", "--force", code=1).stderr
    assert UPLOADER in stored.prompt("upload_with_retry")
    stored.settle()
    assert file.read_bytes() == later


def test_what_earlier_prompts_led_to(stored):
    prompt = "the Leeds depot rejects our paperwork again"
    assert INVOICE not in stored.prompt(prompt, session="control")
    copy(ADDED / "state", stored.state)
    assert INVOICE in stored.prompt(prompt)


def test_digests(stored):
    copy(ADDED / "state/digests", stored.state / "digests")
    [found] = stored.json("sessions", "coupon", env={"NEURALMIND_SESSION_DIGEST_DAYS": 99_999})[
        "sessions"
    ]
    assert (found["id"], found["agent"], found["worktree"]) == ("coupons", "claude", "tree")
    assert (found["first_prompt"], found["last_words"]) == ("redeem coupons", "They work.")
    assert found["commits"] == [{"id": "3f9c2ab", "subject": "Redeem coupons"}]
    assert found["files"] == [INVOICE, BASKET]


def test_the_log_and_its_figures(stored):
    copy(ADDED / "state/log", stored.state / "log")
    log = stored.json("log", env={"NEURALMIND_SESSION_DIGEST_DAYS": 99_999, "TZ": "UTC"})
    typed, scheduled = log["sessions"][0]["turns"]
    assert (typed["prompt"], typed["tokens"]) == ("add gift wrapping to add_product", 350)
    assert [(it["path"], it["edited"]) for it in typed["files"]] == [(BASKET, True)]
    assert (typed["lessons"], len(typed["decisions"])) == (["Use bun, not npm"], 1)
    assert (typed["missed"][0]["created"], scheduled["silence"]) == (True, "scheduled")
    assert [list(day["figures"].values()) for day in log["days"]] == [
        [4, 2, 1, 1, 1, 2, 1, 700],
        [1, 1, 1, 1, 1, 0, 0, 350],
    ]
    assert log["days"][0]["date"] == "2026-01-04"


def test_the_teams_lessons(stored):
    copy(ADDED / "project", stored.root)
    assert "towncrier" in stored.read("README.md")


def test_the_trusted_config(stored):
    stored.write(".neuralmind.yaml", "include_ignored: [generated/]\n")
    stored.commit("Index the generated code")
    assert "--trust-config" in stored.run("build").stderr
    shutil.copy(ADDED / "state/trusted-config.v1.json", stored.state)
    assert "--trust-config" not in stored.run("build").stderr


def test_the_installers_receipt(project):
    receipt = (ADDED / "installer/installed.json").read_text()
    home = project.at(project.home)
    home.write(".local/state/neuralmind/installed.json", receipt.replace("~", str(project.home)))
    server = '{"mcpServers": {\n  "neuralmind": {"command": "neuralmind", "args": ["mcp"]}\n}}'
    file = home.write("work/.mcp.json", server)
    project.run("uninstall", "--yes")
    assert file.read_text() == '{"mcpServers": {}}'
    assert not (project.home / ".local").exists()


def test_every_format_of_data_has_a_sample():
    samples = files_in(STORED / "state") + files_in(ADDED / "state")
    samples += [f"<project>/{name}" for name in files_in(STORED / "project")]
    samples += [f"<project>/{name}" for name in files_in(ADDED / "project")]
    samples += [f"<Hermes home>/{name}" for name in files_in(STORED / "hermes")]
    samples += [f"~/.local/state/neuralmind/{name}" for name in files_in(ADDED / "installer")]
    patterns = documented("In `.neuralmind/`", "data") + documented("Elsewhere", "data")
    assert len(patterns) > 20
    assert [it for it in patterns if not any(fnmatch(name, it) for name in samples)] == []


def test_every_stored_file_is_documented(stored):
    capturing = {"NEURALMIND_CAPTURE": 1}
    stored.start()
    stored.prompt("no, change upload_with_retry instead", env=capturing)
    stored.read(BASKET)
    stored.edited(UPLOADER)
    stored.hook("stop", last_assistant_message="Done.", env=capturing)
    for command in [["lessons", "add", "Round late"], ["memory", "publish"], ["doctor"]]:
        stored.run(*command, code=None)
    stored.settle()
    patterns = documented("In `.neuralmind/`")
    names = files_in(stored.state)
    assert {"index/manifest", "lessons.index", "recaps/s1.jsonl"} <= set(names)
    assert [name for name in names if not any(fnmatch(name, it) for it in patterns)] == []
