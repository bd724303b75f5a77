"""What `build` indexes, and what it says."""

import os
import pty
import subprocess
import time

import pytest

from agents import call
from harness import named


def test_build_reports_what_it_skipped_and_why(project):
    project.copy_fixture("shop")
    project.write("logo.png", b"\x89PNG\0")
    project.write(".env", "MODE=development\n")
    project.write("app.min.js", "var a=1;" * 2000)
    project.write("dump.sql", "select 1;\n" * 300_000)
    report = project.run("build").stdout
    for line in ("1 binary: logo.png", "1 holding credentials: .env", "1 minified", "1 oversized"):
        assert f"Skipped {line}" in report
    assert "Skipped 1 binary" in project.run("build").stdout


def test_only_changes_are_taken_in(shop):
    assert "nothing changed" in shop.run("build").stdout
    shop.write("src/shop/basket.py", "class Trolley: ...\n")
    shop.write("src/shop/coupons.py", "class Coupon: ...\n")
    (shop.root / "README.md").unlink()
    report = shop.json("build")
    assert [report[f"nodes_{kind}"] for kind in ("added", "updated", "removed")] == [1, 1, 1]


def test_an_edit_that_keeps_size_and_time_is_still_seen(project):
    file = project.write("a.py", "def alpha(): ...\n")
    # No older than the build, however late that starts.
    times = (time.time() + 3600,) * 2
    os.utime(file, times)
    project.run("build")
    file.write_text("def gamma(): ...\n")
    os.utime(file, times)
    assert project.json("build")["nodes_updated"] == 1


@pytest.mark.parametrize("with_git", [True, False])
def test_ignore_files_are_honoured(project, with_git):
    for folder in ("src/build", "out", "private"):
        project.write(f"{folder}/planner.py", "def plan_route(): ...\n")
    project.write(".gitignore", "out/\n")
    project.write(".neuralmindignore", "\ufeffprivate/\r\n")
    if with_git:
        project.commit("Start")
    assert named(project.json("query", "plan_route")["context"]) == ["src/build/planner.py"]


@pytest.mark.parametrize(
    ("path", "content", "place"),
    [
        (
            "latin.py",
            "# é\n\ndef größe_berechnen(): ...\n".encode("latin-1"),
            "größe_berechnen() L3",
        ),
        ("mac.py", "x = 1\r\rdef größe_berechnen():\r    pass\r", "größe_berechnen() L3"),
        ("twice.py", "x = 1\r\r\n\r\r\ndef größe_berechnen(): ...\r\r\n", "größe_berechnen() L3"),
        ("bar.py", "x = 'a\rb'\ndef größe_berechnen(): ...\n", "größe_berechnen() L2"),
        ("size.jl", "\ngröße_berechnen() = 1\n", "größe_berechnen at L2"),
        ("Size.vue", "<script>größe_berechnen()</script>\n", "größe_berechnen at L1"),
    ],
)
def test_any_ordinary_text_gives_the_right_lines(shop, path, content, place):
    shop.write(path, content)
    shop.run("build")
    assert f"- {path}: {place}" in shop.prompt("größe_berechnen")


def test_lines_are_numbered_as_claude_codes_read_numbers_them(shop, claude):
    file = shop.write("bar.py", "x = 'a\rb'\r\r\n\r\r\ndef draw_bar():\r\r\n    return x\r\r\n")
    shop.run("build")
    turn = claude.ask("look", calls=[call("Read", file_path=str(file))])
    assert "\n3\tdef draw_bar():\n4\t    return x\n" in turn.last_request
    block = shop.prompt("fix draw_bar")
    assert "- bar.py: draw_bar() L3" in block and "def draw_bar():\n    return x\n" in block


def test_a_changed_file_with_thousands_of_comments_is_parsed_for_the_next_prompt(shop):
    shop.write("old.py", "def settle_up(): ...\n")
    shop.run("build")
    shop.write("old.py", "x = 1\n" + "# total += price * count\n" * 8000 + "def settle_up(): ...\n")
    with shop.holding("refresh"):
        assert "- old.py: settle_up() L8002" in shop.prompt("fix settle_up")
    assert shop.json("recap")["recap"]["prompts"] == ["fix settle_up"]
    assert shop.json("build")["notes"] == []


def test_a_changed_file_that_is_slow_to_parse_is_found_by_its_words(shop):
    shop.write("old.py", "def settle_up(): ...\n")
    shop.run("build")
    # Any of these comments may end a string, so the parser is spared none.
    shop.write("old.py", "x = 1\n" + '# """\n' * 100_000 + "def settle_up(): ...\n")
    with shop.holding("refresh"):
        assert "- old.py: settle_up at L100002" in shop.prompt("fix settle_up in old.py")
    assert "old.py took too long to parse" in shop.run("build").stderr


def test_cuda_and_rake_files_are_code_like_their_kin(project):
    project.write("kernels/sum.cuh", "int sum_rows(int n);\n")
    project.write("kernels/sum.cu", '#include "sum.cuh"\nint run() { return 1; }\n')
    project.write("tasks/seed.rake", "def seed_database\nend\n")
    project.write("README.md", "Call seed_database first.\n")
    found = project.json("query", "seed_database", "--type", "code")["context"]
    assert named(found) == ["tasks/seed.rake"] and "seed_database() L1" in found
    assert "kernels/sum.cu imports" in project.run("impact", "kernels/sum.cuh").stdout


def test_the_state_is_private_and_ignores_itself(shop):
    assert shop.git("status", "--porcelain") == ""
    assert shop.state.stat().st_mode & 0o777 == 0o700
    assert (shop.state / "build_status.json").exists()


def test_a_dry_run_writes_nothing_and_strict_says_when_it_is_stale(project):
    project.copy_fixture("shop")
    assert project.json("build", "--dry-run")["changed"] > 0
    assert not project.state.exists()
    project.run("build", "--strict")
    project.run("build", "--dry-run", "--strict")
    project.write("new.py", "x = 1\n")
    project.run("build", "--dry-run", "--strict", code=3)


def test_a_scope_lasts_until_it_is_changed(shop):
    assert shop.json("build", "--scope", "content")["files"] == 3
    assert shop.json("build")["files"] == 3
    assert shop.json("build", "--scope", "all")["files"] > 3


def test_an_empty_project_builds_and_answers(project):
    assert project.json("build")["files"] == 0
    assert "Nothing" in project.run("query", "anything").stdout


def test_progress_shows_only_on_a_terminal(shop):
    for n in range(60):
        shop.write(f"notes/{n}.txt", "note\n")
    screen, terminal = pty.openpty()
    subprocess.run(
        [shop.binary, "build"], cwd=shop.root, env=shop.environment(), stderr=terminal, check=True
    )
    # With the other end open, reading an empty screen would wait for ever.
    os.close(terminal)
    assert b"Indexing: 50 of" in os.read(screen, 4096)
    os.close(screen)
    assert "Indexing" not in shop.run("build", "--force").stderr
