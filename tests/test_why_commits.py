"""`why` finds the commits whose messages explain something."""

from test_decisions import UPLOADER, decide
from test_faults import partial_clone
from test_mcp import call

QUESTION = "why do we require passkeys"
SESSIONS = "src/shop/sessions.py"
BODY = "Three staff accounts were phished, so sessions now start from passkeys."


def explain(project, body=BODY, path=SESSIONS):
    return decide(project, f"{body}\n\nSigned-off-by: Ada <ada@example.com>", path)


def found(project, question=QUESTION):
    return [commit["commit_sha"] for commit in project.json("why", question)["commits"]]


def test_a_commit_is_given_as_a_commit_and_never_to_a_prompt(shop):
    commit = explain(shop)
    explain(shop, "Baskets require a courier.", "src/shop/basket.py")
    done = shop.run("why", QUESTION)
    assert f"- commit {commit[:7]}" in done.stdout and "not recorded decisions" in done.stdout
    assert done.stdout.endswith(f"> {BODY}\n") and done.stderr == ""
    answer = shop.json("why", QUESTION)
    assert (answer["decisions"], answer["context"]) == ([], "")
    assert [(it["excerpt"], it["files"]) for it in answer["commits"]] == [(BODY, [SESSIONS])]
    assert call(shop, "query_decisions", {"query": QUESTION})["commits"] == answer["commits"]
    block = shop.prompt(f"{QUESTION} in sessions.py")
    assert SESSIONS in block and "phished" not in block
    assert not [it for it in shop.state.rglob("*") if it.is_file() and b"phish" in it.read_bytes()]


def test_a_file_or_a_symbol_finds_the_commits_that_changed_it(shop):
    shop.write("src/shop/net.py", "def jitter_for(attempt):\n    return attempt\n")
    added = shop.commit("Spread the load\n\nAll clients woke in the same second.")
    later = explain(shop, "The comment helps.", "src/shop/net.py")
    shop.git("mv", "src/shop/net.py", "src/shop/wire.py")
    shop.commit("Move")
    assert found(shop, "jitter_for") == [added]
    assert set(found(shop, "wire.py")) == {added, later}


def test_a_reverted_commit_says_so(shop):
    commit = explain(shop)
    shop.git("revert", "--no-edit", "HEAD")
    revert = shop.git("rev-parse", "HEAD")
    assert f"[REVERTED by commit {revert[:7]}]" in shop.run("why", QUESTION).stdout
    shop.git("revert", "--no-edit", "HEAD")
    assert found(shop) == [commit] and "REVERTED" not in shop.run("why", QUESTION).stdout


def test_a_commit_of_withheld_files_is_not_quoted(shop):
    hidden = explain(shop)
    for path in [SESSIONS, UPLOADER]:
        shop.write(path, "# Both change.\n")
    mixed = shop.commit("Send passkeys with uploads")
    assert set(found(shop, "passkeys")) == {hidden, mixed}
    shop.write(".neuralmindignore", "sessions.py\n")
    commits = shop.json("why", "passkeys")["commits"]
    assert [(it["commit_sha"], it["files"]) for it in commits] == [(mixed, [UPLOADER])]


def test_a_shallow_clone_says_that_it_is_one(shop, tmp_path):
    commit = explain(shop)
    shop.commit("Go on")
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "clone")
    clone = shop.at(tmp_path / "clone")
    clone.run("build")
    assert found(clone) == [] and "--unshallow" in clone.run("why", QUESTION).stderr
    assert "shallow" in call(clone, "query_decisions", {"query": QUESTION})["notes"][0]
    clone.git("fetch", "-q", "--unshallow")
    assert found(clone) == [commit] and clone.run("why", QUESTION).stderr == ""


def test_a_clone_without_trees_quotes_commits_unless_files_are_withheld(shop, tmp_path):
    commit = explain(shop)
    clone = partial_clone(shop, tmp_path / "clone", "tree:0")
    clone.run("build")
    assert found(clone) == [commit]
    clone.write(".neuralmindignore", "sessions.py\n")
    assert found(clone) == [] and "commits were not searched" in clone.run("why", QUESTION).stderr


def test_a_package_has_only_its_own_commits(project):
    project.commit("Start")
    commits = {}
    for package in ["one", "two"]:
        project.write(f"{package}/main.py", "def serve_forever(): pass\n")
        commits[package] = project.commit(f"Add {package}\n\n{BODY}")
    package = project.at(project.root / "one")
    package.run("build")
    assert found(package) == [commits["one"]]
