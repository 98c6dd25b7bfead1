"""Readers and writers, and tables of several shapes for them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from operations.operation import Operation, Save, Transformation


@dataclass(frozen=True)
class Table:
    columns: str  # Made from the row's number i.
    records: str
    fewer: int  # How many times fewer rows it has.
    operations: list[Operation]


def _written(options: str, columns: str = "*") -> str:
    return f"COPY (SELECT {columns} FROM t) TO 'OUT' ({options})"


# What readers find in DATA, and the SQL that writes it. Each is made when an operation first names it.
INPUTS = {
    "table.csv": _written("FORMAT csv"),
    "table.csv.gz": _written("FORMAT csv, COMPRESSION gzip"),
    "table.csv.zst": _written("FORMAT csv, COMPRESSION zstd"),
    "quoted.csv": _written("FORMAT csv, FORCE_QUOTE *"),
    "table.json": _written("FORMAT json"),
    "array.json": _written("FORMAT json, ARRAY true"),
    "zstd.parquet": _written("FORMAT parquet, COMPRESSION zstd"),
    "texts": _written("FORMAT csv, PARTITION_BY part", "line, v % 100 AS part"),
    "small-csv": _written("FORMAT csv, PARTITION_BY part", "*, id // 500 AS part"),
    "small-parquet": _written("FORMAT parquet, PARTITION_BY part", "*, id // 500 AS part"),
}

Scan = Callable[[Path, pl.Schema], pl.LazyFrame]
Sink = Callable[[pl.LazyFrame, Path], pl.LazyFrame]


def reader(name: str, pipe: str, file: str, function: str, scan: Scan) -> Operation:
    """The peers are given the columns' types, as Pipe is, where they take them."""
    options = "" if function == "read_json" else ", hive_partitioning = false"
    return Transformation(
        f"read {name}",
        f'{pipe}[Row]("DATA/{file}")',
        f"SELECT * FROM {function}('DATA/{file}'{options})",
        lambda f: scan(f.data / file, f["t"].collect_schema()),
    )


def writer(name: str, pipe: str, options: str, sink: Sink, columns: str = "*") -> Operation:
    return Save(
        f"write {name}", f"table.{pipe}", _written(options, columns), lambda f: sink(f["t"].select(columns), f.out)
    )


def scan_csv(path: Path, schema: pl.Schema) -> pl.LazyFrame:
    return pl.scan_csv(path, schema=schema)


def scan_json(path: Path, schema: pl.Schema) -> pl.LazyFrame:
    return pl.scan_ndjson(path, schema=schema)


def scan_json_array(path: Path, schema: pl.Schema) -> pl.LazyFrame:
    return pl.read_json(path, schema=schema).lazy()


def scan_parquet(path: Path, _: pl.Schema) -> pl.LazyFrame:
    return pl.scan_parquet(path)


def sink_csv(table: pl.LazyFrame, out: Path | pl.PartitionBy) -> pl.LazyFrame:
    return table.sink_csv(out, mkdir=True, lazy=True)


def sink_parquet(table: pl.LazyFrame, out: Path | pl.PartitionBy) -> pl.LazyFrame:
    return table.sink_parquet(out, compression="snappy", mkdir=True, lazy=True)


def compressed_writer(codec: str) -> Operation:
    return writer(
        f"{codec} CSV",
        f'saveAsCsv("OUT", compression = "{codec}")',
        f"FORMAT csv, COMPRESSION {codec}",
        lambda t, out: t.sink_csv(out, compression=codec, check_extension=False, lazy=True),
    )


def partitioned_writer(
    kind: str, folders: int, sink: Callable[[pl.LazyFrame, pl.PartitionBy], pl.LazyFrame]
) -> Operation:
    return Save(
        f"write {kind} in {folders} folders",
        f'table.map(r => r.copy(v = r.v % {folders})).saveAs{kind.capitalize()}("OUT", partitionBy = ["v"])',
        _written(f"FORMAT {kind}, PARTITION_BY v", f"* REPLACE v % {folders} AS v"),
        lambda f: sink(f["t"].with_columns(pl.col("v") % folders), pl.PartitionBy(f.out, key="v", include_key=False)),
    )


_CSV = [
    reader("CSV", "csv", "table.csv", "read_csv", scan_csv),
    writer("CSV", 'saveAsCsv("OUT")', "FORMAT csv", sink_csv),
]
_NESTING = [
    reader("JSON", "json", "table.json", "read_ndjson", scan_json),
    reader("Parquet", "parquet", "t.parquet", "read_parquet", scan_parquet),
    writer("JSON", 'saveAsJson("OUT")', "FORMAT json", lambda t, out: t.sink_ndjson(out, lazy=True)),
    writer("Parquet", 'saveAsParquet("OUT")', "FORMAT parquet", sink_parquet),
]

FILES = [
    *_CSV,
    *_NESTING,
    Transformation(
        "read text",
        'textFile("DATA/table.csv")',
        "SELECT * FROM read_csv('DATA/table.csv', header = false, delim = '|')",
        lambda f: pl.scan_lines(f.data / "table.csv"),
    ),
    Transformation("read whole files", 'wholeTextFiles("DATA/texts")', "SELECT * FROM read_text('DATA/texts/*/*')"),
    reader("quoted CSV", "csv", "quoted.csv", "read_csv", scan_csv),
    reader("gzipped CSV", "csv", "table.csv.gz", "read_csv", scan_csv),
    reader("zstd CSV", "csv", "table.csv.zst", "read_csv", scan_csv),
    reader("small CSV files", "csv", "small-csv/*/*", "read_csv", scan_csv),
    reader("a JSON array", "json", "array.json", "read_json", scan_json_array),
    reader("zstd Parquet", "parquet", "zstd.parquet", "read_parquet", scan_parquet),
    reader("small Parquet files", "parquet", "small-parquet/*/*", "read_parquet", scan_parquet),
    writer(
        "text",
        'map(r => r.line).saveAsTextFile("OUT")',
        "FORMAT csv, HEADER false",
        lambda t, out: t.sink_csv(out, include_header=False, quote_style="never", lazy=True),
        "line",
    ),
    compressed_writer("gzip"),
    compressed_writer("zstd"),
    writer(
        "zstd Parquet",
        'saveAsParquet("OUT", compression = "zstd")',
        "FORMAT parquet, COMPRESSION zstd",
        lambda t, out: t.sink_parquet(out, compression="zstd", lazy=True),
    ),
    writer("one CSV file", 'saveAsCsv("OUT", single = true)', "FORMAT csv", sink_csv),
    writer("one Parquet file", 'saveAsParquet("OUT", single = true)', "FORMAT parquet", sink_parquet),
    partitioned_writer("CSV", 100, sink_csv),
    partitioned_writer("Parquet", 5, sink_parquet),
    partitioned_writer("Parquet", 100, sink_parquet),
]

_WIDE = [
    ("Int", "(hash(i, {}) % 100000)::BIGINT"),
    ("Float", "hash(i, {}) % 10000 / 100"),
    ("String", "'c' || hash(i, {}) % 50"),
] * 40

TABLES = {
    "numbers": Table(
        "i AS id, (hash(i) % 100)::BIGINT AS a, (hash(i, 1) >> 20)::BIGINT AS b, hash(i, 2) % 100000 / 100 AS x,"
        "hash(i, 3) / 1e19 AS y, IF(hash(i, 4) % 4 > 0, i % 5000, NULL) AS c",
        "record Row { id: Int, a: Int, b: Int, x: Float, y: Float, c: Option[Int] }",
        1,
        _CSV + _NESTING,
    ),
    "long strings": Table(
        "i AS id, array_to_string([md5(j::VARCHAR)[:2 + hash(j) % 2] FOR j IN range(i * 150, i * 150 + 150)], ' ') || ', \"q\"' AS text",
        "record Row { id: Int, text: String }",
        8,
        _CSV + _NESTING,
    ),
    "nested": Table(
        "i AS id, {'name': 'user' || hash(i) % 50000, 'age': i % 80} AS owner,"
        "['t' || hash(i, j) % 30 FOR j IN range(i % 4)] AS tags,"
        "[{'code': (hash(i, j) % 9999)::BIGINT, 'price': hash(j, i) % 9999 / 100} FOR j IN range(i % 5)] AS items",
        """record Owner { name: String, age: Int }
        record Item { code: Int, price: Float }
        record Row { id: Int, owner: Owner, tags: List[String], items: List[Item] }""",
        2,
        _NESTING,
    ),
    "wide": Table(
        ", ".join(f"{value.format(n)} AS c{n}" for n, (_, value) in enumerate(_WIDE)),
        f"record Row {{ {', '.join(f'c{n}: {kind}' for n, (kind, _) in enumerate(_WIDE))} }}",
        16,
        _CSV + _NESTING,
    ),
}
