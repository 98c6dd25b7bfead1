"""Times an operation in DuckDB and in Polars."""

import shutil
import threading
import time
from collections.abc import Callable

import duckdb
import polars as pl

from harness import peer
from harness.wide.inputs import Inputs
from harness.wide.timing import Timing, best
from operations.operation import Operation, Save, Transformation

# An engine that takes this many times as long as the quickest will not be the best peer, so it gets no more time.
_HOPELESS = 3
_LEAST_ALLOWED_SECONDS = 0.2
_MOST_ALLOWED_SECONDS = 600


def time_peers(operation: Operation, inputs: Inputs, rounds: int) -> dict[str, Timing]:
    """Polars runs with each of its two engines, and the better counts. It is left out if it lacks the operation."""
    timings: dict[str, Timing] = {}
    entrants = ["streaming", "in-memory", "duckdb"]
    for _ in range(rounds):
        for engine in entrants:
            allowed = _allowed_seconds(timings)
            timing = (
                _on_duckdb(operation, inputs, allowed) if engine == "duckdb" else _on_polars(operation, inputs, engine)
            )
            if better := best(timings.get(engine), timing):
                timings[engine] = better
        entrants = [engine for engine, timing in timings.items() if timing.seconds < _allowed_seconds(timings)]
    by_peer = {"duckdb": timings["duckdb"], "polars": best(timings.get("streaming"), timings.get("in-memory"))}
    return {name: timing for name, timing in by_peer.items() if timing}


def _allowed_seconds(timings: dict[str, Timing]) -> float:
    quickest = best(*timings.values())
    return max(quickest.seconds * _HOPELESS, _LEAST_ALLOWED_SECONDS) if quickest else _MOST_ALLOWED_SECONDS


def _on_duckdb(operation: Operation, inputs: Inputs, allowed_seconds: float) -> Timing:
    db = inputs.database
    db.execute("DROP TABLE IF EXISTS result")
    sql = inputs.filled_in(operation.sql)
    if isinstance(operation, Transformation):
        sql = f"CREATE TABLE result AS {sql}"
    alarm = threading.Timer(allowed_seconds, db.interrupt)
    alarm.start()
    try:
        return _timed(operation, inputs, lambda: db.execute(sql).fetchall()[0][0])
    except duckdb.InterruptException:
        return Timing(allowed_seconds, None)
    finally:
        alarm.cancel()


def _on_polars(operation: Operation, inputs: Inputs, engine: str) -> Timing | None:
    frames, sql = inputs.frames, inputs.filled_in(operation.sql)
    results = []  # Kept, so that freeing them is not timed.

    def work() -> float:
        query = operation.polars(frames) if operation.polars else pl.SQLContext(frames.tables).execute(sql)
        results.append(query.collect(engine=engine))
        return results[0].height if isinstance(operation, Transformation | Save) else results[0].item()

    try:
        return _timed(operation, inputs, work)
    except pl.exceptions.PolarsError:
        if operation.polars:
            raise
        return None  # Its SQL lacks the operation.


def _timed(operation: Operation, inputs: Inputs, work: Callable[[], float]) -> Timing:
    shutil.rmtree(inputs.out, ignore_errors=True)
    inputs.out.unlink(missing_ok=True)
    start = time.perf_counter()
    answer = work()
    if isinstance(operation, Save):
        peer.sync(inputs.out)
        answer = 0
    return Timing(time.perf_counter() - start, float(answer))
