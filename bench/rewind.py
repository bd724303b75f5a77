"""The history's cost on a 1,100-file skills tree, beside plain git on the same tree."""

import os
import random
import shutil
import string
import time
from pathlib import Path

from bench.harness import Context, Report, percentile, timed

FILES = 1100
# With these, the tree is about 15 MB in 350 folders, like Hermes with every optional skill.
FILES_PER_SKILL = 10
MEAN_WORDS_PER_FILE = 2000
FIRST_ROUNDS = 7
CHECK_ROUNDS = 101
# Git and the history both read a file again while its time is too recent to trust.
SETTLE_SECONDS = 3.5

TURN_START = '{"event": "turn_start"}'
PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def run(context: Context) -> Report:
    work = context.scratch("rewind")
    home, repository = work / "hermes", work / "plain.git"
    size = write_skills(home / "skills")
    (home / "plugins/neuralmind").mkdir(parents=True)
    (home / "plugins/neuralmind/config.json").write_text('{"rewind": true}')
    time.sleep(SETTLE_SECONDS)

    def turn_start(env: dict[str, str] | None = None) -> float:
        command: list[str | Path] = [context.binary, "rewind", "--hermes-home", home, "hook"]
        return timed(command, work, TURN_START, env).millis

    def git(*arguments: str) -> float:
        places = {"GIT_DIR": str(repository), "GIT_WORK_TREE": str(home / "skills")}
        return timed(["git", *arguments], home / "skills", env=PLAIN_GIT | places).millis

    def plain_git() -> float:
        return git("add", "-A") + git("write-tree")

    # The two take turns, so that a busy machine slows both alike.
    first = []
    for _ in range(FIRST_ROUNDS):
        shutil.rmtree(home / "plugin-data", ignore_errors=True)
        shutil.rmtree(repository, ignore_errors=True)
        git("init", "--quiet")
        first.append((turn_start(), plain_git()))

    unchanged = [(turn_start(), plain_git()) for _ in range(CHECK_ROUNDS)]
    git_starts = work / "git-starts"
    turn_start(spy_on_git(work / "spy", git_starts))

    edited = []
    for number in range(FIRST_ROUNDS):
        (home / "skills/edited.md").write_text(f"Edit {number}.\n")
        edited.append((turn_start(), plain_git()))

    # A hook exits 0 whatever happens: make sure that the timed ones did their work.
    log = timed([context.binary, "rewind", "--hermes-home", home, "log"], work).stdout
    if f"({FILES} files)" not in log or log.count("(1 file)") != FIRST_ROUNDS:
        raise RuntimeError(f"the history is not the expected one:\n{log}")
    return {
        "files": FILES,
        "megabytes": round(size / 1e6, 1),
        "first_snapshot": compare(first),
        "nothing_changed": {**compare(unchanged), "starts_git": git_starts.exists()},
        "one_file_changed": compare(edited),
    }


def compare(pairs: list[tuple[float, float]]) -> Report:
    ours, git = (percentile(times, 0.5) for times in zip(*pairs, strict=True))
    return {"median_ms": ours, "git_add_and_write_tree_ms": git, "ratio": round(ours / git, 2)}


def write_skills(skills: Path) -> int:
    """Writes text that compresses about as prose does, and returns its size in bytes."""
    rng = random.Random(0)
    words = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 10))) for _ in range(5000)
    ]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    size = 0
    for number in range(FILES):
        skill, part = divmod(number, FILES_PER_SKILL)
        name = f"{('references', 'scripts')[part % 2]}/part-{part}.md" if part else "SKILL.md"
        path = skills / f"category-{skill % 20}/skill-{skill}/{name}"
        path.parent.mkdir(parents=True, exist_ok=True)
        length = 1 + int(rng.expovariate(1 / MEAN_WORDS_PER_FILE))
        size += path.write_text(" ".join(rng.choices(words, weights, k=length)))
    return size


def spy_on_git(folder: Path, record: Path) -> dict[str, str]:
    """An environment in which starting git only creates `record`."""
    folder.mkdir()
    (folder / "git").write_text('#!/bin/sh\n: > "$SPY_RECORD"\n')
    (folder / "git").chmod(0o755)
    return {"PATH": str(folder), "SPY_RECORD": str(record)}
