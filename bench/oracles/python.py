"""The oracle for Python: jedi's go-to-definition. truth.py has the protocol."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import parso.cache

from bench.oracles import sample
from bench.oracles.python_source import Node, Source, source_roots

Place = tuple[str, int]


def main() -> None:
    # Past this many modules, parso drops trees that jedi still needs, and lookups crash.
    parso.cache._CACHED_SIZE_TRIGGER = sys.maxsize
    paths = json.load(sys.stdin)
    roots = source_roots(paths)
    sources = [Source(it, roots) for it in paths if it.endswith(".py")]
    importers: dict[str, list[str]] = {it.path: [] for it in sources}
    for source in sources:
        for imported in importers.keys() & map(relative, imported_files(source)):
            importers[imported].append(source.path)

    # jedi is too slow to ask about every identifier, so it stops when the sample is full.
    resolver, uses = Resolver(sources), {}
    for target in sample.shuffled(set(resolver.targets.values())):
        if places := resolver.uses_of(target):
            uses[target] = places
        if len(uses) == sample.SIZE:
            break
    found = {"files": list(importers), "importers": importers, "uses": uses}
    json.dump({**found, "unresolved": resolver.unresolved}, sys.stdout)


def imported_files(source: Source) -> Iterator[Path]:
    script = source.script()

    def modules(name: Node) -> list[Path]:
        found = goto(script, name)
        return [it.module_path for it in found if it.type == "module" and it.module_path]

    for statement in source.imports():
        if statement.type == "import_name":
            yield from (file for path in statement.get_paths() for file in modules(path[-1]))
            continue
        if parts := statement.get_from_names():
            package = modules(parts[-1])
        else:
            package = [Path(source.path).absolute().parents[statement.level - 1] / "__init__.py"]
        if statement.is_star_import():
            yield from package
            continue
        for *_, name in statement.get_paths():
            children = [it for it in modules(name) if is_submodule(it, name.value, package)]
            yield from children or package


def is_submodule(file: Path, name: str, package: list[Path]) -> bool:
    """Rather than a module that the package imports. A namespace package has no file."""
    module = file.parent if file.stem == "__init__" else file.with_suffix("")
    parents = [it.with_suffix("") for it in package]
    return module.name == name and (not package or module.parent / "__init__" in parents)


class Resolver:
    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources
        self.targets = {
            (source.path, *name.start_pos): target
            for source in sources
            for target, name in source.definitions()
        }
        self.aliases: dict[str, set[str]] = defaultdict(set)
        self.uses: dict[str, list[Place]] = defaultdict(list)
        self.unresolved: dict[str, list[Place]] = defaultdict(list)
        self.asked: set[str] = set()
        for source in sources:
            for word, line in source.quoted():
                self.unresolved[word].append((source.path, line))
            for it in source.imports():
                if it.type == "import_from" and not it.is_star_import():
                    for path, bound in zip(it.get_paths(), it.get_defined_names(), strict=True):
                        self.aliases[path[-1].value].add(bound.value)

    def uses_of(self, target: str) -> list[Place]:
        self.resolve(sample.name_of(target))
        return self.uses[target]

    def resolve(self, word: str) -> None:
        """Every identifier with this spelling, or that of an alias for it."""
        if word in self.asked:
            return
        self.asked.add(word)
        for source in self.sources:
            names = source.names.get(word, [])
            names = [it for it in names if (source.path, *it.start_pos) not in self.targets]
            script = source.script() if names else None
            for name in names:
                self.record(source.path, name, goto(script, name))
        for alias in sorted(self.aliases[word]):
            self.resolve(alias)

    def record(self, path: str, name: Node, definitions: list[Any]) -> None:
        # For `it.name = 1`, jedi answers with that very place, whatever `it` is.
        assigns_attribute = name.parent.type == "trailer" and name.is_definition()
        if not definitions or assigns_attribute:
            self.unresolved[name.value].append((path, name.line))
        for it in definitions:
            if target := self.targets.get((relative(it.module_path), it.line, it.column)):
                self.uses[target].append((path, name.line))


def goto(script: Any, name: Node) -> list[Any]:
    try:
        return list(script.goto(*name.end_pos, follow_imports=True))
    except Exception as error:  # jedi crashes on some valid code, which is then unresolved.
        print(f"jedi failed at {script.path}:{name.line}: {error!r}", file=sys.stderr)
        return []


def relative(file: Path | None) -> str:
    """Empty outside the project."""
    inside = file and file.is_relative_to(Path.cwd())
    return file.relative_to(Path.cwd()).as_posix() if file and inside else ""


if __name__ == "__main__":
    main()
