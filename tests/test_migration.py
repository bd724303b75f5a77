"""The first build in a project that the Python NeuralMind has used."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from harness import FIXTURES

BASKET, UPLOADER, INVOICE = "src/shop/basket.py", "src/shop/uploader.py", "src/shop/invoice.py"


@pytest.fixture
def used(project):
    """Its database is still open, so that the rows are only in the write-ahead log."""
    project.copy_fixture("shop")
    project.commit("Start\n\nDecision: Baskets hold  products")
    project.write(".neuralmind/.gitignore", "# Not to be committed.\n*\n")
    now, root = time.time(), project.root.resolve()
    record = {"kind": "prompt", "text": "add a discount to the basket", "ts": now}
    project.write(".neuralmind/recaps/old.jsonl", json.dumps(record) + "\n")
    nodes = [{"id": "src_shop_invoice_py_0badcafe", "source_file": INVOICE}]
    project.write(".neuralmind/graph.json", json.dumps({"nodes": nodes}))

    with closing(sqlite3.connect(project.state / "memory.db")) as database, database:
        columns = "id, title, rationale, commit_sha, files_affected, status"
        database.execute(f"CREATE TABLE decisions ({columns})")
        for title, rationale, file, status in [
            ("Retry here", "the transport is called once", UPLOADER, "ACTIVE"),
            ("Round late", "cents must add up", str(root / INVOICE), "STALE"),
            ("Baskets", "baskets hold products", BASKET, "INVALIDATED"),
        ]:
            row = (f"uuid-of-{title}", title, rationale, "abcdef0123", json.dumps([file]), status)
            database.execute("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?)", row)

    with closing(sqlite3.connect(project.state / "synapses.db")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.executescript((FIXTURES / "python_neuralmind/synapses.sql").read_text())
        basket, uploader = "src_shop_basket_py", "src_shop_uploader_py"
        for link in [
            (f"{basket}__basket_cls", f"{uploader}__upload_with_retry_fn", "personal"),
            (basket, uploader, "branch:topic"),
            (basket, f"{basket}__basket_cls", "personal"),
            ("community_2", basket, "personal"),
            (basket, nodes[0]["id"], "shared"),
            ("src_shop_config_py", uploader, "structural"),
            ("src_shop_transport_py", uploader, "shared"),
        ]:
            values = "(?, ?, ?, 0.6, 3, ?, 0, NULL, NULL)"
            database.execute(f"INSERT INTO synapses VALUES {values}", (*link, now))
        call = (uploader, "src_shop_transport_py")
        database.execute("INSERT INTO structural_edges VALUES (?, ?, 1, 'call', 0)", call)
        for step in [(root / UPLOADER, root / BASKET), (f"/x/{BASKET}", "/x/README.md")]:
            values = "(?, ?, 'personal', 0.8, 1, ?, 0)"
            row = (*map(str, step), now)
            database.execute(f"INSERT INTO synapse_transitions VALUES {values}", row)
        database.commit()
        yield project


def test_the_first_build_carries_everything_over_and_deletes_nothing(used):
    # Closing any handle on a database drops this process's locks on it, which is harmless here.
    before = {file: file.read_bytes() for file in used.state.rglob("*") if file.is_file()}
    assert "recaps 1, links 2, transitions 1, decisions 3" in used.run("build").stdout
    assert {file: file.read_bytes() for file in before} == before
    assert "Carried over" not in used.run("build").stdout

    assert "add a discount" in used.start()
    assert BASKET in used.prompt("how does upload_with_retry back off")
    assert used.json("next", ".", UPLOADER)["next"] == [{"to_node": BASKET, "probability": 1.0}]
    found = {file: used.json("why", file)["decisions"] for file in [UPLOADER, INVOICE, BASKET]}
    statuses = {file: [decision["status"] for decision in found[file]] for file in found}
    assert statuses == {UPLOADER: ["ACTIVE"], INVOICE: ["STALE"], BASKET: []}
    assert found[UPLOADER][0]["rationale"] == "Retry here: the transport is called once"


def test_decisions_answer_to_the_ids_that_they_had(used):
    used.run("build")
    used.run("decisions", "invalidate", "uuid-of-Retry here")
    used.run("decisions", "restore", "uuid-of-Baskets")
    used.run("build", "--force")
    assert {it["title"]: it["status"] for it in used.json("decisions", "audit")} == {
        "Retry here": "INVALIDATED",
        "Round late": "STALE",
        "Baskets hold products": "ACTIVE",
    }


def test_a_damaged_database_is_named_and_costs_nothing_else(used):
    used.write(".neuralmind/memory.db", "not a database" * 99)
    done = used.run("build")
    assert "cannot read .neuralmind/memory.db" in done.stderr
    assert "links 2" in done.stdout
