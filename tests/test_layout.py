"""The rules of docs/architecture.md that the compiler does not check."""

import graphlib
import re
import tomllib

import pytest

from harness import REPOSITORY

HOST = ["os", "runtime", "scan", "memory", "agents", "rewind"]
SOURCES = ["common/src", "guest/src", "host/src", *(f"host/{crate}/src" for crate in HOST)]
RUNTIME = REPOSITORY / "host/runtime"
ARCHITECTURE = (REPOSITORY / "docs/architecture.md").read_text()
CALLS = RUNTIME / "src/sandbox/calls"


def code(file):
    """A Rust file without its comments, whose links may point anywhere."""
    return re.sub(r"(?m)^\s*//.*", "", file.read_text())


def first_parts(text):
    """The first name of the path that `text` starts with, or of each path in its braces."""
    if not text.startswith("{"):
        return re.findall(r"^\w+", text)
    depth, outer = 0, ""
    for character in text:
        depth += {"{": 1, "}": -1}.get(character, 0)
        if depth == 0:
            break
        outer += character if depth == 1 else ""
    return re.findall(r"[{,]\s*(\w+)", outer)


def imports(source):
    """For each top module of the crate in `source`, the others that it names."""
    tops = {path.stem for path in source.iterdir()} - {"lib", "main", "bin", "tests"}
    root = code(source / "lib.rs")
    # A name that lib.rs re-exports stands for its module.
    homes = {
        name: top
        for top, names in re.findall(r"pub use (\w+)::([^;]+);", root)
        for name in re.findall(r"\w+", names)
    }
    graph = {top: set() for top in tops}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        if parts[0] not in tops or {"tests", "testing"} & set(parts):
            continue
        text = code(file).partition("#[cfg(test)]\nmod tests {")[0]
        to_root = "super::" * (len(parts) - (parts[-1] == "mod"))
        for found in re.finditer(rf"(?<![\w:$])(?:crate::|{to_root})", text):
            named = {homes.get(name, name) for name in first_parts(text[found.end() :])}
            graph[parts[0]] |= named & tops - {parts[0]}
    return graph


def cycle(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize("source", [it for it in SOURCES if it != "host/os/src"])
def test_no_top_modules_import_each_other(source):
    graph = imports(REPOSITORY / source)
    assert any(graph.values())
    assert cycle(graph) is None


@pytest.mark.parametrize(
    "line", ["use crate::a::X;", "use crate::{c::{x, y}, a};", "super::super::a::f()", "crate::X"]
)
def test_a_cycle_is_noticed_however_it_is_spelled(tmp_path, line):
    (tmp_path / "b").mkdir()
    (tmp_path / "lib.rs").write_text("pub use a::X;")
    (tmp_path / "a.rs").write_text("use crate::b;")
    (tmp_path / "b/inner.rs").write_text(f"/// {line}")
    assert cycle(imports(tmp_path)) is None
    (tmp_path / "b/inner.rs").write_text(line)
    assert set(cycle(imports(tmp_path))) == {"a", "b"}


def test_the_page_has_each_module_of_the_guest_below_those_that_it_uses():
    table = ARCHITECTURE.partition("| Modules | Job |")[2].partition("\n\n")[0]
    rows = [re.findall(r"`(\w+)`", row.split("|")[1]) for row in table.strip().splitlines()]
    row_of = {name: number for number, row in enumerate(rows) for name in row}
    graph = imports(REPOSITORY / "guest/src")
    for name in "testing", "fuzzing":
        del graph[name]
    assert set(row_of) == set(graph)
    for name, used in graph.items():
        assert all(row_of[it] <= row_of[name] for it in used - {"testing"}), (name, used)


def test_the_page_has_each_crate_below_those_that_it_uses():
    headings = re.findall(r"(?m)^### (`.*`):", ARCHITECTURE)
    folders = [it.removesuffix("host/src/") for it in re.findall(r"`(.*?)`", " ".join(headings))]
    manifests = [tomllib.loads((REPOSITORY / it / "Cargo.toml").read_text()) for it in folders]
    names = [manifest["package"]["name"] for manifest in manifests]
    ours = {it for it in manifests[-1]["workspace"]["dependencies"] if it.startswith("neuralmind")}
    assert set(names) == ours | {"neuralmind"}
    for number, manifest in enumerate(manifests):
        assert ours & set(manifest.get("dependencies", {})) <= set(names[:number]), names[number]


def test_the_small_host_is_small():
    lines = sum(file.read_text().count("\n") for file in RUNTIME.rglob("*.rs"))
    assert 0 < lines < 2500


def test_the_small_host_needs_no_parser_database_or_protocol():
    packages = tomllib.loads((REPOSITORY / "Cargo.lock").read_text())["package"]

    def heavy_dependencies(name):
        found, pending = set(), [name]
        while pending:
            found.add(current := pending.pop())
            lists = [it.get("dependencies", []) for it in packages if it["name"] == current]
            pending += {entry.split()[0] for entries in lists for entry in entries} - found
        return found & {"tree-sitter", "rusqlite", "rmcp", "clap"}

    assert len(heavy_dependencies("neuralmind")) == 4
    assert heavy_dependencies("neuralmind-runtime") == set()


def test_only_the_small_host_makes_raw_calls():
    files = (REPOSITORY / "host").rglob("*.rs")
    is_raw = re.compile(r"neuralmind_memory_|GuestIndices").search
    assert {file.parent for file in files if is_raw(code(file))} == {CALLS}


def test_each_wit_function_has_a_typed_method_and_an_exclusive_one_takes_its_lock():
    calls = "".join(map(code, CALLS.iterdir()))
    blocks = re.findall(r"(?ms)^    (?:\w+ = )?(\w+)(?:: |\.)\w+ \{(.*?)^    \}", calls)
    exclusive = 0
    for file in (REPOSITORY / "wit").glob("*.wit"):
        own = "".join(block for interface, block in blocks if interface == file.stem)
        for docs, name in re.findall(r"((?: *///.*\n)+) *([\w-]+): func", file.read_text()):
            name = name.replace("-", "_")
            method = re.search(rf"\b{name}(\[\w+\])?\([^;]* call_{name};", own)
            assert method, f"{file.name}: {name}"
            if "*exclusive*" in docs.lower():
                exclusive += 1
                assert method[1], f"{file.name}: {name}"
    assert exclusive > 10


def test_every_crate_with_tests_is_checked_for_overflow():
    """The guest's tests run in Cargo's own test profile, which checks."""
    checked = tomllib.loads((REPOSITORY / "tests/checked.toml").read_text())
    for source in set(SOURCES) - {"guest/src"}:
        folder = REPOSITORY if source == "host/src" else (REPOSITORY / source).parent
        name = tomllib.loads((folder / "Cargo.toml").read_text())["package"]["name"]
        assert checked["profile"]["release"]["package"][name]["overflow-checks"]
