"""Generated code prints what Python's immutable values give, and leaks nothing. Arguments: PIPEC [FIRST END]."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from random_programs import Generator


def fault(pipec, seed, folder):
    pipe, python = Generator(seed).program()
    with contextlib.redirect_stdout(io.StringIO()) as expected:
        exec(python, {})
    job = folder / "job.pipe"
    job.write_text(pipe)
    options = ["--no-optimize"] if seed % 4 == 0 else []
    command = [pipec, "run", "--cache-dir", folder, *options, job]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PIPEC_CHECK_LEAKS": "1"})
    if run.returncode != 0:
        return f"status {run.returncode}: {run.stderr[:600]}"
    return None if run.stdout == expected.getvalue() else "wrong output"


def main(pipec, first="0", end="40"):
    seeds = range(int(first), int(end))
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            if wrong := fault(pipec, seed, Path(folder)):
                failed += 1
                print(f"seed {seed}: {wrong}")
    print(f"{len(seeds) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
