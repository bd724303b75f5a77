"""How a session ended, and how earlier ones are found."""

import json
import os
import subprocess
import time

import pytest

SHOP = [f"src/shop/{name}.py" for name in ["basket", "invoice", "uploader"]]
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
DAY = 86_400


def shell(project, command, *, timed=True, **options):
    """Runs a command as an agent would, and reports it."""
    started = time.time()
    environment = project.environment()
    output = subprocess.check_output(command, shell=True, cwd=project.root, env=environment)
    if timed:
        options["duration_ms"] = (time.time() - started) * 1000
    response = {"stdout": output.decode()}
    project.hook(
        "compress-bash", tool_input={"command": command}, tool_response=response, **options
    )


def recap(project, **options):
    return project.json("recap", **options)["recap"]


def plant(project, session, days_ago, *prompts):
    then = time.time() - days_ago * DAY
    lines = [json.dumps({"kind": "prompt", "text": text, "ts": then}) for text in prompts]
    os.utime(project.write(f".neuralmind/recaps/{session}.jsonl", "\n".join(lines)), (then, then))


@pytest.mark.parametrize("timed", [True, False])
def test_files_that_a_command_names_and_changes_are_listed_at_once(shop, timed):
    shop.prompt("add a licence header")
    shop.settle()
    with shop.holding("refresh"):
        shell(
            shop,
            f"cat README.md; touch src/shop/config.py; sed -i '1i# MIT' {' '.join(SHOP)}",
            timed=timed,
        )
        assert sorted(recap(shop)["files"]) == SHOP


@pytest.mark.parametrize("joined_by", [" && ", "\n"])
def test_what_a_checkout_writes_is_no_edit(shop, joined_by):
    shop.git("switch", "-qc", "other")
    shop.write(SHOP[0], "BASKET = []\n")
    shop.commit("Empty the basket")
    shop.git("switch", "-q", "main")
    shop.run("build")
    shop.prompt("what is in the other branch's basket?")
    shop.settle()
    for command in f"git switch -q other{joined_by}cat {SHOP[0]}".splitlines():
        shell(shop, command)
    shop.run("build")
    assert recap(shop)["files"] == []


def test_a_refresh_during_a_command_does_not_hide_its_edit(shop):
    shop.prompt("add a licence header")
    shop.settle()
    shell(shop, f"sed -i '1i# MIT' {SHOP[0]} && neuralmind build")
    assert recap(shop)["files"] == [SHOP[0]]


def test_files_that_it_does_not_name_are_listed_after_the_turn(shop):
    shop.prompt("add a licence header")
    shop.settle()
    names = "-name 'basket*' -o -name 'invoice*'"
    shell(shop, f"find src {names} | xargs sed -i '1i# MIT'; echo x > NOTICE", timed=False)
    shop.settle()
    shop.write("README.md", "The user's own edit\n")
    shop.hook("stop", last_assistant_message="Done.")
    shop.settle()
    shop.run("build")
    assert sorted(recap(shop)["files"]) == ["NOTICE", *SHOP[:2]]


@pytest.mark.parametrize("refs", ["files", "reftable"])
def test_the_recap_has_commits_and_redacted_last_words_unless_switched_off(project, refs):
    project.copy_fixture("shop")
    if subprocess.run(["git", "init", "-q", f"--ref-format={refs}", project.root]).returncode:
        pytest.skip("this git has one format of refs")
    project.commit("Start", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00"})
    project.run("build")
    off = {"NEURALMIND_RECAP_OUTCOME": 0}
    for session, env in [("quiet", off), ("told", {})]:
        project.prompt("make uploads retry", session=session, env=env)
        shell(project, f"git commit --allow-empty -m 'Retry {session}'", session=session, env=env)
        project.hook("stop", last_assistant_message=f"Used {TOKEN}.", session=session, env=env)
    commit = project.git("rev-parse", "--short=7", "HEAD").strip()
    block = project.start(session="next")
    assert f'- {commit} "Retry told"' in block and '"Used [REDACTED:github-token]."' in block
    assert "Retry told" not in project.start(session="next", env=off)
    assert len((project.state / "recaps/quiet.jsonl").read_text().splitlines()) == 1
    assert TOKEN not in (project.state / "recaps/told.jsonl").read_text()


@pytest.mark.parametrize("folder", [".claude", "elsewhere"])
def test_claude_codes_notes_to_itself_are_no_edits(shop, folder):
    home = shop.home / folder
    env = {"CLAUDE_CONFIG_DIR": home} if folder == "elsewhere" else {}
    for path in ["plans/bright-otter.md", "projects/-src-shop/memory/MEMORY.md", "settings.json"]:
        shop.edited(home / path, env=env)
    assert recap(shop)["files"] == [f"~/{folder}/settings.json"]


def test_sessions_are_listed_searched_shown_and_erased(shop):
    plant(shop, "ancient", 120, "make downloads retry")
    plant(shop, "week-ago", 7, "why do uploads fail?", "have them retried twice", "now test it")
    for n in range(10):
        plant(shop, f"chore{n}", 3, f"tidy module {n}")
    shop.prompt("add gift wrapping", session="today")
    shop.edited(SHOP[0], session="today")
    shop.hook("stop", last_assistant_message="Wrapped.", session="today")
    shop.start(session="next")
    assert not (shop.state / "recaps/week-ago.jsonl").exists()

    listed = shop.json("sessions", "--n", "1")
    assert shop.json("sessions", "-n", "1") == listed
    [today] = listed["sessions"]
    assert (listed["total"], today["agent"], today["branch"]) == (12, "claude", "main")
    assert (today["first_prompt"], today["last_words"]) == ("add gift wrapping", "Wrapped.")
    assert today["files"] == SHOP[:1] and today["date"] in shop.run("sessions").stdout

    question = "what did we do about retries last week?"
    [found] = shop.json("sessions", question)["sessions"]
    assert (found["id"], found["matching_prompt"]) == ("week-ago", "have them retried twice")
    assert "now test it" in shop.run("recap", "--session", "week").stdout
    assert shop.json("sessions", question, env={"NEURALMIND_SESSION_DIGEST_DAYS": 5})["total"] == 0
    assert "give more of it" in shop.run("recap", "--session", "chore", code=1).stderr
    assert "neuralmind sessions" in shop.run("recap", "--session", "nobody", code=1).stderr

    shop.run("recap", "--clear")
    assert shop.json("sessions")["total"] == 0
    assert not list(shop.state.glob("digests/*"))
