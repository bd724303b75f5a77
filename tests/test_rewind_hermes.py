"""The history inside the real Hermes, and the plugin module that forwards to it."""

import importlib
import json
import shlex
import shutil
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
import yaml

from agents import call
from harness import REPOSITORY

SKILL = "---\nname: deploy\ndescription: How to deploy.\n---\n\nStep one, in Tromsø.\n"
DEADLINES = ["BASELINE_WAIT_SECONDS", "CHANGE_WAIT_SECONDS", "CHAT_TIMEOUT_SECONDS"]
HOOKS = ["on_session_start", "pre_llm_call", "post_tool_call", "on_session_end"]


def install(hermes, home, *flags):
    hermes.neuralmind("install-hermes-plugin", "--hermes-home", home, *flags)
    # On a busy machine, a snapshot that is not waited for could take in the next call's change.
    with (home / "plugins/neuralmind/rewind.py").open("a") as module:
        module.writelines(f"{deadline} = None\n" for deadline in DEADLINES)


def remember(text):
    return call("memory", action="add", target="memory", content=text)


def slash_command(hermes, arguments):
    """The reply of `/memory-history`, looked up as Hermes's chat surfaces do; "None" if absent."""
    script = (
        "import sys; from hermes_cli.plugins import get_plugin_command_handler as find\n"
        "handler = find('memory-history'); print(handler and handler(sys.argv[1]))"
    )
    command = [hermes.program.with_name("python"), "-c", script, arguments]
    return subprocess.check_output(command, env=hermes.environment(), text=True).strip()


def test_the_manifest_declares_each_setting_with_its_default_and_each_takes_effect(hermes):
    def in_effect():
        return hermes.project.json("rewind", "status")["settings"]

    install(hermes, hermes.home, "--rewind")
    manifest = yaml.safe_load((hermes.home / "plugins/neuralmind/plugin.yaml").read_text())
    schema, config = manifest["config_schema"], hermes.home / "config.yaml"
    assert {key: field["default"] for key, field in schema.items()} == in_effect()
    assert all(field["type"] == type(field["default"]).__name__ for field in schema.values())

    # As the desktop app's form saves them.
    changed = {key: {"bool": False, "int": 7}[field["type"]] for key, field in schema.items()}
    plugins = {"enabled": ["neuralmind"], "entries": {"neuralmind": {"settings": changed}}}
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | {"plugins": plugins}))
    assert in_effect() == changed


def test_hermes_changes_are_named_and_restored_exactly(hermes):
    install(hermes, hermes.home, "--rewind")
    memory, skill = hermes.home / "memories/MEMORY.md", hermes.home / "skills/ops/deploy/SKILL.md"
    first = hermes.ask(
        "a private remark",
        calls=[
            remember("Deploys go out on Fridays."),
            call("skill_manage", action="create", name="deploy", category="ops", content=SKILL),
        ],
    )
    good = memory.read_bytes(), skill.read_bytes()
    version = hermes.neuralmind("rewind", "log", "-n", "1").stdout.split()[0]
    swap = [{"action": "remove", "old_text": "Fridays"}, {"action": "add", "content": "Short."}]
    hermes.ask(
        "change things",
        resume=first,
        calls=[
            call("memory", target="memory", operations=swap),
            call("skill_manage", action="patch", name="deploy", old_string="one", new_string="2"),
            call("write_file", path=str(hermes.home / "SOUL.md"), content="Be brief.\n"),
        ],
    )
    changed = memory.read_bytes(), skill.read_bytes()
    assert changed[0] != good[0] and changed[1] != good[1]

    log = hermes.run("memory-rewind", "log").stdout
    for via, file in [
        ("memory: add (memory)", "A  memories/MEMORY.md"),
        ("skill_manage: create deploy", "A  skills/ops/deploy/SKILL.md"),
        ("memory: remove, add (memory)", "M  memories/MEMORY.md"),
        ("skill_manage: patch deploy", "M  skills/ops/deploy/SKILL.md"),
        ("write_file", "M  SOUL.md"),
    ]:
        assert f"via   {via}\n    from  cli, session {first.session}\n    {file}\n" in log
    repository = hermes.home / "plugin-data/memory-rewind/history.git"
    assert "private remark" not in hermes.project.git("--git-dir", repository, "log", "-p")
    assert "+Deploys go out on Fridays." in slash_command(hermes, f"{version}~1 memory")

    assert "pass --yes" in hermes.run("memory-rewind", "restore", version, code=1).stderr
    output = hermes.run("memory-rewind", "restore", version, "--yes").stdout
    assert (memory.read_bytes(), skill.read_bytes()) == good
    program, *undo = shlex.split(output.split("Undo with: ")[1])
    assert program == "hermes"
    hermes.run(*undo, "--yes")
    assert (memory.read_bytes(), skill.read_bytes()) == changed
    assert "--grep" in hermes.run("memory-rewind", "--help").stdout


def test_two_profiles_keep_two_histories(hermes):
    work = hermes.home / "profiles/work"
    hermes.set_up(work)
    for home, fact in [(hermes.home, "The cat is Miso."), (work, "Standup is at nine.")]:
        install(hermes, home, "--rewind")
        hermes.ask(f"note: {fact}", calls=[remember(fact)], env={"HERMES_HOME": home})
    show = ["memory-rewind", "show", "HEAD", "memory"]
    assert hermes.run(*show).stdout == "The cat is Miso."
    assert hermes.run("-p", "work", *show).stdout == "Standup is at nine."


def test_nothing_is_recorded_without_the_flag(hermes):
    install(hermes, hermes.home)
    hermes.ask("note this", calls=[remember("The cat is Miso.")])
    assert (hermes.home / "memories/MEMORY.md").exists()
    assert not (hermes.home / "plugin-data/memory-rewind").exists()

    install(hermes, hermes.home, "--rewind")
    hermes.ask("and now?")
    assert hermes.neuralmind("rewind", "show", "HEAD", "memory").stdout == "The cat is Miso."


def test_the_commands_are_left_to_the_memory_rewind_plugin(hermes):
    install(hermes, hermes.home, "--rewind")
    assert slash_command(hermes, "") == "No version has been recorded yet."
    other = hermes.project.at(hermes.home / "plugins/memory-rewind")
    other.write("plugin.yaml", "name: memory-rewind\n")
    other.write("__init__.py", "def register(ctx): pass\n")
    hermes.run("plugins", "enable", "memory-rewind", "--no-allow-tool-override")
    assert slash_command(hermes, "") == "None"
    assert "the memory-rewind plugin is enabled" in hermes.neuralmind("rewind", "status").stdout


def test_a_real_import_loses_no_version(hermes, tmp_path):
    def record(text):
        hermes.project.at(hermes.home).write("memories/MEMORY.md", text)
        hermes.neuralmind("rewind", "snapshot", "-m", text)

    record("in the backup")
    hermes.run("backup", "-o", tmp_path / "backup.zip")
    record("after the backup")
    hermes.run("import", tmp_path / "backup.zip", "--force")
    assert (hermes.home / "memories/MEMORY.md").read_text() == "in the backup"
    hermes.neuralmind("rewind", "snapshot")
    assert hermes.neuralmind("rewind", "show", "HEAD~1", "memory").stdout == "after the backup"


@pytest.fixture
def forward_to(project, tmp_path, monkeypatch):
    """Registers the module with a shell script for a binary, and gives its callbacks by name.

    In the script, `$REAL` is the real binary. The Hermes home is `tmp_path`, with one memory.
    """
    folder = shutil.copytree(REPOSITORY / "hermes_plugin", tmp_path / "plugins/neuralmind")
    monkeypatch.syspath_prepend(folder.parent)
    plugin, module = map(importlib.import_module, ["neuralmind", "neuralmind.rewind"])
    vars(module).update(dict.fromkeys(DEADLINES))
    config = {"rewind": True, "binary": str(tmp_path / "stand-in")}
    (folder / "config.json").write_text(json.dumps(config))
    project.at(tmp_path).write("memories/USER.md", "Likes tea.")
    monkeypatch.setenv("REAL", str(project.binary))
    constants = SimpleNamespace(get_hermes_home=lambda: tmp_path)
    monkeypatch.setitem(sys.modules, "hermes_constants", constants)
    monkeypatch.setitem(sys.modules, "hermes_cli.config", SimpleNamespace(load_config=dict))
    monkeypatch.setitem(sys.modules, "hermes_cli.managed_scope", None)
    monkeypatch.chdir(tmp_path)

    def register(script, **deadlines):
        vars(module).update(deadlines)
        binary, callbacks = tmp_path / "stand-in", {}
        binary.write_text(f"#!/bin/sh\n{script}\n")
        binary.chmod(0o755)
        if script is None:
            binary.unlink()
            monkeypatch.setenv("PATH", str(tmp_path))
        context = SimpleNamespace(
            register_hook=callbacks.__setitem__,
            register_command=lambda name, handler, **_: callbacks.update({name: handler}),
            register_cli_command=lambda *_: None,
        )
        module.register(context, plugin.Host(plugin.Profiles(folder)))
        return callbacks

    yield register
    for name in [name for name in sys.modules if name.split(".")[0] == "neuralmind"]:
        del sys.modules[name]


def test_a_slow_snapshot_finishes_after_the_hook_and_gets_no_content(forward_to, tmp_path):
    script = 'until [ -e go ]; do sleep 0.02; done; tee -a event | "$REAL" "$@"'
    callbacks = forward_to(script, CHANGE_WAIT_SECONDS=0)
    threads = set(threading.enumerate())
    arguments = {"target": "user", "operations": [{"action": "add", "content": "private"}]}
    result = json.dumps({"current_entries": ["private"]})
    callbacks["post_tool_call"](tool_name="memory", args=arguments, result=result, session_id="s1")

    senders = set(threading.enumerate()) - threads
    (tmp_path / "go").touch()
    (sender,) = senders
    sender.join()
    event = (tmp_path / "event").read_text()
    assert json.loads(event)["call"]["operations"][0]["action"] == "add"
    assert "private" not in event
    assert "via   memory: add (user)" in callbacks["memory-history"]("")


@pytest.mark.parametrize("script", [None, "echo noise; echo fatal: /host/path >&2; exit 1"])
def test_a_missing_or_failing_binary_harms_no_turn_and_leaks_nothing(forward_to, script, caplog):
    def turn_and_chat(callbacks):
        for hook in HOOKS:
            assert (
                callbacks[hook](tool_name="patch", args=[1], result="[]", session_id=None) is None
            )
        return callbacks["memory-history"]("HEAD")

    assert "+Likes tea." in turn_and_chat(forward_to('exec "$REAL" "$@"'))
    assert not caplog.records

    reply = turn_and_chat(forward_to(script))
    assert "could not be read" in reply and "/" not in reply
    assert len(caplog.records) == len(HOOKS) + 1
