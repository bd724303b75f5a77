"""`neuralmind doctor`."""

import json
import shlex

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


def test_a_wired_project_is_idle_until_a_hook_runs(shop):
    assert report(shop)[0]["wiring"]["state"] == "unwired"
    shop.run("install-hooks")
    shop.run("build")
    found, _ = report(shop)
    assert (found["status"], found["wiring"]["state"]) == ("ok", "idle")
    shop.prompt("hello")
    assert report(shop, "--stale-after", "1d")[0]["wiring"]["state"] == "live"
    assert report(shop, "--stale-after", "0s")[0]["wiring"]["state"] == "idle"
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


def test_a_switch_that_silences_the_hooks_is_named(shop):
    assert "BYPASS" in check(shop, "settings", env={"NEURALMIND_BYPASS": 1})["detail"]
