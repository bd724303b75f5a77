"""The fleet shims, their installer, imports and metrics."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from harness import FIXTURES, PATIENCE_SECONDS, wait_until

FLEET = FIXTURES / "lessons/fleet"
BLOCK = "## Reflect Recall (fleet memory, advisory) <!-- fleet-context/v1 -->"
MIGRATIONS = {"prompt": "how do we run migrations", "agent_id": "a1", "session_id": "s1"}
CORRECTION = {
    "last_user_msg": "no, use bun not npm",
    "last_assistant_msg": "ok",
    "session_id": "s1",
}


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def skill(project):
    return project.home / ".hermes/skills/reflect"


def script(project, name, envelope, **env):
    """Runs an installed shim as a fleet's hook does, from outside the project."""
    command = [sys.executable, skill(project) / f"shim/{name}.py"]
    options = {"cwd": project.home, "env": project.environment(**env), "text": True}
    return subprocess.check_output(command, input=json.dumps(envelope), **options)


def recall(project, envelope=MIGRATIONS, cwd=None, **env):
    env = {"FLEET_MEMORY_BACKEND": "reflect"} | env
    return project.run("fleet", "recall", stdin=json.dumps(envelope), env=env, cwd=cwd).stdout


def capture(project, envelope=CORRECTION, **env):
    assert project.run("fleet", "capture", stdin=json.dumps(envelope), env=env).stdout == ""


def check(project):
    checks = project.json("doctor", code=None)["checks"]
    return next((it for it in checks if it["name"] == "fleet"), None)


def test_doctor_checks_the_shims_once_they_are_installed(shop):
    assert check(shop) is None
    shop.run("fleet", "install", ".")
    assert check(shop)["status"] == "ok"
    shop.run("fleet", "recall", stdin="{")
    assert "not JSON" in check(shop)["detail"]
    shop.run("fleet", "install", shop.home)
    assert "(the pin) is not built" in check(shop)["detail"]


def test_reflects_own_checks_pass_through_the_shims(shop, tmp_path):
    state, metrics = tmp_path / "check/state", tmp_path / "check/metrics.jsonl"
    env = {"REFLECT_STATE_DIR": state, "REFLECT_METRICS_PATH": metrics}
    shop.run("fleet", "install", ".")

    assert script(shop, "post_llm_capture", CORRECTION | {"agent_id": "a1"}, **env) == ""
    [entry] = lines(state / "pending_reflections.jsonl")
    assert datetime.fromisoformat(entry.pop("ts")).tzinfo is None
    assert entry == {
        "session_id": "s1",
        "transcript_path": str(state / "hermes-transcripts/s1.jsonl"),
        "trigger": "stop",
        "cwd": str(shop.root),
        "source": "hermes",
        "agent_id": "a1",
        "priority": "high",
    }
    assert lines(state / "hermes-transcripts/s1.jsonl") == [
        {"message": {"role": "user", "content": "no, use bun not npm"}},
        {"message": {"role": "assistant", "content": "ok"}},
    ]

    assert script(shop, "pre_llm_recall", MIGRATIONS, **env) == ""
    shop.run("fleet", "ingest", "--root", FLEET)
    assert script(shop, "pre_llm_recall", MIGRATIONS, FLEET_MEMORY_BACKEND="shadow", **env) == ""
    block = script(shop, "pre_llm_recall", MIGRATIONS, FLEET_MEMORY_BACKEND=" Reflect", **env)
    assert block.startswith(f"{BLOCK}\n_Query: how do we run migrations_\n\n### Advisory memory\n")
    assert "- **Run migrations with alembic** — Call `alembic upgrade head` before" in block

    logged = lines(metrics)
    assert logged == lines(shop.state / "metrics.jsonl")
    assert [(it["mode"], it["hits"]) for it in logged] == [
        ("shadow", 0),
        ("shadow", 1),
        ("reflect", 1),
    ]
    assert {(it["op"], it["harness"], it["agent"]) for it in logged} == {
        ("fleet_shadow_recall", "hermes", "a1")
    }
    assert logged[2]["tokens_est"] == len(block) // 4

    stats = shop.json("metrics", "stats")
    assert stats == shop.json("metrics", "stats", "--metrics-path", metrics, cwd=shop.home)
    assert stats["last_7d"]["fleet_shadow_events"] == 3
    median = sorted(it["latency_ms"] for it in logged)[1]
    assert stats["all_time"]["fleet_shadow_p50_latency_ms"] == median
    assert "p95" in shop.run("metrics", "stats").stdout
    assert not list(tmp_path.rglob("last-event.json"))


def test_bank_bypass_and_empty_envelopes_do_nothing(shop):
    shop.run("fleet", "ingest", "--root", FLEET)
    assert recall(shop, FLEET_MEMORY_BACKEND="bank") == ""
    assert recall(shop, NEURALMIND_BYPASS=1) == ""
    assert recall(shop, {"prompt": " "}) == ""
    capture(shop, NEURALMIND_BYPASS=1)
    capture(shop, {"session_id": "s1"})
    for name in ["metrics.jsonl", "transcripts", "last-event.json"]:
        assert not (shop.state / name).exists()

    assert BLOCK in recall(shop)
    capture(shop)
    assert (shop.state / "metrics.jsonl").exists() and (shop.state / "transcripts").exists()


@pytest.mark.parametrize("shim", ["recall", "capture"])
def test_a_shim_exits_0_whatever_it_is_given(shop, shim):
    for stdin in [b"", b"[1]", b'{"prompt": {}, "last_user_msg": null}', b"\xff{"]:
        assert shop.run("fleet", shim, "--unknown", "x", stdin=stdin).stdout == ""
    assert shop.json("fleet", "status")["last_event"]["kind"] == "BadEnvelope"


def test_a_shim_that_runs_out_of_time_leaves_a_breadcrumb(shop):
    env = shop.environment(REFLECT_FLEET_TIMEOUT=0.1, REFLECT_STATE_DIR=shop.home / "state")
    command = [shop.binary, "fleet", "recall"]
    breadcrumb = shop.home / "state/last-event.json"

    def leaves_a_breadcrumb():
        with subprocess.Popen(command, cwd=shop.root, env=env, stdin=subprocess.PIPE) as shim:
            assert shim.wait(PATIENCE_SECONDS) == 0
        return breadcrumb.exists()

    # On a busy machine it may have to end before it has written one.
    wait_until(leaves_a_breadcrumb)
    [event] = lines(breadcrumb)
    assert (event["event"], event["hook"]) == ("error", "pre_llm_recall")
    assert "REFLECT_FLEET_TIMEOUT" in event["detail"]


def test_a_shim_whose_guest_never_returns_exits_0(shop):
    shop.run("fleet", "ingest", "--root", FLEET)
    assert BLOCK in recall(shop)
    (shop.state / "lessons.index").unlink()
    os.mkfifo(shop.state / "lessons.index")
    breadcrumb = shop.home / "state/last-event.json"
    env = {"REFLECT_FLEET_TIMEOUT": 0.3, "REFLECT_STATE_DIR": breadcrumb.parent}
    # On a busy machine it may have to end before it has written one.
    wait_until(lambda: recall(shop, **env) == "" and breadcrumb.exists())
    assert "REFLECT_FLEET_TIMEOUT" in lines(breadcrumb)[0]["detail"]


def test_a_mirror_that_cannot_be_written_costs_no_block(shop):
    shop.run("fleet", "ingest", "--root", FLEET)
    assert BLOCK in recall(shop, REFLECT_METRICS_PATH=shop.root / "README.md/metrics.jsonl")
    assert "README.md" in shop.json("fleet", "status")["last_event"]["detail"]


def test_a_shim_whose_binary_is_gone_still_exits_0(shop):
    shop.run("fleet", "install", ".")
    (skill(shop) / "shim/neuralmind.json").write_text('{"binary": "/gone"}')
    assert script(shop, "post_llm_capture", CORRECTION, PATH=shop.home) == ""
    assert "fleet install" in shop.json("fleet", "status")["last_event"]["detail"]


def test_the_project_is_the_variable_the_pin_the_envelopes_cwd_or_the_directory(project, tmp_path):
    for name in ["named", "pinned", "sent", "current"]:
        (tmp_path / name).mkdir()
        project.at(tmp_path / name).run("build")
        project.at(tmp_path / name).run("lessons", "add", f"migrations {name}")
    here, sent = project.at(tmp_path / "current"), MIGRATIONS | {"cwd": str(tmp_path / "sent")}
    assert "migrations current" in recall(here)
    assert "migrations sent" in recall(here, sent)
    here.run("fleet", "install", "../pinned")
    here.run("fleet", "install")
    assert "migrations pinned" in recall(here, sent)
    assert "migrations named" in recall(here, sent, NEURALMIND_PROJECT=tmp_path / "named")
    here.run("fleet", "install", "--unpin")
    assert "migrations sent" in recall(here, sent)


def test_without_a_built_project_status_and_the_breadcrumb_say_so(project):
    assert "neuralmind build" in project.run("fleet", "install", ".").stderr
    assert script(project, "pre_llm_recall", MIGRATIONS) == ""
    status = project.json("fleet", "status")
    assert not status["built"] and status["last_event"]["kind"] == "ProjectNotBuilt"
    assert "no project is built" in project.run("fleet", "status").stdout
    assert check(project)["status"] == "fail" and str(project.root) in check(project)["detail"]
    assert not project.state.exists() and not (project.home / ".reflect").exists()


def test_reflects_default_folders_are_written_only_if_they_exist(shop):
    capture(shop)
    recall(shop)
    assert not list(shop.home.iterdir())
    for name in [".reflect", ".learnings"]:
        (shop.home / name).mkdir()
    capture(shop)
    recall(shop)
    assert len(lines(shop.home / ".reflect/pending_reflections.jsonl")) == 1
    assert len(lines(shop.home / ".learnings/metrics.jsonl")) == 1


def test_the_mirrored_queue_has_one_entry_a_session_and_no_secret(shop):
    state, secret = shop.home / ".reflect", "ghp_" + "aB3xK9mQ2wE7" * 3
    state.mkdir()
    theirs = '{"session_id":  "theirs"}'
    (state / "pending_reflections.jsonl").write_text(theirs)
    turns = [("a/b", "no problem"), ("a_b", "no problem"), ("a/b", f"wrong, use {secret}")]
    for session, text in [*turns, ("a/b", "thanks")]:
        capture(shop, {"session_id": session, "last_user_msg": text})
    queue = lines(state / "pending_reflections.jsonl")
    priorities = [(it["session_id"], it.get("priority")) for it in queue]
    assert priorities == [("theirs", None), ("a/b", "high"), ("a_b", None)]
    assert (state / "pending_reflections.jsonl").read_text().startswith(theirs)
    for folder in [state / "hermes-transcripts", shop.state / "transcripts"]:
        texts = [file.read_text() for file in folder.glob("*.jsonl")]
        assert sorted(text.count("\n") for text in texts) == [1, 3]
        assert secret not in "".join(texts)


def test_captures_at_once_lose_no_turn(shop):
    (shop.home / ".reflect").mkdir()
    turns = [{"session_id": f"s{n % 2}", "last_user_msg": f"turn {n}"} for n in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda turn: capture(shop, turn), turns))
    assert len(lines(shop.home / ".reflect/pending_reflections.jsonl")) == 2
    assert [len(lines(file)) for file in shop.state.glob("transcripts/*.jsonl")] == [6, 6]


def test_install_replaces_nothing_of_anothers_without_force(shop):
    def files():
        return {file: file.read_text() for file in shop.home.rglob("*") if file.is_file()}

    theirs = shop.at(skill(shop)).write("shim/pre_llm_recall.py", "print('theirs')")
    before = files()
    assert "--force" in shop.run("fleet", "install", code=1).stderr
    assert "Would write" in shop.run("fleet", "install", "--force", "--dry-run").stdout
    shop.run("fleet", "install", "--uninstall")
    assert files() == before

    shop.run("fleet", "install", "--force")
    assert "managed_by: neuralmind" in theirs.read_text()
    assert (skill(shop) / "SKILL.md").exists()
    shop.run("fleet", "install", "--uninstall")
    assert files() == before


@pytest.mark.parametrize("home", ["a b'c", "a b'c/.hermes"])
def test_shims_in_another_home_find_their_own_pin(shop, tmp_path, home):
    shop.run("fleet", "install", ".", "--home", tmp_path / home)
    shim = tmp_path / "a b'c/.hermes/skills/reflect/shim/post_llm_capture.py"
    envelope = json.dumps(CORRECTION).encode()
    subprocess.run([shim], input=envelope, cwd=shop.home, env=shop.environment(), check=True)
    assert shop.json("fleet", "status")["pending_corrections"] == 1
    shop.run("fleet", "install", "--uninstall", "--home", tmp_path / home)
    assert not shim.parents[1].exists()


def test_ingest_quarantines_and_counts_a_file_once(shop):
    assert shop.json("fleet", "ingest", "--root", FLEET, "--dry-run")["imported"] == 9
    assert shop.json("lessons", "list") == []
    assert (
        shop.json("fleet", "ingest", "--root", FLEET, "--kinds", "patterns, discoveries")[
            "imported"
        ]
        == 4
    )
    reports = [shop.json("fleet", "ingest", "--root", FLEET, "--no-reindex") for _ in range(3)]
    assert [(it["imported"], it["retracted"]) for it in reports] == [(5, 1), (0, 1), (0, 1)]
    status = shop.json("fleet", "status")
    assert (status["documents"], status["occurrences"], status["promotion_candidates"]) == (
        9,
        9,
        [],
    )
    assert len(shop.json("lessons", "list", "--quarantined")) == 9
    assert "NeuralMind lessons" not in shop.prompt("how do we run migrations")
    block = recall(shop, {"prompt": "kafka is lagging"})
    assert "### Law (binding)" in block and "source: /notes/kafka.md" in block
    shop.run("lessons", "promote", "run-migrations")
    assert "NeuralMind lessons" in shop.prompt("how do we run migrations")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"\n\n{text.replace('}' + chr(10), '}' + chr(10) * 3)}\n \n".encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
    ],
    ids=["bom", "crlf", "blank-lines", "utf-16", "latin-1"],
)
def test_files_import_alike_however_they_were_saved(shop, tmp_path, save):
    root = shutil.copytree(FLEET, tmp_path / "fleet")
    for file in root.rglob("*.*"):
        file.write_bytes(save(file.read_text()))
    shop.run("fleet", "ingest", "--root", FLEET)
    report = shop.json("fleet", "ingest", "--root", root)
    assert (report["imported"], report["duplicates"], report["skipped"]) == (0, 9, [])


def test_ingest_names_the_lines_that_it_skips(shop):
    file = shop.at(shop.home).write("patterns.jsonl", '{"title": "a"}\n\n{oops\n')
    assert f"{file}:3: skipped" in shop.run("fleet", "ingest", "--root", shop.home).stdout
    assert "not a folder" in shop.run("fleet", "ingest", "--root", "missing", code=1).stderr
