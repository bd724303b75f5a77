"""The flags that make the program start quickly leave it as hard to exploit as before."""

import platform
import re
import subprocess

import pytest

pytestmark = pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc", reason="only these builds have such flags"
)


def test_its_addresses_are_random_and_its_relocations_read_only(shop):
    headers = subprocess.check_output(["readelf", "-Wld", shop.binary], text=True)
    assert re.search(r"FLAGS_1.* NOW PIE", headers)
    assert "GNU_RELRO" in headers
