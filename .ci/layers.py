"""Checks that includes run one way: each folder may use only those before it, as docs/architecture.md says."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUNTIME = ("abi", "values", "memory", "report", "cluster", "schedule", "shuffle", "io", "job")
COMPILER = ("support", "syntax", "check", "lineage", "optimize", "codegen", "jit", "tools", "cli")
LAYERS = [f"runtime/{name}/" for name in RUNTIME] + [f"compiler/{name}/" for name in COMPILER]
# Libraries that are slow to compile or to load, by the start of their headers' names, and who may include them.
CONFINED = {
    "llvm/": ("compiler/codegen/", "compiler/jit/", "compiler/tools/language_server.cpp"),
    "CLI/": ("compiler/cli/command.cpp",),
    "PipeLexer.h": ("compiler/syntax/",),
    "PipeParser.h": ("compiler/syntax/",),
}


def layer_of(path: str) -> int | None:
    return next((index for index, layer in enumerate(LAYERS) if path.startswith(layer)), None)


def faults_in(path: str) -> Iterator[str]:
    own_layer = layer_of(path)
    if own_layer is None:
        yield f"{path}: its folder has no place in .ci/layers.py"
        return
    for header in re.findall(r'^#include ["<](.+)[">]', (ROOT / path).read_text(), re.MULTILINE):
        if (layer_of(header) or 0) > own_layer:
            yield f"{path}: includes {header}, which is of a later layer"
        for library, users in CONFINED.items():
            if header.startswith(library) and not path.startswith(users):
                yield f"{path}: includes {header}, which only {', '.join(users)} may"


def main() -> int:
    files = (path for half in ("runtime", "compiler") for path in (ROOT / half).rglob("*"))
    sources = sorted(str(path.relative_to(ROOT)) for path in files if path.suffix in (".h", ".cpp"))
    faults = [fault for source in sources for fault in faults_in(source)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
