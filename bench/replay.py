"""Replays a git history: how well are a commit's files foreseen from earlier commits alone?

Three projects follow the history. One is a clone, and learns from the commits. One has no
history, but is told of each commit as a session's edits. The last learns nothing.
"""

import json
import os
import random
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath

from bench.harness import Context, Report, hook, timed, without_refresh
from bench.scores import FENCED

MAX_COMMITS = 600
"""The latest ones."""
MAX_FILES = 30
"""A commit that changes more is a sweep, which nobody would ask to have foreseen."""
SEEDS_PER_COMMIT = 3
GUESSES = 3
"""As many as a block has connected files."""

ASKING = {"NEURALMIND_NO_LEARN": "1", "NEURALMIND_RECALL_MIN_SIMILARITY": "0"}
PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
BASELINES = ("same_folder", "import_graph")

Scores = dict[str, float]


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str
    files: list[str]
    """Those that it adds or modifies."""
    modified: list[str]


@dataclass(frozen=True)
class Step:
    """The moment before a commit."""

    commit: Commit
    targets: list[str]
    """The text files that the commit modifies: two or more."""
    present: list[str]
    earlier: Sequence[Commit]


@dataclass(frozen=True)
class Project:
    binary: Path
    root: Path

    def recall(self, prompt: str, session: str = "") -> tuple[list[str], list[str]]:
        """The block's matching files, and its connected ones."""
        fields = {"prompt": prompt, "session_id": session}
        block = hook(self.binary, self.root, "prompt-submit", fields, ASKING).stdout
        block = FENCED.sub("", block).partition("\n## ")[0]
        matches, _, connected = block.partition("\nConnected to it")
        listed = re.compile(r"(?m)^- (.+?)(?:: |$)")
        return listed.findall(matches), listed.findall(connected)

    def connected(self, file: str) -> list[str]:
        return self.recall(f"fix ./{file}")[1]

    def next(self, file: str) -> list[str]:
        answer = timed([self.binary, "next", "--json", "--", ".", file], self.root).stdout
        return [step["to_node"] for step in json.loads(answer)["next"]]

    def touch(self, action: str, files: Sequence[str], session: str) -> None:
        fields = {"session_id": session, "tool_input": {"file_paths": files}}
        hook(self.binary, self.root, action, fields)


class Replay:
    def __init__(self, context: Context) -> None:
        self.binary, work = context.binary, context.scratch("replay")
        self.history, self.sessions, self.plain = self.projects = [
            Project(context.binary, work / name) for name in ("history", "sessions", "plain")
        ]
        git(work, "clone", "--quiet", "--shared", str(context.repository), "history")
        for name in ("sessions", "plain"):
            git(work, "init", "--quiet", name)
            objects = git(self.history.root, "rev-parse", "--absolute-git-dir").strip()
            (work / name / ".git/objects/info/alternates").write_text(f"{objects}/objects\n")
        self.commits = commits(self.history.root)

    def steps(self) -> Iterator[Step]:
        with ExitStack() as held:
            for project in self.projects:
                timed([self.binary, "build"], project.root)
                held.enter_context(without_refresh(project.root))
            for number, commit in enumerate(self.commits):
                if len(commit.modified) > 1 and len(commit.files) <= MAX_FILES:
                    present = self.check_out(f"{commit.id}^")
                    targets = [file for file in commit.modified if file in present]
                    if len(targets) > 1:
                        yield Step(commit, targets, present, self.commits[:number])
                # A commit does not say in which order its files were edited.
                edits = random.Random(commit.id).sample(commit.files, len(commit.files))
                if 0 < len(edits) <= MAX_FILES:
                    self.sessions.touch("edit-activity", edits, commit.id)

    def check_out(self, revision: str) -> list[str]:
        """Brings the projects to `revision`, and gives its text files."""
        git(self.history.root, "checkout", "--quiet", "--force", "--detach", revision)
        for project in self.sessions, self.plain:
            git(project.root, "read-tree", "--reset", "-u", revision)
        for project in self.projects:
            timed([self.binary, "build"], project.root)
        listing = git(self.history.root, "ls-files", "--eol", "-z").split("\0")[:-1]
        return [row.partition("\t")[2] for row in listing if not row.startswith(("i/-", "i/ "))]


def run(context: Context) -> Report:
    replay = Replay(context)
    found: dict[str, list[Scores]] = defaultdict(list)
    for step in replay.steps():
        chance = random.Random(step.commit.id)
        seeds = chance.sample(step.targets, min(SEEDS_PER_COMMIT, len(step.targets)))
        found["foreseen"].append(mean([foresee(replay, step, seed) for seed in seeds]))
        found["after_the_commit_before"].append(rank_by_subject(replay, step))
        found["after_one_of_its_files"].append(rank_the_rest(replay, step, seeds[0]))
    foreseen = found.pop("foreseen", None)
    if not foreseen:
        raise SystemExit(f"no commit of {context.repository} changes several existing files")
    learned = [name for name in foreseen[0] if name.startswith(("connected", "next"))]
    return {
        "commits": len(replay.commits),
        "commits_of_several_files": len(foreseen),
        "foreseen_percent": percent(mean(foreseen)),
        "lead_over_baselines": {
            name: {other: lead(foreseen, name, other) for other in BASELINES} for name in learned
        },
        "ranking_by_subject": {name: ranking(rows) for name, rows in found.items()},
    }


def foresee(replay: Replay, step: Step, seed: str) -> Scores:
    """The share of the commit's other files that each method names, given one of them."""
    others = [file for file in step.present if file != seed]
    changes = Counter(file for commit in step.earlier for file in commit.files)
    guesses = {
        "same_folder": namesakes(seed, others),
        "import_graph": replay.plain.connected(seed),
        "most_changed": sorted(others, key=lambda file: -changes[file]),
        "connected_from_history": replay.history.connected(seed),
        "connected_from_sessions": replay.sessions.connected(seed),
        "next_from_history": replay.history.next(seed),
        "next_from_sessions": replay.sessions.next(seed),
    }
    wanted = set(step.targets) - {seed}
    return {
        name: len(wanted.intersection(files[:GUESSES])) / min(GUESSES, len(wanted))
        for name, files in guesses.items()
    }


def namesakes(seed: str, files: Sequence[str]) -> list[str]:
    """The files of its folder, the most alike in name first, which finds tests and headers."""
    siblings = [it for it in files if PurePosixPath(it).parent == PurePosixPath(seed).parent]
    return sorted(siblings, key=lambda file: -SequenceMatcher(None, seed, file).ratio())


def rank_by_subject(replay: Replay, step: Step) -> Scores:
    """A session that has read a file of the commit before is asked for this one."""
    before = step.earlier[-1].files if step.earlier else []
    touched = random.Random(step.commit.id).sample(before, min(1, len(before)))
    rankings = rank(replay, step.commit.subject, touched, f"{step.commit.id}-before")
    return {name: reciprocal_rank(files, step.targets) for name, files in rankings.items()}


def rank_the_rest(replay: Replay, step: Step, seed: str) -> Scores:
    """A session that has read one of the commit's files is asked for the others."""
    rankings = rank(replay, step.commit.subject, [seed], f"{step.commit.id}-within")
    return {
        name: reciprocal_rank([file for file in files if file != seed], step.targets)
        for name, files in rankings.items()
    }


def rank(replay: Replay, prompt: str, touched: list[str], session: str) -> dict[str, list[str]]:
    """At most one file is `touched`, so that no project learns a transition from it."""
    for project in (replay.plain, replay.history) if touched else ():
        project.touch("compress-read", touched, session)
    return {
        "neither": replay.plain.recall(prompt)[0],
        "learned": replay.history.recall(prompt)[0],
        "recent": replay.plain.recall(prompt, session)[0],
        "both": replay.history.recall(prompt, session)[0],
    }


def reciprocal_rank(files: Sequence[str], targets: Sequence[str]) -> float:
    return next((1 / place for place, file in enumerate(files, 1) if file in targets), 0.0)


def ranking(rows: Sequence[Scores]) -> Report:
    gains = {name: lead(rows, name, "neither") for name in rows[0] if name != "neither"}
    return {"prompts": len(rows), "mean_reciprocal_rank": percent(mean(rows)), "gain": gains}


def lead(rows: Sequence[Scores], name: str, other: str) -> str:
    """In points, with a 95% interval that takes the commits to be independent."""
    gaps = [100 * (row[name] - row[other]) for row in rows]
    margin = 1.96 * statistics.stdev(gaps) / len(gaps) ** 0.5 if len(gaps) > 1 else 100
    return f"{statistics.mean(gaps):+.1f} +/- {margin:.1f}"


def mean(rows: Sequence[Scores]) -> Scores:
    return {name: statistics.mean(row[name] for row in rows) for name in rows[0]}


def percent(scores: Scores) -> Scores:
    return {name: round(100 * score, 1) for name, score in scores.items()}


def commits(repository: Path) -> list[Commit]:
    """Those with one parent, oldest first."""
    selection = ["--min-parents=1", "--max-parents=1", f"--max-count={MAX_COMMITS}"]
    shape = ["--reverse", "--date-order", "--format=%x01%H %s", "--name-status", "-M", "-z"]
    found = []
    for entry in git(repository, "log", *selection, *shape).split("\x01")[1:]:
        header, *fields = entry.removesuffix("\0").split("\0")
        files: dict[str, list[str]] = defaultdict(list)
        rest = iter(fields)
        for status in map(str.strip, rest):
            files[status] += [next(rest) for _ in range(2 if status.startswith("R") else 1)]
        commit, _, subject = header.partition(" ")
        found.append(Commit(commit, subject, sorted(files["A"] + files["M"]), files["M"]))
    return found


def git(folder: Path, *arguments: str) -> str:
    return timed(["git", *arguments], folder, env=PLAIN_GIT).stdout
