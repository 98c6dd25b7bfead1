"""Operations by key. `rows` (`pairs` in SQL) has a key and the Int `v`; `other` has most keys once, with the Int `w`."""

import polars as pl

from operations.operation import Frames, Operation, Transformation

v = pl.col("v")


def grouped(name: str, pipe: str, sql: str, *polars: pl.Expr) -> Operation:
    query = f"SELECT KEY, {sql} FROM pairs GROUP BY KEY"
    return Transformation(name, f"rows.{pipe}", query, lambda f: f["pairs"].group_by(f.key).agg(*polars))


def joined(name: str, kind: str) -> Operation:
    query = f"SELECT * FROM pairs {kind} JOIN other USING (KEY)"
    return Transformation(name, f"rows.{name}(other)", query, lambda f: f["pairs"].join(f["other"], f.key, kind))


def cogrouped(f: Frames) -> pl.LazyFrame:
    return f["pairs"].group_by(f.key).agg(v).join(f["other"].group_by(f.key).agg("w"), f.key, "full", coalesce=True)


def counted_in_order(name: str, pipe: str) -> Operation:
    return Operation(
        name,
        f"rows.{pipe}.length()",
        "SELECT len(list((KEY, n) ORDER BY KEY)) FROM (SELECT KEY, count(*) AS n FROM pairs GROUP BY KEY)",
        lambda f: f["pairs"].group_by(f.key).len().sort(f.key).cache().select(pl.col("len").implode().list.len()),
        sorts=True,
    )


def looked_up(f: Frames) -> pl.LazyFrame:
    wanted = f["other"].head(1).collect()
    return f["pairs"].filter(**{column: wanted[column].item() for column in f.key}).select(v.sum())


def key_of(f: Frames) -> pl.Expr:
    return pl.struct(f.key) if len(f.key) > 1 else pl.col(f.key)


def approximately_distinct(f: Frames) -> pl.LazyFrame:
    key = key_of(f).hash() if len(f.key) > 1 else key_of(f)  # It takes no struct.
    return f["pairs"].select(key.approx_n_unique().clip(0, 1))


KEYED = [
    grouped("reduceByKey", "reduceByKey((a, b) => a + b)", "sum(v)", v.sum()),
    grouped(
        "reduceByKey, Float", "mapValues(v => v * 0.5).reduceByKey((a, b) => a + b)", "sum(v * 0.5e0)", (v * 0.5).sum()
    ),
    grouped("foldByKey", "foldByKey(0, (a, b) => max(a, b))", "max(v)", v.max()),
    grouped(
        "aggregateByKey",
        "aggregateByKey((0, 0), (a, v) => (a._1 + v, a._2 + 1), (a, b) => (a._1 + b._1, a._2 + b._2))",
        "sum(v) AS s, count(*) AS n",
        v.sum(),
        pl.len(),
    ),
    grouped("combineByKey", "combineByKey(v => [v], (vs, v) => vs + [v], (a, b) => a + b)", "array_agg(v)", v),
    grouped("groupByKey", "groupByKey()", "array_agg(v)", v),
    grouped("countBy", "countBy((key, _) => key)", "count(*)", pl.len()),
    grouped("topByKey", "topByKey(3)", "max(v, 3)", v.top_k(3)),
    joined("join", "inner"),
    joined("leftOuterJoin", "left"),
    joined("rightOuterJoin", "right"),
    joined("fullOuterJoin", "full"),
    joined("subtractByKey", "anti"),
    Transformation(
        "cogroup",
        "rows.cogroup(other)",
        """SELECT * FROM (SELECT KEY, array_agg(v) FROM pairs GROUP BY KEY) AS l
            FULL JOIN (SELECT KEY, array_agg(w) FROM other GROUP BY KEY) AS r USING (KEY)""",
        cogrouped,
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
    Transformation("sortByKey", "rows.sortByKey()", "SELECT * FROM pairs ORDER BY KEY", sorts=True),
    Transformation(
        "sortWithinPartitions",
        "rows.sortWithinPartitions((key, _) => key)",
        "SELECT * FROM pairs ORDER BY KEY",
        sorts=True,
    ),
    Transformation(
        "partitionBy",
        "rows.partitionBy(16)",
        "SELECT * FROM pairs ORDER BY hash(KEY) % 16",
        lambda f: f["pairs"].sort(key_of(f).hash() % 16),
    ),
    Operation(
        "takeOrdered",
        "rows.takeOrdered(100).length()",
        "SELECT count(last) FROM (SELECT v AS last FROM pairs ORDER BY KEY, v LIMIT 100) AS q",
    ),
    Operation(
        "top",
        "rows.keys().top(10).length()",
        "SELECT len(max((KEY), 10)) FROM pairs",
        lambda f: f["pairs"].top_k(10, by=f.key).select(pl.col("a").count()),
    ),
    counted_in_order("countByKey", "countByKey()"),
    counted_in_order("countByValue", "keys().countByValue()"),
    Operation(
        "collectAsMap",
        "other.collectAsMap().length()",
        "SELECT cardinality(map_from_entries(list(((KEY), w) ORDER BY KEY))) FROM other",
        sorts=True,
    ),
    Operation(
        "lookup",
        "rows.lookup(other.first()._1).sum()",
        "SELECT coalesce(sum(v), 0) FROM pairs SEMI JOIN (FROM other LIMIT 1) USING (KEY)",
        looked_up,
    ),
    Operation(
        "countApproxDistinct",
        "min(rows.keys().countApproxDistinct(), 1)",
        "SELECT least(approx_count_distinct((KEY)), 1) FROM pairs",
        approximately_distinct,
    ),
]
