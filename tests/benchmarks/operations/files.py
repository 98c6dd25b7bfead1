"""Readers and writers."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from operations.operation import Operation, Save, Transformation

# What readers find in DATA, and the SQL that writes it. Each is made when an operation first names it.
INPUTS = {
    "table.csv": "COPY t TO 'OUT' (FORMAT csv)",
    "table.csv.gz": "COPY t TO 'OUT' (FORMAT csv, COMPRESSION gzip)",
    "table.json": "COPY t TO 'OUT' (FORMAT json)",
    "texts": "COPY (SELECT line, v % 100 AS part FROM t) TO 'OUT' (FORMAT csv, PARTITION_BY part)",
}


def reader(name: str, pipe: str, file: str, function: str, scan: Callable[[Path], pl.LazyFrame]) -> Operation:
    sql = f"SELECT * FROM {function}('DATA/{file}')"
    return Transformation(f"read {name}", f'{pipe}[Row]("DATA/{file}")', sql, lambda f: scan(f.data / file))


def writer(
    name: str, pipe: str, options: str, sink: Callable[[pl.LazyFrame, Path], pl.LazyFrame], columns: str = "*"
) -> Operation:
    sql = f"COPY (SELECT {columns} FROM t) TO 'OUT' ({options})"
    return Save(f"write {name}", f"table.{pipe}", sql, lambda f: sink(f["t"].select(columns), f.out))


def scan_csv(path: Path) -> pl.LazyFrame:
    return pl.scan_csv(path, schema_overrides={"number": pl.String, "day": pl.Date})


def scan_json(path: Path) -> pl.LazyFrame:
    return pl.scan_ndjson(path, schema_overrides={"day": pl.Date})


FILES = [
    Transformation(
        "read text",
        'textFile("DATA/table.csv")',
        "SELECT * FROM read_csv('DATA/table.csv', header = false, delim = '|')",
        lambda f: pl.scan_lines(f.data / "table.csv"),
    ),
    Transformation("read whole files", 'wholeTextFiles("DATA/texts")', "SELECT * FROM read_text('DATA/texts/*/*')"),
    reader("CSV", "csv", "table.csv", "read_csv", scan_csv),
    reader("gzipped CSV", "csv", "table.csv.gz", "read_csv", scan_csv),
    reader("JSON", "json", "table.json", "read_ndjson", scan_json),
    reader("Parquet", "parquet", "t.parquet", "read_parquet", pl.scan_parquet),
    writer(
        "text",
        'map(r => r.line).saveAsTextFile("OUT")',
        "FORMAT csv, HEADER false",
        lambda t, out: t.sink_csv(out, include_header=False, quote_style="never", lazy=True),
        "line",
    ),
    writer("CSV", 'saveAsCsv("OUT")', "FORMAT csv", lambda t, out: t.sink_csv(out, lazy=True)),
    writer(
        "zstd CSV",
        'saveAsCsv("OUT", compression = "zstd")',
        "FORMAT csv, COMPRESSION zstd",
        lambda t, out: t.sink_csv(out, compression="zstd", check_extension=False, lazy=True),
    ),
    writer("JSON", 'saveAsJson("OUT")', "FORMAT json", lambda t, out: t.sink_ndjson(out, lazy=True)),
    writer(
        "Parquet",
        'saveAsParquet("OUT")',
        "FORMAT parquet",
        lambda t, out: t.sink_parquet(out, compression="snappy", lazy=True),
    ),
]
