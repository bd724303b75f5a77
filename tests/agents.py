"""Runs the real agents in a project, against the stand-in model.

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
from standin_model import history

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


def lengthen_timeouts(file, per_second=1):
    """Makes an agent wait as long as the tests do for the hooks in a JSON file."""
    longer = f'"timeout": {HOOK_TIMEOUT_SECONDS * per_second}'
    file.write_text(re.sub(r'"timeout": *\d+', longer, file.read_text()))


@dataclass
class Turn:
    session: str
    requests: list
    """The bodies that the model got, without the agent's side requests, such as for a title."""

    @property
    def first_request(self):
        """The text of the conversation, as the model first saw it in this turn."""
        return text_of(history(self.requests[0]))

    @property
    def last_request(self):
        """The same at the turn's end, with the tools' results."""
        return text_of(history(self.requests[-1]))


class Agent:
    program: Path
    resuming = "--resume"

    def __init__(self, project, model):
        assert self.program.exists(), f"{self.program} is missing: run tests/run"
        self.project = project
        self.model = model
        # In npm's own folder, `init` and `doctor` would find every agent.
        self.on_path = project.home.with_name(f"{self.program.name}-bin")
        self.on_path.mkdir(exist_ok=True)
        for program in [self.program, *self._helpers()]:
            (self.on_path / program.name).unlink(missing_ok=True)
            (self.on_path / program.name).symlink_to(program)

    def _helpers(self):
        return []

    def environment(self, **extra):
        """The project's clean environment, with this agent on PATH and set up."""
        base = self.project.environment(**self._variables())
        base["PATH"] = f"{self.on_path}{os.pathsep}{base['PATH']}"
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

    def ask(self, prompt, *, calls=(), answer="done", tokens=1, resume=None, flags=(), **options):
        """One turn, in which the model makes `calls` in order and then says `answer`."""
        script = {"when": prompt.splitlines()[0], "calls": list(calls), "text": answer}
        self.model.turns.insert(0, script | {"tokens": tokens})
        seen = len(self.model.requests)
        flags = [*flags, self.resuming, resume.session] if resume else flags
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


class Codex(Agent):
    program = TOOLS / "node/node_modules/.bin/codex"
    resuming = "resume"

    def __init__(self, project, model):
        super().__init__(project, model)
        self.home.mkdir(exist_ok=True)
        (self.home / "config.toml").write_text(
            'model = "gpt-5.5"\n'
            'model_provider = "standin"\n'
            'model_providers.standin.name = "standin"\n'
            f'model_providers.standin.base_url = "{model.url}/v1"\n'
            'model_providers.standin.wire_api = "responses"\n'
            'approval_policy = "never"\n'
            "check_for_update_on_startup = false\n"
            'web_search = "disabled"\n'
            "analytics.enabled = false\n"
            "feedback.enabled = false\n"
            'otel.metrics_exporter = "none"\n'
            "[features]\n"
            "apps = false\n"
            "plugins = false\n"
            "remote_plugin = false\n"
            "daemon_auto_start = false\n"
            "daemon_updates = false\n"
            "api_key_model_discovery = false\n"
        )

    @property
    def home(self):
        return self.project.home / ".codex"

    def hooks(self):
        """What Codex itself makes of the hooks that it would run here."""
        with subprocess.Popen(
            [self.program, "app-server"],
            env=self.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            client = {"clientInfo": {"name": "test", "version": "1"}}
            for message in [
                {"id": 1, "method": "initialize", "params": client},
                {"method": "initialized"},
                {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project.root)]}},
            ]:
                print(json.dumps(message), file=server.stdin, flush=True)
            answer = next(it for it in map(json.loads, server.stdout) if it.get("id") == 2)
        return answer["result"]["data"][0]["hooks"]

    def trust_hooks(self):
        """Does what the user does with `/hooks`."""
        lengthen_timeouts(self.home / "hooks.json")
        hooks = [hook for hook in self.hooks() if hook["trustStatus"] == "untrusted"]
        with (self.home / "config.toml").open("a") as config:
            for hook in hooks:
                config.write(f"\n[hooks.state.{json.dumps(hook['key'])}]\n")
                config.write(f'trusted_hash = "{hook["currentHash"]}"\n')

    def _variables(self):
        return {"CODEX_HOME": self.home}

    def _converse(self, prompt, flags, options):
        # Its own sandbox needs kernel features that a container may lack.
        mode = ["--json", "--sandbox", "danger-full-access"]
        printed = self.run("exec", *mode, *flags, prompt, **options).stdout
        return json.loads(printed.splitlines()[0])["thread_id"]


class Gemini(Agent):
    program = TOOLS / "node/node_modules/.bin/gemini"

    def __init__(self, project, model):
        super().__init__(project, model)
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"useRipgrep": False},
        }
        self.home.mkdir(exist_ok=True)
        (self.home / "settings.json").write_text(json.dumps(settings))

    @property
    def home(self):
        return self.project.home / ".gemini"

    def _variables(self):
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def _converse(self, prompt, flags, options):
        for file in self.home.glob("extensions/*/hooks/hooks.json"):
            lengthen_timeouts(file, per_second=1000)
        mode = ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-o", "json"]
        return json.loads(self.run(*mode, *flags, "-p", prompt, **options).stdout)["session_id"]


class OpenCode(Agent):
    program = TOOLS / "node/node_modules/.bin/opencode"
    resuming = "--session"

    def __init__(self, project, model):
        super().__init__(project, model)
        # With these two, it installs nothing.
        (self.home / "node_modules").mkdir(parents=True, exist_ok=True)
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        (self.home / "package-lock.json").write_text(json.dumps(lock))
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
            "models": {"standin": {"limit": {"context": 200000, "output": 8000}}, "gpt-5": {}},
        }
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "autoupdate": False,
            "share": "disabled",
            "lsp": False,
            "formatter": False,
            "enabled_providers": ["standin"],
            "model": "standin/standin",
            "provider": {"standin": provider},
        }
        (self.home / "opencode.json").write_text(json.dumps(settings))

    @property
    def home(self):
        return self.project.home / ".config/opencode"

    def _helpers(self):
        """Without ripgrep it would download one. Codex brings a copy."""
        return list(TOOLS.glob("node/node_modules/@openai/*/vendor/*/codex-path/rg"))

    def _variables(self):
        downloads = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
        return {f"OPENCODE_DISABLE_{name}": 1 for name in downloads}

    def _converse(self, prompt, flags, options):
        env = {"PWD": options.get("cwd", self.project.root)} | options.pop("env", {})
        # It puts quotation marks around an argument that has a space.
        done = self.run("run", "--format", "json", *flags, *prompt.split(" "), env=env, **options)
        return json.loads(done.stdout.splitlines()[0])["sessionID"]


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
