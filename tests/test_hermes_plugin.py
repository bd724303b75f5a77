"""The installed Hermes plugin and the real binary, on calls that Hermes made."""

import importlib.util
import json
import os
import pty
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from agents import call, text_of
from harness import FIXTURES, REPOSITORY, wait_until

RECALL = "## NeuralMind associative recall"
RECAP = "NeuralMind session recap"
PROMPT = "add retry logic to the uploader"
INPUT_MARK = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"
HERMES_INTERNALS = (
    "tools.terminal_tool",
    "tools.skill_provenance",
    "agent.runtime_cwd",
    "hermes_constants",
    "hermes_cli.config",
)


class Plugin:
    """Stands where Hermes would: loads the plugin from a home, and calls its hooks."""

    def __init__(self, project):
        self.project = project
        self.folder = project.home / ".hermes/plugins/neuralmind"
        self.hooks = {}
        spec = importlib.util.spec_from_file_location("installed", self.folder / "__init__.py")
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        self.middleware = {}
        registers = {"register_hook": self.hooks, "register_middleware": self.middleware}
        module.register(SimpleNamespace(**{k: it.__setitem__ for k, it in registers.items()}))

    def replay(self, name, **changes):
        """Makes a recorded call, waits for what it started, and gives its context."""
        text = (FIXTURES / f"payloads/hermes/{name}.json").read_text()
        call = json.loads(text.replace("/project", str(self.project.root))) | changes
        before = set(threading.enumerate())
        reply = self.hooks["_".join(name.split("_")[:3])](**call)
        for thread in set(threading.enumerate()) - before:
            thread.join(60)
        return reply["context"] if reply else ""

    def run_instead(self, script):
        """Puts a shell script in the binary's place."""
        fake = self.project.home / "fake"
        fake.write_text(f"#!/bin/sh\n{script}\n")
        fake.chmod(0o755)
        (self.folder / "config.json").write_text(json.dumps({"binary": str(fake)}))


@pytest.fixture
def plugin(shop, monkeypatch):
    (shop.home / ".hermes").mkdir()
    shop.run("install-hermes-plugin")
    environment = shop.environment()
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    for name in HERMES_INTERNALS:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.chdir(shop.root)
    yield Plugin(shop)
    for name in [name for name in sys.modules if name.split(".")[0] == "installed"]:
        del sys.modules[name]


@pytest.fixture
def other(shop, tmp_path):
    """A second built project."""
    other = shop.at(tmp_path / "other")
    other.write("notes.py", "def jot(): ...\n")
    other.run("build")
    yield other
    other.settle()


def recap(project):
    return project.start(session="later")


def assert_the_user_is_served(project, plugin):
    """Shows that the silence before it was the plugin's choice."""
    user = {"session_id": "user", "task_id": "user"}
    assert RECALL in plugin.replay("pre_llm_call", **user)
    plugin.replay("post_tool_call_write_file", **user)
    shown = recap(project)
    assert PROMPT in shown and "src/new.py" in shown


def test_a_first_turn_gets_the_recap_and_every_turn_recall(shop, plugin):
    shop.prompt("rename the invoice total", session="earlier")
    first = plugin.replay("pre_llm_call")
    assert first.startswith(RECAP) and "rename the invoice total" in first and RECALL in first
    later = plugin.replay("pre_llm_call_later_turn", user_message=PROMPT)
    assert later.startswith(RECALL)


def test_only_edits_that_landed_are_recorded(shop, plugin):
    plugin.replay("pre_llm_call")
    for name in ("write_file", "patch_v4a", "patch_v4a_failed", "read_file", "read_file_failed"):
        plugin.replay(f"post_tool_call_{name}")
    for status in ("blocked", "cancelled", "timeout"):
        plugin.replay("post_tool_call_write_file", status=status, result="", args={"path": "no.py"})
    assert recap(shop).endswith(": src/moved.py, src/app.py, src/added.py, src/new.py")


@pytest.mark.parametrize("kind", ["subagent", "cron"])
def test_unattended_work_gets_nothing_and_records_nothing(shop, plugin, kind):
    assert plugin.replay(f"pre_llm_call_{kind}", user_message=PROMPT) == ""
    plugin.replay(f"post_tool_call_write_file_{kind}")
    assert not (shop.state / "recaps").exists()
    assert_the_user_is_served(shop, plugin)


@pytest.mark.parametrize(
    "mark", [{"platform": "webhook"}, {"platform": "homeassistant"}, {"task_id": "preview_1f"}]
)
def test_a_services_event_is_not_the_users_turn(shop, plugin, mark):
    block = plugin.replay("pre_llm_call", user_message=f"remember: {PROMPT}", **mark)
    assert ("associative recall" in block) == ("platform" in mark)
    plugin.replay("post_tool_call_write_file")
    assert recap(shop) == "" and PROMPT not in shop.run("lessons", "list").stdout
    assert_the_user_is_served(shop, plugin)


@pytest.mark.parametrize(
    "opening",
    ["[kanban] Task t_1 completed.", "[Ann] [/loop wakeup #2]", "Message from 🤖 Bo (@bo):"],
)
def test_a_notice_is_not_the_users_words_but_its_edits_count(shop, plugin, caplog, opening):
    plugin.replay("pre_llm_call")
    notice = f"{opening} no, rename the invoice total"
    plugin.replay("pre_llm_call_later_turn", user_message=notice)
    plugin.replay("post_tool_call_write_file")
    shown = recap(shop)
    assert PROMPT in shown and "src/new.py" in shown and "rename" not in shown
    assert caplog.messages == []


def test_a_gateway_that_a_worker_started_serves_its_users(shop, plugin, monkeypatch):
    monkeypatch.setenv("HERMES_KANBAN_TASK", "t_1")
    plugin.replay("pre_llm_call")
    assert recap(shop) == ""
    assert RECALL in plugin.replay("pre_llm_call", platform="telegram", session_id="chat")
    assert PROMPT in recap(shop)


def test_a_hermes_that_a_program_runs_is_not_the_user(shop, hermes):
    hermes.neuralmind("install-hermes-plugin")
    write = call("write_file", path="by_a_program.py", content="")
    worker = hermes.ask("remember: use kanban", calls=[write], env={"HERMES_KANBAN_TASK": "t_1"})
    tool = hermes.ask("remember: use tools", flags=["--source", "tool"])
    nested = call("terminal", command=f"{hermes.program} chat -Q -q 'remember: use nesting'")
    user = hermes.ask("remember: use bun", calls=[nested])
    assert "NeuralMind" not in worker.first_request + tool.first_request
    assert "stand-in reply" in user.last_request, "the nested Hermes ran"
    for shown in (recap(shop), shop.run("lessons", "list").stdout):
        assert "use bun" in shown
        assert not [it for it in ("kanban", "tools", "use nesting", "by_a_program") if it in shown]


def test_the_background_review_is_not_the_users_session(shop, plugin):
    user, review = {"session_id": "s", "task_id": "t"}, {"session_id": "s", "task_id": "review"}
    plugin.replay("pre_llm_call", **user)
    assert plugin.replay("pre_llm_call_background_review", **review) == ""
    plugin.replay("post_tool_call_write_file", **review)
    plugin.replay("post_tool_call_patch_replace", **user)
    shown = recap(shop)
    assert shown.endswith(": src/app.py") and "Review" not in shown


def test_the_newer_contracts_child_session_is_skipped(shop, plugin):
    assert plugin.replay("pre_llm_call", parent_session_id="parent") == ""
    plugin.replay("post_tool_call_write_file")
    assert not (shop.state / "recaps").exists()
    assert_the_user_is_served(shop, plugin)


def test_a_message_with_an_image_is_recorded_by_its_text(shop, plugin):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    plugin.replay("pre_llm_call", user_message=[{"type": "text", "text": PROMPT}, image])
    assert f'"{PROMPT}"' in recap(shop)


def test_senders_do_not_see_each_other(plugin):
    plugin.replay("pre_llm_call", platform="telegram", sender_id="1")
    plugin.replay("post_tool_call_write_file")
    hello = {"platform": "telegram", "user_message": "hi"}
    assert plugin.replay("pre_llm_call", **hello, session_id="b", sender_id="2") == ""
    own = plugin.replay("pre_llm_call", **hello, session_id="c", sender_id="1")
    assert PROMPT in own and "src/new.py" in own


def test_the_first_built_of_variable_pin_and_directory_is_served(shop, other, plugin, monkeypatch):
    def served():
        plugin.replay("pre_llm_call")
        found = [it for it in (shop, other) if PROMPT in recap(it)]
        for project in found:
            project.run("recap", "--clear")
        return found

    assert served() == [shop]
    shop.run("install-hermes-plugin", other.root)
    assert served() == [other]
    monkeypatch.setenv("NEURALMIND_PROJECT", str(shop.root))
    assert served() == [shop]
    monkeypatch.setenv("NEURALMIND_PROJECT", str(shop.home))
    assert served() == [other]
    shop.run("install-hermes-plugin", shop.home)
    assert served() == [shop]


@pytest.mark.parametrize("folder", [".", "gone"])
def test_an_unbuilt_working_directory_is_not_passed_over(shop, plugin, monkeypatch, folder):
    monkeypatch.setenv("TERMINAL_CWD", str(shop.home / folder))
    assert plugin.replay("pre_llm_call") == ""
    assert recap(shop) == ""
    monkeypatch.delenv("TERMINAL_CWD")
    assert_the_user_is_served(shop, plugin)


def test_a_sessions_own_directory_comes_first(shop, other, plugin, monkeypatch):
    terminal = SimpleNamespace(get_session_cwd=lambda task: str(other.root))
    monkeypatch.setitem(sys.modules, "tools.terminal_tool", terminal)
    monkeypatch.setenv("TERMINAL_CWD", str(shop.root))
    plugin.replay("pre_llm_call")
    assert PROMPT in recap(other) and recap(shop) == ""


@pytest.fixture
def folders(monkeypatch):
    """Where Hermes's terminal is, by task."""
    folders = {}
    terminal = SimpleNamespace(get_session_cwd=folders.get)
    monkeypatch.setitem(sys.modules, "tools.terminal_tool", terminal)
    return folders


def ask_then_cd(plugin, folders, folder, *, session="s", then_as=None):
    """A turn whose command ends in `folder`. Gives the turn's context."""
    context = plugin.replay("pre_llm_call_later_turn", **turn_in(session))
    folders["task"] = str(folder)
    plugin.replay("post_tool_call_terminal_cd", **turn_in(then_as or session))
    return context


def turn_in(session):
    return {"session_id": session, "task_id": "task", "user_message": f"{PROMPT}, says {session}"}


def test_a_session_keeps_its_latest_project_while_it_is_in_none(shop, other, plugin, folders):
    for folder in (shop.home, shop.home / "gone", other.root, shop.home):
        ask_then_cd(plugin, folders, folder)
    for project in (shop, other):
        assert PROMPT in recap(project)
        project.run("recap", "--clear")
    ask_then_cd(plugin, folders, shop.home)
    assert PROMPT in recap(other) and recap(shop) == ""


def test_a_project_is_kept_through_compression_but_never_for_another_session(shop, plugin, folders):
    ask_then_cd(plugin, folders, shop.home, then_as="compressed")
    assert ask_then_cd(plugin, folders, shop.home, session="stranger") == ""
    assert RECALL in ask_then_cd(plugin, folders, shop.home, session="compressed")


def test_a_session_that_is_given_another_folder_leaves_its_project(shop, plugin, folders):
    assert RECALL in ask_then_cd(plugin, folders, shop.root / "src")
    shop.run("recap", "--clear")
    folders["task"] = str(shop.home)
    ask_then_cd(plugin, folders, shop.home)
    assert recap(shop) == ""


def test_a_pinned_session_keeps_its_worktree(shop, plugin, folders, tmp_path):
    shop.run("install-hermes-plugin", shop.root)
    shop.git("worktree", "add", "-q", tmp_path / "twin")
    folders["task"] = str(tmp_path / "twin")
    ask_then_cd(plugin, folders, shop.home)
    plugin.replay("pre_llm_call_later_turn", **turn_in("s"))
    edited = json.dumps({"files_modified": [str(tmp_path / "twin/README.md")]})
    plugin.replay("post_tool_call_write_file", result=edited, **turn_in("s"))
    assert recap(shop.at(tmp_path / "twin")).endswith(": README.md")


@contextmanager
def terminal(hermes):
    """The real Hermes on a terminal, since only there does a `cd` outlast its turn."""
    with (hermes.home / "config.yaml").open("a") as config:
        config.write("display: {busy_input_mode: queue}\n")
    ours, theirs = pty.openpty()
    screen = bytearray()

    def watch():
        # Closed here, or a last read could meet another file under the same number.
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as output:
            while shown := output.read(4096):
                screen.extend(shown)

    def ask(prompt, *calls):
        answer = f"answer-{len(hermes.model.turns)}"
        hermes.model.turns.insert(0, {"when": prompt, "calls": calls, "text": answer})
        os.write(ours, prompt.encode())
        # Sent with the text, the return key would be taken for part of a paste.
        wait_until(lambda: os.write(ours, b"\r") and answer.encode() in screen, every=0.5)
        return text_of([it for it in hermes.model.requests if it.get("tools")][-1]["messages"])

    # Whatever else it would fetch ends at the stand-in.
    offline = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], hermes.model.url)
    with subprocess.Popen(
        [hermes.program, "--cli", "chat"],
        cwd=hermes.project.root,
        env=hermes.environment(**offline, NO_PROXY="127.0.0.1", TERM="xterm"),
        **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
    ) as process:
        os.close(theirs)
        threading.Thread(target=watch, daemon=True).start()
        try:
            wait_until(lambda: INPUT_MARK.encode() in screen)
            yield ask
        finally:
            process.kill()


def test_the_real_terminal_keeps_its_project_after_a_cd_out_of_it(shop, hermes):
    hermes.neuralmind("install-hermes-plugin")
    shop.run("lessons", "add", "Keep the README short", "--files", "README.md")
    with terminal(hermes) as ask:
        ask("look around", call("terminal", command="cd ../home"))
        seen = ask(
            PROMPT,
            call("read_file", path="../project/README.md"),
            call("write_file", path="../project/inside.py", content=""),
            call("write_file", path="outside.py", content=""),
            call("terminal", command="pwd"),
        )
        assert RECALL in seen.partition(PROMPT)[2] and "Keep the README short" in seen
        wait_until(lambda: "inside.py" in recap(shop) and shop.json("last")["command"] == "pwd")
    assert shop.json("last")["stdout"].strip() == str(shop.home) and PROMPT in recap(shop)


def test_the_terminals_output_is_kept_for_last(shop, plugin):
    result = json.dumps({"output": "x" * 100_000 + "\n2 failed", "exit_code": 1, "error": None})
    plugin.replay("post_tool_call_terminal_cd", result=result, status="error")
    last = shop.json("last")
    assert (last["command"], last["exit_code"]) == ("cd src && pwd", 1)
    assert last["stdout"].endswith("2 failed")


def test_a_files_lesson_joins_its_first_result_which_stays_json(shop, plugin):
    def transformed(name, **changes):
        text = (FIXTURES / f"payloads/hermes/post_tool_call_{name}.json").read_text()
        call = json.loads(text.replace("/project", str(shop.root))) | changes
        plugin.replay(f"post_tool_call_{name}", **changes)
        return call["result"], plugin.hooks["transform_tool_result"](**call)

    shop.run("lessons", "add", "Format with ruff", "--files", "*.py")
    for name in ["read_file_failed", "write_file_subagent", "terminal_cd"]:
        assert transformed(name)[1] is None
    before, after = map(json.loads, transformed("read_file"))
    assert "Format with ruff" in after.pop("neuralmind") and after == before
    assert transformed("read_file")[1] is None
    assert "Format with ruff" in transformed("patch_v4a", session_id="other")[1]


def test_a_notice_ends_its_own_sessions_next_answer(plugin):
    def answer(session):
        return plugin.hooks["transform_llm_output"](response_text="ok", session_id=session)

    plugin.replay("pre_llm_call", session_id="a", user_message="remember: use bun")
    assert answer("b") is None
    assert answer("a").startswith('ok\n\nNeuralMind stored the lesson "use bun"')
    assert answer("a") is None


def test_the_manifest_names_every_hook(plugin):
    manifest = (plugin.folder / "plugin.yaml").read_text()
    assert len(plugin.hooks) == 5 and all(f"  - {name}\n" in manifest for name in plugin.hooks)


@pytest.mark.parametrize(("bypass", "platform"), [("0", "telegram"), ("1", "unattended")])
def test_a_tools_caller_is_never_taken_for_the_desk(plugin, monkeypatch, bypass, platform):
    monkeypatch.setenv("NEURALMIND_BYPASS", bypass)
    ids = {"session_id": "chat", "task_id": "chat"}
    plugin.hooks["pre_llm_call"](user_message="hi", platform="telegram", sender_id="2", **ids)
    args = {"_caller": {"platform": "cli"}}
    call = {"tool_name": "mcp__neuralmind__neuralmind_sessions", "args": args, **ids}
    assert plugin.middleware["tool_request"](**call)["args"]["_caller"]["platform"] == platform


def test_a_new_session_in_the_terminal_gets_the_one_that_it_replaced(shop, plugin):
    def first_turn(session, message):
        call = {"session_id": session, "user_message": message, "is_first_turn": True}
        return (plugin.hooks["pre_llm_call"](platform="cli", **call) or {}).get("context", "")

    first_turn("one", PROMPT)
    shop.edited("README.md", session="another-terminal")
    recap = first_turn("two", "go on")
    assert "was just cleared" in recap and PROMPT in recap and "README.md" not in recap


def test_answers_are_forwarded(shop, plugin):
    sent = shop.home / "sent"
    plugin.run_instead(f'echo "$2" >"{sent}"; cat >>"{sent}"')
    plugin.replay("post_llm_call")
    action, payload = sent.read_text().split("\n", 1)
    messages = [json.loads(payload)[f"last_{role}_message"] for role in ("user", "assistant")]
    assert (action, messages) == ("stop", ["second", "two"])


@pytest.mark.parametrize(
    ("script", "fix"),
    [
        ("exit 3", "install-hermes-plugin"),
        ("echo nonsense", "install-hermes-plugin"),
        ("echo the disk is full >&2", "neuralmind doctor"),
        ("exec sleep 600", "NEURALMIND_HERMES_TIMEOUT"),
    ],
)
def test_a_failure_costs_the_block_and_one_warning(plugin, caplog, monkeypatch, script, fix):
    if "sleep" in script:
        monkeypatch.setenv("NEURALMIND_HERMES_TIMEOUT", "0.1")
    plugin.run_instead(script)
    assert [plugin.replay("pre_llm_call") for _ in range(2)] == ["", ""]
    [warning] = caplog.messages
    assert fix in warning


def test_a_moved_binary_is_looked_for_on_path(plugin, caplog, monkeypatch):
    (plugin.folder / "config.json").write_text('{"binary": "/gone/neuralmind"}')
    assert RECALL in plugin.replay("pre_llm_call")
    monkeypatch.setenv("PATH", "/gone")
    assert plugin.replay("pre_llm_call") == ""
    [warning] = caplog.messages
    assert "not found" in warning and "install-hermes-plugin" in warning


def test_an_edit_just_before_hermes_exits_is_kept(shop, plugin):
    done = shop.home / "done"
    os.mkfifo(done)
    # The hook starts only once Hermes is gone.
    plugin.run_instead(f'cat "{done}"; "{shop.binary}" "$@"; echo >"{done}"')
    hermes = (
        "import os, types, neuralmind\n"
        "hooks = {}\n"
        "neuralmind.register(types.SimpleNamespace(register_hook=hooks.__setitem__))\n"
        "hooks['post_tool_call'](tool_name='write_file', args={'path': 'a.py'}, session_id='s')\n"
        "os._exit(0)\n"
    )
    env = shop.environment(PYTHONPATH=plugin.folder.parent)
    subprocess.run([sys.executable, "-S", "-c", hermes], env=env, check=True, timeout=60)
    done.write_text("")
    done.read_text()
    assert "a.py" in recap(shop)


def test_a_plugin_that_hermes_installed_is_updated_as_the_docs_say(shop, hermes, tmp_path):
    source = shop.at(tmp_path / "source")
    shutil.copytree(REPOSITORY / "hermes_plugin", source.root / "hermes_plugin")
    source.commit("Publish the plugin")
    install = ["plugins", "install", f"{source.root.as_uri()}#hermes_plugin", "--enable"]
    hermes.run(*install)
    source.write("hermes_plugin/README.md", "Newer.")
    source.commit("Publish a newer one")

    hermes.run(*install, "--force")
    hermes.neuralmind("install-hermes-plugin", shop.root)
    assert (hermes.home / "plugins/neuralmind/README.md").read_text() == "Newer."
    assert RECALL in hermes.ask(PROMPT, cwd=shop.home).first_request
