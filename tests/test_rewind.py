"""`neuralmind rewind` as a process: kills, races and the user's git setup.

What one command does is tested beside the code, in rewind/src/tests.
"""

import fcntl
import json
import os
import shlex
import shutil
import signal
import subprocess
import time

import pytest

MEMORY = "memories/MEMORY.md"
TURN_START = json.dumps({"event": "turn_start"})
HISTORY_LOCK = "plugin-data/memory-rewind/neuralmind.lock"

# Notes a step, and waits there if it is the chosen one.
STEP = """#!/bin/sh
echo "$1" >> "$GATE/steps"
[ "$1" = "$STOP_AT" ] && [ "$(grep -cx "$1" "$GATE/steps")" -eq "$STOP_ON_VISIT" ] || exit 0
touch "$GATE/stopped"
while [ -e "$GATE/stopped" ]; do sleep 0.02; done
"""

# Real git, with steps around it, around the commands that it starts, and in its hook.
GIT = """#!/bin/sh
name=
for word; do
    shift
    case $word in
        core.hooksPath=*) word=core.hooksPath=$GATE ;;
        -* | *=*) ;;
        *) name=${name:-$word} ;;
    esac
    set -- "$@" "$word"
done
export GIT_EXEC_PATH="$GATE"
# With one date for all versions, a retry makes the very same pack, as it does within a second.
stream() {
    sed '3s/> [0-9]* /> 1700000000 /' |
        if [ "$STOP_AT" = "half of the stream" ]; then head -c 150000; step "$STOP_AT"; else cat; fi
}
step "before $name"
if [ "$name" = fast-import ]; then stream | "$REAL_GIT" "$@"; else "$REAL_GIT" "$@"; fi || exit
step "after $name"
"""

REFERENCE_HOOK = """#!/bin/sh
if grep -q refs/heads/main; then step "branch $1"; fi
"""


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

    def start(self, *args, env=None):
        return subprocess.Popen(
            [self.project.binary, "rewind", *args],
            env=self.project.environment(**(env or {})),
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

    def is_locked(self, path):
        with (self.home / path).open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def make_compaction_due(self):
        for number in range(50):
            self.write(self.repository / f"objects/pack/pack-{number:040}.pack", "")

    def age_the_repository(self):
        an_hour_ago = time.time() - 3600
        for path in self.repository.rglob("*"):
            os.utime(path, (an_hour_ago, an_hour_ago))

    def leftovers(self):
        """The repository's files that a compacted history has no use for."""
        paths = filter(os.path.isfile, self.repository.rglob("*"))
        files = {str(path.relative_to(self.repository)) for path in paths}
        packs = {file.removesuffix("idx") for file in files if file.endswith(".idx")}
        parts = ["pack", "idx", "rev", "bitmap", "mtimes"]
        files -= {pack + part for pack in packs for part in parts if "/pack-" in pack}
        files -= {"HEAD", "config", "refs/heads/main", "info/refs", "objects/info/packs"}
        return files - {"neuralmind-v1/cache", f"neuralmind-v1/heads/{self.versions()[0]}"}


class Gate:
    """Runs commands with a `git` on PATH that stops at a chosen step until it is let go."""

    def __init__(self, profile, folder):
        self.profile, self.folder = profile, folder
        self.stopped = folder / "stopped"
        for name, script in [
            ("step", STEP),
            ("git", GIT),
            ("reference-transaction", REFERENCE_HOOK),
        ]:
            profile.write(folder / name, script).chmod(0o755)
        path = f"{folder}{os.pathsep}{os.environ['PATH']}"
        self.env = {"PATH": path, "GATE": folder, "REAL_GIT": shutil.which("git")}

    def start(self, *args, stop_at, visit=1):
        (self.folder / "steps").unlink(missing_ok=True)
        return self.profile.start(
            *args, env=self.env | {"STOP_AT": stop_at, "STOP_ON_VISIT": visit}
        )

    def wait(self, process):
        while not self.stopped.exists():
            assert process.poll() is None, "it ended before the step"
            time.sleep(0.01)

    def run_until(self, *args, **step):
        process = self.start(*args, **step)
        self.wait(process)
        return process

    def let_go(self):
        self.stopped.unlink(missing_ok=True)


@pytest.fixture
def profile(project):
    return Profile(project)


@pytest.fixture
def gate(profile, tmp_path):
    gate = Gate(profile, tmp_path / "gate")
    yield gate
    gate.let_go()


alone_and_with_git = pytest.mark.parametrize("with_git", [False, True], ids=["alone", "with-git"])


def kill(process, with_git):
    """Kills the command alone, which leaves its git running, or both, as a power cut would."""
    (os.killpg if with_git else os.kill)(process.pid, signal.SIGKILL)
    process.communicate()
    assert process.returncode == -signal.SIGKILL


@alone_and_with_git
@pytest.mark.parametrize(
    ("step", "has_a_version", "evidence"),
    [
        ("before fast-import", False, "HEAD"),
        ("half of the stream", False, "objects/pack/tmp_pack_*"),
        ("branch committed", False, "objects/pack/*.keep"),
        ("half of the stream", True, "objects/pack/tmp_pack_*"),
        ("branch prepared", True, "refs/heads/main.lock"),
        ("after fast-import", True, "neuralmind-v1/heads/*"),
        ("before repack", True, "gc.pid"),
        ("after pack-objects", True, "objects/pack/.tmp-*"),
        ("before prune", True, "gc.pid"),
    ],
)
def test_a_killed_snapshot_loses_no_version(profile, gate, step, has_a_version, evidence, with_git):
    if has_a_version:
        profile.run("snapshot")
        profile.make_compaction_due()
    known = profile.versions()
    profile.fill_skills("killed")
    kill(gate.run_until("snapshot", stop_at=step), with_git)
    assert any(profile.repository.glob(evidence))
    if not with_git:
        assert profile.is_locked(HISTORY_LOCK), "the next snapshot has to wait for that git"

    retry = profile.start("snapshot", env=gate.env)
    gate.let_go()
    retry.communicate()
    assert retry.returncode == 0
    assert profile.versions()[1:] == known
    assert profile.git("show", "HEAD:skills/s5/59.md") == "killed 59\n" * 500

    profile.make_compaction_due()
    profile.age_the_repository()
    profile.write(MEMORY, "an hour later")
    profile.run("snapshot")
    assert profile.leftovers() == set()
    assert profile.versions()[2:] == known
    profile.git("fsck", "--strict")


def test_a_snapshot_killed_before_its_pack_had_an_index_is_made_again(profile, gate):
    kill(gate.run_until("snapshot", stop_at="branch prepared"), with_git=True)
    # No hook runs between the pack and its index, so take back what git did since.
    (keep,) = profile.repository.glob("objects/pack/*.keep")
    for later in [keep.with_suffix(".idx"), *profile.repository.rglob("*.lock")]:
        later.unlink()

    profile.run("snapshot", env=gate.env)
    assert keep.with_suffix(".idx").exists() and not keep.exists()
    assert profile.run("show", "HEAD", "memory").stdout == "first"


class Restore:
    """A restore of the skills to their first version, over changes that are not yet recorded."""

    def __init__(self, profile):
        self.profile = profile
        profile.fill_skills("old")
        profile.run("snapshot")
        (self.version,), self.old = profile.versions(), profile.skills()
        profile.fill_skills("unrecorded")
        self.unrecorded = profile.skills()
        self.command = ["restore", self.version, "skills", "--yes"]

    def restored_files(self):
        """How many files are back; the others must be untouched."""
        now = self.profile.skills()
        assert now.keys() == self.old.keys()
        assert all(now[path] in (self.old[path], self.unrecorded[path]) for path in now)
        return sum(now[path] == self.old[path] for path in now)

    def finish_and_undo(self):
        self.profile.run(*self.command)
        assert self.profile.skills() == self.old
        *_, before, oldest = self.profile.versions()
        assert oldest == self.version
        self.profile.run("restore", before, "skills", "--yes")
        assert self.profile.skills() == self.unrecorded
        self.profile.git("fsck", "--strict")


@alone_and_with_git
@pytest.mark.parametrize(
    ("step", "visit", "restored"),
    [
        ("half of the stream", 1, 0),
        ("branch committed", 1, 0),
        ("after ls-tree", 2, 0),
        ("before fast-import", 2, 60),
        ("branch committed", 2, 60),
    ],
)
def test_a_killed_restore_leaves_whole_files_and_loses_nothing(
    profile, gate, step, visit, restored, with_git
):
    restore = Restore(profile)
    kill(gate.run_until(*restore.command, stop_at=step, visit=visit), with_git)
    gate.let_go()
    assert (profile.repository / "neuralmind-v1/staging").exists()
    assert restore.restored_files() == restored
    restore.finish_and_undo()


def test_a_restore_killed_as_its_files_change_loses_nothing(profile, gate):
    restore = Restore(profile)
    first = min(restore.old)
    # No git runs between two files. The gate only keeps the restore from ending before the kill.
    process = gate.start(*restore.command, stop_at="before fast-import", visit=2)
    while (profile.home / first).read_bytes() != restore.old[first]:
        assert process.poll() is None
    kill(process, with_git=True)
    assert restore.restored_files() > 0
    restore.finish_and_undo()


def test_a_restore_that_stops_between_two_files_loses_nothing(profile, gate):
    restore = Restore(profile)
    process = gate.run_until(*restore.command, stop_at="after ls-tree", visit=2)
    (profile.repository / "neuralmind-v1/staging/30").unlink()
    gate.let_go()
    process.communicate()
    assert (process.returncode, restore.restored_files()) == (1, 30)
    restore.finish_and_undo()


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


def test_a_restore_waits_for_the_memory_tools_lock(profile, gate):
    profile.run("snapshot")
    memory = profile.write(MEMORY, "second")
    with (profile.home / f"{MEMORY}.lock").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = gate.start("restore", "HEAD", "memory", "--yes", stop_at="before fast-import")
        assert process.stdout.readline().startswith(b"Restore")
        assert profile.run("snapshot").stdout.startswith("Recorded"), "its wait holds up nobody"
        assert memory.read_text() == "second"
    gate.wait(process)
    assert profile.is_locked(f"{MEMORY}.lock")
    gate.let_go()
    process.communicate()
    assert (process.returncode, memory.read_text()) == (0, "first")


def test_a_turn_with_nothing_changed_starts_no_git(profile):
    profile.fill_skills("same")
    profile.run("hook", stdin=TURN_START)
    assert len(profile.versions()) == 1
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

    with pytest.raises(subprocess.CalledProcessError):
        profile.git("branch", "by-the-user")
    assert trace.exists()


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
