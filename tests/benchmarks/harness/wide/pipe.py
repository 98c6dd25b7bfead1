"""Times operations in Pipe: one job caches the inputs, and then runs each operation in a loop."""

import shutil
import subprocess

from harness.wide.inputs import Inputs
from harness.wide.timing import Timing, read_timings
from operations.operation import Operation, Save, Transformation

MODES = ("run", "ranks", "built", "shell")
_CLOCK = 'fn micros(time: Timestamp): Int = time.format("%s%f").toInt()\n'


def time_pipe(operations: list[Operation], inputs: Inputs, pipec: str, mode: str, rounds: int) -> list[Timing | None]:
    job, built = inputs.scratch / "job.pipe", inputs.scratch / "job"
    loops = (_timed_loop(index, operation, inputs, rounds) for index, operation in enumerate(operations))
    job.write_text(inputs.filled_in(inputs.suite.prelude) + _CLOCK + "".join(loops))
    if mode == "built":
        subprocess.run([pipec, "build", job, "-o", built], check=True)
    command = {
        "run": [pipec, "run", str(job)],
        "ranks": [pipec, "run", "--ranks", "2", str(job)],
        "built": [str(built)],
        "shell": [pipec, "shell"],
    }[mode]
    printed = subprocess.run(command, input=job.read_text(), stdout=subprocess.PIPE, text=True).stdout
    shutil.rmtree(inputs.scratch / "saved", ignore_errors=True)
    return read_timings(printed, len(operations))


def _timed_loop(index: int, operation: Operation, inputs: Inputs, rounds: int) -> str:
    work = inputs.filled_in(operation.pipe, f"{inputs.scratch}/saved/{index}-${{round}}")
    if isinstance(operation, Transformation):
        work, cleanup = f"let result = {work}.cache()\n  let answer = result.count()", "result.unpersist()"
    elif isinstance(operation, Save):
        work, cleanup = f"{work}\n  let answer = 0", ""
    else:
        work, cleanup = f"let answer = {work}", ""
    return f"""for round in 0..{rounds} {{
  let start = now()
  {work}
  let end = now()
  println("timed {index} ${{(micros(end) - micros(start)) / 1e6}} ${{answer}}")
  {cleanup}
}}
"""
