"""The exported component: valid, importing only harmless WASI, and exporting every WIT it had."""

import itertools
import re
import shutil
import subprocess

import pytest
from wasmtime import Config, Engine, WasmtimeError
from wasmtime.component import Component, FuncType, ResourceType, ValType

from agents import TOOLS
from harness import REPOSITORY
from released import RELEASES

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
    "ty",
]
# Makes a component with no code from each folder of WIT. jco's commands would take two processes
# for each, and most of their time goes to starting.
MAKE_DUMMIES = """
import { writeFileSync } from "node:fs";
import { componentEmbed, componentNew } from "@bytecodealliance/jco";
for (const witPath of process.argv.slice(1)) {
  const core = await componentEmbed({ witPath, dummy: true });
  writeFileSync(`${witPath}.wasm`, await componentNew(core));
}
"""
# Added to the controls' WIT.
RESOURCES = """
interface handles {
    resource one { constructor(); copy: static func() -> one; close: func(); }
    resource two;
    take-one: func(it: one);
    take-two: func(it: two);
    borrow-one: func(it: borrow<one>);
}
"""

config = Config()
config.cranelift_opt_level = "none"
ENGINE = Engine(config)


def shape(item, resources):
    """A type as plain data, with every name in it."""
    if isinstance(item, ResourceType):
        return next(name for name, resource in resources if resource == item)
    if isinstance(item, FuncType | ValType):
        return [type(item).__name__, *(shape(getattr(item, it, None), resources) for it in PARTS)]
    return [shape(part, resources) for part in item] if isinstance(item, list | tuple) else item


def functions(component):
    """The shape of each function, constructor and method, by its full name."""
    items = {
        f"{interface}#{name}": item.ty
        for interface, instance in component.type.exports(ENGINE).items()
        for name, item in instance.ty.exports(ENGINE).items()
    }
    resources = [(name, it) for name, it in sorted(items.items()) if isinstance(it, ResourceType)]
    return {name: shape(it, resources) for name, it in items.items() if isinstance(it, FuncType)}


def missing(component, promised):
    """The functions of `promised` that `component` lacks, or has with another type."""
    ours = functions(component)
    return sorted(name for name, it in functions(promised).items() if ours.get(name) != it)


def declared(wit):
    """How many functions a folder of WIT has."""
    function = r"(?m)(?:^|[{;]) *(?:%?[\w-]+: (?:static )?func|constructor)\("
    return sum(len(re.findall(function, file.read_text())) for file in wit.glob("*.wit"))


def forbidden_imports(component):
    return [name for name in component.type.imports(ENGINE) if not ALLOWED.match(name)]


def change(wit):
    """Changes a field, renames a function, and adds resources and a socket."""
    for name, old, new in [
        ("redact.wit", "consumed: u32", "consumed: u64"),
        ("history.wit", "position: func", "place: func"),
        ("world.wit", "export redact;", "export redact; export handles;"),
        ("world.wit", "export redact;", "export redact; import wasi:sockets/tcp@0.2.0;"),
    ]:
        (wit / name).write_text((wit / name).read_text().replace(old, new))
    (wit / "handles.wit").write_text(RESOURCES)
    (wit / "deps").mkdir()
    (wit / "deps/sockets.wit").write_text(
        "package wasi:sockets@0.2.0; interface tcp { connect: func(); }"
    )


@pytest.fixture(scope="module")
def wits(tmp_path_factory):
    """A folder with copies of the WIT: `current`, `changed`, and one for each release."""
    folder = tmp_path_factory.mktemp("wits")
    for name, wit in [
        ("current", WIT),
        ("changed", WIT),
        *((it.name, it / "wit") for it in RELEASES),
    ]:
        shutil.copytree(wit, folder / name)
    change(folder / "changed")
    return folder


@pytest.fixture(scope="module")
def described(wits):
    """For each of those, a component of exactly the type that it describes."""
    folders = list(wits.iterdir())
    # Optimising jco's own WebAssembly takes longer than running it.
    node = ["node", "--liftoff-only", "--input-type=module", "--eval", MAKE_DUMMIES]
    subprocess.run([*node, *folders], cwd=TOOLS / "node", check=True)
    return {it.name: Component.from_file(ENGINE, f"{it}.wasm") for it in folders}


@pytest.fixture(scope="module")
def component(exported):
    """Wasmtime validates all of it, code included, as it compiles."""
    return Component.from_file(ENGINE, exported / "neuralmind.wasm")


def test_it_imports_no_network_and_nothing_but_wasi(component):
    imports = component.type.imports(ENGINE)
    assert any(name.startswith("wasi:filesystem/") for name in imports)
    assert forbidden_imports(component) == []
    [types] = [it.ty for name, it in imports.items() if name.startswith("neuralmind:")]
    assert not any(isinstance(it.ty, FuncType) for it in types.exports(ENGINE).values())


def test_it_exports_what_the_wit_says(component, described):
    assert len(functions(component)) == declared(WIT)
    assert functions(component) == functions(described["current"])


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_it_exports_every_released_function_unchanged(component, described, release):
    assert len(functions(described[release.name])) == declared(release / "wit") > 0
    assert missing(component, described[release.name]) == []


def test_the_checks_notice_a_changed_field_and_a_socket(described):
    """As if the WIT and the component had been edited together. What was added is no fault."""
    assert missing(described["changed"], described["0.1.0"]) == [
        "neuralmind:memory/history@0.1.0#position",
        "neuralmind:memory/redact@0.1.0#filter",
    ]
    assert forbidden_imports(described["changed"]) == ["wasi:sockets/tcp@0.2.0"]


def test_the_checks_count_methods_and_tell_handles_apart(wits, described):
    shapes = functions(described["changed"])
    assert len(shapes) == declared(wits / "changed") == declared(WIT) + 6
    names = ["take-one", "take-two", "borrow-one"]
    assert len({str(shapes[f"neuralmind:memory/handles@0.1.0#{it}"]) for it in names}) == 3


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


def undocumented(wit):
    item = re.compile(
        r" *(interface|world|resource|record|enum|variant|flags|type) "
        r"| +(%?[\w-]+: (static )?func|constructor)\(| {8}%?[a-z].*,$"
    )
    # Without annotations, and without parameters that have lines of their own.
    text = re.sub(r"(?ms)^ *@since.*?\n|(?<=\()$.*?^ +\)", "", wit)
    return [
        line.strip()
        for above, line in itertools.pairwise(text.splitlines())
        if item.match(line) and not above.lstrip().startswith("///")
    ]


def test_everything_in_the_wit_is_documented():
    """Embedders read the WIT, not the Rust."""
    for file in WIT.glob("*.wit"):
        assert undocumented(file.read_text()) == [], file.name


def test_the_check_notices_what_is_not_documented():
    wit = """
    resource one {
        constructor(
            size: u32,
        );
        /// Ends it.
        close: func();
        copy: static func() -> one;
        size: func() -> u32;
    }"""
    names = [re.match(r"\w+", line)[0] for line in undocumented(wit)]
    assert names == ["resource", "constructor", "copy", "size"]
