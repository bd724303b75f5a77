"""Nothing that a hook acknowledged is lost to a killed build or a full disk."""

import json
import random
import resource
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

FILES = [f"src/shop/{name}.py" for name in ["basket", "invoice", "sessions", "uploader"]]


def steps(project):
    """How often each transition has been counted."""
    rows = json.loads(project.run("memory", "export").stdout)["transitions"]
    return {(row["source"], row["target"]): row["count"] for row in rows}


def kill_builds(project, chance, seconds, stop):
    """Adds and removes a file, which makes every build that gets far enough compact the log."""
    extra, killed = project.root / "extra.py", 0
    while not stop.is_set():
        extra.unlink() if extra.exists() else extra.write_text("EXTRA = 1\n")
        args = chance.choice([["build"], ["build", "--force"], ["_refresh", project.root]])
        options = {"cwd": project.root, "env": project.environment(), "stdout": subprocess.DEVNULL}
        with subprocess.Popen([project.binary, *args], **options) as build:
            time.sleep(chance.uniform(0, 1.3 * seconds))
            build.kill()
        assert build.returncode in (0, -signal.SIGKILL)
        killed += build.returncode != 0
    return killed


def work(project, session, paths):
    for number, path in enumerate(paths):
        if number % 10 == 0:
            project.prompt(f"work on step {number} of the plan", session=session)
        (project.edited if number % 5 == 0 else project.read)(path, session=session)


@pytest.mark.parametrize("seed", [1, 2])
def test_killed_builds_lose_nothing_that_hooks_recorded(shop, seed):
    chance, stop = random.Random(seed), threading.Event()
    sessions = {name: chance.choices(FILES, k=80) for name in ["one", "two"]}
    started = time.monotonic()
    shop.run("build", "--force")
    with ThreadPoolExecutor() as pool:
        killer = pool.submit(kill_builds, shop, chance, time.monotonic() - started, stop)
        try:
            for worker in [pool.submit(work, shop, *session) for session in sessions.items()]:
                worker.result()
        finally:
            stop.set()
        assert killer.result() > 0
    shop.settle()

    taken = [step for paths in sessions.values() for step in pairwise(paths) if step[0] != step[1]]
    expected = {step: taken.count(step) for step in taken}
    assert steps(shop) == expected
    shop.run("build", "--force")
    assert steps(shop) == expected
    for session in sessions:
        record = (shop.state / f"recaps/{session}.jsonl").read_text()
        assert all(f"step {number} of" in record for number in range(0, 80, 10))


def without_space(project, *args, stdin=""):
    """Runs a command that can make no file longer than 64 bytes."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    options = {"cwd": project.root, "env": project.environment(), "capture_output": True}
    return subprocess.run(
        [project.binary, *args], input=stdin, text=True, preexec_fn=limit, **options
    )


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(shop):
    work(shop, "s1", FILES)
    shop.settle()
    shop.run("memory", "publish")
    bundle = shop.root / ".neuralmind-team-memory.json"
    work(shop, "s2", FILES)
    shop.settle()
    before = steps(shop), bundle.read_text()

    for args in [["build", "--force"], ["memory", "publish"], ["memory", "import", bundle]]:
        done = without_space(shop, *args)
        assert done.returncode == 1
        assert "space" in done.stderr
    call = {"session_id": "s1", "cwd": str(shop.root), "tool_input": {"file_path": FILES[0]}}
    done = without_space(shop, "_hook", "read-activity", stdin=json.dumps(call))
    assert (done.returncode, done.stdout) == (0, "")

    assert (steps(shop), bundle.read_text()) == before
    assert FILES[0] in shop.prompt("what does add_product do")
    shop.read(FILES[1])
    assert steps(shop)[FILES[3], FILES[1]] == 1
