"""Links between files: learned from sessions and history, and used by later turns."""

import re
import shutil

import pytest

BASKET, UPLOADER = "src/shop/basket.py", "src/shop/uploader.py"
SESSIONS, INVOICE = "src/shop/sessions.py", "src/shop/invoice.py"
QUESTION = "how does upload_with_retry back off"


def following(project, file, *args):
    return [step["to_node"] for step in project.json("next", ".", file, *args)["next"]]


def learned(project, namespace="personal"):
    return project.json("stats")["synapses"]["namespaces"][namespace]


def edit(project, *paths, **options):
    for path in paths:
        project.edited(path, **options)
    project.settle()


def change_together(project, *paths):
    for path in paths:
        project.write(path, (project.root / path).read_text() + "# changed\n")
    return project.commit("Change some files")


def connected(block):
    return block.partition("Connected to it")[2]


def test_files_edited_together_are_connected_in_a_later_session(shop):
    assert BASKET not in shop.prompt(QUESTION, session="before")
    edit(shop, UPLOADER, BASKET)
    assert BASKET in connected(shop.prompt(QUESTION, session="after"))


def test_three_edits_make_a_handful_of_links(shop):
    edit(shop, UPLOADER, BASKET, SESSIONS)
    assert learned(shop) == {"edges": 3, "ltp_edges": 0, "transitions": 2}


def test_sessions_do_not_lead_into_each_other(shop):
    for session, path in [("a", BASKET), ("b", SESSIONS), ("a", INVOICE), ("b", UPLOADER)]:
        shop.read(path, session=session)
    assert following(shop, BASKET) == [INVOICE]
    assert following(shop, SESSIONS) == [UPLOADER]


def test_next_takes_a_path_in_any_form(shop):
    for path in [BASKET, INVOICE, BASKET, INVOICE, BASKET, SESSIONS]:
        shop.read(path)
    answer = shop.json("next", ".", BASKET)
    assert [round(step["probability"], 2) for step in answer["next"]] == [0.67, 0.33]
    assert shop.json("next", shop.root, shop.root / BASKET, cwd=shop.home) == answer
    assert shop.json("next", ".", "basket.py", cwd=shop.root / "src/shop") == answer
    assert shop.json("next", "basket.py") == answer
    assert following(shop, BASKET, "--n", "1", "--namespace", "branch:main") == [INVOICE]
    assert f"67%  {INVOICE}" in shop.run("next", ".", BASKET).stdout
    assert "outside" in shop.run("next", ".", shop.home, code=1).stderr
    assert "no file" in shop.run("next", ".", "missing.py").stderr


@pytest.mark.parametrize("how", ["mv", "git mv", "git mv and edit", "edit and commit"])
def test_links_follow_a_rename(shop, how):
    edit(shop, UPLOADER, BASKET)
    cart = "src/shop/cart.py"
    if "git mv" in how:
        shop.git("mv", BASKET, cart)
    else:
        (shop.root / BASKET).rename(shop.root / cart)
    if "edit" in how:
        shop.write(cart, (shop.root / cart).read_text() + "# changed\n")
    if "commit" in how:
        shop.run("build")
        shop.commit("Rename the basket")
    shop.run("build")
    block = shop.prompt(QUESTION, session="later")
    assert cart in connected(block)
    assert BASKET not in block
    assert following(shop, UPLOADER) == [cart]


def test_links_outlive_the_caches(shop):
    edit(shop, UPLOADER, BASKET)
    shop.run("build", "--force")
    shutil.rmtree(shop.state / "index")
    shutil.rmtree(shop.state / "history")
    shop.run("build")
    assert following(shop, UPLOADER) == [BASKET]


def test_history_links_files_and_follows_the_branch(shop):
    assert learned(shop, "history")["edges"] == 0
    shop.git("switch", "-qc", "topic")
    change_together(shop, UPLOADER, BASKET)
    shop.run("build")
    assert BASKET in connected(shop.prompt(QUESTION))
    shop.git("switch", "-q", "main")
    change_together(shop, UPLOADER, INVOICE)
    shop.run("build")
    assert following(shop, UPLOADER) == [INVOICE]


def test_a_sweeping_commit_links_only_within_folders(shop):
    for number in range(40):
        shop.write(f"part{number // 2}/file{number}.py", f"VALUE = {number}\n")
    shop.commit("Add everything")
    assert following(shop, "part3/file6.py") == ["part3/file7.py"]


def test_a_changed_file_leads_to_its_test(shop):
    change_together(shop, SESSIONS)
    assert following(shop, SESSIONS) == ["tests/test_sessions.py"]


def test_a_clone_starts_warm_once_it_has_the_history(shop, tmp_path):
    change_together(shop, UPLOADER, BASKET)
    shop.git("mv", BASKET, "src/shop/cart.py")
    shop.commit("Rename the basket")
    clone = shop.at(tmp_path / "clone")
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), clone.root)
    clone.run("build")
    assert following(clone, UPLOADER) == []
    clone.git("fetch", "-q", "--unshallow")
    clone.run("build")
    assert following(clone, UPLOADER) == ["src/shop/cart.py"]


def test_learning_needs_no_repository(project):
    project.copy_fixture("shop")
    project.run("build")
    edit(project, UPLOADER, BASKET)
    assert following(project, UPLOADER) == [BASKET]


def test_an_excerpt_comes_once_until_it_changes_or_the_session_compacts(shop):
    def has_excerpt(**options):
        return "```" in shop.prompt(QUESTION, **options)

    assert [has_excerpt(), has_excerpt(), has_excerpt(session="other")] == [True, False, True]
    shop.start("compact")
    assert [has_excerpt(), has_excerpt()] == [True, False]
    shop.write(UPLOADER, (shop.root / UPLOADER).read_text().replace("return None", "return 0"))
    assert has_excerpt()


def test_no_learn_records_nothing(shop):
    def traces_of_a_session(**env):
        shop.start(env=env)
        assert UPLOADER in shop.prompt(QUESTION, env=env)
        edit(shop, UPLOADER, BASKET, env=env)
        return {"sessions", "SYNAPSE_MEMORY.md"} & {file.name for file in shop.state.iterdir()}

    assert not traces_of_a_session(NEURALMIND_NO_LEARN=1)
    assert learned(shop) == {"edges": 0, "ltp_edges": 0, "transitions": 0}
    assert traces_of_a_session() == {"sessions", "SYNAPSE_MEMORY.md"}
    assert learned(shop)["edges"] == 1


def test_edits_link_nothing_without_reuse_feedback(shop):
    edit(shop, UPLOADER, BASKET, env={"NEURALMIND_REUSE_FEEDBACK": 0})
    assert learned(shop) == {"edges": 0, "ltp_edges": 0, "transitions": 1}


def test_a_session_start_writes_the_overview_and_its_copy(shop):
    edit(shop, UPLOADER, BASKET)
    overview = shop.state / "SYNAPSE_MEMORY.md"
    shop.start(env={"NEURALMIND_SYNAPSE_EXPORT": 0})
    assert not overview.exists()
    shop.start(session="second")
    assert f"- `{BASKET}` ↔ `{UPLOADER}` — weight 0.30, fired 1×" in overview.read_text()
    assert not (shop.home / ".claude").exists()

    name = re.sub("[^A-Za-z0-9]", "-", str(shop.root.resolve()))
    memory = shop.home / ".claude/projects" / name / "memory"
    memory.mkdir(parents=True)
    shop.start(session="third")
    assert (memory / "synapse-activations.md").read_text() == overview.read_text()


@pytest.mark.parametrize("name", ["shop", "café 🛒", "long" * 55])
def test_the_copy_goes_to_the_repositorys_memory_once_it_says_something(project, name):
    repository = project.at(project.root / name)
    shop = project.at(repository.root / "apps/shop")
    shop.copy_fixture("shop")
    shop.run("build")
    repository.git("init", "-q")
    units = str(repository.root).encode("utf-16-le").decode("latin-1")[::2]
    slug = re.sub("[^A-Za-z0-9]", "-", units)
    memory = shop.home / ".claude/projects" / (slug[:200] + "-1a2b" * (len(slug) > 200)) / "memory"
    memory.mkdir(parents=True)
    shop.start()
    assert list(memory.iterdir()) == []
    edit(shop, UPLOADER, BASKET)
    shop.start(session="second")
    assert BASKET in (memory / "synapse-activations.md").read_text()


def test_the_overview_names_no_file_that_is_gone_or_ignored(shop):
    shop.write(".env", "DEBUG=1\n")
    edit(shop, UPLOADER, ".env", BASKET, INVOICE)
    shop.start()
    overview = shop.state / "SYNAPSE_MEMORY.md"
    assert INVOICE in overview.read_text() and ".env" not in overview.read_text()
    (shop.root / INVOICE).unlink()
    shop.run("build")
    shop.start(session="second")
    assert BASKET in overview.read_text() and INVOICE not in overview.read_text()


def test_next_needs_no_build_after_a_move_or_a_deletion(shop):
    edit(shop, UPLOADER, BASKET)
    (shop.root / BASKET).rename(shop.root / "cart.py")
    assert following(shop, UPLOADER) == ["cart.py"]
    (shop.root / "cart.py").unlink()
    assert following(shop, UPLOADER) == []


def test_stats_say_how_often_recall_foresaw_an_edit(shop):
    shop.prompt(QUESTION)
    edit(shop, UPLOADER, BASKET, UPLOADER)
    stats = shop.json("stats", ".")
    assert stats["recall"] == {"edited": 2, "named": 1, "hit_rate": 0.5}
    assert stats["hooks"]["prompt-submit"]["count"] == 1
    assert stats["total_nodes"] == stats["index"]["files"] + stats["index"]["symbols"] > 0


def test_stats_count_one_in_the_singular(project):
    project.write("uploader.py", "def upload():\n    pass\n")
    project.run("build")
    assert "1 file, 1 symbol," in project.run("stats").stdout


def test_stats_of_a_folder_that_is_not_built(project):
    assert project.json("stats") == {"project": "project", "built": False}
    assert "neuralmind build" in project.run("stats", code=1).stderr
