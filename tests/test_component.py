"""The exported component: valid, importing only harmless parts of WASI, and exporting `wit/`."""

import itertools
import re
import shutil

import pytest
from wasmtime import Config, Engine, WasmtimeError
from wasmtime.component import Component, ComponentInstanceType, FuncType, ValType

from agents import jco
from harness import REPOSITORY

WIT = REPOSITORY / "wit"
# Not `wasi:sockets` or `wasi:http`. The last is there for the types, and has no function.
ALLOWED = re.compile(r"(wasi:(cli|clocks|filesystem|io|random)/.+@0\.2\.|neuralmind:memory/types@)")
# What each kind of type is made of.
PARTS = [
    "params",
    "result",
    "fields",
    "cases",
    "names",
    "element",
    "elements",
    "payload",
    "ok",
    "err",
]

config = Config()
config.cranelift_opt_level = "none"
ENGINE = Engine(config)


def shape(item):
    """A type as plain data, with every name in it."""
    if isinstance(item, ComponentInstanceType):
        return {name: shape(export.ty) for name, export in item.exports(ENGINE).items()}
    if isinstance(item, FuncType | ValType):
        return [type(item).__name__, *(shape(getattr(item, it, None)) for it in PARTS)]
    return [shape(part) for part in item] if isinstance(item, list | tuple) else item


def functions(component):
    interfaces = {name: shape(it.ty) for name, it in component.type.exports(ENGINE).items()}
    return {
        f"{interface}#{name}": item
        for interface, items in interfaces.items()
        for name, item in items.items()
        if item[0] == "FuncType"
    }


def mismatches(component, other):
    ours, theirs = functions(component), functions(other)
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def forbidden_imports(component):
    return [name for name in component.type.imports(ENGINE) if not ALLOWED.match(name)]


def described_by(wit, scratch):
    """A component with no code, of exactly the type that the folder `wit` describes."""
    jco(scratch, "embed", "--dummy", "--wit", wit, "-o", "core.wasm")
    jco(scratch, "new", "core.wasm", "-o", "dummy.wasm")
    return Component.from_file(ENGINE, scratch / "dummy.wasm")


@pytest.fixture(scope="module")
def component(exported):
    """Wasmtime validates all of it, code included, as it compiles."""
    return Component.from_file(ENGINE, exported / "neuralmind.wasm")


def test_it_imports_no_network_and_nothing_but_wasi(component):
    imports = component.type.imports(ENGINE)
    assert any(name.startswith("wasi:filesystem/") for name in imports)
    assert forbidden_imports(component) == []
    [types] = [shape(it.ty) for name, it in imports.items() if name.startswith("neuralmind:")]
    assert "FuncType" not in {item[0] for item in types.values()}


def test_it_exports_what_the_wit_says(component, tmp_path):
    declared = sum(file.read_text().count(": func(") for file in WIT.glob("*.wit"))
    assert len(functions(component)) == declared
    assert mismatches(component, described_by(WIT, tmp_path)) == []


def test_the_checks_notice_a_changed_field_and_a_socket(component, tmp_path):
    wit = tmp_path / "wit"
    shutil.copytree(WIT, wit)
    for name, old, new in [
        ("redact.wit", "consumed: u32", "consumed: u64"),
        ("world.wit", "export redact;", "export redact; import wasi:sockets/tcp@0.2.0;"),
    ]:
        (wit / name).write_text((wit / name).read_text().replace(old, new))
    (wit / "deps").mkdir()
    (wit / "deps/sockets.wit").write_text(
        "package wasi:sockets@0.2.0; interface tcp { connect: func(); }"
    )
    other = described_by(wit, tmp_path)
    assert mismatches(component, other) == ["neuralmind:memory/redact@0.1.0#filter"]
    assert forbidden_imports(other) == ["wasi:sockets/tcp@0.2.0"]


def test_validation_refuses_a_component_that_is_cut_short(exported):
    with pytest.raises(WasmtimeError):
        Component(ENGINE, (exported / "neuralmind.wasm").read_bytes()[:100_000])


def test_the_export_holds_the_whole_interface(exported):
    def texts(folder):
        return {file.name: file.read_text() for file in folder.glob("*.wit")}

    assert texts(exported / "wit") == texts(WIT)


def test_export_names_a_folder_that_it_cannot_write(project):
    project.write("taken", "")
    assert "cannot write taken" in project.run("component", "export", "taken", code=1).stderr


def test_everything_in_the_wit_is_documented():
    """Embedders read the WIT, not the Rust."""
    item = re.compile(
        r" *(interface|world|record|enum|variant|flags|type) | {4}[\w-]+: func| {8}%?[a-z].*,$"
    )
    for file in WIT.glob("*.wit"):
        # Without annotations, and without parameters that have lines of their own.
        text = re.sub(r"(?ms)^ *@since.*?\n|(?<=func\()$.*?^ {4}\)", "", file.read_text())
        for above, line in itertools.pairwise(text.splitlines()):
            assert not item.match(line) or above.lstrip().startswith("///"), f"{file.name}: {line}"
