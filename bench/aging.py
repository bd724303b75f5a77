"""Hook latency after a year of use, beside that of a fresh project.

The year goes through the real hooks in a few minutes. Files are dated back, so that old sessions
are pruned, but no link has time to fade: the project ends with more than a real year would leave.
"""

import json
import os
import random
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench import cases
from bench.harness import Context, Event, Report, hook, percentile, timed, without_refresh

CORPUS = "pypi:django==3.2"
SESSIONS = 1000
DAY = 86_400
PROMPTS, READS, EDITS = 4, 70, 25
"""With its start, a session is 100 events."""
SESSIONS_PER_DAY = SESSIONS / 365
ROUNDS = 300
ROUNDS_PER_REFRESH = 5
"""In use, every edit starts one, which folds the log of links once that has grown."""
MAX_RATIO = 1.3


def run(context: Context) -> Report:
    work = context.scratch("aging")
    source = cases.release(context, CORPUS)
    fresh, aged = projects = [Path(shutil.copytree(source, work / it)) for it in ("fresh", "aged")]
    for project in projects:
        timed([context.binary, "build"], project)
    user = User(source)
    with without_refresh(fresh), without_refresh(aged):
        live_a_year(context.binary, aged, user)
        times = measure(context.binary, fresh, aged, user)

    # A hook exits 0 whatever happens: make sure that these did their work.
    stats = json.loads(timed([context.binary, "stats", "--json"], aged).stdout)
    if any(work.glob("*/.neuralmind/hook-failures.*")) or not stats["synapses"]["edges"]:
        raise RuntimeError(f"the hooks failed; run `neuralmind doctor {aged}`")
    hooks = {action: compare(pairs) for action, pairs in times.items()}
    stored = [it for it in (aged / ".neuralmind").rglob("*") if "index" not in it.parts[-2:]]
    return {
        "events": SESSIONS * (1 + PROMPTS + READS + EDITS),
        "links": stats["synapses"]["edges"],
        "transitions": stats["synapses"]["transitions"],
        "megabytes_beside_the_index": round(sum(it.stat().st_size for it in stored) / 1e6, 1),
        "hooks": hooks,
        "within_the_limit": all(figures["ratio"] <= MAX_RATIO for figures in hooks.values()),
    }


class User:
    """Works on neighbouring files and a few distant ones, and has favourites."""

    def __init__(self, source: Path) -> None:
        self.chance, self.source = random.Random(0), source
        files = sorted(it for it in source.rglob("*.py") if it.stat().st_size > 1000)
        self.files = [file.relative_to(source).as_posix() for file in files]
        self.popularity = [1 / self.chance.uniform(1, 100) for _ in files]

    def choose_files(self, number: int) -> list[str]:
        [centre] = self.chance.choices(range(len(self.files)), self.popularity)
        near = self.files[max(0, centre - 6) : centre + 6]
        far = self.chance.choices(self.files, self.popularity, k=6)
        return self.chance.choices(near + far, k=number)

    def ask_about(self, file: str) -> str:
        names = re.findall(r"(?:def|class) (\w+)", (self.source / file).read_text("utf-8"))
        return f"why does {self.chance.choice(names or [file])} fail on empty input"

    def session(self) -> Iterator[Event]:
        """A hook takes many files in one call, which saves starting a process for each."""
        files = self.choose_files(READS + EDITS)
        yield "session-start", {"source": "startup"}
        for file in files[:PROMPTS]:
            yield "prompt-submit", {"prompt": self.ask_about(file)}
        yield "compress-read", {"tool_input": {"file_paths": files[:READS]}}
        yield "edit-activity", {"tool_input": {"file_paths": files[READS:]}}

    def short_session(self) -> Iterator[Event]:
        first, second = self.choose_files(2)
        yield "session-start", {"source": "startup"}
        yield "compress-read", {"tool_input": {"file_path": first}}
        yield "prompt-submit", {"prompt": self.ask_about(first)}
        yield "stale-guard", {"tool_input": {"file_path": second}}
        yield "edit-activity", {"tool_input": {"file_path": second}}


def live_a_year(binary: Path, project: Path, user: User) -> None:
    for number in range(1, SESSIONS + 1):
        for action, fields in user.session():
            hook(binary, project, action, {"session_id": f"past-{number}", **fields})
        pass_time(project, DAY / SESSIONS_PER_DAY)
        forget_edits(project)
        # In place of the refreshes that the hooks would have started.
        if number % round(7 * SESSIONS_PER_DAY) == 0 or number == SESSIONS:
            timed([binary, "build"], project)


def pass_time(project: Path, seconds: float) -> None:
    for folder in "recaps", "sessions", "log":
        for file in (project / ".neuralmind" / folder).iterdir():
            os.utime(file, (time.time(), file.stat().st_mtime - seconds))


def forget_edits(project: Path) -> None:
    """No file really changed, as the refresh after each edit would have found."""
    (project / ".neuralmind/edited").unlink(missing_ok=True)


def measure(
    binary: Path, fresh: Path, aged: Path, user: User
) -> dict[str, list[tuple[float, float]]]:
    """The projects take turns, so that a busy machine slows both alike."""
    times = defaultdict(list)
    for number in range(ROUNDS):
        for action, fields in user.short_session():
            fields["session_id"] = f"present-{number}"
            order = (fresh, aged) if number % 2 else (aged, fresh)
            took = {project: hook(binary, project, action, fields).millis for project in order}
            times[action].append((took[fresh], took[aged]))
        for folder in "recaps", "sessions", "log", "synapses":
            shutil.rmtree(fresh / ".neuralmind" / folder, ignore_errors=True)
        pass_time(aged, DAY / SESSIONS_PER_DAY)
        forget_edits(fresh)
        forget_edits(aged)
        if number % ROUNDS_PER_REFRESH == 0:
            for project in fresh, aged:
                timed([binary, "build"], project)
    return times


def compare(pairs: list[tuple[float, float]]) -> dict[str, float]:
    fresh, aged = (percentile(times, 0.5) for times in zip(*pairs, strict=True))
    return {"fresh_median_ms": fresh, "aged_median_ms": aged, "ratio": round(aged / fresh, 2)}
