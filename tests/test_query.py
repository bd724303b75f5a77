"""`neuralmind query`: its flags, and which folder it builds. Ranking is in test_recall.py."""

import pytest

NAME = "upload_with_retry"
FILE = "src/shop/uploader.py"


def test_the_answer_has_the_code_with_its_true_lines(shop):
    answer = shop.json("query", ".", NAME)
    assert {"query", "tokens", "reduction_ratio", "layers", "context", "trace"} <= answer.keys()
    assert f"def {NAME}" in answer["context"]
    assert answer["excerpts"]
    for excerpt in answer["excerpts"]:
        lines = (shop.root / excerpt["path"]).read_text().splitlines()
        shown = lines[excerpt["first_line"] - 1 : excerpt["last_line"]]
        assert excerpt["text"] == "\n".join(shown)


@pytest.mark.parametrize("budget", [50, 120, 400])
def test_the_answer_stays_within_its_budget(shop, budget):
    answer = shop.json("query", NAME, "--budget", str(budget))
    assert FILE in answer["context"] and len(answer["context"]) <= budget * 4


def test_type_chooses_between_code_and_docs(shop):
    shop.write("docs/retries.md", f"# Retries\n\n`{NAME}` tries a failed upload again.\n")
    for kind, is_doc in [("code", False), ("docs", True)]:
        files = shop.json("query", NAME, "--type", kind)["files"]
        assert {file["path"].endswith((".md", ".rst")) for file in files} == {is_doc}


def test_trace_and_relevance_come_when_asked_for(shop):
    plain = shop.json("query", NAME)
    assert plain["trace"] is None and "relevance" not in plain
    answer = shop.json("query", NAME, "--trace", "--relevance")
    assert FILE in [file["path"] for file in answer["trace"]["files"]]
    [node] = [it for it in answer["relevance"]["files"][FILE]["nodes"] if it["label"] == NAME]
    first, last = node["lines"]
    assert f"def {NAME}" in "".join((shop.root / FILE).read_text().splitlines()[first - 1 : last])


def test_a_query_teaches_and_records_nothing(shop):
    before = shop.json("stats")["synapses"]
    assert FILE in shop.run("query", NAME).stdout
    assert shop.json("stats")["synapses"] == before
    assert not (shop.state / "recaps").exists()

    for path in [FILE, "src/shop/basket.py"]:
        shop.edited(path)
    assert shop.json("stats")["synapses"] != before
    assert (shop.state / "recaps").exists()


def test_projects_answer_side_by_side(shop, tmp_path):
    shop.at(tmp_path / "depot").write("send.py", f"def {NAME}(crate):\n    return crate\n")
    args = ["query", ".", NAME, "--projects", "project, depot", "--budget", "300"]
    found = shop.json(*args, cwd=tmp_path)
    contexts = {answer["project"]: answer["context"] for answer in found["answers"]}
    assert FILE in contexts["project"] and "send.py" in contexts["depot"]
    assert 0 < found["tokens"] <= 300
    assert "# depot\n" in shop.run(*args, cwd=tmp_path).stdout
    assert not (tmp_path / ".neuralmind").exists()


@pytest.mark.parametrize("args", [["query", NAME], ["init"]], ids=["query", "init"])
def test_with_no_path_the_repository_is_built_and_never_the_home_folder(project, args):
    project.copy_fixture("shop")
    project.commit("Start the shop")
    project.run(*args, cwd=project.root / "src/shop")
    assert list(project.root.rglob(".neuralmind")) == [project.state]
    assert "give its path" in project.run(*args, cwd=project.home, code=1).stderr
    assert not (project.home / ".neuralmind").exists()


@pytest.mark.parametrize(("question", "advice"), [(" ", "is empty"), (".", "question after it")])
def test_a_missing_question_is_named(shop, question, advice):
    assert advice in shop.run("query", question, code=1).stderr
