"""Nothing that a hook acknowledged is lost to a killed build or a full disk."""

import json
import random
import resource
import signal
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

FILES = [f"src/shop/{name}.py" for name in ["basket", "invoice", "sessions", "uploader"]]
KILLS = 20
# On a full disk: enough for the start of a link's record, and never for all of it.
ROOM_BYTES = 32


def learned(project):
    """How often each link and each transition has been counted."""
    bundle = json.loads(project.run("memory", "export").stdout)
    rows = bundle["synapses"] + bundle["transitions"]
    return Counter(
        {(it["source"], it["target"]): it.get("count") or it["activation_count"] for it in rows}
    )


def work(project, session, first, second):
    """A short session. Gives what it should have taught."""
    project.start(session=session)
    project.prompt(f"carry out the plan of {session} in the shop", session=session)
    project.edited(first, session=session)
    project.edited(second, session=session)
    slugs = (path.replace("/", "_").replace(".", "_") for path in (first, second))
    return Counter([(first, second), tuple(sorted(slugs))])


def work_until(stop, project, name):
    chance, taught = random.Random(name), {}
    project.run("lessons", "add", f"Lesson of {name}")
    for number in count():
        session = f"{name}-{number}"
        taught[session] = work(project, session, *chance.sample(FILES, 2))
        if stop.is_set():
            return taught


def kill_builds(project, chance, *, after_commit):
    """Kills builds in mid-work, counting the time from their start or from their new index."""
    extra, manifest = project.root / "extra.py", project.own / "index/manifest"
    landed, longest = 0, 0.01

    def has_committed():
        return manifest.read_bytes() != before

    for _ in range(20 * KILLS):
        args = chance.choice([["build"], ["build", "--force"], ["_refresh", project.root]])
        with project.holding("refresh"):
            # A file comes or goes, so that any build that gets far enough compacts.
            extra.unlink() if extra.exists() else extra.write_text("EXTRA = 1\n")
            before = manifest.read_bytes()
            was_building = project.kill_build(
                *args, delay=chance.uniform(0, longest), once=after_commit and has_committed
            )
        landed += was_building
        if landed == KILLS:
            return
        # However fast the machine, the kills come to fall all over a build, its end included.
        longest *= 1.3 if was_building else 0.5
    pytest.fail(f"only {landed} kills landed in a build")


@pytest.mark.parametrize(("seed", "in_worktrees"), [(1, False), (2, True)])
def test_killed_builds_lose_nothing_that_hooks_recorded(shop, seed, in_worktrees):
    places = [shop, *(shop.worktree(f"../{name}") if in_worktrees else shop for name in "bc")]
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        places[-1].run("build")
        workers = [pool.submit(work_until, stop, it, f"w{n}") for n, it in enumerate(places)]
        try:
            for after_commit in [False, True]:
                kill_builds(places[-1], random.Random(seed), after_commit=after_commit)
        finally:
            stop.set()
    taught = {session: it for worker in workers for session, it in worker.result().items()}
    for place in places:
        place.settle()

    assert learned(shop) == sum(taught.values(), Counter())
    shop.run("build", "--force")
    assert learned(places[1]) == sum(taught.values(), Counter())
    found = shop.json("sessions", "--n", "99999")["sessions"]
    counts = {it["id"]: (it["prompt_count"], it["file_count"]) for it in found}
    assert counts == dict.fromkeys(taught, (1, 2))
    assert len(shop.json("lessons", "list")) == len(places)
    assert not list(shop.state.glob("hook-failures.*"))


def without_space(project, *args, stdin=""):
    """Runs a command that can make no file longer than `ROOM_BYTES`."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM_BYTES, ROOM_BYTES))

    options = {"cwd": project.root, "env": project.environment(), "capture_output": True}
    return subprocess.run(
        [project.binary, *args], input=stdin, text=True, preexec_fn=limit, **options
    )


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(shop):
    taught = work(shop, "s1", *FILES[:2])
    shop.run("memory", "publish")
    taught += work(shop, "s2", *FILES[2:])
    shop.settle()
    # This empties the log of links, so the next record is torn rather than refused.
    shop.run("build", "--force")
    assert not (shop.state / "synapses/log").exists()
    bundle = shop.root / ".neuralmind-team-memory.json"
    published = bundle.read_text()

    for args in [["build", "--force"], ["memory", "publish"], ["memory", "import", bundle]]:
        done = without_space(shop, *args)
        assert done.returncode == 1
        assert "space" in done.stderr
    done = without_space(shop, "next", ".", FILES[0])
    assert FILES[1] in done.stdout
    call = {"session_id": "s1", "cwd": str(shop.root), "tool_input": {"file_path": FILES[3]}}
    done = without_space(shop, "_hook", "edit-activity", stdin=json.dumps(call))
    assert (done.returncode, done.stdout) == (0, "")
    shop.settle()
    call["prompt"] = "what does add_product do"
    assert FILES[0] in without_space(shop, "_hook", "prompt-submit", stdin=json.dumps(call)).stdout
    shop.settle()

    assert (learned(shop), bundle.read_text()) == (taught, published)
    assert not list(shop.state.rglob("*.tmp"))
    assert "plan of s2" in shop.start(session="s3")
    taught += work(shop, "s3", *FILES[1:3])
    assert learned(shop) == taught
