"""Makes a platform's archive from its wheel, so that both hold the same programs and notices."""

import argparse
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

README = Path(__file__).resolve().parent.parent / "README.md"


def archive(wheel: Path, target: str, out: Path) -> str:
    suffix, kind = (".exe", "zip") if "windows" in target else ("", "gztar")
    modes = {f"scripts/{name}{suffix}": 0o755 for name in ["neuralmind", "neuralmind-mcp"]}
    modes |= {f"licenses/{name}": 0o644 for name in ["LICENSE", "LICENSE-THIRD-PARTY"]}
    with zipfile.ZipFile(wheel) as source, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, f"neuralmind-{target}")
        folder.mkdir()
        shutil.copy(README, folder)
        members = {name.partition("/")[2]: name for name in source.namelist()}
        for name, mode in modes.items():
            if name not in members:
                sys.exit(f"error: {wheel.name} has no {name}; see docs/releases.md")
            file = folder / Path(name).name
            file.write_bytes(source.read(members[name]))
            file.chmod(mode)
        return shutil.make_archive(str(out.resolve() / folder.name), kind, scratch, folder.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("target", help="the Rust target that the wheel was built for")
    parser.add_argument("out", type=Path, help="the folder to write to")
    args = parser.parse_args()
    print(archive(args.wheel, args.target, args.out))
