#!/usr/bin/env python3
# managed_by: neuralmind
# /// script
# dependencies = []
# ///
"""Hands a fleet hook's envelope to neuralmind, and exits 0 whatever happens.

`neuralmind fleet install` writes this file under both of the shims' names.
"""

import contextlib
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

SCRIPT = Path(__file__).resolve()
ACTIONS = {"pre_llm_recall": "recall", "post_llm_capture": "capture"}


def main() -> None:
    binary = json.loads(SCRIPT.with_name("neuralmind.json").read_bytes())["binary"]
    # PATH comes second, for a binary that has moved since the install.
    command = [shutil.which(binary) or "neuralmind", "fleet", ACTIONS[SCRIPT.stem]]
    subprocess.run([*command, "--home", str(SCRIPT.parents[3])], check=True)


def leave_breadcrumb(error: Exception) -> None:
    event = {
        "event": "error",
        "hook": SCRIPT.stem,
        "kind": type(error).__name__,
        "detail": f"{str(error)[:400]}; run `neuralmind fleet install` again",
        "ts": time.time(),
    }
    named = os.environ.get("REFLECT_STATE_DIR")
    for folder in (SCRIPT.parent, Path(named or "~/.reflect").expanduser()):
        with contextlib.suppress(OSError):
            if named:
                folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"last-event.{os.getpid()}.tmp"
            draft.write_text(json.dumps(event) + "\n")
            draft.replace(folder / "last-event.json")


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        with contextlib.suppress(Exception):
            leave_breadcrumb(error)
