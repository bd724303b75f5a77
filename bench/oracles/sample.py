"""Which definitions are asked about: a seeded, uniform draw from those outside tests."""

import hashlib
import re
from collections.abc import Iterable

SEED = "1"
SIZE = 100
"""Symbols per project."""

TEST_FILE = re.compile(
    r"(^|/)(([\w-]+-)?tests?|__\w*tests__|testdata)/"
    r"|(^|/)(test_[^/]*|conftest)\.py$|_test\.(go|py)$|\.(test|test-d|spec)\.\w+$"
)


def shuffled(targets: Iterable[str]) -> list[str]:
    """By hash, so that a definition more or less leaves the rest of the sample as it is."""
    eligible = (it for it in targets if not TEST_FILE.search(it.rpartition(":")[0]))
    return sorted(eligible, key=lambda it: hashlib.sha256(f"{SEED}:{it}".encode()).digest())


def name_of(target: str) -> str:
    """The identifier in `PATH:Name` or `PATH:Class.method`."""
    return re.split(r"[:.]", target)[-1]
