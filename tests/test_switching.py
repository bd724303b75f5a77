"""What the Python NeuralMind installed, and what its users type, after a switch."""

import json
import subprocess

import pytest

from harness import answering, wait_until

BASKET, UPLOADER, INVOICE = "src/shop/basket.py", "src/shop/uploader.py", "src/shop/invoice.py"
BUNDLE = ".neuralmind-team-memory.json"

# Those of 4.22.1 that we lack.
LACKING = """
    scan-for-secrets savings review benchmark probe hardening data-locations cost health validate
    eval ingest ingest-content learn onboarding self-improve audit feedback status synapse
    cognition-loop ingest-cmmc init-hook export ci-check gaps compliance structural watch
    team serve daemon demo optimize-docs risks license build-status build-all project partner
    memory:inspect memory:review-list memory:review-approve memory:review-reject
    memory:staleness-scan memory:staleness-run decisions:amend decisions:export decisions:eval
    synapse:prune synapse:stats audit:verify team:seats:list
""".split()  # noqa: SIM905

# The calls that its `init-hook --strict --sync` makes. Here, any failure is printed.
REBUILD = "neuralmind build . >/dev/null 2>&1 || echo build failed"
SCAN_SINCE = "neuralmind decisions scan . --since ORIG_HEAD --quiet || echo scan failed"
HOOKS = {
    "pre-commit": "neuralmind drift . --staged --strict",
    "post-commit": f"neuralmind decisions scan . --quiet || echo scan failed\n{REBUILD}",
    "post-merge": f"{SCAN_SINCE}\n{REBUILD}",
    "post-rewrite": f"{SCAN_SINCE}\n{REBUILD}",
    "post-checkout": REBUILD,
}


def install(project, hooks=HOOKS):
    for name, script in hooks.items():
        project.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def said(project, *args, **env):
    """What git and its hooks print."""
    options = {"cwd": project.root, "env": project.environment(**env), "text": True}
    return subprocess.check_output(["git", *args], stderr=subprocess.STDOUT, **options)


def change(project, path, **env):
    project.write(path, (project.root / path).read_text() + "LIMIT = 3\n")
    return said(project, "commit", "-qam", f"Change {path}", **env)


def test_each_command_that_we_lack_answers_in_one_line(project):
    for words in (command.split(":") for command in LACKING):
        for rest in [[], ["--help"], [".", "--json", "--unheard-of=1"]]:
            done = project.run(*words, *rest, code=2)
            [line] = done.stderr.splitlines()
            assert done.stdout == "" and f"`{words[0]}" in line and "Python NeuralMind; " in line
    assert "neuralmind doctor" in project.run("health", code=2).stderr
    assert "Python" not in project.run("memory", "dream", code=2).stderr


def test_drift_speaks_only_on_a_terminal(project):
    done = project.run("drift")
    assert done.stdout + done.stderr == ""
    code, shown = answering(project, "drift", "--strict", answer="")
    assert code == 0 and "only in the Python NeuralMind" in shown


def test_they_are_in_no_help_or_completion(project):
    pages = [["--help"], ["memory", "--help"], ["decisions", "--help"], ["completions", "bash"]]
    text = "".join(project.run(*page).stdout for page in pages)
    assert "reset" in text and "invalidate" in text
    assert [it for it in ["drift", "init-hook", "review-list", "amend"] if it in text] == []


def test_its_git_hooks_stay_quiet_where_only_it_has_built(project):
    project.copy_fixture("shop")
    project.commit("Start")
    project.write(".neuralmind/.gitignore", "*\n")
    project.write(".neuralmind/build_status.json", "{}")
    install(project)
    assert not project.json("stats")["built"]
    assert change(project, BASKET) == ""
    assert project.json("stats")["built"]


def test_its_git_hooks_go_on_working(shop):
    def record(title, file):
        shop.run("decisions", "record", "--title", title, "--rationale", "So", "--files", file)

    shop.git("checkout", "-qb", "topic")
    change(shop, UPLOADER)
    install(shop)
    assert said(shop, "checkout", "-q", "main") == ""
    record("Retry here", UPLOADER)
    assert change(shop, BASKET) + change(shop, INVOICE) == ""
    assert "Retry here" in said(shop, "merge", "-q", "--no-edit", "topic")
    assert said(shop, "rebase", "-q", "--force-rebase", "topic") == ""

    record("Round late", INVOICE)
    assert "".join(change(shop, INVOICE, NEURALMIND_DECISION_SCAN=0) for _ in range(2)) == ""
    assert "Round late" in change(shop, INVOICE)


def test_a_rebuild_may_outlive_its_git_hook(shop):
    rebuild = "neuralmind build . >.neuralmind/hook-build.log 2>&1; rmdir .neuralmind/.lock"
    background = f"mkdir .neuralmind/.lock; ({rebuild}) </dev/null >/dev/null 2>&1 &"
    install(shop, {"post-commit": background})
    assert change(shop, BASKET) == ""
    wait_until(lambda: not (shop.state / ".lock").exists())
    status = json.loads((shop.state / "build_status.json").read_text())
    assert status["build_head"] == shop.git("rev-parse", "HEAD").strip()


@pytest.fixture
def linked(shop):
    """One link of each source. The bundle also has one to a file that is still to come."""
    for file in [BASKET, UPLOADER]:
        shop.write(file, (shop.root / file).read_text() + "# Changed.\n")
    shop.commit("Change both")
    rows = [{"source": BASKET, "target": it, "weight": 0.9} for it in [INVOICE, "later.py"]]
    header = {"format": "neuralmind.synapse-bundle", "version": 1, "namespace": "shared"}
    shop.write(BUNDLE, json.dumps({**header, "synapses": rows, "transitions": []}))
    shop.run("build")
    for file in [UPLOADER, INVOICE]:
        shop.edited(file)
    shop.settle()
    assert sources(shop) == {"personal", "shared", "history"}
    return shop


def sources(project):
    namespaces = project.json("stats")["synapses"]["namespaces"]
    return {name for name, figures in namespaces.items() if figures["edges"]}


def test_a_reset_of_your_links_leaves_the_others(linked):
    linked.start()
    linked.settle()
    overview = (linked.state / "SYNAPSE_MEMORY.md").read_text()
    erased = linked.json("memory", "reset", linked.root, "--namespace", "personal")
    assert erased == {"namespace": "personal", "edges": 1, "transitions": 1, "activations": 0}
    assert (linked.state / "SYNAPSE_MEMORY.md").read_text() != overview
    linked.run("build", "--force")
    assert sources(linked) == {"shared", "history"}
    again = linked.run("memory", "reset", "--namespace", "personal").stdout
    assert again == "Erased from personal memory: links 0, transitions 0.\n"


def test_the_teams_links_stay_away_until_their_bundle_changes(linked):
    bundle = (linked.root / BUNDLE).read_text()
    assert BUNDLE in linked.run("memory", "reset", "--namespace", "shared").stderr
    linked.write("later.py", "def later(): pass\n")
    linked.start()
    linked.run("build")
    assert sources(linked) == {"personal", "history"}
    assert (linked.root / BUNDLE).read_text() == bundle
    linked.write(BUNDLE, bundle + "\n")
    linked.run("build")
    assert "shared" in sources(linked)


def test_a_reset_that_is_refused_erases_nothing(linked):
    linked.run("memory", "reset", code=2)
    for name in ["history", "structural", "branch:topic", "ephemeral", "all", ""]:
        assert "personal" in linked.run("memory", "reset", "--namespace", name, code=2).stderr
    linked.run("memory", "reset", "missing", "--namespace", "personal", code=1)
    with linked.holding("synapses"):
        refusal = linked.run("memory", "reset", "--namespace", "personal", code=1).stderr
    assert "synapses.lock" in refusal
    assert sources(linked) == {"personal", "shared", "history"}
