#!/usr/bin/env python3
"""Times each operation by itself, beside DuckDB and Polars, and lists the slowest first.

Inputs are in memory and code is compiled before the clock starts. Polars is timed on the SQL that it understands.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import polars as pl

from harness import operations, peer
from harness.operations import Operation, Transformation

TABLE = """
    SELECT i AS id, (hash(i) % 1000)::BIGINT AS v, hash(i, 1) / 2e16 AS x,
        concat_ws(' ', md5(i::VARCHAR)[:9], md5(i::VARCHAR)[10:14], md5(i::VARCHAR)[15:26], i % 977) AS line,
        (hash(i, 2) % 10000000 / 100)::VARCHAR AS number, DATE '2000-01-01' + (hash(i, 3) % 9000)::INT AS day,
        strftime(TIMESTAMP '2020-01-01' + to_seconds(i * 37), '%d/%m/%Y %H:%M:%S') AS clock
    FROM range({rows}) AS r(i)"""
ROW = "record Row { id: Int, v: Int, x: Float, line: String, number: String, day: Date, clock: String }"

# For each kind of key: its columns made from the number n, their fields, and the key made from the row r.
KEYS = {
    "Int": ("n * 7919 AS a", "a: Int", "r.a"),
    "short": ("'k' || n AS a", "a: String", "r.a"),
    "long": ("'/catalogue/of/all/items/' || n || '/index.html' AS a", "a: String", "r.a"),
    "tuple": ("n // 100 AS a, n % 100 AS b", "a: Int, b: Int", "(r.a, r.b)"),
    "record": ("'k' || n // 100 AS a, n % 100 AS b", "a: String, b: Int", "Key(r.a, r.b)"),
}
# The key's number n for row i.
SHAPES = {
    "uniform": "hash(i) % {keys}",
    "skewed": "floor(pow({keys}, hash(i) / 2e19))",
    "sorted": "i * {keys} // {rows}",
}
MODES = ("run", "ranks", "built", "shell")


@dataclass(frozen=True)
class Suite:
    label: str
    tables: dict[str, str]  # The SQL that makes each. It is saved as NAME.parquet.
    prelude: str
    operations: list[Operation]
    key_columns: str = ""


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: float


def suites(options: argparse.Namespace) -> Iterator[Suite]:
    rows, keys = options.rows, max(options.rows // 10, 1)
    prelude = f'{ROW}\nlet table = parquet[Row]("DATA/t.parquet").cache()\ntable.count()\n'
    yield Suite("", {"t": TABLE.format(rows=rows)}, prelude, operations.ROWS + operations.FILES + operations.LIBRARY)
    for kind in options.keys:
        columns, fields, key = KEYS[kind]
        prelude = f"""record Key {{ {fields} }}
            record Pair {{ {fields}, v: Int }}
            record Other {{ {fields}, w: Int }}
            let rows = parquet[Pair]("DATA/pairs.parquet").map(r => ({key}, r.v)).cache()
            let other = parquet[Other]("DATA/other.parquet").map(r => ({key}, r.w)).cache()
            rows.count() + other.count()\n"""
        for shape in options.shapes:
            numbered = f"SELECT i, ({SHAPES[shape].format(keys=keys, rows=rows)})::BIGINT AS n FROM range({rows}) r(i)"
            tables = {
                "pairs": f"SELECT {columns}, (hash(i, 1) % 1000)::BIGINT AS v FROM ({numbered}) ORDER BY i",
                "other": f"SELECT {columns}, n AS w FROM range({keys}) AS r(n) WHERE n % 4 > 0 ORDER BY hash(n)",
            }
            yield Suite(f"{kind}, {shape}", tables, prelude, operations.KEYED, "a, b" if "," in fields else "a")


def pipe_program(suite: Suite, chosen: list[Operation], folder: Path, repeat: int) -> str:
    program = suite.prelude + 'fn clock(): Float = now().format("%s.%f").toFloat()\n'
    for index, operation in enumerate(chosen):
        work = operation.pipe.replace("OUT", f"{folder}/out/{index}-${{round}}")
        stored = isinstance(operation, Transformation)
        program += f"""for round in 0..{repeat} {{
            let start = clock()
            let result = {work}{".cache()" if stored else ""}
            let answer = result{".count()" if stored else ""}
            println("timed {index} ${{clock() - start}} ${{answer}}")
            {"result.unpersist()" if stored else ""}
        }}\n"""
    return program.replace("DATA", str(folder))


def time_pipe(pipec: str, mode: str, job: Path) -> dict[int, Timing]:
    shutil.rmtree(job.with_name("out"), ignore_errors=True)
    built = str(job.with_suffix(""))
    if mode == "built":
        subprocess.run([pipec, "build", job, "-o", built], check=True)
    command = {
        "run": [pipec, "run", str(job)],
        "ranks": [pipec, "run", "--ranks", "2", str(job)],
        "built": [built],
        "shell": [pipec, "shell"],
    }[mode]
    printed = subprocess.run(command, input=job.read_text(), stdout=subprocess.PIPE, text=True).stdout
    best: dict[int, Timing] = {}
    for _, index, seconds, answer in (line.split() for line in printed.splitlines() if line.startswith("timed ")):
        if int(index) not in best or float(seconds) < best[int(index)].seconds:
            best[int(index)] = Timing(float(seconds), float(answer))
    return best


def best_of(repeat: int, work: Callable[[], float]) -> Timing:
    timings = []
    for _ in range(repeat):
        start = time.perf_counter()
        answer = work()
        timings.append(Timing(time.perf_counter() - start, float(answer)))
    return min(timings, key=lambda timing: timing.seconds)


def on_duckdb(db: duckdb.DuckDBPyConnection, sql: str, stored: bool, output: Path) -> float:
    answer = db.execute(f"CREATE OR REPLACE TABLE result AS {sql}" if stored else sql).fetchall()[0][0]
    if sql.startswith("COPY"):
        peer.sync(output)
    return answer


def on_polars(context: pl.SQLContext, sql: str, stored: bool) -> float:
    result = context.execute(sql).collect()
    return result.height if stored else result.item()


def measure(suite: Suite, options: argparse.Namespace, folder: Path) -> Iterator[tuple[float, list[str]]]:
    """For each operation, the best peer's time over the slowest of Pipe's, and the table's cells."""
    chosen = [op for op in suite.operations if not options.only or any(name in op.name for name in options.only)]
    if not chosen:
        return
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    for name, query in suite.tables.items():
        db.execute(f"CREATE TABLE {name} AS {query}; COPY {name} TO '{folder}/{name}.parquet'")
    for file in ("table.csv", "table.csv.gz", "table.json", "table.parquet"):
        if any(f'{file}"' in operation.pipe for operation in chosen):
            db.execute(f"COPY t TO '{folder}/{file}'")
    context = pl.SQLContext({name: pl.read_parquet(folder / f"{name}.parquet") for name in suite.tables})
    job = folder / "job.pipe"
    job.write_text(pipe_program(suite, chosen, folder, options.repeat))
    by_mode = [time_pipe(options.pipec, mode, job) for mode in options.modes]

    for index, operation in enumerate(chosen):
        stored, output = isinstance(operation, Transformation), folder / "copy"
        sql = operation.sql.replace("KEY", suite.key_columns).replace("DATA", str(folder)).replace("OUT", str(output))
        reference = best_of(options.repeat, partial(on_duckdb, db, sql, stored, output))
        try:
            polars = best_of(options.repeat, partial(on_polars, context, sql, stored))
        except pl.exceptions.PolarsError:
            polars = None
        polars_seconds, *pipe_seconds = (
            timing.seconds if timing and math.isclose(timing.answer, reference.answer, rel_tol=1e-9) else math.inf
            for timing in [polars, *(timings.get(index) for timings in by_mode)]
        )
        ratio = min(reference.seconds, polars_seconds) / max(pipe_seconds)
        cells = [milliseconds(reference.seconds, ""), milliseconds(polars_seconds, "-")]
        cells += [milliseconds(seconds, "WRONG") for seconds in pipe_seconds]
        yield ratio, [operation.name, suite.label, *cells, f"{ratio:.2f}"]


def milliseconds(seconds: float, otherwise: str) -> str:
    return f"{seconds * 1000:.1f}" if math.isfinite(seconds) else otherwise


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--pipec", required=True, type=os.path.abspath, metavar="PATH")
    add("--rows", type=int, default=2_000_000, help="rows of each input; a tenth as many keys")
    add("--keys", nargs="*", choices=KEYS, default=list(KEYS))
    add("--shapes", nargs="*", choices=SHAPES, default=list(SHAPES))
    add("--modes", nargs="+", choices=MODES, default=["run"])
    add("--only", nargs="+", metavar="TEXT", help="the operations whose names hold one of these")
    add("--repeat", type=int, default=2, metavar="N", help="the best time counts")
    options = parser.parse_args()

    results: list[tuple[float, list[str]]] = []
    for suite in suites(options):
        with tempfile.TemporaryDirectory() as folder:
            results += measure(suite, options, Path(folder))
    header = ["operation", "keys", *(f"{name} ms" for name in ["duckdb", "polars", *options.modes]), "best peer / pipe"]
    for cells in [header, ["---"] * len(header), *(cells for _, cells in sorted(results))]:
        print(f"| {' | '.join(cells)} |")
    return 0 if all(ratio > 0 for ratio, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
