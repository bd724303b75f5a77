"""`neuralmind rewind` as a process: kills, races and the user's git setup.

What one command does is tested beside the code, in rewind/src/tests.
"""

import fcntl
import json
import os
import random
import shlex
import shutil
import signal
import subprocess
import time

import pytest

MEMORY = "memories/MEMORY.md"
TURN_START = json.dumps({"event": "turn_start"})


class Profile:
    """The default Hermes home of the project's user."""

    def __init__(self, project):
        self.project = project
        self.home = project.home / ".hermes"
        self.repository = self.home / "plugin-data/memory-rewind/history.git"
        self.write = project.at(self.home).write
        self.write("plugins/neuralmind/config.json", json.dumps({"rewind": True}))
        self.write(MEMORY, "first")

    def run(self, *args, **options):
        return self.project.run("rewind", *args, **options)

    def start(self, *args):
        return subprocess.Popen(
            [self.project.binary, "rewind", *args],
            env=self.project.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def versions(self):
        return [version["id"] for version in self.project.json("rewind", "log", "-n", "1000")]

    def git(self, *args):
        return self.project.git("--git-dir", self.repository, *args)

    def fill_skills(self, text):
        for number in range(60):
            self.write(f"skills/s{number % 6}/{number}.md", f"{text} {number}\n" * 500)

    def skills(self):
        files = filter(os.path.isfile, (self.home / "skills").rglob("*"))
        return {str(path.relative_to(self.home)): path.read_bytes() for path in files}


@pytest.fixture
def profile(project):
    return Profile(project)


def duration(action):
    started = time.monotonic()
    action()
    return time.monotonic() - started


def kill(process, with_git):
    """Kills the command alone, which leaves its git running, or both, as a power cut would."""
    (os.killpg if with_git else os.kill)(process.pid, signal.SIGKILL)
    process.communicate()
    return process.returncode == -signal.SIGKILL


def test_a_killed_snapshot_loses_no_version(profile):
    profile.fill_skills("start")
    window = duration(lambda: profile.run("snapshot"))
    shutil.rmtree(profile.repository)
    known, killed = [], 0
    for attempt in range(20):
        profile.fill_skills(attempt)
        process = profile.start("snapshot")
        time.sleep(window * attempt / 20)
        killed += kill(process, with_git=attempt % 2)

        profile.run("snapshot")
        versions = profile.versions()
        assert versions[1:] == known
        assert profile.git("show", "HEAD:skills/s5/59.md") == f"{attempt} 59\n" * 500
        known = versions
    assert killed
    profile.git("fsck", "--strict")


def test_a_killed_restore_leaves_whole_files_and_loses_nothing(profile):
    rng = random.Random(2)
    profile.fill_skills("old")
    profile.run("snapshot")
    (version,), old = profile.versions(), profile.skills()
    watched = profile.home / min(old)
    killed = 0
    for attempt in range(12):
        profile.fill_skills(attempt)
        unrecorded, known = profile.skills(), profile.versions()
        process = profile.start("restore", version, "skills", "--yes")
        if attempt % 3:
            # Replacing the files is a small part of the time, so aim at it.
            while process.poll() is None and watched.read_bytes() != old[min(old)]:
                pass
        else:
            time.sleep(rng.uniform(0, 0.05))
        if process.poll() is None:
            killed += kill(process, with_git=attempt % 2)
        process.stdout.close()

        left = profile.skills()
        assert left.keys() == old.keys()
        assert all(left[path] in (old[path], unrecorded[path]) for path in left)
        profile.run("restore", version, "skills", "--yes")
        assert profile.skills() == old
        versions = profile.versions()
        assert versions[-len(known) :] == known
        profile.run("restore", versions[-len(known) - 1], "skills", "--yes")
        assert profile.skills() == unrecorded
    assert killed
    profile.git("fsck", "--strict")


def test_concurrent_snapshots_lose_no_version(profile):
    processes = []
    for number in range(16):
        profile.write(f"skills/{number}.md", str(number))
        processes.append(profile.start("snapshot"))
    replies = [process.communicate()[0].decode() for process in processes]
    assert [process.returncode for process in processes] == [0] * 16

    listed = {version[:10] for version in profile.versions()}
    assert {reply.split()[1] for reply in replies if reply.startswith("Recorded")} == listed
    assert profile.project.json("rewind", "status")["unrecorded_changes"] == 0
    profile.git("fsck", "--strict")


def test_a_restore_waits_for_the_memory_tools_lock(profile):
    profile.run("snapshot")
    memory = profile.write(MEMORY, "second")
    with (profile.home / f"{MEMORY}.lock").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = profile.start("restore", "HEAD", "memory", "--yes")
        assert process.stdout.readline().startswith(b"Restore")
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        assert memory.read_text() == "second"
    process.communicate()
    assert (process.returncode, memory.read_text()) == (0, "first")


def test_a_turn_with_nothing_changed_starts_no_git(profile):
    profile.fill_skills("same")
    profile.run("hook", stdin=TURN_START)
    no_git = {"PATH": profile.project.root}
    assert profile.run("hook", stdin=TURN_START, env=no_git).stderr == ""
    profile.fill_skills("same")
    assert profile.run("hook", stdin=TURN_START, env=no_git).stderr == ""

    profile.fill_skills("other")
    failed = profile.run("hook", stdin=TURN_START, env=no_git)
    assert failed.stdout == ""
    assert "install it and put it on PATH" in failed.stderr
    assert "cannot run git" in profile.project.json("rewind", "status")["last_failure"]


def test_the_users_git_setup_is_never_used(profile, tmp_path):
    trace = tmp_path / "hook-ran"
    user = profile.project.at(profile.project.home)
    user.write("hooks/reference-transaction", f"#!/bin/sh\ntouch {trace}\nexit 1\n").chmod(0o755)
    user.write(
        ".gitconfig",
        f"[core]\nhooksPath={user.root}/hooks\nautocrlf=true\n"
        "[commit]\ngpgSign=true\n[gpg]\nprogram=false\n[i18n]\nlogOutputEncoding=UTF-16\n",
    )
    elsewhere = tmp_path / "elsewhere"
    env = dict.fromkeys(["GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE"], elsewhere)
    profile.write(MEMORY, b"one\r\ntwo")
    profile.run("snapshot", "-m", "by hand", env=env)
    assert "by hand" in profile.run("log", env=env).stdout
    assert profile.run("show", "HEAD", "memory", env=env).stdout == "one\r\ntwo"
    assert not trace.exists() and not elsewhere.exists()


def test_the_printed_undo_command_works_from_another_profile(profile, tmp_path):
    other = profile.project.at(tmp_path / "it's a home")
    skill = other.write("skills/$(a b)/SKILL.md", "old")
    profile.run("snapshot", "--hermes-home", other.root)
    skill.write_text("new")
    arguments = ["restore", "HEAD", "skills/$(a b)", "--hermes-home", other.root]
    output = profile.run(*arguments, stdin="y\n").stdout
    assert skill.read_text() == "old"

    program, *undo = shlex.split(output.split("Undo with: ")[1])
    assert program == "neuralmind"
    profile.project.run(*undo, "--yes")
    assert skill.read_text() == "new"
    assert profile.versions() == []


def test_commands_follow_the_active_profile(profile):
    profile.write("profiles/work/SOUL.md", "formal")
    profile.write("active_profile", "work\n")
    profile.run("snapshot")
    assert profile.project.json("rewind", "status")["profile"] == "work"
    assert profile.run("show", "HEAD", "soul").stdout == "formal"
    assert not profile.repository.exists()


def test_a_missing_home_is_named_and_not_created(profile, tmp_path):
    failed = profile.run("--hermes-home", tmp_path / "typo", "snapshot", code=1)
    assert "no Hermes home" in failed.stderr
    assert not (tmp_path / "typo").exists()
