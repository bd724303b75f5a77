"""Runs the real Claude Code and the real Hermes in a project, against the stand-in model.

turn = hermes.ask("fix it", calls=[call("read_file", path="src/app.py")])
assert "associative recall" in turn.first_request
hermes.ask("and now?", resume=turn)
"""

import json
import os
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from harness import HOOK_TIMEOUT_SECONDS, REPOSITORY

TOOLS = Path(os.environ.get("NEURALMIND_TEST_TOOLS", REPOSITORY / ".tools")).resolve()
TIMEOUT_SECONDS = 300


def jco(folder, *args):
    """Runs jco, the component tool, in `folder`."""
    subprocess.run([TOOLS / "node/node_modules/.bin/jco", *args], cwd=folder, check=True)


def call(tool, /, **arguments):
    """A tool call for the model to make."""
    return {"name": tool, "input": arguments}


def text_of(value):
    """Every string in a JSON value, a line each."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    return value if isinstance(value, str) else ""


def lengthen_timeouts(file):
    """Makes Claude Code wait as long as the tests do for the hooks in a JSON file."""
    longer = f'"timeout": {HOOK_TIMEOUT_SECONDS}'
    file.write_text(re.sub(r'"timeout": *\d+', longer, file.read_text()))


@dataclass
class Turn:
    session: str
    requests: list
    """The bodies that the model got, without the agent's side requests, such as for a title."""

    @property
    def first_request(self):
        """The text of the conversation, as the model first saw it in this turn."""
        return text_of(self.requests[0]["messages"])

    @property
    def last_request(self):
        """The same at the turn's end, with the tools' results."""
        return text_of(self.requests[-1]["messages"])


class Agent:
    program: Path

    def __init__(self, project, model):
        assert self.program.exists(), f"{self.program} is missing: run tests/run"
        self.project = project
        self.model = model

    def environment(self, **extra):
        """The project's clean environment, with this agent on PATH and set up."""
        base = self.project.environment(**self._variables())
        base["PATH"] = f"{self.program.parent}{os.pathsep}{base['PATH']}"
        return base | {name: str(value) for name, value in extra.items()}

    def run(self, *args, code=0, env=None, cwd=None):
        """Runs the agent's own command, and checks its exit code unless `code` is None."""
        done = subprocess.run(
            [self.program, *args],
            stdin=subprocess.DEVNULL,
            cwd=cwd or self.project.root,
            env=self.environment(**(env or {})),
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    def neuralmind(self, *args, env=None, **options):
        """Runs `neuralmind ARGS` as a user who has this agent."""
        return self.project.run(*args, env=self.environment(**(env or {})), **options)

    def ask(self, prompt, *, calls=(), answer="done", resume=None, flags=(), **options):
        """One turn, in which the model makes `calls` in order and then says `answer`."""
        script = {"when": prompt.splitlines()[0], "calls": list(calls), "text": answer}
        self.model.turns.insert(0, script)
        seen = len(self.model.requests)
        flags = [*flags, "--resume", resume.session] if resume else flags
        session = self._converse(prompt, flags, options)
        return Turn(session, [body for body in self.model.requests[seen:] if body.get("tools")])


class Claude(Agent):
    program = TOOLS / "node/node_modules/.bin/claude"

    @property
    def home(self):
        return self.project.home / ".claude"

    def _variables(self):
        return {
            "CLAUDE_CONFIG_DIR": self.home,
            "CLAUDE_CODE_TMPDIR": self.project.home,
            "XDG_RUNTIME_DIR": self.project.home,
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1,
            "DISABLE_AUTOUPDATER": 1,
            "DISABLE_TELEMETRY": 1,
            "MCP_TIMEOUT": TIMEOUT_SECONDS * 1000,
        }

    def _converse(self, prompt, flags, options):
        for folder in [self.home, self.project.root / ".claude"]:
            for file in folder.glob("settings*.json"):
                lengthen_timeouts(file)
        mode = ["--permission-mode", "acceptEdits", "--output-format", "json"]
        return json.loads(self.run("-p", prompt, *mode, *flags, **options).stdout)["session_id"]


class Hermes(Agent):
    """Comes with a home that is set up, with no plugin enabled, and that needs no network."""

    program = TOOLS / "venv/bin/hermes"

    def __init__(self, project, model):
        super().__init__(project, model)
        self.set_up(self.home)

    @property
    def home(self):
        return self.project.home / ".hermes"

    def set_up(self, home):
        """Makes `home` a working Hermes home; for a profile, pass `self.home / "profiles/NAME"`."""
        home.mkdir(parents=True, exist_ok=True)
        (home / "config.yaml").write_text(
            "model:\n"
            "  provider: custom\n"
            "  default: standin\n"
            f"  base_url: {self.model.url}/v1\n"
            "  api_key: dummy\n"
            "  context_length: 200000\n"
            "lsp: {enabled: false}\n"
            "agent: {verify_on_stop: false}\n"
            "security: {tirith_enabled: false, allow_lazy_installs: false}\n"
            "model_catalog: {enabled: false}\n"
        )
        # A fresh cache keeps the update check off the network.
        checked = {"ts": time.time(), "behind": 0, "rev": None, "ver": "0.19.0"}
        (home / ".update_check").write_text(json.dumps(checked))

    def _variables(self):
        return {"HERMES_HOME": self.home}

    def _converse(self, prompt, flags, options):
        done = self.run("chat", "-Q", "-q", prompt, *flags, **options)
        return re.search(r"^session_id: (\S+)", done.stderr, re.MULTILINE)[1]


class HermesDesktop(Hermes):
    """The backend of Hermes's desktop app, whose sessions each have a directory of their own."""

    def _converse(self, prompt, flags, options):
        # Whatever else it would fetch as it starts ends at the stand-in.
        offline = {"HTTP_PROXY": self.model.url, "HTTPS_PROXY": self.model.url}
        with subprocess.Popen(
            [self.program.with_name("python"), "-m", "tui_gateway.entry"],
            cwd=options["cwd"],
            env=self.environment(**offline, NO_PROXY="127.0.0.1"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as backend:
            watchdog = threading.Timer(TIMEOUT_SECONDS, backend.kill)
            watchdog.start()
            messages = map(json.loads, backend.stdout)

            def request(method, **params):
                body = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
                print(json.dumps(body), file=backend.stdin, flush=True)

            try:
                request("session.create", cwd=str(self.project.root), source="desktop")
                session = next(it["result"]["session_id"] for it in messages if "id" in it)
                request("prompt.submit", session_id=session, text=prompt)
                events = (it.get("params", {}).get("type") for it in messages)
                assert "message.complete" in events
            finally:
                watchdog.cancel()
                backend.terminate()
        return session
