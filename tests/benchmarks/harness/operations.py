"""The operations of the wide benchmark, each in Pipe and in SQL.

In the keyed ones, `rows` holds pairs of a key and the Int `v`, `other` holds each key once with the Int `w`, and
KEY stands for the key's columns. The rest read `table`, whose fields are those of wide.py's `Row`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Operation:
    """Gives a number."""

    name: str
    pipe: str
    sql: str


class Transformation(Operation):
    """Gives rows, which are all stored and then counted."""


def per_row(name: str, pipe: str, sql: str) -> Operation:
    return Operation(name, f"table.map(r => {pipe}).sum()", f"SELECT sum({sql}) FROM t")


def test(name: str, pipe: str, sql: str) -> Operation:
    return Operation(name, f"table.filter(r => {pipe}).count()", f"SELECT count(*) FROM t WHERE {sql}")


def column(name: str, pipe: str, sql: str) -> Operation:
    return Transformation(name, f"table.map(r => {pipe})", f"SELECT {sql} FROM t")


def on_numbers(name: str, sql: str) -> Operation:
    return Operation(name.partition("(")[0], f"table.map(r => r.x).{name}", f"SELECT {sql} FROM t")


def grouped(name: str, pipe: str, sql: str) -> Operation:
    return Transformation(name, f"rows.{pipe}", f"SELECT KEY, {sql} FROM pairs GROUP BY KEY")


def joined(name: str, kind: str) -> Operation:
    return Transformation(name, f"rows.{name}(other)", f"SELECT * FROM pairs {kind} JOIN other USING (KEY)")


def reader(name: str, pipe: str, file: str, function: str) -> Operation:
    return Transformation(f"read {name}", f'{pipe}[Row]("DATA/{file}")', f"SELECT * FROM {function}('DATA/{file}')")


def writer(name: str, pipe: str, options: str, columns: str = "*") -> Operation:
    return Operation(
        f"write {name}", f"{{ table.{pipe}; table.count() }}", f"COPY (SELECT {columns} FROM t) TO 'OUT' ({options})"
    )


KEYED = [
    grouped("reduceByKey", "reduceByKey((a, b) => a + b)", "sum(v)"),
    grouped("reduceByKey, Float", "mapValues(v => v * 0.5).reduceByKey((a, b) => a + b)", "sum(v * 0.5e0)"),
    grouped("foldByKey", "foldByKey(0, (a, b) => max(a, b))", "max(v)"),
    grouped(
        "aggregateByKey",
        "aggregateByKey((0, 0), (a, v) => (a._1 + v, a._2 + 1), (a, b) => (a._1 + b._1, a._2 + b._2))",
        "sum(v) AS s, count(*) AS n",
    ),
    grouped("combineByKey", "combineByKey(v => [v], (vs, v) => vs + [v], (a, b) => a + b)", "array_agg(v)"),
    grouped("groupByKey", "groupByKey()", "array_agg(v)"),
    grouped("countBy", "countBy((key, _) => key)", "count(*)"),
    grouped("topByKey", "topByKey(3)", "max(v, 3)"),
    joined("join", "INNER"),
    joined("leftOuterJoin", "LEFT"),
    joined("rightOuterJoin", "RIGHT"),
    joined("fullOuterJoin", "FULL"),
    joined("subtractByKey", "ANTI"),
    Transformation(
        "cogroup",
        "rows.cogroup(other)",
        "SELECT * FROM (SELECT KEY, array_agg(v) FROM pairs GROUP BY KEY) AS l FULL JOIN (SELECT KEY, array_agg(w) FROM other GROUP BY KEY) AS r USING (KEY)",
    ),
    Transformation("distinct", "rows.keys().distinct()", "SELECT DISTINCT KEY FROM pairs"),
    Transformation(
        "intersection",
        "rows.keys().intersection(other.keys())",
        "SELECT KEY FROM pairs INTERSECT SELECT KEY FROM other",
    ),
    Transformation(
        "subtract", "rows.keys().subtract(other.keys())", "SELECT KEY FROM pairs ANTI JOIN other USING (KEY)"
    ),
    Transformation("sortByKey", "rows.sortByKey()", "SELECT * FROM pairs ORDER BY KEY"),
    Transformation(
        "sortWithinPartitions", "rows.sortWithinPartitions((key, _) => key)", "SELECT * FROM pairs ORDER BY KEY"
    ),
    Transformation("partitionBy", "rows.partitionBy(16)", "SELECT * FROM pairs ORDER BY hash(KEY) % 16"),
    Operation(
        "takeOrdered",
        "rows.takeOrdered(100).length()",
        "SELECT count(last) FROM (SELECT v AS last FROM pairs ORDER BY KEY, v LIMIT 100) AS q",
    ),
    Operation("top", "rows.keys().top(10).length()", "SELECT len(max((KEY), 10)) FROM pairs"),
    Operation(
        "countByKey",
        "rows.countByKey().length()",
        "SELECT len(list((KEY, n) ORDER BY KEY)) FROM (SELECT KEY, count(*) AS n FROM pairs GROUP BY KEY)",
    ),
    Operation(
        "countApproxDistinct",
        "min(rows.keys().countApproxDistinct(), 1)",
        "SELECT least(approx_count_distinct((KEY)), 1) FROM pairs",
    ),
]

ROWS = [
    column("map", "(r.id + r.v, r.x)", "id + v, x"),
    Transformation("filter", "table.filter(r => r.v % 3 == 0)", "SELECT * FROM t WHERE v % 3 = 0"),
    Transformation("flatMap", "table.flatMap(r => r.line.words())", "SELECT unnest(string_to_array(line, ' ')) FROM t"),
    Transformation("mapPartitions", "table.mapPartitions(rows => rows.map(r => r.v + 1))", "SELECT v + 1 FROM t"),
    Transformation("union", "table.union(table)", "SELECT * FROM t UNION ALL SELECT * FROM t"),
    Transformation("coalesce", "table.coalesce(2)", "SELECT * FROM t"),
    Transformation("repartition", "table.repartition(16)", "SELECT * FROM t ORDER BY id % 16"),
    Transformation("zipWithIndex", "table.zipWithIndex()", "SELECT *, row_number() OVER () FROM t"),
    Transformation("zip", "table.zip(table.map(r => r.v))", "SELECT * FROM t POSITIONAL JOIN (SELECT v AS w FROM t)"),
    Transformation("cartesian", "table.map(r => r.v).cartesian(range(0, 4))", "SELECT v, n FROM t, range(4) AS r(n)"),
    Transformation("sortBy, Float", "table.sortBy(r => r.x)", "SELECT * FROM t ORDER BY x"),
    Operation(
        "sample",
        "min(table.sample(false, 0.3).count(), 1)",
        "SELECT least(count(*), 1) FROM t USING SAMPLE 30% (bernoulli)",
    ),
    Operation("takeSample", "table.takeSample(false, 100).length()", "SELECT count(line) FROM t USING SAMPLE 100 ROWS"),
    Operation("collect", "table.collect().length()", "SELECT len(list(t)) FROM t"),
    Operation("reduce", "table.map(r => r.v).reduce((a, b) => bitXor(a, b))", "SELECT bit_xor(v) FROM t"),
    Operation("maxBy", "table.maxBy(r => r.x).id", "SELECT arg_max(id, x) FROM t"),
    Operation(
        "histogram",
        "table.map(r => r.x).histogram(20)._2.length()",
        "SELECT cardinality(histogram(least(floor(x / (SELECT max(x) FROM t) * 20), 19))) FROM t",
    ),
    per_row("sum, Int", "r.v", "v"),
    on_numbers("sum()", "sum(x)"),
    on_numbers("min()", "min(x)"),
    on_numbers("mean()", "avg(x)"),
    on_numbers("sampleStdev()", "stddev_samp(x)"),
    on_numbers("median()", "median(x)"),
]

FILES = [
    Transformation(
        "read text",
        'textFile("DATA/table.csv")',
        "SELECT * FROM read_csv('DATA/table.csv', header = false, delim = '|')",
    ),
    reader("CSV", "csv", "table.csv", "read_csv"),
    reader("gzipped CSV", "csv", "table.csv.gz", "read_csv"),
    reader("JSON", "json", "table.json", "read_ndjson"),
    reader("Parquet", "parquet", "table.parquet", "read_parquet"),
    writer("text", 'map(r => r.line).saveAsTextFile("OUT")', "FORMAT csv, HEADER false", "line"),
    writer("CSV", 'saveAsCsv("OUT")', "FORMAT csv"),
    writer("zstd CSV", 'saveAsCsv("OUT", compression = "zstd")', "FORMAT csv, COMPRESSION zstd"),
    writer("JSON", 'saveAsJson("OUT")', "FORMAT json"),
    writer("Parquet", 'saveAsParquet("OUT")', "FORMAT parquet"),
]

LIBRARY = [
    per_row("sqrt, log, pow", "sqrt(r.x) + log(r.x + 1) + pow(r.x, 0.3)", "sqrt(x) + ln(x + 1) + pow(x, 0.3)"),
    per_row("sin, round", "sin(r.x) + round(r.x)", "sin(x) + round(x)"),
    per_row("length", "r.line.length()", "length(line)"),
    per_row("indexOf", 'r.line.indexOf("7a") + 1', "strpos(line, '7a')"),
    test("contains", 'r.line.contains("abc")', "line LIKE '%abc%'"),
    test("startsWith", 'r.line.startsWith("a1")', "starts_with(line, 'a1')"),
    column("substring", "r.line.substring(3, 25)", "substr(line, 4, 22)"),
    column("split", 'r.line.split(" ")', "string_to_array(line, ' ')"),
    column("replace", 'r.line.replace("a", "xy")', "replace(line, 'a', 'xy')"),
    column("toUpperCase", "r.line.toUpperCase()", "upper(line)"),
    column("reverse", "r.line.reverse()", "reverse(line)"),
    column("padLeft", 'r.number.padLeft(20, "0")', "lpad(number, 20, '0')"),
    column("interpolation", '"${r.id}:${r.line}"', "concat(id, ':', line)"),
    column("toBase64", "r.line.toBase64()", "to_base64(encode(line))"),
    column("urlEncode", "r.line.urlEncode()", "url_encode(line)"),
    column("md5", "r.line.md5()", "md5(line)"),
    column("sha256", "r.line.sha256()", "sha256(line)"),
    column("hash", "hash(r.line)", "hash(line)"),
    per_row("toFloat", "r.number.toFloat()", "CAST(number AS DOUBLE)"),
    column("toString, Float", "r.x.toString()", "CAST(x AS VARCHAR)"),
    column("fixed", "r.x.fixed(2)", "printf('%.2f', x)"),
    test("matches", 'r.line.matches("[a-f].*9[0-9]+")', "regexp_full_match(line, '[a-f].*9[0-9]+')"),
    column("find", 'r.line.find("([a-f]+)([0-9]+) ")', "regexp_extract(line, '([a-f]+)([0-9]+) ', ['a', 'b'])"),
    column("findAll", 'r.line.findAll("[0-9]+")', "regexp_extract_all(line, '[0-9]+')"),
    column("replaceAll", 'r.line.replaceAll("[0-9]+", "#")', "regexp_replace(line, '[0-9]+', '#', 'g')"),
    per_row("year, month", "r.day.year() + r.day.month()", "date_part('year', day) + date_part('month', day)"),
    column("plusMonths", "r.day.plusMonths(5)", "day + INTERVAL '5 months'"),
    column("format", 'r.day.format("%d/%m/%Y")', "strftime(day, '%d/%m/%Y')"),
    column("toTimestamp", 'r.clock.toTimestamp("%d/%m/%Y %H:%M:%S")', "strptime(clock, '%d/%m/%Y %H:%M:%S')"),
    column("toJson", "toJson(r)", "to_json(t)"),
    per_row(
        "parseJson",
        'parseJson[List[Int]]("[${r.v},${r.id}]").get()[0]',
        "from_json(concat('[', v, ',', id, ']'), '[\"BIGINT\"]')[1]",
    ),
    per_row(
        "List map, sum", "(0..r.v % 16).map(n => n * r.v).sum()", "list_sum(list_transform(range(v % 16), n -> n * v))"
    ),
    column("List sorted", "r.line.words().sorted()", "list_sort(string_to_array(line, ' '))"),
    column("List mkString", 'r.line.words().mkString("-")', "array_to_string(string_to_array(line, ' '), '-')"),
    per_row("toInt", "r.clock.substring(6, 10).toInt()", "CAST(substr(clock, 7, 4) AS BIGINT)"),
    column("trim", "r.line.trim()", "trim(line)"),
    column("urlDecode", "r.line.urlDecode()", "url_decode(line)"),
    column("splitPattern", 'r.line.splitPattern("[a-c] ")', "regexp_split_to_array(line, '[a-c] ')"),
    per_row("List median", "[r.v, r.id, 500].median()", "list_median([v, id, 500])"),
    column("List distinct", "(0..8).map(n => n * r.v % 6).distinct()", "list_distinct([n * v % 6 FOR n IN range(8)])"),
    per_row("Set", "r.line.chars().toSet().length()", "list_unique(string_split(line, ''))"),
    per_row("Map", "[(1, r.v), (2, r.id)].toMap()[1 + r.id % 2]", "MAP([1, 2], [v, id])[1 + id % 2]"),
]
