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
    assert shop.json("why", "change a file")["commits"][0]["commit_sha"] == head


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


def squash_on_github(project, number, title, undoes=None):
    body = f"Reverts acme/shop#{undoes}" if undoes else f"Decision: {RATIONALE}"
    project.write(UPLOADER, f"# {number}\n")
    project.commit(f"{title} (#{number})\n\n{body}")


def merge_branch(project, number, message, own_message):
    project.git("switch", "-qc", f"topic-{number}")
    project.write(UPLOADER, f"# {number}\n")
    project.commit(own_message)
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", message, f"topic-{number}")


def merge_on_github(project, number, title, undoes=None):
    branch = f"revert-{undoes}-topic" if undoes else "topic"
    message = f"Merge pull request #{number} from acme/{branch}\n\n{title}"
    merge_branch(project, number, message, title if undoes else f"Work\n\nDecision: {RATIONALE}")


def merge_on_gitlab(project, number, title, undoes=None):
    message = f"Merge branch 'topic' into 'main'\n\n{title}\n\nSee merge request acme/shop!{number}"
    undoing = f"Revert \"Merge branch 'topic' into 'main'\"\n\nThis reverts merge request !{undoes}"
    merge_branch(project, number, message, undoing if undoes else f"Work\n\nDecision: {RATIONALE}")


@pytest.mark.parametrize("land", [squash_on_github, merge_on_github, merge_on_gitlab])
def test_a_forges_revert_drops_a_decision_until_it_is_reverted(shop, land):
    title = "Retry"
    land(shop, 12, title)
    assert why(shop, UPLOADER) == [RATIONALE]
    for number, expected in [(13, []), (14, [RATIONALE]), (15, [])]:
        title = f'Revert "{title}"'
        land(shop, number, title, undoes=number - 1)
        assert why(shop, UPLOADER) == expected
        shop.run("build", "--force")
        assert why(shop, UPLOADER) == expected


def test_a_revert_goes_by_the_number_of_a_request_in_this_repository(shop):
    shop.git("remote", "add", "origin", "git@example.com:Acme/shop.git")
    squash_on_github(shop, 12, "Retry")
    shop.commit('Revert "Bump it" (#13)\n\nReverts acme/tools#12')
    for other in ["other/repo", "acme/sho", "me/shop"]:
        shop.commit(f"Undo (#13)\n\nReverts {other}#12")
    shop.commit("Undo more (#14)\n\nReverts acme/shop#120")
    assert why(shop, UPLOADER) == [RATIONALE]
    shop.commit('Revert "Try again" (#15)\n\nReverts acme/shop#12')
    assert why(shop, UPLOADER) == []


@pytest.mark.parametrize("is_inside", [True, False])
@pytest.mark.parametrize("reverts", [1, 2])
def test_a_squash_merge_has_what_its_branch_ended_with(shop, reverts, is_inside):
    if not is_inside:
        decide(shop)
    shop.git("switch", "-qc", "topic")
    if is_inside:
        decide(shop)
    for _ in range(reverts):
        shop.git("revert", "--no-edit", "HEAD")
    decide(shop, "Decision: baskets are capped", "src/shop/basket.py")
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--squash", "topic")
    shop.git("commit", "-q", "--no-edit")
    found = {it["title"] for it in shop.json("decisions", "audit")}
    assert found == {"baskets are capped", *[RATIONALE] * (reverts - 1)}


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_revert_in_the_style_of_a_reference(shop, is_merged):
    shop.git("config", "revert.reference", "true")
    (merge_on_github if is_merged else squash_on_github)(shop, 12, "Retry")
    for flags, expected in [(["-m", "1"] if is_merged else [], []), ([], [RATIONALE])]:
        shop.git("revert", "--no-edit", *flags, "HEAD")
        assert why(shop, UPLOADER) == expected


def test_a_decision_wrapped_without_indentation_is_whole(shop):
    wrapped = RATIONALE.replace("so the ", "so the\n")
    decide(shop, f"Decision: {wrapped}\nSigned-off-by: Ada <ada@example.com>")
    assert why(shop, UPLOADER) == [RATIONALE]


@pytest.mark.parametrize("way", ["sparse", "sparse-index", "scope"])
def test_what_is_only_left_out_is_not_stale(shop, way):
    def statuses():
        return [it["status"] for it in shop.json("why", "rule", "--n", "9")["decisions"]]

    for subjects in ["", UPLOADER, "uploader.py", "upload_with_retry"]:
        decide(shop, f"Decision: a rule, number {len(subjects)}\nSubjects: {subjects}")
    flags = ["--title", "A rule", "--rationale", "it is so", "--files", UPLOADER, "src/shop"]
    shop.run("decisions", "record", *flags)
    if way == "scope":
        shop.run("build", "--scope", "docs")
    else:
        index = "--sparse-index" if way == "sparse-index" else "--no-sparse-index"
        shop.git("sparse-checkout", "set", "--cone", index, "docs")
    assert statuses() == ["ACTIVE"] * 5
    assert guard(shop, UPLOADER).count("rule") == 5
    assert "not in this checkout" not in shop.run("why", "rule").stdout

    shop.git("sparse-checkout", "disable")
    shop.git("rm", "-qr", "src", "tests")
    shop.write("main.py", "def main(): pass\n")
    shop.commit("Start again")
    shop.run("build", "--scope", "all")
    assert statuses() == ["STALE"] * 5


def test_a_file_that_git_ignores_is_not_stale_while_it_exists(shop):
    shop.write(".gitignore", "local/\n")
    file = shop.write("local/settings.py", "DEBUG = True\n")
    decide(shop, "Decision: it stays out of git\nSubjects: local/settings.py")
    assert shop.json("why", "local/settings.py")["decisions"][0]["status"] == "ACTIVE"
    file.unlink()
    shop.commit("Go on")
    assert shop.json("why", "local/settings.py")["decisions"][0]["status"] == "STALE"


def test_a_shallow_clones_oldest_commit_is_not_about_every_file(shop, tmp_path):
    decide(shop, f"Decision: {RATIONALE}")
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "clone")
    clone = shop.at(tmp_path / "clone")
    clone.run("build")
    assert guard(clone, "src/shop/basket.py") == ""
    assert RATIONALE in clone.prompt("is the transport safe for retries")
    clone.git("fetch", "-q", "--unshallow")
    clone.run("build")
    assert RATIONALE in guard(clone, UPLOADER, session="other")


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
