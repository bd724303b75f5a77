"""Escape sequences in a repository or a session are printed as text."""

import json
import os
import pty
import re
import subprocess

from harness import read_screen

# Sets the window's title, clears the screen in two ways, goes back over the line, and reverses it.
ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b2J\r\u202e"
MARKED = f"quokka{ESCAPES}end"
OUR_STYLES = r"\x1b\[(0|1|3[123])m"
OUR_PROGRESS = r"\r(Indexing: .*?| +\r)"


def on_a_terminal(project, *args, stdin=""):
    ours, theirs = pty.openpty()
    options = {"cwd": project.root, "env": project.environment(TERM="xterm")}
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([project.binary, *args], **options, **streams) as process:
        os.close(theirs)
        process.stdin.write(stdin.encode())
        process.stdin.close()
        shown = read_screen(ours)
    os.close(ours)
    return re.sub(OUR_PROGRESS, "", shown.decode().replace("\r\n", "\n"))


def test_no_command_lets_stored_text_drive_the_terminal(shop):
    shop.write("README.md", f"# {MARKED}\n\n{MARKED}\n")
    shop.write("zoo.py", f'def feed(name="{MARKED}"):\n    return 1\n\n\nfeed("{MARKED}")\n')
    shop.commit(f"Feed\n\nDecision: `feed` takes {MARKED}")
    shop.run("build")
    shop.prompt(f"no, feed {MARKED} instead", env={"NEURALMIND_CAPTURE": 1})
    shop.hook("compress-bash", tool_input={"command": MARKED}, tool_response={"stdout": MARKED})
    shop.write(".neuralmind/lessons/zoo.md", f"# {MARKED}\n\n{MARKED}\n")
    shop.write(f".neuralmind/lessons/{MARKED}.txt", "")
    shop.write("../home/.hermes/memories/MEMORY.md", MARKED)
    shop.run("rewind", "snapshot")
    shop.settle()

    for command in [
        "last",
        "last --json",
        "recap",
        "why feed",
        "query feed",
        "search feed",
        "skeleton zoo.py",
        "impact feed",
        "wakeup",
        "doctor",
        "lessons list",
        "lessons show zoo",
        "lessons drain",
        "rewind show HEAD",
        "rewind show HEAD memory",
    ]:
        shown = on_a_terminal(shop, *command.split())
        assert "quokka" in shown, command
        assert not re.search("[\x1b\x07\x9b\r\u202e]", re.sub(OUR_STYLES, "", shown)), command
    assert re.search(OUR_STYLES, on_a_terminal(shop, "lessons", "list"))


def test_the_text_is_all_there_and_json_keeps_it_exactly(shop):
    output = f"{MARKED}\r\n\x1b[1mbold"
    shop.hook("compress-bash", tool_input={"command": "make"}, tool_response={"stdout": output})
    spelled = "quokka\\u001b]0;owned\\u0007\\u001b[2J\\u009b2J\\u000d\\u202eend\n\\u001b[1mbold\n"
    assert shop.run("last").stdout.endswith(spelled)
    assert json.loads(shop.run("last", "--json").stdout)["stdout"] == output
