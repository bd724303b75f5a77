"""Runs the benchmarks: `python -m bench [NAME...]`. docs/benchmarks.md has the method."""

import argparse
import importlib
import json
from pathlib import Path

from bench.harness import Context

BENCHMARKS = (
    "accuracy",
    "fit",
    "speed",
    "redaction",
    "replay",
    "aging",
    "sessions",
    "lessons",
    "rewind",
    "graph",
    "graph_cost",
)


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).expanduser().absolute()

    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--binary", type=path, default="target/release/neuralmind")
    parser.add_argument("--work", type=path, default="~/.cache/neuralmind-bench")
    parser.add_argument("--cases", type=path, help="the folder of recall cases")
    parser.add_argument("--clones", type=path, help="a folder of clones, each named OWNER+NAME")
    parser.add_argument("--source", type=path, nargs="+", default=[], help="folders of real code")
    parser.add_argument("--baseline", type=path, help="an earlier release's program")
    parser.add_argument("--peer", type=path, help="the Python NeuralMind's executable")
    parser.add_argument("--repository", type=path, default=".", help="the history to replay")
    parser.add_argument("--kernel", type=path, help="an unpacked Linux source tree")
    args = vars(parser.parse_args())
    names = args.pop("names") or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {min(unknown)}; choose from {', '.join(BENCHMARKS)}")
    for name in names:
        report = importlib.import_module(f"bench.{name}").run(Context(**args))
        print(json.dumps({name: report}, indent=2), flush=True)


if __name__ == "__main__":
    main()
