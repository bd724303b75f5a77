"""The tools that recall is measured beside: the Python NeuralMind, and a ranked ripgrep search."""

import math
import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path

from bench import cases
from bench.harness import Context, Run, hook, timed

MAX_SEARCHED_WORDS = 30


class PythonNeuralMind:
    """It needs NEURALMIND_ONNX_MODEL_DIR. Its builds take minutes, so they are kept."""

    def __init__(self, context: Context, binary: Path) -> None:
        self.context, self.binary, self.folder = context, binary, context.work / "peer"
        (self.folder / "home").mkdir(parents=True, exist_ok=True)
        self.projects: dict[str, Path] = {}
        self.env = {"HOME": str(self.folder / "home")}

    def build(self, spec: str) -> tuple[Path, float]:
        """A built copy of a corpus, and the seconds that its cold build took."""
        project = cases.copy(self.context, spec, self.folder)
        record = project.with_name(f"{project.name}.seconds")
        if not record.exists():
            shutil.rmtree(project / ".neuralmind", ignore_errors=True)
            run = timed([self.binary, "build", project], project, env=self.env)
            record.write_text(str(run.millis / 1000))
        return project, float(record.read_text())

    def ask(self, case: cases.Case, learn: bool = False) -> Run:
        fields = {"session_id": case.id, "prompt": case.prompt}
        env = self.env | ({} if learn else {"NEURALMIND_NO_LEARN": "1"})
        if case.corpus not in self.projects:
            self.projects[case.corpus] = self.build(case.corpus)[0]
        return hook(self.binary, self.projects[case.corpus], "prompt-submit", fields, env)


def ripgrep(project: Path, prompt: str) -> tuple[list[str], float]:
    """Files by the rarity of the prompt's words that they hold, and the search's time alone."""
    words = list(dict.fromkeys(re.findall(r"\w{4,}", prompt.lower())))[:MAX_SEARCHED_WORDS]
    patterns = [f"--regexp={word}" for word in words]
    run = timed(["rg", "-ioFN", "--null", "--no-heading", *patterns, "."], project)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for line in run.stdout.splitlines():
        path, _, word = line.partition("\0")
        counts[word.lower()][path.removeprefix("./")] += 1
    files = len({path for holders in counts.values() for path in holders})
    scores: dict[str, float] = defaultdict(float)
    for holders in counts.values():
        for path, count in holders.items():
            scores[path] += math.log(1 + files / len(holders)) * count / (count + 1.2)
    return sorted(scores, key=lambda path: (-scores[path], path)), run.millis
