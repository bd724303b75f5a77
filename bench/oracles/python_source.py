"""What a Python file declares and mentions, by parso, and where jedi looks for its imports."""

import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jedi
import parso

Node = Any
"""Of parso's tree, which has no type annotations."""


class Source:
    def __init__(self, path: str, roots: list[Path]) -> None:
        self.path = path
        self.code = Path(path).read_text(errors="replace")
        self.tree = parso.parse(self.code)
        self.names: dict[str, list[Node]] = dict(self.tree.get_used_names())
        # jedi's own guess adds every folder without `__init__.py`, so that inside a namespace
        # package `import grpc` would find a sibling of that name.
        search = [sysconfig.get_path("stdlib"), *roots, *own_roots(Path(path).absolute(), roots)]
        search += [it for it in sys.path if it.endswith("lib-dynload")]
        self.project = jedi.Project(".", sys_path=list(map(str, search)), smart_sys_path=False)

    def script(self) -> Any:
        """A new one for each question, as jedi's limits on inference count over its lifetime."""
        environment = jedi.InterpreterEnvironment()
        return jedi.Script(self.code, path=self.path, project=self.project, environment=environment)

    def imports(self) -> set[Node]:
        """At any depth. Every such statement has a name, before or after its keyword."""
        names = (name for same in self.names.values() for name in same)
        found = (name.search_ancestor("import_name", "import_from") for name in names)
        return {it for it in found if it}

    def definitions(self) -> Iterator[tuple[str, Node]]:
        """Module-level names and methods, each with its target. One target may have several."""
        for name in (name for same in self.names.values() for name in same):
            statement = name.get_definition()
            if not statement or statement.type not in ("funcdef", "classdef", "expr_stmt"):
                continue
            # `it.name = 1` sets an attribute, and `name += 1` is a use.
            if name.parent.type == "trailer" or is_augmented(statement):
                continue
            scope = statement.search_ancestor("funcdef", "classdef")
            if not scope:
                yield f"{self.path}:{name.value}", name
            elif (statement.type, scope.type) == ("funcdef", "classdef") and not (
                scope.search_ancestor("funcdef", "classdef")
            ):
                yield f"{self.path}:{scope.name.value}.{name.value}", name

    def quoted(self) -> Iterator[tuple[str, int]]:
        """Names in quoted annotations and `__all__`, which jedi does not follow, with the line."""
        leaf = self.tree.get_first_leaf()
        while leaf:
            if leaf.type == "string" and names_code(leaf):
                yield from ((word, leaf.line) for word in re.findall(r"\w+", leaf.value))
            leaf = leaf.get_next_leaf()


def source_roots(paths: list[str]) -> list[Path]:
    """Each distribution's `src`, as if all were installed for development."""
    manifests = (Path(it) for it in paths if Path(it).name in ("pyproject.toml", "setup.py"))
    return sorted({src.absolute() for it in manifests if (src := it.parent / "src").is_dir()})


def own_roots(file: Path, roots: list[Path]) -> list[Path]:
    """For a file outside them: the folder above its package, and its distribution's folder."""
    if any(file.is_relative_to(root) for root in roots):
        return []
    above = next(it for it in file.parents if not (it / "__init__.py").exists())
    inside = (it for it in file.parents if it.is_relative_to(Path.cwd()))
    return [above, next((it for it in inside if (it / "pyproject.toml").exists()), Path.cwd())]


def is_augmented(statement: Node) -> bool:
    sign = statement.children[1]
    return bool(statement.type == "expr_stmt" and sign.type == "operator" and sign.value != "=")


def names_code(string: Node) -> bool:
    node = string
    while parent := node.parent:
        before = node.get_previous_sibling()
        if before == "->" or (before == ":" and parent.type in ("tfpdef", "annassign")):
            return True
        if parent.type == "expr_stmt":
            return bool(parent.get_first_leaf().value == "__all__")
        node = parent
    return False
