"""A file that a shell command prints counts as read."""

import json

import pytest

from agents import call

BASKET, UPLOADER, INVOICE = "src/shop/basket.py", "src/shop/uploader.py", "src/shop/invoice.py"
FIRST = "src/shop/config.py"


def steps(project):
    rows = json.loads(project.run("memory", "export").stdout)["transitions"]
    return {row["source"]: row["target"] for row in rows}


def read_by(project, command, *, folder=".", exit_code=0):
    """The files that the session goes through after the first."""
    project.read(FIRST)
    fields = {"tool_input": {"command": command}, "tool_response": {"exit_code": exit_code}}
    project.hook("compress-bash", cwd=str(project.root / folder), **fields)
    following, files = steps(project), [FIRST]
    while files[-1] in following:
        files.append(following.pop(files[-1]))
    return files[1:]


@pytest.mark.parametrize("exit_code", [0, None])
def test_reads_are_recorded_in_order(shop, exit_code):
    command = f"bash -lc 'nl -ba {UPLOADER} | sed -n 1,9p; cat {BASKET} {shop.root / INVOICE}'"
    assert read_by(shop, command, exit_code=exit_code) == [UPLOADER, BASKET, INVOICE]


def test_only_regular_files_of_the_project_count(shop):
    (shop.home / "notes").write_text("private")
    (shop.root / "link").symlink_to(shop.home / "notes")
    others = "src missing.py ~/notes link .git/HEAD .neuralmind/stamp"
    assert read_by(shop, f"cat {others} {BASKET}") == [BASKET]


def test_writing_and_searching_are_not_reading(shop):
    command = f"sed -i s/a/a/ {UPLOADER}; grep a {INVOICE}; cat >x <<E\ncat {INVOICE}\nE\n"
    assert read_by(shop, f"{command}head {BASKET}") == [BASKET]


def test_the_command_that_failed_has_read_nothing(shop):
    assert read_by(shop, f"cat {BASKET}; cat {UPLOADER}", exit_code=1) == [BASKET]


@pytest.mark.parametrize("folder", [".", "src/shop"], ids=["started", "ended"])
def test_the_folder_may_be_where_the_command_started_or_ended(shop, folder):
    shop.write("basket.py", "# A namesake.\n")
    shop.write("src/shop/README.md", "A namesake.\n")
    command = "cat README.md && cd src/shop && cat basket.py"
    assert read_by(shop, command, folder=folder) == ["README.md", BASKET]


@pytest.mark.parametrize("folder", ["src/shop", "."], ids=["started", "ended"])
def test_that_holds_for_a_command_that_goes_up(shop, folder):
    assert read_by(shop, f"cd ../.. && cat {BASKET}", folder=folder) == [BASKET]


def test_claude_codes_shell_reads_are_learned(shop, claude):
    shop.run("install-hooks")
    commands = [f"cat {FIRST}", "cd src/shop && head -n 5 basket.py", "sed -n 1,5p invoice.py"]
    calls = [call("Bash", command=command) for command in commands]
    claude.ask("look around", calls=calls, flags=["--allowedTools", "Bash"])
    assert steps(shop) == {FIRST: BASKET, BASKET: INVOICE}
