"""`neuralmind install-hooks`."""

import json
import shlex
import shutil
import subprocess
from dataclasses import replace

import pytest

from harness import FIXTURES, hook_lines

SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
PROMPT = "neuralmind _hook prompt-submit --from claude 2>/dev/null; exit 0"
THEIRS = {"type": "command", "command": "./protect-env.sh"}


def test_the_shared_file_gets_the_bare_command_once(project):
    done = project.run("install-hooks")
    file = project.root / SHARED
    assert PROMPT in hook_lines(file)
    assert "neuralmind build" in done.stderr
    before = file.read_bytes(), file.stat().st_ino
    assert "up to date" in project.run("install-hooks").stdout
    assert (file.read_bytes(), file.stat().st_ino) == before

    project.run("install-hooks", "--uninstall")
    assert not file.exists()
    assert "no hooks" in project.run("install-hooks", "--uninstall").stdout


def test_the_python_neuralminds_entries_are_replaced(project):
    project.run("install-hooks")
    file = project.root / SHARED
    fresh = json.loads(file.read_text())
    shutil.copy(FIXTURES / "python_neuralmind/settings.json", file)
    project.run("install-hooks")
    assert json.loads(file.read_text()) == fresh


def test_a_users_command_in_our_group_survives(project):
    ours = {"type": "command", "command": "neuralmind _hook stale-guard"}
    group = {"matcher": "Edit|Write", "hooks": [ours, THEIRS]}
    file = project.write(SHARED, json.dumps({"hooks": {"PreToolUse": [group]}}, indent=2))
    project.run("install-hooks")
    guards = [line for line in hook_lines(file) if line.startswith(ours["command"])]
    assert len(guards) == hook_lines(file).count(THEIRS["command"]) == 1
    project.run("install-hooks", "--uninstall")
    assert json.loads(file.read_text()) == {"hooks": {"PreToolUse": [{**group, "hooks": [THEIRS]}]}}


def test_the_rest_of_the_file_and_its_mode_are_kept(project):
    written = '{\r\n\t"env": {"WHO": "José"},\r\n\t"model": "opus"\r\n}'.encode()
    file = project.write(SHARED, written)
    file.chmod(0o640)
    project.run("install-hooks")
    assert file.read_bytes().startswith(written.removesuffix(b"\r\n}"))
    assert PROMPT in hook_lines(file)
    project.run("install-hooks", "--uninstall")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (written, 0o640)


@pytest.mark.parametrize("flags", [[], ["--uninstall"]])
@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b'{\n  "model": "opus",\n}', "line 3"),
        (b'{"hooks": {"Stop": "x"}}', "hooks.Stop"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_left_alone(project, flags, content, place):
    file = project.write(SHARED, content)
    error = project.run("install-hooks", *flags, code=1).stderr
    assert str(file) in error and place in error
    assert file.read_bytes() == content
    assert list(file.parent.iterdir()) == [file]


def test_global_follows_the_config_dir(project):
    project.run("install-hooks", "--global", env={"CLAUDE_CONFIG_DIR": project.home / "work"})
    assert hook_lines(project.home / "work/settings.json")
    assert not (project.home / ".claude").exists()
    project.run("install-hooks", "--global")
    assert hook_lines(project.home / SHARED)
    assert not (project.root / ".claude").exists()


def test_a_binary_that_is_not_on_path_is_installed_locally(project, tmp_path):
    elsewhere = tmp_path / "it's $(here)/neuralmind"
    elsewhere.parent.mkdir()
    shutil.copy(project.binary, elsewhere)
    project.commit("Start")
    replace(project, binary=elsewhere).run("install-hooks", env=project.environment())

    assert not (project.root / SHARED).exists()
    line = hook_lines(project.root / LOCAL)[0]
    assert shlex.split(line)[:3] == [str(elsewhere), "_hook", "session-start"]
    subprocess.run(line, shell=True, input=b"", check=True, cwd=project.root)
    assert project.git("status", "--porcelain") == ""
    project.run("install-hooks", "--uninstall")
    assert not (project.root / LOCAL).exists()


def test_a_dotfiles_link_is_followed_but_not_a_clones(project):
    dotfile = project.home / "dotfiles.json"
    dotfile.write_text("{}")
    for folder in (project.home, project.root):
        (folder / ".claude").mkdir()
        (folder / SHARED).symlink_to(dotfile)
    assert "outside the project" in project.run("install-hooks", code=1).stderr
    assert dotfile.read_text() == "{}"
    project.run("install-hooks", "--global")
    assert (project.home / SHARED).is_symlink() and hook_lines(dotfile)


def test_a_missing_project_is_not_created(project):
    assert "does not exist" in project.run("install-hooks", "typo", code=1).stderr
    assert not (project.root / "typo").exists()
