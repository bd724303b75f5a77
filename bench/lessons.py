"""`fleet recall` over 10,000 lessons, beside the prompt hook in the same project.

Lessons and prompts are drawn from the words of the repository's own files, at their real
frequencies, so common words have long posting lists and nearly every prompt fills its block.
"""

import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path

from bench.harness import Context, Report, hook, percentile, timed

LESSONS = 10_000
PROMPTS = 300


def run(context: Context, lessons: int = LESSONS, prompts: int = PROMPTS) -> Report:
    binary, work = context.binary, context.scratch("lessons")
    # A home of its own keeps the metric lines out of reflect's real files.
    env = {
        "HOME": str(work),
        "REFLECT_STATE_DIR": "",
        "REFLECT_METRICS_PATH": "",
        "NEURALMIND_PROJECT": "",
        "FLEET_MEMORY_BACKEND": "reflect",
    }
    bare, taught = work / "bare", work / "taught"
    for project in (bare, taught):
        subprocess.run(["git", "clone", "--quiet", context.repository, project], check=True)
        timed([binary, "build"], project, env=env)

    words, chance = _words(bare), random.Random(7)

    def phrase(length: int) -> str:
        return " ".join(chance.choices(words, k=length))

    entries = (
        {"title": phrase(7), "key_insight": phrase(15), "description": phrase(60)}
        for _ in range(lessons)
    )
    (work / "patterns.jsonl").write_text("\n".join(map(json.dumps, entries)))
    ingest = timed([binary, "fleet", "ingest", "--root", work], taught, env=env)
    timed([binary, "fleet", "install", taught], work, env=env)
    shim = [sys.executable, str(work / ".hermes/skills/reflect/shim/pre_llm_recall.py")]
    # Until files are two seconds old, the index does not trust their times.
    time.sleep(2.1)
    ids = [file.stem for file in taught.glob(".neuralmind/lessons/*.md")]
    for start in range(0, len(ids), 1_000):
        timed([binary, "lessons", "promote", *ids[start : start + 1_000]], taught, env=env)
    time.sleep(2.1)
    timed([binary, "build"], taught, env=env)

    times: dict[str, list[float]] = {}
    hits = 0
    # In turn, so that a busy moment on the machine slows them all alike.
    for number in range(prompts):
        fields = {"prompt": phrase(chance.randint(4, 20)), "session_id": f"s{number // 10}"}
        runs = {
            "prompt_hook": hook(binary, bare, "prompt-submit", fields, env),
            "prompt_hook_with_lessons": hook(binary, taught, "prompt-submit", fields, env),
            "fleet_recall": timed([binary, "fleet", "recall"], taught, json.dumps(fields), env),
            "fleet_recall_through_script": timed(shim, work, json.dumps(fields), env),
        }
        hits += runs["fleet_recall"].stdout.count("\n  source: ")
        for name, done in runs.items():
            times.setdefault(name, []).append(done.millis)

    p95 = {name: percentile(values, 0.95) for name, values in times.items()}
    return {
        "lessons": len(ids),
        "prompts": prompts,
        "hits_per_recall": round(hits / prompts, 2),
        "ingest_seconds": round(ingest.millis / 1000, 2),
        "index_bytes": (taught / ".neuralmind/lessons.index").stat().st_size,
        "p50_ms": {name: percentile(values, 0.5) for name, values in times.items()},
        "p95_ms": p95,
        "fleet_recall_p95_over_prompt_hook_p95": round(p95["fleet_recall"] / p95["prompt_hook"], 2),
    }


def _words(project: Path) -> list[str]:
    """Every word of the tracked files, as often as it occurs."""
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=project, text=True)
    files = [project / name for name in listing.split("\0") if not name.endswith("lock")]
    texts = (file.read_text(errors="ignore") for file in files if file.is_file())
    return [word for text in texts for word in re.findall(r"\b[a-z]{3,14}\b", text)]
