"""`neuralmind doctor`."""

import json
import shlex
from pathlib import Path

import pytest


def report(project, *flags, code=0, **options):
    found = project.json("doctor", *flags, code=code, **options)
    checks = {check["name"]: check for check in found["checks"] + found["wiring"]["checks"]}
    assert all(bool(check["fix"]) == (check["status"] != "ok") for check in checks.values())
    return found, checks


def check(project, name, **options):
    return report(project, code=None, **options)[1][name]


def follow(project, finding):
    """Runs the first command that a fix names."""
    program, *args = shlex.split(finding["fix"].split("`")[1])
    assert program == "neuralmind"
    project.run(*args)


def test_an_unbuilt_project_fails_and_is_left_alone(project):
    found, checks = report(project, code=1)
    assert found["status"] == checks["project"]["status"] == "fail"
    assert not project.state.exists()
    follow(project, checks["project"])
    assert check(project, "project")["status"] == "ok"


def test_the_state_says_whether_every_agent_is_wired(shop):
    assert report(shop)[0]["wiring"]["state"] == "inert"
    shop.run("install-hooks")
    shop.run("build")
    found, checks = report(shop)
    assert (found["status"], found["wiring"]["state"]) == ("ok", "wired")
    assert "no hook has run" in checks["activity"]["detail"]
    shop.prompt("hello")
    assert "`prompt-submit` ran" in check(shop, "activity")["detail"]
    (shop.home / ".hermes").mkdir()
    assert report(shop)[0]["wiring"]["state"] == "partial"


@pytest.mark.parametrize("change", [Path.unlink, lambda file: file.write_text("X = 1\n")])
def test_stale_after_fails_an_index_that_has_been_behind_that_long(shop, change):
    report(shop, "--stale-after", "0s")
    change(shop.root / "src/shop/config.py")
    assert report(shop, "--stale-after", "1h")[1]["freshness"]["status"] == "warn"
    assert report(shop, "--stale-after", "0s", code=1)[1]["freshness"]["status"] == "fail"
    assert "30m" in shop.run("doctor", "--stale-after", "soon", code=2).stderr


def test_a_stale_index_is_a_warning(shop):
    shop.write("src/shop/new.py", "X = 1\n")
    found, checks = report(shop)
    assert found["status"] == "warn" and "1 file" in checks["freshness"]["detail"]
    follow(shop, checks["freshness"])
    assert check(shop, "freshness")["status"] == "ok"


def test_a_damaged_index_fails(shop):
    for file in (shop.state / "index").iterdir():
        file.write_bytes(b"garbage")
    _, checks = report(shop, code=1)
    follow(shop, checks["index"])
    assert check(shop, "index")["status"] == "ok"


def test_the_last_hook_failure_is_shown(shop):
    shop.run("_hook", "prompt-submit", stdin="{")
    assert (
        "`prompt-submit` failed just now: the agent's event is not JSON"
        in shop.run("doctor").stdout
    )


def test_set_aside_state_is_shown_until_it_is_adopted(project):
    project.write(".neuralmind/recaps/theirs.jsonl", "{}\n")
    project.commit("Commit a record")
    project.run("build")
    follow(project, check(project, "trust"))
    assert "trust" not in report(project)[1]


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        (lambda text: "{}", "not installed"),
        (lambda text: text + ",", "not valid JSON"),
        (lambda text: text.replace("neuralmind _", "/gone/neuralmind _"), "/gone/neuralmind"),
        (lambda text: text.replace("_hook prompt-submit", "--version"), "UserPromptSubmit"),
        (lambda text: json.dumps({**json.loads(text), "disableAllHooks": True}), "turned off"),
    ],
)
def test_broken_claude_code_wiring_is_named(shop, change, detail):
    shop.run("install-hooks")
    file = shop.root / ".claude/settings.json"
    file.write_text(change(file.read_text()))
    finding = check(shop, "claude-code")
    assert finding["status"] == "warn" and detail in finding["detail"]


def test_the_fix_for_a_moved_binary_mends_the_file_that_names_it(shop):
    shop.run("install-hooks", "--local")
    file = shop.root / ".claude/settings.local.json"
    file.write_text(file.read_text().replace(str(shop.binary), "/gone/neuralmind"))
    follow(shop, check(shop, "claude-code"))
    assert check(shop, "claude-code")["status"] == "ok"


def test_each_step_of_hermess_wiring_is_checked(shop, tmp_path):
    home = shop.at(shop.home / ".hermes")
    home.root.mkdir()
    follow(shop, check(shop, "hermes"))
    assert "hermes plugins enable" in check(shop, "hermes")["fix"]
    home.write("config.yaml", "plugins:\n  enabled: [neuralmind]\n")
    assert check(shop, "hermes")["status"] == "ok"

    home.write("plugins/neuralmind/events.py", "# older\n")
    follow(shop, check(shop, "hermes"))
    other = shop.at(tmp_path / "other")
    other.write("a.py", "A = 1\n")
    other.run("build")
    shop.run("install-hermes-plugin", other.root)
    follow(shop, check(shop, "hermes"))
    assert check(shop, "hermes")["status"] == "ok"


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [
        ("BYPASS", "1", "turns part of the memory off"),
        ("CAPTURE", "please", "is ignored, as it is not 0 or 1"),
        ("MAX_CHARS", "1,500", "is ignored, as it is not a whole number"),
        ("RECALL_MIN_SIMILARITY", "0,5", "is ignored, as it is not a number"),
        ("ONNX_MODEL_DIR", "/models", "has no effect"),
    ],
)
def test_a_variable_that_is_amiss_is_named(shop, name, value, problem):
    env = {f"NEURALMIND_{name}": value, "NEURALMIND_NO_LEARN": 0}
    assert check(shop, "settings", env=env)["detail"].startswith(f"NEURALMIND_{name} {problem}")
