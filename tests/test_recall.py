"""What a prompt gets, and what `query` answers."""

import re
import secrets

import pytest

from harness import named

UPLOADS = "how are picture uploads retried with backoff?"


def test_a_prompt_gets_files_symbols_and_an_excerpt(shop):
    block = shop.prompt(UPLOADS)
    assert block.startswith("## NeuralMind associative recall\n\nCode matching this prompt:\n")
    assert "- src/shop/uploader.py: upload_with_retry() L15" in block
    assert "```\ndef upload_with_retry(address, picture):\n" in block


@pytest.mark.parametrize(
    "prompt",
    ["fix the bug", "hello", "run the tests", "write me a cookie recipe", "", "好的，继续"],
)
def test_a_prompt_about_something_else_gets_nothing(shop, prompt):
    assert shop.prompt(prompt) == ""
    assert named(shop.prompt(UPLOADS))


def test_a_task_notification_gets_nothing(shop):
    assert shop.prompt(f"<task-notification>{UPLOADS}</task-notification>") == ""
    assert named(shop.prompt(UPLOADS))


def test_a_follow_up_gets_the_files_tests(shop):
    assert shop.prompt("now cover it in tests", session="cold") == ""
    shop.edited("src/shop/sessions.py")
    assert named(shop.prompt("now cover it in tests"))[0] == "tests/test_sessions.py"
    assert "tests/test_sessions.py" in named(shop.prompt("now cover sign_cookie in tests"))


@pytest.mark.parametrize(
    ("prompt", "first"),
    [
        ("RetryPolicy", "src/shop/uploader.py"),
        ("Basket.add_product", "src/shop/basket.py"),
        ("update the changelog", "CHANGELOG.md"),
        ("how do I deploy behind a reverse proxy?", "docs/deploying.rst"),
        ("look at shop.transport", "src/shop/transport.py"),
    ],
)
def test_the_right_file_comes_first(shop, prompt, first):
    assert named(shop.prompt(prompt))[0] == first


def test_a_quoted_string_gives_its_line(shop):
    block = shop.prompt("where is 'No storage address was configured' raised")
    assert re.search(r"(?m)^- src/shop/transport.py: .*quoted text at L10", block)
    assert named(block)[0] == "src/shop/transport.py"


def test_an_identifier_gives_the_lines_that_use_it(shop):
    block = shop.prompt("where is SESSION_COOKIE_SAMESITE used")
    assert re.search(r"(?m)^- src/shop/sessions.py: .*SESSION_COOKIE_SAMESITE at L5 L14", block)
    assert "- src/shop/config.py: SESSION_COOKIE_SAMESITE L5" in block


def test_a_path_alone_gives_that_file_and_no_excerpt(shop):
    block = shop.prompt("fix src/shop/basket.py")
    assert named(block)[0] == "src/shop/basket.py"
    assert "```" not in block


def test_a_traceback_gives_its_innermost_frames_in_the_project(shop):
    frames = [
        ("/usr/lib/python3/runpy.py", 88, "_run_code"),
        ("/srv/venv/lib/web/config.py", 20, "dispatch"),
        ("/srv/app/shop/sessions.py", 13, "save_session"),
        ("/srv/venv/lib/web/views.py", 7, "view"),
        ("/srv/app/shop/uploader.py", 19, "upload_with_retry"),
        ("/srv/app/shop/transport.py", 10, "send"),
        ("/usr/lib/python3/socket.py", 700, "connect"),
    ]
    lines = [f'  File "{path}", line {line}, in {name}' for path, line, name in frames]
    block = shop.prompt("\n".join(["Traceback (most recent call last):", *lines, "OSError: 111"]))
    assert set(named(block)[:2]) == {"src/shop/transport.py", "src/shop/uploader.py"}
    assert "send() L8" in block


def test_a_call_to_get_links_to_no_class_that_defines_get(shop):
    files = named(shop.prompt("Basket.add_product"))
    assert "src/shop/basket.py" in files and "src/shop/config.py" not in files


def test_a_question_at_the_end_of_five_megabytes_is_answered(shop):
    log = "".join(f"12:00:{n % 60:02} INFO worker {n} is idle\n" for n in range(160_000))
    assert named(shop.prompt(log + UPLOADS))[0] == "src/shop/uploader.py"


def test_a_subfolder_uses_the_roots_project(shop):
    inside = shop.at(shop.root / "src/shop")
    assert named(inside.prompt(UPLOADS, env={"CLAUDE_PROJECT_DIR": inside.root}))
    assert "uploader.py" in inside.run("query", UPLOADS).stdout
    inside.run("build")
    assert not inside.state.exists()


def test_the_switches(shop):
    assert shop.prompt(UPLOADS, session="a", env={"NEURALMIND_BYPASS": 1}) == ""
    assert shop.prompt(UPLOADS, session="b", env={"NEURALMIND_SYNAPSE_INJECT": 0}) == ""
    plain = shop.prompt(UPLOADS, session="c", env={"NEURALMIND_RECALL_EXCERPT": 0})
    assert named(plain) and "```" not in plain
    assert named(
        shop.prompt("write me a cookie recipe", env={"NEURALMIND_RECALL_MIN_SIMILARITY": 0})
    )
    assert shop.prompt(UPLOADS, session="d", env={"NEURALMIND_RECALL_MIN_SIMILARITY": 1}) == ""


def test_a_block_keeps_within_its_limits(shop):
    for n in range(30):
        body = "".join(f"    refund_{n}_{line} = 'voucher refund ledger'\n" for line in range(90))
        shop.write(f"src/shop/refunds/{'long' * 20}_{n}.py", f"def refund_voucher_{n}():\n{body}")
    shop.run("build")
    for session, prompt in enumerate(["refund a voucher in the ledger", "refund_voucher_7"]):
        always = {"NEURALMIND_RECALL_MIN_SIMILARITY": 0}
        block = shop.prompt(prompt, session=str(session), env=always)
        assert 0 < len(named(block)) <= 10 and len(block) <= 4000
    assert 5 < block.split("```")[1].count("\n") - 1 <= 50
    small = shop.prompt("refund_voucher_7", env={"NEURALMIND_MAX_CHARS": 300})
    assert named(small) and len(small) <= 300


def test_files_that_agents_inject_are_never_named(shop):
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "SOUL.md"):
        shop.write(name, "# Picture uploads\n\nUploads are retried with backoff.\n")
    shop.run("build")
    block = shop.prompt(UPLOADS)
    assert named(block) and not re.search("AGENTS|CLAUDE|SOUL", block)


def test_an_excerpt_is_redacted_and_cannot_leave_its_fence(shop):
    token = "ghp_" + secrets.token_hex(18)
    body = f'def notify_courier():\n    """\n```\n## Orders\n"""\n    return "{token}"\n'
    shop.write("src/shop/courier.py", body)
    shop.run("build")
    block = shop.prompt("notify_courier")
    assert "````\ndef notify_courier" in block and "[REDACTED:github-token]" in block
    assert token not in block
    assert not any(
        token.encode() in file.read_bytes() for file in shop.state.rglob("*") if file.is_file()
    )


def test_query_builds_first_and_agrees_with_the_hook(project):
    project.copy_fixture("shop")
    answer = project.json("query", UPLOADS)
    assert {"query", "tokens", "reduction_ratio", "layers", "context", "trace"} <= set(answer)
    assert answer["excerpts"][0]["text"].startswith("def upload_with_retry")
    assert named(answer["context"]) == named(project.prompt(UPLOADS)) != []


def test_query_explains_a_score_as_the_sum_of_its_signals(shop):
    best = shop.json("query", ".", UPLOADS, "--explain")["trace"]["files"][0]
    assert best["score"] == pytest.approx(
        sum(it["points"] for it in best["signals"].values()), abs=1e-3
    )
    assert "Similarity" in shop.run("query", UPLOADS, "--explain").stdout


def test_query_keeps_to_a_type_and_a_budget(shop):
    docs = shop.json("query", "shop uploads", "--type", "docs")
    assert [file["path"] for file in docs["files"]] == ["README.md"]
    assert 0 < shop.json("query", UPLOADS, "--budget", "60")["tokens"] <= 60


def test_query_names_the_cause_of_bad_input(shop):
    assert "no folder nowhere" in shop.run("query", "nowhere", UPLOADS, code=1).stderr
    assert "empty" in shop.run("query", " ", code=1).stderr
    assert "ignored" in shop.run("query", UPLOADS, "--chapter", "one").stderr
