"""RDD operations that have no key to vary. They read `table` (`t` in SQL), whose fields are those of `Row`."""

import polars as pl

from operations.operation import Operation, Transformation, column, summary, total

row_id, v, x, line = pl.col("id"), pl.col("v"), pl.col("x"), pl.col("line")


def on_floats(call: str, sql: str, polars: pl.Expr | None = None) -> Operation:
    return summary(call.partition("(")[0], f"map(r => r.x).{call}", sql, polars)


_KEEP_IN_MEMORY = "CREATE TABLE result AS SELECT id + v AS n, x FROM t; SELECT count(*) + sum(n) FROM result"
_KEEP_ON_DISK = """COPY (SELECT id + v AS n, x FROM t) TO 'OUT' (FORMAT parquet, COMPRESSION uncompressed);
    SELECT count(*) + sum(n) FROM read_parquet('OUT')"""


def kept(name: str, call: str, sql: str) -> Operation:
    """Computes rows, keeps them and reads them again."""
    return Operation(
        name,
        f"""{{
            let kept = table.map(r => (r.id + r.v, r.x)).{call}
            let answer = kept.count() + kept.keys().sum()
            kept.unpersist()
            answer
        }}""",
        sql,
    )


NARROW = [
    Transformation(
        "range", "range(0, SIZE)", "SELECT * FROM range(SIZE)", lambda f: pl.LazyFrame().select(pl.int_range(f.size))
    ),
    Transformation("parallelize", "parallelize(0..SIZE)", "SELECT unnest(range(SIZE))"),
    column("map", "(r.id + r.v, r.x)", "id + v, x"),
    Transformation("filter", "table.filter(r => r.v % 3 == 0)", "SELECT * FROM t WHERE v % 3 = 0"),
    Transformation(
        "flatMap",
        "table.flatMap(r => r.line.words())",
        "SELECT unnest(string_to_array(line, ' ')) FROM t",
        lambda f: f["t"].select(line.str.split(" ").explode()),
    ),
    Transformation("keyBy, keys", "table.keyBy(r => r.id % 7).keys()", "SELECT id % 7 FROM t"),
    Transformation(
        "mapValues, values", "table.keyBy(r => r.id).mapValues(r => r.x * r.v).values()", "SELECT x * v FROM t"
    ),
    Transformation(
        "flatMapValues",
        "table.map(r => (r.id, r.v)).flatMapValues(v => 0..v % 4)",
        "SELECT id, unnest(range(v % 4)) FROM t",
        lambda f: f["t"].select(row_id, n=pl.int_ranges(v % 4)).explode("n").drop_nulls(),
    ),
    Transformation("mapPartitions", "table.mapPartitions(rows => rows.map(r => r.v + 1))", "SELECT v + 1 FROM t"),
    Transformation(
        "mapPartitionsWithIndex",
        "table.mapPartitionsWithIndex((i, rows) => rows.map(r => r.v + i))",
        "SELECT v + 1 FROM t",
    ),
    Transformation("union", "table.union(table)", "SELECT * FROM t UNION ALL SELECT * FROM t"),
    Transformation("coalesce", "table.coalesce(2)", "SELECT * FROM t"),
    Transformation("zipWithIndex", "table.zipWithIndex()", "SELECT *, row_number() OVER () FROM t"),
    Operation(
        "sample",
        "min(table.sample(false, 0.3).count(), 1)",
        "SELECT least(count(*), 1) FROM t USING SAMPLE 30% (bernoulli)",
    ),
    kept("persist, serialised", "persist(MEMORY_ONLY_SER)", _KEEP_IN_MEMORY),
    kept("persist, on disk", "persist(DISK_ONLY)", _KEEP_ON_DISK),
    kept("checkpoint", "checkpoint()", _KEEP_ON_DISK),
]

WIDE = [
    Transformation(
        "groupBy",
        "table.map(r => r.id).groupBy(id => id % 1000)",
        "SELECT id % 1000 AS k, array_agg(id) FROM t GROUP BY k",
        lambda f: f["t"].group_by(k=row_id % 1000).agg(row_id),
    ),
    Transformation("repartition", "table.repartition(16)", "SELECT * FROM t ORDER BY id % 16"),
    Transformation(
        "partitionBy, an index",
        "table.map(r => (r.v, r.x)).partitionBy(16, v => v)",
        "SELECT v, x FROM t ORDER BY v % 16",
    ),
    Transformation(
        "zip",
        "table.zip(table.map(r => r.v))",
        "SELECT * FROM t POSITIONAL JOIN (SELECT v AS w FROM t)",
        lambda f: pl.concat([f["t"], f["t"].select(w=v)], how="horizontal"),
    ),
    Transformation(
        "cartesian",
        "table.map(r => r.v).cartesian(range(0, 4))",
        "SELECT v, n FROM t, range(4) AS r(n)",
        lambda f: f["t"].select(v).join(pl.LazyFrame({"n": range(4)}), how="cross"),
    ),
    Transformation("sortBy, Float", "table.sortBy(r => r.x)", "SELECT * FROM t ORDER BY x", sorts=True),
]

ACTIONS = [
    summary("collect", "collect().length()", "len(list(t))"),
    summary("count", "count()", "count(*)"),
    Operation(
        "isEmpty",
        "if table.filter(r => r.v < 0).isEmpty() { 0 } else { 1 }",
        "SELECT count(*) FROM (SELECT v FROM t WHERE v < 0 LIMIT 1) AS q",
    ),
    Operation("first", "table.filter(r => r.v == 7).first().id", "SELECT id FROM t WHERE v = 7 LIMIT 1"),
    Operation(
        "take",
        "table.filter(r => r.v == 7).take(100).length()",
        "SELECT count(line) FROM (SELECT * FROM t WHERE v = 7 LIMIT 100) AS q",
    ),
    Operation("show", "{ table.show(); 20 }", "SELECT len(list(q::VARCHAR)) FROM (FROM t LIMIT 20) AS q"),
    Operation(
        "takeSample",
        "table.takeSample(false, 100).length()",
        "SELECT count(line) FROM t USING SAMPLE 100 ROWS",
        lambda f: f["t"].select(line.sample(100).count()),
    ),
    summary("reduce", "map(r => r.v).reduce((a, b) => bitXor(a, b))", "bit_xor(v)", v.bitwise_xor()),
    summary("minBy", "minBy(r => r.line).id", "arg_min(id, line)", row_id.get(line.arg_min())),
    summary("maxBy", "maxBy(r => r.x).id", "arg_max(id, x)", row_id.get(x.arg_max())),
    total("sum, Int", "r.v", "v"),
    on_floats("sum()", "sum(x)"),
    on_floats("min()", "min(x)"),
    on_floats("max()", "max(x)"),
    on_floats("mean()", "avg(x)"),
    on_floats("variance()", "var_pop(x)", x.var(0)),
    on_floats("stdev()", "stddev_pop(x)", x.std(0)),
    on_floats("sampleVariance()", "var_samp(x)", x.var()),
    on_floats("sampleStdev()", "stddev_samp(x)", x.std()),
    on_floats("median()", "median(x)"),
    on_floats("percentile(0.9)", "quantile_cont(x, 0.9)", x.quantile(0.9, "linear")),
    Operation(
        "stats",
        "{ let s = table.map(r => r.x).stats(); s.count + s.mean + s.stdev + s.min + s.max + s.sum }",
        "SELECT count(x) + avg(x) + stddev_pop(x) + min(x) + max(x) + sum(x) FROM t",
        lambda f: f["t"].select(x.count() + x.mean() + x.std(0) + x.min() + x.max() + x.sum()),
    ),
    on_floats(
        "histogram(20)._2.length()",
        "cardinality(histogram(least(floor(x / (SELECT max(x) FROM t) * 20), 19)))",
        x.hist(bin_count=20).count(),
    ),
]

ROWS = NARROW + WIDE + ACTIONS
