"""The times of Pipe's rivals. The best seen are kept beside the inputs, so that a tuning run need not take them."""

import json
from dataclasses import astuple
from pathlib import Path

from harness.wide import loops
from harness.wide.inputs import Inputs, digest
from harness.wide.peers import time_peers
from harness.wide.timing import Timing, best
from operations.operation import Operation

LOOP = "c++"
RIVALS = ("duckdb", "polars", LOOP)
Rivals = dict[str, Timing]


def time_rivals(operations: list[Operation], inputs: Inputs, rounds: int, reuse: bool) -> list[Rivals]:
    known = {operation: _load(operation, inputs) if reuse else {} for operation in operations}
    missing = [operation for operation in operations if not known[operation]]
    with_loop = [operation for operation in missing if not operation.sql]
    for operation, timing in zip(with_loop, loops.time_loops(with_loop, inputs, rounds)):
        known[operation] = {LOOP: timing} if timing else {}
    for operation in missing:
        if operation.sql:
            known[operation] = time_peers(operation, inputs, rounds)
        _save(operation, inputs, known[operation])
    return list(known.values())


def _path(operation: Operation, inputs: Inputs) -> Path:
    return inputs.folder / "times" / digest(operation.name + (operation.sql or loops.source_digest()))


def _load(operation: Operation, inputs: Inputs) -> Rivals:
    path = _path(operation, inputs)
    return {rival: Timing(*fields) for rival, fields in json.loads(path.read_text()).items()} if path.exists() else {}


def _save(operation: Operation, inputs: Inputs, rivals: Rivals) -> None:
    before = _load(operation, inputs)
    path = _path(operation, inputs)
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({name: astuple(best(before.get(name), new) or new) for name, new in rivals.items()}))
