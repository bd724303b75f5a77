"""Runs the neuralmind component in Python. See docs/embedding.md.

usage: embed.py COMPONENT PROJECT index FILE...
       embed.py COMPONENT PROJECT recall MESSAGE
       embed.py COMPONENT PROJECT record SESSION MESSAGE [EDITED_FILE...]
       embed.py COMPONENT PROJECT recap
       embed.py COMPONENT PROJECT redact TEXT
"""

import contextlib
import hashlib
import sys
import time
from pathlib import Path
from typing import Any

from wasmtime import Config, Engine, Store, WasiConfig
from wasmtime.component import Component, Linker, Record, Variant


def record(**fields: Any) -> Record:
    """A WIT record. Its field names have dashes where Python's have underscores."""
    value = Record()
    vars(value).update({name.replace("_", "-"): field for name, field in fields.items()})
    return value


def request(session: str) -> Record:
    settings = record(
        features={"recap", "recall", "excerpt", "decisions", "lessons", "learn", "link-edits"},
        min_similarity=0.35,
        max_chars=9500,
        recap_max_age_days=14.0,
        shared_senders=None,
    )
    who = record(id=session, sender=None, branch=None)
    return record(session=who, now=time.time(), settings=settings)


class Memory:
    """One project's memory. The component sees its `.neuralmind/` and nothing else."""

    def __init__(self, component: Path, project: Path) -> None:
        self.project = project.resolve()
        state = self.project / ".neuralmind"
        if state.is_symlink():
            raise RuntimeError(f"{state} is a link")
        state.mkdir(mode=0o700, exist_ok=True)
        # It will hold prompts, which must not be committed.
        with contextlib.suppress(FileExistsError), (state / ".gitignore").open("x") as rules:
            rules.write("*\n")
        wasi = WasiConfig()
        wasi.preopen_dir(str(state), "/")
        config = Config()
        # Compiling the component takes seconds, so Wasmtime keeps the result in the user's cache.
        config.cache = True
        engine = Engine(config)
        self.store = Store(engine)
        self.store.set_wasi(wasi)
        linker = Linker(engine)
        linker.add_wasip2()
        self.instance = linker.instantiate(self.store, Component.from_file(engine, component))

    def call(self, interface: str, name: str, *args: Any) -> Any:
        """Calls a WIT function, and raises the error of one that returns a result."""
        exports = self.instance.get_export_index(self.store, f"neuralmind:memory/{interface}@0.1.0")
        index = self.instance.get_export_index(self.store, name, exports)
        function = index and self.instance.get_func(self.store, index)
        if not function:
            raise RuntimeError(f"the component has no {interface}.{name}")
        value = function(self.store, *args)
        function.post_return(self.store)
        # A result comes bare where its two cases differ in type; the error is always a Variant.
        if isinstance(value, Variant) and value.tag != "ok":
            raise RuntimeError(f"{interface}.{name} failed: {value}")
        return value.payload if isinstance(value, Variant) else value

    def read(self, path: str) -> str | None:
        """A file of the project. The paths that the component names are checked, not trusted."""
        file = (self.project / path).resolve()
        is_inside = file.is_relative_to(self.project) and file.is_file()
        return file.read_text(encoding="utf-8-sig", errors="replace") if is_inside else None

    def index(self, *paths: str) -> str:
        documents, files = [], []
        for path in sorted(set(paths)):
            if (text := self.read(path)) is None:
                raise RuntimeError(f"{path} is not a file of the project")
            content = text.encode()
            digest = int.from_bytes(hashlib.sha256(content).digest()[:8], "little")
            # With no outline, a document is searched as plain text.
            documents.append(record(path=path, text=text, digest=digest, outline=None))
            size = len(content)
            files.append(record(path=path, size=size, modified=0, digest=digest, skipped=None))
        batch = self.call("index", "add", documents)
        summary = self.call("index", "commit", [batch], files, time.time())
        return f"Indexed {summary.files} files."

    def recall(self, message: str, session: str = "") -> str:
        """The context for a prompt. An empty session records nothing."""
        unchanged = record(documents=[], removed=[])
        ranking = self.call("recall", "rank", request(session), message, unchanged, 8, [])
        texts = {file.path: self.read(file.path) for file in ranking.matches + ranking.connected}
        sources = [record(path=path, text=text) for path, text in texts.items() if text is not None]
        return self.turn("prompt", session, message, ranking, sources)

    def record(self, session: str, message: str, *edited: str) -> str:
        context = self.recall(message, session)
        for path in edited:
            self.turn("observe", session, Variant("edit", path))
        return context

    def recap(self) -> str:
        return self.turn("start", "", "fresh")

    def redact(self, text: str) -> str:
        return str(self.call("redact", "text", text).text)

    def turn(self, event: str, session: str, *args: Any) -> str:
        reply = self.call("turn", event, request(session), *args)
        for fault in reply.faults:
            print(f"left out: {fault}", file=sys.stderr)
        return str(reply.text)


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[3] not in {"index", "recall", "record", "recap", "redact"}:
        sys.exit(__doc__)
    component, project, command, *arguments = sys.argv[1:]
    print(getattr(Memory(Path(component), Path(project)), command)(*arguments))
