"""Runs clang-tidy on each source that has been built, except those that have passed with the same contents.

usage: tidy.py BUILD_FOLDER CACHE_FOLDER [SOURCE_FOLDER...]
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def files_read(build: Path) -> dict[Path, list[Path]]:
    """For each object that has been built, the project's files that it was made from."""
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], capture_output=True, text=True, check=True)
    found = {}
    for block in listing.stdout.strip().split("\n\n"):
        heading, *lines = block.splitlines()
        paths = (Path(os.path.normpath(build / line.strip())) for line in lines)
        found[build / heading.split(":")[0]] = sorted(path for path in paths if path.is_relative_to(ROOT))
    return found


def check(source: Path, inputs: list[Path], build: Path, passed: Path) -> bool:
    settings = [ROOT / ".clang-tidy", ROOT / "environment.yml"]
    stamp = passed / hashlib.sha256(b"".join(map(digest, [*settings, source, *inputs]))).hexdigest()
    if stamp.exists():
        return True
    result = subprocess.run(["clang-tidy", "--quiet", "-p", build, source], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(build: Path, passed: Path, folders: list[Path]) -> int:
    passed.mkdir(parents=True, exist_ok=True)
    inputs = files_read(build)
    sources = {
        Path(command["file"]): inputs[build / command["output"]]
        for command in json.loads((build / "compile_commands.json").read_text())
        if build / command["output"] in inputs and not Path(command["file"]).is_relative_to(build)
        if any(Path(command["file"]).is_relative_to(folder) for folder in folders)
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: check(source, sources[source], build, passed), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files pass")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), [ROOT / name for name in sys.argv[3:] or ["."]]))
