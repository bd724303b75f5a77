"""The shape of a JSON value: the types at each path, such as `{".files[].path": {"string"}}`."""

import json
import re

ABSENT = object()
TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
TYPES |= {list: "list", dict: "object", type(None): "null", object: "absent"}
NO_VALUE = {"null", "absent"}

# The ends of the paths of objects whose keys are data.
MAPS = (".hooks", ".relevance.files", ".signals", ".skipped", ".trace.similarity")
# The ends of the paths of words that programs branch on. Each word counts as a type.
WORDS = (".code", ".format", ".hookEventName", ".kind", ".namespace", ".relation", ".resolution")
WORDS += (".scope", ".state", ".status", ".type", ".checks[].name")


def shape_of(value):
    return dict(types_below("", [value]))


def types_below(path, values):
    yield path or ".", {type_of(path, value) for value in values}
    objects = [value for value in values if isinstance(value, dict)]
    if items := [item for value in values if isinstance(value, list) for item in value]:
        yield from types_below(f"{path or '.'}[]", items)
    if not path.endswith(MAPS):
        for key in dict.fromkeys(key for it in objects for key in it):
            yield from types_below(f"{path}.{key}", [it.get(key, ABSENT) for it in objects])
    elif entries := [entry for it in objects for entry in it.values()]:
        yield from types_below(f"{path}.*", entries)


def containers_of(paths):
    """The part of a shape that goes without saying: `.a[]` implies an object with a list."""
    return {
        path[: step.start()] or ".": {"list" if step[0] == "[" else "object"}
        for path in paths
        for step in re.finditer(r"\[|\.(?!\[|$)", path)
    }


def type_of(path, value):
    is_word = isinstance(value, str) and path.endswith(WORDS)
    return json.dumps(value) if is_word else TYPES[type(value)]


def departures(promised, shape):
    """What a reader of the `promised` shape would miss in `shape`, or stumble over."""
    return [
        f"{path} was {spelled(types)}, and is {spelled(shape.get(path, {'gone'}))}"
        for path, types in promised.items()
        if path not in shape or not still_holds(types, shape[path])
    ]


def still_holds(promised, types):
    if "number" in promised:
        types = {"number" if it == "integer" else it for it in types}
    if any(it.startswith('"') for it in promised):
        types = {it for it in types if it in promised or not it.startswith('"')}
    return promised - NO_VALUE <= types <= promised


def spelled(types):
    return "|".join(sorted(types))
