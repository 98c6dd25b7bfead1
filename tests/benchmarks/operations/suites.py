"""The inputs, each with the operations that run on it. They are made from hashes of the row number, so never vary."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from operations import files, keyed, library, loops, rows, strings
from operations.operation import Operation

_LINE = "concat_ws(' ', md5(i::VARCHAR)[:9], md5(i::VARCHAR)[10:14], md5(i::VARCHAR)[15:26], i % 977)"
_TABLE = f"""
    SELECT i AS id, (hash(i) % 1000)::BIGINT AS v, hash(i, 1) / 2e16 AS x, {_LINE} AS line,
        (hash(i, 2) % 10000000 / 100)::VARCHAR AS number, DATE '2000-01-01' + (hash(i, 3) % 9000)::INT AS day,
        strftime(TIMESTAMP '2020-01-01' + to_seconds(i * 37), '%d/%m/%Y %H:%M:%S') AS clock
    FROM range(SIZE) AS r(i)"""
_ROW = "record Row { id: Int, v: Int, x: Float, line: String, number: String, day: Date, clock: String }"

# For each kind of text: how it is made, and how many times fewer rows there are of it.
TEXTS = {
    "medium": (_LINE, 1),
    "short": ("md5(i::VARCHAR)[:2 + i % 5] || ' ' || i % 977", 1),
    "long": (f"array_to_string([{_LINE} FOR i IN range(i * 16, i * 16 + 16)], ' ')", 16),
    "non-ASCII": (f"translate({_LINE}, 'def01', 'éжÖ語ł')", 2),
}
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
    "sorted": "i * {keys} // SIZE",
}
FAMILIES = ("rows", "files", "library", "loops", "strings", "keyed")


@dataclass(frozen=True)
class Suite:
    label: str
    size: int
    tables: dict[str, str]  # The SQL that makes each. It is saved as NAME.parquet.
    prelude: str  # Pipe that caches the tables.
    operations: list[Operation]
    key: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # The SQL that writes each to OUT.


def suites(size: int, families: list[str], texts: list[str], keyings: list[tuple[str, str]]) -> Iterator[Suite]:
    yield _table_suite(size, families)
    if "files" in families:
        yield from (_file_suite(size, label, table) for label, table in files.TABLES.items())
    if "strings" in families:
        yield from (_text_suite(size, text) for text in texts)
    if "keyed" in families:
        yield from (_keyed_suite(size, key, shape) for key, shape in keyings)


def _cached_table(record: str) -> str:
    return f'{record}\nlet table = parquet[Row]("DATA/t.parquet").cache()\ntable.count()\n'


def _table_suite(size: int, families: list[str]) -> Suite:
    lists = {"rows": rows.ROWS, "files": files.FILES, "library": library.LIBRARY, "loops": loops.LOOPS}
    operations = [operation for family in families for operation in lists.get(family, [])]
    prelude = loops.IMPORTS + _cached_table(_ROW)
    return Suite("", size, {"t": _TABLE}, prelude, operations, files=files.INPUTS | loops.INPUTS)


def _file_suite(size: int, label: str, table: files.Table) -> Suite:
    tables = {"t": f"SELECT {table.columns} FROM range(SIZE) AS r(i)"}
    prelude = _cached_table(table.records)
    return Suite(label, max(size // table.fewer, 1), tables, prelude, table.operations, files=files.INPUTS)


def _text_suite(size: int, text: str) -> Suite:
    line, fewer = TEXTS[text]
    table = f"SELECT i AS id, {line} AS line FROM range(SIZE) AS r(i)"
    prelude = _cached_table("record Row { id: Int, line: String }")
    return Suite(f"{text} text", max(size // fewer, 1), {"t": table}, prelude, strings.STRINGS)


def _keyed_suite(size: int, kind: str, shape: str) -> Suite:
    columns, fields, key = KEYS[kind]
    keys = max(size // 10, 1)
    numbered = f"SELECT i, ({SHAPES[shape].format(keys=keys)})::BIGINT AS n FROM range(SIZE) AS r(i)"
    tables = {
        "pairs": f"SELECT {columns}, (hash(i, 1) % 1000)::BIGINT AS v FROM ({numbered}) ORDER BY i",
        "other": f"SELECT {columns}, n AS w FROM range({keys}) AS r(n) WHERE n % 4 > 0 ORDER BY hash(n)",
    }
    prelude = f"""record Key {{ {fields} }}
        record Pair {{ {fields}, v: Int }}
        record Other {{ {fields}, w: Int }}
        let rows = parquet[Pair]("DATA/pairs.parquet").map(r => ({key}, r.v)).cache()
        let other = parquet[Other]("DATA/other.parquet").map(r => ({key}, r.w)).cache()
        rows.count() + other.count()\n"""
    return Suite(f"{kind}, {shape}", size, tables, prelude, keyed.KEYED, ["a", "b"] if "," in fields else ["a"])
