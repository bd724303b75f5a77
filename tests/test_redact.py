"""`neuralmind redact`. The rules' edge cases are in guest/src/redact/tests.rs."""

import random
import subprocess

import pytest

from bench.credentials import generate
from harness import FIXTURES

TOKEN = b"ghp_" + bytes(random.Random(1).choices(b"abcdefghXYZ0123456789", k=36))
MARKER = b"[REDACTED:github-token]"


@pytest.fixture
def redact(project):
    def run(data):
        command = [project.binary, "redact"]
        return subprocess.check_output(command, input=data, env=project.environment(), timeout=120)

    return run


def test_every_generated_credential_goes_and_a_second_pass_changes_nothing(redact):
    samples = generate(random.Random(1), rounds=3)
    text = "\n".join(sample.text for sample in samples).encode()
    output = redact(text)
    assert [sample.text for sample in samples if sample.survives_in(output.decode())] == []
    assert output.count(b"\n") == text.count(b"\n")
    assert redact(output) == output


def test_source_code_passes_unchanged(redact):
    files = [*FIXTURES.glob("outlines/*.source"), *FIXTURES.glob("shop/**/*.py")]
    source = b"\n".join(file.read_bytes() for file in files)
    assert len(files) > 10
    assert redact(source) == source


@pytest.mark.parametrize(
    "data", [b"", b"\n", b"no line end", b"\xef\xbb\xbfa\r\nb\r", b"\xff\x00\x80 caf\xe9 \xe5\xaf"]
)
def test_all_other_bytes_pass_as_they_are(redact, data):
    assert redact(data) == data
    assert redact(data + b" " + TOKEN + b" " + data) == data + b" " + MARKER + b" " + data


@pytest.mark.parametrize("between", [b"\n", b" "])
def test_a_big_stream_loses_no_byte_and_keeps_no_credential(redact, between):
    unit = b"\xff" * 997 + b" %s" + between
    assert redact(unit % TOKEN * 20_000) == unit % MARKER * 20_000


def test_a_line_is_passed_on_before_the_input_ends(project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([project.binary, "redact"], env=project.environment(), **pipes) as child:
        child.stdin.write(b"first\n" + TOKEN[:10])
        child.stdin.flush()
        assert child.stdout.readline() == b"first\n"
        assert child.communicate(TOKEN[10:])[0] == MARKER


def test_a_closed_pipe_is_a_quiet_success(project):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([project.binary, "redact"], env=project.environment(), **pipes) as child:
        child.stdin.write(b"read\n")
        child.stdin.flush()
        assert child.stdout.readline() == b"read\n"
        child.stdout.close()
        child.stdin.write(b"unread\n")
        child.stdin.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)
