"""Compiles and times the C++ loops."""

import subprocess
from pathlib import Path

from harness.wide.inputs import Inputs, digest
from harness.wide.timing import Timing, read_timings
from operations.loops import FOLDER
from operations.operation import Operation

# For this very CPU, as Pipe compiles.
_COMPILE = ["clang++", "-std=c++23", "-O2", "-march=native", "-ffp-contract=off", "-pthread"]


def time_loops(operations: list[Operation], inputs: Inputs, rounds: int) -> list[Timing | None]:
    if not operations:
        return []
    names = [operation.name for operation in operations]
    command = [str(_compiled(inputs.folder.parent)), str(inputs.file("loops.tsv")), str(rounds), *names]
    return read_timings(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout, len(names))


def source_digest() -> str:
    return digest("".join(path.read_text() for path in sorted([*FOLDER.glob("*.cpp"), *FOLDER.glob("*.h")])))


def _compiled(cache: Path) -> Path:
    program = cache / f"wide-loops-{source_digest()}"
    if not program.exists():
        subprocess.run([*_COMPILE, *FOLDER.glob("*.cpp"), "-o", program], check=True)
    return program
