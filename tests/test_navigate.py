"""`skeleton`, `search`, `impact` and `wakeup`."""

import secrets

import pytest

LIBRARY = {
    "lib/__init__.py": "from .cache import Cache\n",
    "lib/cache.py": """\
MAX_AGE = 60

class Cache:
    def get(self, key):
        return load(key)

    def refresh(self):
        return self.get(MAX_AGE)

def load(key):
    return key
""",
    "lib/rates.py": """\
import json

class Rates:
    def get(self):
        return load()

    def today(self):
        return self.get()

def load():
    return json.loads("1")
""",
    "lib/disk.py": "from .cache import Cache\n\nclass Disk(Cache):\n    pass\n",
    "app.py": """\
from lib import Cache, cache

def page(store: Cache):
    return store.get(cache.MAX_AGE)

def warm():
    return cache.load(1)

def main():
    warm()
""",
    "options.py": "def option(given):\n    return given.get('a')\n",
    "web/cart.js": "import { load } from './api.js';\nexport const show = () => load();\n",
    "web/api.js": "export function load() {}\n",
}


@pytest.fixture
def library(project):
    for path, text in LIBRARY.items():
        project.write(path, text)
    project.run("build")
    return project


def places(project, *args):
    found = project.json("impact", *args)["dependents"]
    return [f"{it['id']} {it['relation']}{'' if it['certain'] else '?'}" for it in found]


def test_skeleton_shows_signatures_nesting_and_lines(library):
    assert library.run("skeleton", "lib/cache.py").stdout == (
        "lib/cache.py (11 lines)\n"
        "L1 MAX_AGE = 60\n"
        "L3-8 class Cache\n"
        "  L4-5 def get(self, key)\n"
        "  L7-8 def refresh(self)\n"
        "L10-11 def load(key)\n"
    )


def test_skeleton_finds_the_project_from_anywhere(library):
    expected = library.json("skeleton", "lib/cache.py")
    assert (expected["file"], expected["chars"]) == ("lib/cache.py", len(expected["skeleton"]))
    for folder, args in [
        (library.root / "lib", ["cache.py"]),
        (library.root, ["cache.py"]),
        (library.root / "lib", ["lib/cache.py"]),
        (library.root / "web", ["../lib/cache.py"]),
        (library.home, [library.root / "lib/cache.py"]),
        (library.home, ["lib/cache.py", "--project-path", library.root]),
    ]:
        assert library.json("skeleton", *args, cwd=folder) == expected
    assert not (library.root / "lib/.neuralmind").exists()


def test_skeleton_refuses_what_is_not_indexed(library):
    (library.home / "outside.py").write_text("def outside(): ...\n")
    (library.root / "link.py").symlink_to(library.home / "outside.py")
    library.write(".env", "A=1\n")
    library.write(".neuralmindignore", "app.py\n")
    for file, cause in [
        ("missing.py", "is not a file in"),
        ("../home/outside.py", "is not a file in"),
        ("link.py", "is not a file in"),
        (".env", "credentials"),
        ("app.py", "is ignored"),
    ]:
        assert cause in library.run("skeleton", file, code=1).stderr


def test_every_answer_is_redacted(library):
    token = "ghp_" + secrets.token_hex(18)
    library.write("README.md", f"Sign in to the service with {token} first.\n")
    library.write("auth.py", f'def sign_in(key="{token}"): ...\nsign_in("{token}")\n')
    for args in [["skeleton", "auth.py"], ["search", "sign_in"], ["impact", "sign_in"], ["wakeup"]]:
        output = library.run(*args).stdout
        assert token not in output
        assert "[REDACTED:" in output


def test_search_puts_a_names_definition_first_and_sees_new_files(library):
    library.write("lib/tax.py", "\n\ndef round_tax(amount):\n    return amount\n")
    library.write("bill.py", "def bill():\n    return round_tax(round_tax(round_tax(1)))\n")
    first, *_ = library.json("search", ".", "round_tax")
    assert (first["id"], first["line"]) == ("lib/tax.py:round_tax", 3)
    assert library.run("search", "round_tax", "--n", "1").stdout == (
        "lib/tax.py:3 def round_tax(amount)\n"
    )
    assert library.json("search", "zeppelin") == []


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("Cache.get", ["app.py:page calls", "lib/cache.py:Cache.refresh calls"]),
        ("Rates::get()", ["lib/rates.py:Rates.today calls"]),
        ("lib/cache.py:load", ["app.py:warm calls", "lib/cache.py:Cache.get calls"]),
        ("rates.load", ["lib/rates.py:Rates.get calls"]),
        ("api.load", ["web/cart.js imports", "web/cart.js:show calls"]),
        ("MAX_AGE", ["app.py:page uses", "lib/cache.py:Cache.refresh uses"]),
        ("json.loads", ["lib/rates.py:load calls"]),
        ("lib/cache.py", ["app.py imports", "lib/__init__.py imports", "lib/disk.py imports"]),
        ("api.js", ["web/cart.js imports"]),
        (
            "Cache",
            [
                "app.py imports",
                "app.py:page uses",
                "lib/__init__.py imports",
                "lib/disk.py imports",
                "lib/disk.py:Disk inherits",
            ],
        ),
    ],
)
def test_impact_ties_each_use_to_its_own_definition(library, target, expected):
    assert places(library, target) == expected


def test_impact_follows_callers_to_the_depth_asked(library):
    found = library.json("impact", "cache.load", "--depth", "2")
    assert (found["resolution"], found["resolved_node"]) == ("exact", "lib/cache.py:load")
    assert [it["id"] for it in found["dependents"] if it["depth"] == 2] == [
        "app.py:main",
        "app.py:page",
        "lib/cache.py:Cache.refresh",
    ]


def test_impact_says_what_it_could_not_settle(library):
    assert library.json("impact", "load")["resolution"] == "ambiguous"
    assert library.json("impact", "Cache.get")["unattributed"] == 1
    assert "`search`" in library.run("impact", "zeppelin", code=1).stderr
    library.write("web/cache.py", "")
    assert "lib/cache.py or web/cache.py" in library.run("impact", "cache.py", code=1).stderr
    assert "Cart.total" in library.run("impact", "two words", code=1).stderr


def test_wakeup_orients_and_records_nothing(shop):
    shop.write("src/shop/basket.py", "LIMIT = 3\n")
    shop.commit("Cap the basket\n\nDecision: three items at most, as the courier asks")
    shop.prompt("raise the basket limit for members")
    shop.settle()
    found = shop.json("wakeup", ".")
    assert found["type"] == "wakeup"
    assert found["tokens"] < 800
    for expected in ["`src/shop/`", "src/shop/config.py", "as the courier asks", "for members"]:
        assert expected in found["context"]
    assert len(list((shop.state / "recaps").glob("*.jsonl"))) == 1


@pytest.mark.parametrize("args", [["search", "a"], ["impact", "a"], ["wakeup"], ["skeleton", "a"]])
def test_an_unbuilt_project_is_left_alone(project, args):
    assert "neuralmind build" in project.run(*args, code=1).stderr
    assert not project.state.exists()
