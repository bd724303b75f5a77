"""Uses the programs installed in a folder as a new user would, with nothing else on PATH."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = "def retry_upload(attempts):\n    return 2**attempts\n"
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "smoke", "version": "1"},
    },
}


def check(programs: Path, home: Path) -> None:
    project = home / "project"
    project.mkdir()
    (project / "uploader.py").write_text(SOURCE)
    environment = {"PATH": str(programs), "HOME": str(home), "USERPROFILE": str(home)}
    # Windows cannot start a program without this.
    environment["SYSTEMROOT"] = os.environ.get("SYSTEMROOT", "")

    def expect(wanted: str, program: str, *args: str, stdin: object = None) -> None:
        output = subprocess.check_output(
            [programs / program, *args],
            input=json.dumps(stdin) + "\n",
            cwd=project,
            env=environment,
            encoding="utf-8",
            timeout=60,
        )
        if wanted not in output:
            sys.exit(f"`{program} {' '.join(args)}` did not print {wanted!r}:\n{output}")

    question = "where is retry_upload defined"
    prompt = {"session_id": "smoke", "cwd": str(project), "prompt": question}
    expect('"files"', "neuralmind", "build", "--json")
    expect("return 2**attempts", "neuralmind", "query", question)
    expect("uploader.py", "neuralmind", "_hook", "prompt-submit", stdin=prompt)
    expect("serverInfo", "neuralmind-mcp", stdin=INITIALIZE)
    expect(".wasm", "neuralmind", "component", "export", "component")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        check(Path(sys.argv[1]).resolve(), Path(folder))
    print("The installed programs work.")
