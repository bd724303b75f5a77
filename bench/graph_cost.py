"""Times a refresh and `impact` as a project grows, when its files and symbols share names.

GRAPH_COST_ROUNDS sets the runs behind each median, for a build that is too slow for the default.
"""

import json
import os
import statistics
from pathlib import Path

from bench.harness import Context, Report, timed

SIZES = (2_000, 20_000)
ROUNDS = 5

# Each unit imports the one before it, so true answers are the same size in every project.
UNIT = {
    "apps/app{n}/__init__.py": "from .models import Item\n",
    "apps/app{n}/models.py": """\
class Item:
    def save(self):
        return self


def load():
    return Item()


def only_in_app{n}():
    return load()
""",
    "apps/app{n}/views.py": """\
from apps.app{before}.models import load

from . import models
from .models import Item, only_in_app{n}


def render(item: Item):
    item.save()
    return load(), models.load(), only_in_app{n}()
""",
    "web/part{n}/types.ts": """\
export interface Options {{
  name: string;
}}

export function parse(name: string): Options {{
  return {{ name }};
}}
""",
    "web/part{n}/index.ts": """\
import {{ parse }} from "@/part{before}/types";
import type {{ Options }} from "./types";

export function create(name: string): Options {{
  return parse(name);
}}
""",
}
TSCONFIG = {"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["web/*"]}}}
TARGETS = {
    "python_file": "apps/app7/models.py",
    "python_shared_name": "apps/app7/models.py:load",
    "typescript_file": "web/part7/types.ts",
    "typescript_shared_name": "web/part7/types.ts:parse",
    "unique_name": "only_in_app7",
}


def run(context: Context) -> Report:
    rounds = int(os.environ.get("GRAPH_COST_ROUNDS", ROUNDS))
    measured = {size: measure(context, size, rounds) for size in SIZES}
    (small, _), (large, _) = measured.values()
    return {
        **{f"{size}_files_ms": millis for size, (millis, _) in measured.items()},
        "growth": {name: round(large[name] / small[name], 1) for name in small},
        # A fast answer that lists nothing would prove nothing.
        **{f"{size}_files_listed": listed for size, (_, listed) in measured.items()},
    }


def measure(context: Context, size: int, rounds: int) -> tuple[dict[str, float], dict[str, int]]:
    """Median milliseconds, and how many dependents each question lists."""
    project = context.scratch(f"graph-cost/{size}")
    generate(project, size // len(UNIT))
    times = {"first_build": [timed([context.binary, "build"], project).millis]}
    times["refresh"] = [refresh(context, project, nth) for nth in range(rounds)]
    listed = {}
    for name, target in TARGETS.items():
        runs = [timed([context.binary, "impact", target, "--json"], project) for _ in range(rounds)]
        times[f"impact_{name}"] = [it.millis for it in runs]
        listed[name] = len(json.loads(runs[0].stdout)["dependents"])
    return {name: round(statistics.median(it), 1) for name, it in times.items()}, listed


def generate(project: Path, units: int) -> None:
    files = {"tsconfig.json": json.dumps(TSCONFIG), "apps/__init__.py": ""}
    for n in range(units):
        for path, text in UNIT.items():
            files[path.format(n=n)] = text.format(n=n, before=(n - 1) % units)
    for path, text in files.items():
        file = project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        # A file as new as the index is read again, which would make the first refresh a full one.
        earlier = file.stat().st_mtime - 3600
        os.utime(file, (earlier, earlier))


def refresh(context: Context, project: Path, nth: int) -> float:
    with (project / "apps/app3/views.py").open("a") as file:
        file.write(f"\n\ndef added{nth}():\n    return load()\n")
    return timed([context.binary, "build"], project).millis
