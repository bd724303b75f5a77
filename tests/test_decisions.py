"""`Decision:` trailers, from real git to prompts, `why` and the guard."""

import subprocess

import pytest

UPLOADER = "src/shop/uploader.py"
RATIONALE = "retries live in the uploader, so the transport stays safe to call once"
HEADING = "## NeuralMind decision provenance"


def decide(project, trailers=f"Decision: {RATIONALE}\nSubjects: upload_with_retry", path=UPLOADER):
    project.write(path, (project.root / path).read_text() + "# changed\n")
    return project.commit(f"Change a file\n\n{trailers}")


def why(project, query="upload_with_retry"):
    return [decision["rationale"] for decision in project.json("why", query)["decisions"]]


def guard(project, path, **options):
    return project.hook(
        "stale-guard", tool_input={"file_path": str(project.root / path)}, **options
    )


def test_a_prompt_gets_a_decision_once_per_conversation(shop):
    commit = decide(shop)
    shop.run("build")
    block = f"{HEADING}\n\n- `upload_with_retry`: {RATIONALE} (see commit {commit[:7]})"
    assert shop.run("why", "upload_with_retry", "--project-path", shop.root).stdout == block + "\n"
    off = {"NEURALMIND_PROVENANCE_INJECT": 0}
    assert HEADING not in shop.prompt("change upload_with_retry", env=off)
    assert shop.prompt("make upload_with_retry faster").endswith(block)
    assert HEADING not in shop.prompt("and test upload_with_retry")
    shop.start("compact")
    assert block in shop.prompt("go on with upload_with_retry")


def test_the_guard_speaks_once_before_the_first_edit(shop):
    decide(shop)
    shop.run("build")
    assert guard(shop, UPLOADER, env={"NEURALMIND_STALE_GUARD": 0}) == ""
    assert guard(shop, "src/shop/basket.py") == ""
    assert RATIONALE in guard(shop, UPLOADER)
    assert guard(shop, UPLOADER) == ""
    assert RATIONALE in guard(shop, UPLOADER, session="other")


def test_a_new_commit_is_found_without_a_build(shop):
    decide(shop)
    shop.start()
    shop.settle()
    assert RATIONALE in shop.prompt("change upload_with_retry")


@pytest.mark.parametrize(
    ("trailers", "prompt", "is_shown"),
    [
        (f"Decision: {RATIONALE}", "edit uploader.py", True),
        (f"Decision: {RATIONALE}", "is the transport safe for retries", True),
        (f"Decision: {RATIONALE}", "rename the basket", False),
        (f"Decision: {RATIONALE}\nSubjects: src/shop/invoice.py", "edit invoice.py", True),
        (f"Decision: {RATIONALE}\nSubjects: Config.from_file", "change from_file", True),
        (f"Decision: {RATIONALE}\nSubjects: app", "my app is slow", False),
    ],
)
def test_which_prompts_get_a_decision(shop, trailers, prompt, is_shown):
    decide(shop, trailers)
    shop.run("build")
    assert (RATIONALE in shop.prompt(prompt)) == is_shown
    assert RATIONALE in shop.prompt("is the transport safe for retries", session="other")


def test_each_trailer_of_a_squash_merge_is_a_decision_and_a_turn_gets_five(shop):
    marks = ["", "", "    ", "* ", "  - ", "\t"]
    decide(shop, "\n\n".join(f"{mark}Decision: rule {n}" for n, mark in enumerate(marks)))
    found = shop.json("why", UPLOADER, "--n", "9")["decisions"]
    assert sorted(it["rationale"] for it in found) == [f"rule {n}" for n in range(6)]
    assert shop.prompt("edit uploader.py").count("(see commit") == 5


def test_a_token_in_a_trailer_is_neither_stored_nor_shown(shop):
    token = "ghp_" + "aB3x" * 9
    decide(shop, f"Decision: upload with {token}")
    assert why(shop, UPLOADER) == ["upload with [REDACTED:github-token]"]
    assert "upload with [REDACTED:github-token]" in shop.prompt("edit uploader.py")
    stored = [file for file in shop.state.rglob("*") if file.is_file()]
    assert not [file for file in stored if token.encode() in file.read_bytes()]


def test_a_decision_5000_commits_back_is_found(shop):
    head = decide(shop, f"  * Decision: {RATIONALE}")
    commit = "commit refs/heads/main\ncommitter Test <test@example.com> 2000000000 +0000\ndata 0\n"
    stream = f"{commit}from {head}\n" + commit * 4999
    command = ["git", "fast-import", "--quiet"]
    subprocess.run(
        command, input=stream.encode(), cwd=shop.root, env=shop.environment(), check=True
    )
    assert why(shop, "uploader.py") == [RATIONALE]
    shop.run("build", "--force")
    assert why(shop, "transport retries") == [RATIONALE]


def test_reverts_and_resets_take_a_decision_away(shop):
    decide(shop)
    for expected in [[], [RATIONALE], []]:
        shop.git("revert", "--no-edit", "HEAD")
        assert why(shop) == expected
    shop.git("reset", "-q", "--hard", "HEAD~3")
    assert why(shop) == [RATIONALE]
    shop.git("commit", "-q", "--amend", "-m", "Decide nothing")
    assert why(shop) == []


def test_reverting_a_merge_reverts_its_branch(shop):
    shop.git("switch", "-qc", "topic")
    decide(shop)
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "-m", "Merge\n\nDecision: merges are marked", "topic")
    assert sorted(why(shop, UPLOADER)) == ["merges are marked", RATIONALE]
    shop.git("revert", "--no-edit", "-m", "1", "HEAD")
    assert why(shop, UPLOADER) == []


def test_a_decision_follows_its_file_and_is_marked_when_it_goes(shop):
    decide(shop, f"Decision: {RATIONALE}\nSubjects: {UPLOADER}")
    shop.git("mv", UPLOADER, "src/shop/pictures.py")
    assert why(shop, "pictures.py") == [RATIONALE]
    assert "STALE" not in shop.run("why", "pictures.py").stdout
    shop.git("rm", "-qf", "src/shop/pictures.py")
    shop.run("build")
    assert f"[STALE: the code no longer has `{UPLOADER}`]" in shop.run("why", UPLOADER).stdout


def test_a_package_in_a_monorepo_has_only_its_own_decisions(project):
    for package in ["one", "two"]:
        project.write(f"packages/{package}/main.py", "def serve_forever(): pass\n")
        project.commit(f"Add it\n\nDecision: {package} never stops\nSubjects: serve_forever")
    package = project.at(project.root / "packages/one")
    package.run("build")
    assert why(package, "serve_forever") == ["one never stops"]
    assert "one never stops" in guard(package, "main.py")


def test_the_users_git_settings_change_nothing(shop):
    settings = "[log]\nfollow\nshowRoot=false\n[diff]\nrenames=copies\n[grep]\npatternType=fixed\n"
    (shop.home / ".gitconfig").write_text(
        settings + "[format]\npretty=oneline\n[color]\nui=always\n"
    )
    decide(shop, "Decision: 重试放在上传器里\nSubjects: 上传器")
    assert why(shop, "为什么上传器会重试") == ["重试放在上传器里"]


@pytest.mark.parametrize("name", ["commits", "links", "decisions"])
@pytest.mark.parametrize("damage", ["cut", "garbage"])
def test_a_damaged_cache_mends_itself(shop, name, damage):
    decide(shop)
    shop.run("build")
    file = shop.state / "history" / name
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2] if damage == "cut" else b"\xa5" * len(whole))
    assert UPLOADER in shop.prompt("change upload_with_retry")
    shop.settle()
    assert why(shop) == [RATIONALE]


def test_why_without_a_match_or_a_query(shop):
    assert "No recorded decision" in shop.run("why", "anything").stdout
    assert "empty" in shop.run("why", " ", code=1).stderr
