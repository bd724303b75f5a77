"""`neuralmind decisions`: recording, listing, retiring and restoring."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import FIXTURES
from test_decisions import RATIONALE, UPLOADER, decide, guard
from test_mcp import call

TITLE, REASON = "Back off in the uploader", "the host throttles bursts"
BASKET = "src/shop/basket.py"
PYTHONS_KEYS = {
    *["id", "title", "rationale", "commit_sha", "files_affected", "decision_type", "confidence"],
    *["status", "author", "created_at", "updated_at", "evidence", "rejected_alternatives"],
    *["dependency_constraints", "tags"],
}


def record(project, *more, title=TITLE, files=(UPLOADER,), **options):
    flags = ["--title", title, "--rationale", REASON, "--files", *files, *more]
    return project.json("decisions", "record", *flags, **options)


def statuses(project, *flags):
    return {it["title"]: it["status"] for it in project.json("decisions", "audit", *flags)}


def prompt(project):
    return project.prompt("edit uploader.py", session="")


def change(project, path=UPLOADER):
    return decide(project, "", path)


def test_the_pythons_command_line_and_keys(shop):
    flags = [
        "--title",
        TITLE,
        "--rationale",
        REASON,
        "--files",
        UPLOADER,
        BASKET,
        "--type",
        "bugfix",
    ]
    flags += [
        "--rejected",
        "a queue",
        "--confidence",
        "0.5",
        "--tags",
        "quota",
        "--evidence",
        "a.md",
    ]
    done = shop.run("decisions", "record", *flags, "--", shop.root, cwd=shop.home)
    query = [
        "query",
        "quota zebra",
        shop.root,
        "-n",
        "3",
        "--mode",
        "keyword",
        "--status",
        "ACTIVE",
    ]
    [found] = shop.json("decisions", *query, cwd=shop.home)
    assert done.stdout == f"Recorded decision {found['id']}: {TITLE}\n" and done.stderr == ""
    assert set(found) >= PYTHONS_KEYS
    expected = {
        "rationale": REASON,
        "files_affected": [BASKET, UPLOADER],
        "commit_sha": shop.git("rev-parse", "HEAD").strip(),
        "decision_type": "BUGFIX",
        "confidence": 0.5,
        "rejected_alternatives": ["a queue"],
        "evidence": ["a.md"],
    }
    assert {key: found[key] for key in expected} == expected
    assert json.loads(shop.run("decisions", "audit", ".", "--format", "json").stdout) == [found]
    assert shop.json("decisions", "query", "zebra") == []
    assert shop.json("why", "throttles")["decisions"][0]["id"] == found["id"]


@pytest.mark.parametrize("source", ["user", "commit", "imported"])
def test_any_decision_is_retired_and_restored_by_the_very_next_prompt(shop, source):
    words = {"user": REASON, "commit": RATIONALE, "imported": "the transport is called once"}[
        source
    ]
    if source == "imported":
        shutil.copy(FIXTURES / "stored-v1/state/decisions.json", shop.state)
    elif source == "commit":
        decide(shop, f"Decision: {RATIONALE}")
    else:
        record(shop)
    with shop.holding("refresh"):
        [found] = shop.json("decisions", "query", UPLOADER + " once", "-n", "1")
        assert found["source"] == source and words in prompt(shop)
        shop.run("decisions", "invalidate", found["id"][:6], "--reason", "the queue retries")
        assert words not in prompt(shop) + guard(shop, UPLOADER) + shop.run("why", UPLOADER).stdout
        assert "the queue retries" in shop.run("decisions", "audit").stdout
        shop.run("build", "--force")
        assert words not in prompt(shop)
        shop.run("decisions", "restore", found["id"])
        assert words in prompt(shop) and words in guard(shop, UPLOADER)


def test_a_trailer_stays_retired_through_a_rebase(shop):
    decide(shop)
    shop.run("decisions", "invalidate", shop.json("decisions", "audit")[0]["id"])
    shop.git("commit", "-q", "--amend", "--no-edit", "--date", "2001-01-01T00:00:00Z")
    assert statuses(shop) == {RATIONALE: "INVALIDATED"}


def test_files_are_named_from_here_from_the_root_or_by_name(shop):
    for given, cwd, expected in [
        ("uploader.py", "src/shop", UPLOADER),
        (UPLOADER, "docs", UPLOADER),
        ("uploader.py", ".", UPLOADER),
        (shop.root / UPLOADER, ".", UPLOADER),
        ("../src/shop/", "docs", "src/shop"),
    ]:
        assert record(shop, files=[given], cwd=shop.root / cwd)["files_affected"] == [expected]
    assert len(shop.json("decisions", "audit")) == 2
    assert REASON in guard(shop, BASKET)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["record", "--title", " ", "--rationale", "r"], "needs a title"),
        (["record", "--title", "t", "--rationale", "r" * 4001], "limit is 4000"),
        (["record", "--title", "t", "--rationale", "r", "--confidence", "3"], "from 0 to 1"),
        (["record", "--title", "t", "--rationale", "r", "--files", "../x"], "give its path"),
        (["record", "--title", "t", "--rationale", "r", "--commit", "nowhere"], "names no commit"),
        (["record", "--title", "t", "--rationale", "r", "--files", "src/*.py"], "is a pattern"),
        (["record", "--title", "t", "--rationale", "r", "--files", "{a,b}.py"], "is a pattern"),
        (["invalidate", "0123456789"], "decisions audit"),
        (["restore", "not-an-id"], "decisions audit"),
        (["scan", "--since", "nowhere"], "names no commit"),
        (["query", " "], "empty"),
    ],
)
def test_bad_input_is_named_and_stores_nothing(shop, arguments, cause):
    assert cause in shop.run("decisions", *arguments, code=1).stderr
    assert not (shop.state / "decisions").exists()


def test_a_project_without_git(project):
    project.copy_fixture("shop")
    project.run("build")
    assert record(project)["commit_sha"] == "" and REASON in prompt(project)
    assert project.json("decisions", "scan")["stale"] == []
    assert statuses(project, "--orphaned") == {}


def test_a_scan_doubts_what_changed_after_it_was_decided(shop):
    def scan(*flags):
        return [it["title"] for it in shop.json("decisions", "scan", *flags)["stale"]]

    shop.write(UPLOADER, "# The work that is decided on.\n")
    decision = record(shop)["id"]
    record(shop, title="Other", files=[BASKET])
    shop.commit("Do it")
    assert shop.run("decisions", "scan", ".", "--quiet").stdout == ""
    change(shop)
    shop.commit("Go on")
    assert (scan(), scan("--since", "HEAD~2"), scan("--since", "HEAD~2")) == ([], [TITLE], [])
    assert statuses(shop, "--stale") == {TITLE: "STALE"} and "[STALE" in prompt(shop)
    assert "--status all" in shop.run("decisions", "query", "bursts").stderr
    shop.run("decisions", "restore", decision)
    assert scan("--since", "HEAD~3") == [] and "STALE" not in prompt(shop)
    change(shop)
    assert decision in shop.run("decisions", "scan", "-q").stdout


def test_a_scan_passes_over_a_trailers_own_commit(shop):
    decide(shop)
    scanned = shop.json("decisions", "scan")
    assert scanned["stale"] == [] and len(scanned["imported"]) == 1
    change(shop)
    assert [it["id"] for it in shop.json("decisions", "scan")["stale"]] == scanned["imported"]


def test_a_file_that_one_branch_lacks_is_not_stale_on_another(shop):
    record(shop)
    shop.git("switch", "-qc", "topic")
    shop.git("rm", "-q", UPLOADER)
    shop.write("src/shop/queue.py", "QUEUE = []\n")
    shop.commit("Queue them")
    record(shop, title="Queue", files=["src/shop/queue.py"])
    assert [it["title"] for it in shop.json("decisions", "scan")["stale"]] == [TITLE]
    assert statuses(shop) == {TITLE: "STALE", "Queue": "ACTIVE"}
    shop.git("switch", "-q", "main")
    assert shop.json("decisions", "scan", "--since", "topic")["stale"] == []
    assert statuses(shop) == {TITLE: "ACTIVE", "Queue": "ACTIVE"}
    assert "[not in this checkout: `src/shop/queue.py`]" in shop.run("why", "queue.py").stdout


def test_orphans_are_those_whose_commit_is_unknown(shop):
    record(shop, "--commit", "main")
    orphan = record(shop, "--commit", "deadbeef", title="Lost")
    assert statuses(shop, "--orphaned") == {"Lost": "ACTIVE"}
    shop.run("decisions", "restore", orphan["id"])
    assert statuses(shop, "--orphaned") == {}


def test_a_damaged_file_is_named_and_costs_only_itself(shop):
    record(shop)
    name = f"decisions/{record(shop, title='Other')['id']}.json"
    (shop.state / name).write_text('{"version": 1, "title": "Oth')
    for command in [["decisions", "audit"], ["why", UPLOADER]]:
        done = shop.run(*command)
        assert name in done.stderr and TITLE in done.stdout
    assert TITLE in prompt(shop)


def test_writers_at_once_lose_nothing(shop):
    first = record(shop)["id"]

    def work(number):
        record(shop, title=f"Rule {number}")
        shop.run("decisions", "invalidate", first, "--reason", f"reason {number}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))
    listed = {it["id"]: it for it in shop.json("decisions", "audit")}
    assert len(listed) == 9 and len({it["reason"] for it in listed[first]["changes"]}) == 8


def test_a_withheld_files_decision_is_not_shown(shop):
    with shop.holding("refresh"):
        record(shop)
        assert REASON in prompt(shop)
        shop.write(".neuralmindignore", "uploader.py\n")
        assert REASON not in prompt(shop) and statuses(shop) == {}
    by_symbol = record(shop, title="Keep `upload_with_retry`", files=[BASKET])
    assert by_symbol["files_affected"] == [BASKET]
    again = ["record", "--title", "t", "--rationale", "r", "--files", UPLOADER]
    assert "withheld" in shop.run("decisions", *again, code=1).stderr


def test_the_first_stored_version_opens(shop):
    shutil.copytree(FIXTURES / "stored-added/state/decisions", shop.state / "decisions")
    assert statuses(shop) == {"Cap the basket": "INVALIDATED", "Expire sessions": "ACTIVE"}
    assert "recorded by an agent" in guard(shop, "src/shop/sessions.py")
    assert "Recorded by an agent" in shop.run("decisions", "audit").stdout
    assert shop.json("decisions", "query", "sessions")[0]["author"] == "agent"


def test_a_worktrees_decision_holds_in_the_others_from_the_next_prompt(shop):
    other = shop.worktree("../other")
    other.run("build")
    with shop.holding("refresh"):
        decision = record(other)["id"]
        assert REASON in prompt(shop)
        other.run("decisions", "invalidate", decision)
        assert REASON not in prompt(shop)
        other.run("decisions", "restore", decision)
        assert REASON in prompt(shop)
    other.write("src/shop/queue.py", "QUEUE = []\n")
    record(other, title="Queue", files=["src/shop/queue.py"])
    assert statuses(shop) == statuses(other) == {TITLE: "ACTIVE", "Queue": "ACTIVE"}


def test_from_an_agents_shell_it_is_the_agents(shop):
    agent = {"env": {"CLAUDECODE": 1}}
    decision = record(shop, **agent)["id"]
    assert "recorded by an agent" in prompt(shop)
    assert record(shop, "--tags", "mine")["source"] == "user"
    assert record(shop, "--tags", "theirs", **agent)["tags"] == ["mine"]
    shop.run("decisions", "invalidate", decision)
    again = ["record", "--title", TITLE, "--rationale", REASON, "--files", UPLOADER]
    assert "was invalidated" in shop.run("decisions", *again, code=1, **agent).stderr


def test_files_are_kept_as_given_or_a_note_says_otherwise(shop):
    shop.write("docs/a,b?.md", "Odd\n")
    for given, cwd, expected, note in [
        ("tests/shop/uploader.py", ".", ["tests/shop/uploader.py"], "has no tests/shop/"),
        ("./uploader.py", "docs", ["docs/uploader.py"], "has no docs/uploader.py"),
        ("app/[id].tsx", ".", ["app/[id].tsx"], "has no app/[id].tsx"),
        ("uploader.py", ".", [UPLOADER], f"took uploader.py for {UPLOADER}"),
        (f"{BASKET}, {UPLOADER},", ".", [BASKET, UPLOADER], ""),
        ("docs/a,b?.md", ".", ["docs/a,b?.md"], ""),
    ]:
        flags = ["--title", TITLE, "--rationale", REASON, "--files", given, "--json"]
        done = shop.run("decisions", "record", *flags, cwd=shop.root / cwd)
        assert json.loads(done.stdout)["files_affected"] == expected
        assert note in done.stderr and bool(note) == bool(done.stderr)
    pattern = {"kind": "decision", "title": "t", "rationale": "r", "files": ["src/*.py"]}
    assert "is a pattern" in call(shop, "remember", pattern)["error"]


def test_a_symbol_is_stale_only_where_it_once_was(shop):
    def shown(project):
        return project.run("why", "throttles").stdout

    other = shop.worktree("../other")
    before = (shop.root / UPLOADER).read_text()
    other.write(UPLOADER, before + "def new_thing(): pass\n")
    record(other, title="Call `new_thing`")
    assert "[not in this checkout: `new_thing`]" in shown(shop)
    shop.write("docs/plan.md", "Add new_thing\n")
    shop.write("src/shop/other.py", "def renew_thing(): pass\n")
    shop.commit("Plan it")
    assert "[not in this checkout: `new_thing`]" in shown(shop)
    assert len(shop.json("decisions", "query", "throttles")) == 1
    shop.git("merge", "-q", "--no-edit", other.commit("Add it"))
    assert REASON in shown(shop) and "[" not in shown(shop)
    shop.write(UPLOADER, before)
    assert "[STALE: the code no longer has `new_thing`]" in shown(shop)
    for step in [lambda: None, lambda: shop.commit("Remove it")]:
        step()
        shop.run("build", "--force")
        assert "[STALE: the code no longer has `new_thing`]" in shown(shop)


def test_a_scan_leaves_a_folders_decision_alone(shop):
    record(shop, title="Folder", files=["src/shop"])
    record(shop)
    change(shop)
    assert [it["title"] for it in shop.json("decisions", "scan")["stale"]] == [TITLE]


def test_a_decision_whose_words_name_a_withheld_file_is_not_shown(shop):
    def shown():
        found = call(shop, "query_decisions", {"query": UPLOADER}, **agent)
        audit = shop.run("decisions", "audit", **agent).stdout
        return [prompt(shop), guard(shop, UPLOADER, session=""), json.dumps(found), audit]

    agent = {"env": {"CLAUDECODE": 1}}
    shop.write("payroll/rates.py", "RATE = 1\n")
    shop.commit("Add the rates")
    decide(shop, "Decision: zeta follows payroll/rates.py")
    record(shop, title="zeta mirrors payroll/rates.py")
    record(shop, title="zeta mirrors rates.py")
    record(shop, "--evidence", "payroll/rates.py", title="zeta has evidence")
    shop.run("decisions", "invalidate", record(shop)["id"], "--reason", "see payroll/rates.py")
    record(shop, title="Unrelated")
    shop.run("build")
    assert all(text.count("zeta") >= 4 for text in shown())
    shop.write(".claude/settings.json", '{"permissions": {"deny": ["Read(./payroll/**)"]}}')
    for text in shown():
        assert "Unrelated" in text and "zeta" not in text and "rates.py" not in text
    again = ["record", "--title", "As payroll/rates.py does", "--rationale", "r"]
    assert "withheld" in shop.run("decisions", *again, code=1, **agent).stderr
