"""Session start and a search with 2,000 stored sessions, beside a fresh project and a prompt.

All of them go through the real hooks within minutes. A second project gets the same records with
their times spread over 90 days.
"""

import json
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench import cases
from bench.aging import CORPUS, DAY, User, forget_edits
from bench.harness import Context, Event, Report, hook, percentile, timed, without_refresh

SESSIONS = 2000
DAYS = 89
PROMPTS, EDITS = 6, 5
ROUNDS = 200
MAX_START_RATIO, MAX_SEARCH_RATIO = 1.3, 2.0


def run(context: Context) -> Report:
    work, source = context.scratch("sessions"), cases.release(context, CORPUS)
    names = ("fresh", "in_one_day", "over_90_days")
    fresh, crowded, spread = projects = [Path(shutil.copytree(source, work / it)) for it in names]
    for project in projects:
        timed([context.binary, "build"], project)
    user = User(source)
    with without_refresh(fresh), without_refresh(crowded), without_refresh(spread):
        (spread / ".neuralmind/recaps").mkdir()
        for number in range(SESSIONS):
            play(context.binary, crowded, f"past-{number}", session(user))
            copy_back_in_time(crowded, spread, f"past-{number}", DAYS * (1 - number / SESSIONS))
        # This digests what is over a day old, as the sessions since then would have.
        for project in crowded, spread:
            timed([context.binary, "_refresh", project], project)
        times = measure(context.binary, projects, user)
    return {
        "start_in_a_fresh_project_ms": percentile(times[fresh, "start"], 0.5),
        **{it.name: figures(context.binary, it, fresh, times) for it in (crowded, spread)},
    }


def session(user: User) -> Iterator[Event]:
    files = user.choose_files(PROMPTS)
    yield "session-start", {"source": "startup"}
    for file in files:
        yield "prompt-submit", {"prompt": user.ask_about(file)}
    yield "edit-activity", {"tool_input": {"file_paths": files[:EDITS]}}
    answer = " ".join(f"I checked {user.ask_about(file)}." for file in files)
    yield "stop", {"last_assistant_message": answer}


def play(binary: Path, project: Path, name: str, events: Iterator[Event]) -> list[float]:
    runs = [hook(binary, project, action, {"session_id": name, **it}) for action, it in events]
    forget_edits(project)
    return [run.millis for run in runs]


def copy_back_in_time(source: Path, target: Path, name: str, days: float) -> None:
    record, then = f".neuralmind/recaps/{name}.jsonl", time.time() - days * DAY
    lines = [json.loads(line) | {"ts": then} for line in (source / record).read_text().splitlines()]
    (target / record).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    os.utime(target / record, (then, then))


def measure(binary: Path, projects: list[Path], user: User) -> dict[tuple[Path, str], list[float]]:
    """The projects take turns, so that a busy machine slows all alike."""
    times = defaultdict(list)
    for number in range(ROUNDS):
        events = list(session(user))
        question = user.ask_about(user.choose_files(1)[0])
        for project in projects[number % 3 :] + projects[: number % 3]:
            start, prompt, *_ = play(binary, project, f"present-{number}", iter(events))
            times[project, "start"].append(start)
            times[project, "prompt"].append(prompt)
            times[project, "search"].append(timed([binary, "sessions", question], project).millis)
        for folder in "recaps", "sessions", "log", "synapses":
            shutil.rmtree(projects[0] / ".neuralmind" / folder, ignore_errors=True)
        if number % 5 == 0:
            for project in projects:
                timed([binary, "_refresh", project], project)
    return times


def figures(
    binary: Path, project: Path, fresh: Path, times: dict[tuple[Path, str], list[float]]
) -> Report:
    # A hook exits 0 whatever happens: make sure that these did their work.
    stored = json.loads(timed([binary, "sessions", "--json"], project).stdout)["total"]
    if stored != SESSIONS + ROUNDS or any(project.glob(".neuralmind/hook-failures.*")):
        raise RuntimeError(f"{stored} sessions are stored; run `neuralmind doctor {project}`")
    start, prompt, search = (
        percentile(times[project, it], 0.5) for it in ("start", "prompt", "search")
    )
    start_ratio = start / percentile(times[fresh, "start"], 0.5)
    digests = sum(it.stat().st_size for it in project.glob(".neuralmind/digests/*"))
    return {
        "start_ms": start,
        "start_ratio": round(start_ratio, 2),
        "prompt_ms": prompt,
        "search_ms": search,
        "search_ratio": round(search / prompt, 2),
        "megabytes_of_digests": round(digests / 1e6, 1),
        "within_the_limits": start_ratio <= MAX_START_RATIO and search < MAX_SEARCH_RATIO * prompt,
    }
