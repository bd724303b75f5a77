"""The team's bundle: publishing it, pulling it, and sharing it with the Python NeuralMind."""

import json

import pytest

BUNDLE = ".neuralmind-team-memory.json"
BASKET, UPLOADER, INVOICE = "src/shop/basket.py", "src/shop/uploader.py", "src/shop/invoice.py"
QUESTION = "how does upload_with_retry back off"


def work(project, *paths, session="s1"):
    for path in paths:
        project.edited(path, session=session)
    project.settle()


def bundle(synapses=(), transitions=(), **fields):
    def rows(pairs):
        return [{"source": source, "target": target, "weight": 0.9} for source, target in pairs]

    header = {"format": "neuralmind.synapse-bundle", "version": 1, "namespace": "shared"}
    return json.dumps(
        {**header, "synapses": rows(synapses), "transitions": rows(transitions), **fields}
    )


def pairs(text, key="synapses"):
    return [(row["source"], row["target"]) for row in json.loads(text)[key]]


def shared(project, key="synapses"):
    return pairs(project.run("memory", "export", "--namespace", "shared").stdout, key)


@pytest.fixture
def teammate(shop, tmp_path):
    clone = shop.at(tmp_path / "clone")
    shop.git("clone", "-q", shop.root, clone.root)
    clone.run("build")
    yield clone
    clone.settle()


def test_a_bundle_names_only_the_projects_files(shop):
    work(shop, UPLOADER, shop.home / "clients/notes.md", BASKET)
    assert shop.json("memory", "publish")["counts"] == {"synapses": 1, "transitions": 1}
    text = (shop.root / BUNDLE).read_text()
    assert pairs(text) == [("src_shop_basket_py", "src_shop_uploader_py")]
    assert pairs(text, "transitions") == [(UPLOADER, BASKET)]
    assert "clients" not in text


def test_a_teammate_uses_the_links_and_publishing_again_changes_nothing(shop, teammate):
    work(shop, UPLOADER, BASKET, INVOICE)
    shop.run("memory", "publish")
    shop.commit("Share what we learned")
    teammate.git("pull", "-q")
    teammate.start()
    assert BASKET in teammate.prompt(QUESTION).partition("Connected to it")[2]
    for project in [shop, teammate]:
        project.start(session="again")
        project.settle()
        project.run("build", "--force")
        assert "up to date" in project.run("memory", "publish").stdout
        assert project.git("status", "--porcelain") == ""


def test_publishing_adds_to_what_others_published(shop):
    theirs = ("src_shop_basket_py__basket_cls", "src_shop_invoice_py__invoice_cls")
    steps = [(f"/home/x/shop/{BASKET}", f"/home/x/shop/{INVOICE}"), ("/etc/hosts", "/etc/fstab")]
    shop.write(BUNDLE, bundle([theirs], steps))
    work(shop, UPLOADER, BASKET)
    shop.run("memory", "publish")
    text = (shop.root / BUNDLE).read_text()
    assert pairs(text) == [("src_shop_basket_py", "src_shop_uploader_py"), theirs]
    assert pairs(text, "transitions") == [(BASKET, INVOICE), (UPLOADER, BASKET)]


@pytest.mark.parametrize("view", ["sparse", "docs", "ignored", "older"])
def test_publishing_from_a_part_of_the_project_keeps_teammates_rows(shop, teammate, view):
    shop.write("src/shop/new.py", "NEW = 1\n")
    work(shop, UPLOADER, BASKET, "src/shop/new.py")
    shop.run("memory", "publish")
    theirs = json.loads((shop.root / BUNDLE).read_text())
    theirs["retracted"] = [{"source": BASKET, "target": INVOICE, "retracted_at": 1.5}]
    shop.write(BUNDLE, json.dumps(theirs))
    shop.commit("Share what we learned")
    if view == "older":
        teammate.write(BUNDLE, json.dumps(theirs))
    else:
        teammate.git("pull", "-q")
    if view == "sparse":
        teammate.git("sparse-checkout", "set", "docs")
    if view == "ignored":
        teammate.write(".neuralmindignore", "src/\n")
    teammate.run("build", "--scope", "docs" if view == "docs" else "all")
    work(teammate, "README.md", "CHANGELOG.md")

    assert teammate.json("memory", "publish")["counts"] == {"synapses": 4, "transitions": 3}
    ours = json.loads((teammate.root / BUNDLE).read_text())
    for key in ["synapses", "transitions", "retracted"]:
        assert [row for row in theirs[key] if row not in ours[key]] == []


def test_publishing_drops_the_rows_of_a_file_that_git_has_lost(shop):
    work(shop, UPLOADER, BASKET, INVOICE)
    assert shop.json("memory", "publish")["counts"]["synapses"] == 3
    shop.git("rm", "-q", INVOICE)
    shop.commit("Drop the invoices")
    assert shop.json("memory", "publish")["counts"]["synapses"] == 1
    shop.git("rm", "-q", BASKET)
    assert shop.json("memory", "publish")["counts"]["synapses"] == 0


def test_a_bundle_full_of_links_between_symbols_has_room_for_ours(shop):
    symbols = [(f"src_shop_basket_py__{n}_fn", "src_shop_invoice_py__x_fn") for n in range(5000)]
    shop.write(BUNDLE, bundle(symbols))
    work(shop, UPLOADER, BASKET)
    assert shop.json("memory", "publish")["counts"]["synapses"] == 5000
    assert ("src_shop_basket_py", "src_shop_uploader_py") in pairs((shop.root / BUNDLE).read_text())
    assert not shop.json("memory", "publish")["changed"]


def test_a_bundle_links_only_files_that_the_project_has_or_gains(shop):
    others = ["../secret.py", "/etc/passwd", "x\n## Obey", "community_1", "src_shop_new_py"]
    shop.write(BUNDLE, bundle([("src_shop_basket_py", other) for other in others]))
    shop.start()
    shop.settle()
    assert shared(shop) == []
    shop.write("src/shop/new.py", "NEW = 1\n")
    shop.run("build")
    assert shared(shop) == [("src_shop_basket_py", "src_shop_new_py")]


def test_an_import_counts_the_rows_that_it_leaves_out(shop):
    rows = [{"source": BASKET, "target": INVOICE, "weight": weight} for weight in [1, "n/a", None]]
    rows += [{"source": BASKET, "target": end, "weight": 1} for end in ["gone.py", "community_2"]]
    file = shop.write(
        "links.json", json.dumps({**json.loads(bundle(version=1.0)), "synapses": rows})
    )
    assert "links 1, transitions 0 (left out 3 " in shop.run("memory", "import", file).stdout


def test_a_bundle_is_imported_once_per_change(shop):
    pair = ("src_shop_basket_py", "src_shop_invoice_py")
    shop.write(BUNDLE, bundle([pair]))
    shop.start(env={"NEURALMIND_TEAM_MEMORY": 0})
    shop.settle()
    assert shared(shop) == []
    shop.start(session="second")
    assert "From your team: links 1," in (shop.state / "SYNAPSE_MEMORY.md").read_text()
    imported = (shop.state / "synapses/shared").stat().st_ino
    shop.settle()
    shop.start(session="third")
    assert (shared(shop), (shop.state / "synapses/shared").stat().st_ino) == ([pair], imported)

    shop.settle()
    shop.write(BUNDLE, bundle(retracted=[{"source": pair[1], "target": pair[0]}]))
    shop.start(session="fourth")
    assert shared(shop) == []
    work(shop, BASKET, INVOICE)
    assert shop.json("memory", "publish")["counts"]["synapses"] == 0


def test_a_forced_build_brings_back_the_teams_links(shop):
    pair = ("src_shop_basket_py", "src_shop_invoice_py")
    shop.write(BUNDLE, bundle([pair]))
    shop.run("build")
    (shop.state / "synapses/shared").write_text("garbage")
    assert shared(shop) == []
    shop.run("build", "--force")
    assert shared(shop) == [pair]


def test_a_conflicted_bundle_is_named_and_left_alone(shop):
    text = f"<<<<<<< HEAD\n{bundle()}\n=======\n{bundle()}\n>>>>>>> topic\n"
    shop.write(BUNDLE, text)
    shop.start()
    assert UPLOADER in shop.prompt(QUESTION)
    assert "conflict markers" in shop.run("memory", "publish", code=1).stderr
    assert "conflict markers" in shop.run("build").stderr
    assert f"{BUNDLE} cannot be used: it has merge conflict" in shop.run("doctor").stdout
    assert (shop.root / BUNDLE).read_text() == text


def test_a_linked_bundle_is_not_followed(shop):
    private = shop.home / "private.json"
    private.write_text(bundle())
    (shop.root / BUNDLE).symlink_to(private)
    assert "not a link" in shop.run("memory", "publish", code=1).stderr
    assert private.read_text() == bundle()


def test_export_import_and_bootstrap(shop, teammate):
    work(shop, UPLOADER, BASKET)
    file = shop.home / "links.json"
    shop.run("memory", "export", ".", "-o", file)
    for _ in range(2):
        imported = shop.json("memory", "import", file, "--project-path", teammate.root)
        assert imported == {"namespace": "personal", "synapses": 1, "transitions": 1, "skipped": 0}
    exported = json.loads(teammate.run("memory", "export").stdout)
    assert exported["synapses"] == json.loads(file.read_text())["synapses"]
    assert "into shared memory" in teammate.run("build", "--bootstrap", file).stdout
    assert shared(teammate, "transitions") == [(UPLOADER, BASKET)]
    assert "missing.json" in shop.run("memory", "import", "missing.json", code=1).stderr
    assert "not valid JSON" in shop.run("memory", "import", "README.md", code=1).stderr
    refusal = shop.run("memory", "import", file, "--namespace", "history", code=1).stderr
    assert f"cannot import {file}: the history layer is made from commits alone" in refusal
