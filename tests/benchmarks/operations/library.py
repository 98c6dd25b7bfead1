"""Functions of numbers, times and small collections. They read `table`, whose fields are those of `Row`."""

import polars as pl

from operations.operation import column, total

row_id, v, x, day, number = pl.col("id"), pl.col("v"), pl.col("x"), pl.col("day"), pl.col("number")
words = pl.col("line").str.split(" ")
clock = pl.col("clock").str

# The same instant for each engine.
INSTANT = "fromEpochSeconds(1577836800 + r.id * 37)"
SQL_INSTANT = "make_timestamp((1577836800 + id * 37) * 1000000)"
instant = ((1577836800 + row_id * 37) * 1_000_000).cast(pl.Datetime("us"))

NUMBERS = [
    total("sqrt, log, pow", "sqrt(r.x) + log(r.x + 1) + pow(r.x, 0.3)", "sqrt(x) + ln(x + 1) + pow(x, 0.3)"),
    total("sin, round", "sin(r.x) + round(r.x)", "sin(x) + round(x)"),
    total("exp, atan2", "exp(-r.x) + atan2(r.x, r.v)", "exp(-x) + atan2(x, v)", (-x).exp() + pl.arctan2(x, v)),
    total("abs, floor", "abs(r.v - 500) + floor(r.x)", "abs(v - 500) + floor(x)"),
    total("bitAnd, shiftRight", "bitAnd(r.id, r.v).shiftRight(2)", "(id & v) >> 2", (row_id & v) // 4),
    total("division", "r.id / (r.v + 1)", "id // (v + 1)", row_id // (v + 1)),
    column("hash, Int", "hash(r.id)", "hash(id)", row_id.hash()),
    total("toFloat", "r.number.toFloat()", "CAST(number AS DOUBLE)"),
    total("toInt", "r.clock.substring(6, 10).toInt()", "CAST(substr(clock, 7, 4) AS BIGINT)"),
    total(
        "toIntOption, ??",
        "r.line.substring(0, 2).toIntOption() ?? 0",
        "coalesce(TRY_CAST(substr(line, 1, 2) AS BIGINT), 0)",
        pl.col("line").str.slice(0, 2).cast(pl.Int64, strict=False).fill_null(0),
    ),
    column("toString, Int", "r.id.toString()", "CAST(id AS VARCHAR)"),
    column("toString, Float", "r.x.toString()", "CAST(x AS VARCHAR)"),
    column("fixed", "r.x.fixed(2)", "printf('%.2f', x)", x.cast(pl.Decimal(18, 2)).cast(pl.String)),
]

TIMES = [
    total(
        "year, month",
        "r.day.year() + r.day.month()",
        "date_part('year', day) + date_part('month', day)",
        (day.dt.year() + day.dt.month()).cast(pl.Int64),
    ),
    total(
        "day, weekday",
        "r.day.day() + r.day.weekday()",
        "day(day) + isodow(day)",
        day.dt.day().cast(pl.Int32) + day.dt.weekday(),
    ),
    total("hour", f"{INSTANT}.hour()", f"hour({SQL_INSTANT})", instant.dt.hour()),
    total(
        "hour, in a zone",
        f'{INSTANT}.hour(zone = "Europe/London")',
        f"hour(timezone('Europe/London', timezone('UTC', {SQL_INSTANT})))",
        instant.dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/London").dt.hour(),
    ),
    column(
        "date",
        "date(1900 + r.v, 1 + r.id % 12, 7)",
        "make_date(1900 + v, 1 + id % 12, 7)",
        pl.date(1900 + v, 1 + row_id % 12, 7),
    ),
    column("plusDays", "r.day.plusDays(r.v)", "day + v::INT", day + pl.duration(days=v)),
    column("plusMonths", "r.day.plusMonths(5)", "day + INTERVAL '5 months'"),
    column("toString, Date", "r.day.toString()", "CAST(day AS VARCHAR)"),
    column("toString, Timestamp", f"{INSTANT}.toString()", f"CAST({SQL_INSTANT} AS VARCHAR)", instant.cast(pl.String)),
    column("format", 'r.day.format("%d/%m/%Y")', "strftime(day, '%d/%m/%Y')"),
    column(
        "toDate",
        'r.clock.substring(0, 10).toDate("%d/%m/%Y")',
        "strptime(substr(clock, 1, 10), '%d/%m/%Y')::DATE",
        clock.slice(0, 10).str.to_date("%d/%m/%Y"),
    ),
    column(
        "toTimestamp",
        'r.clock.toTimestamp("%d/%m/%Y %H:%M:%S")',
        "strptime(clock, '%d/%m/%Y %H:%M:%S')",
        clock.to_datetime("%d/%m/%Y %H:%M:%S", cache=False),
    ),
]

COLLECTIONS = [
    column("toJson", "toJson(r)", "to_json(t)", pl.struct(pl.all()).struct.json_encode()),
    total(
        "parseJson",
        'parseJson[List[Int]]("[${r.v},${r.id}]").get()[0]',
        "from_json(concat('[', v, ',', id, ']'), '[\"BIGINT\"]')[1]",
        pl.format("[{},{}]", v, row_id).str.json_decode(pl.List(pl.Int64)).list.first(),
    ),
    total(
        "List map, sum",
        "(0..r.v % 16).map(n => n * r.v).sum()",
        "list_sum(list_transform(range(v % 16), n -> n * v))",
        (pl.int_ranges(v % 16) * v).list.sum(),
    ),
    column(
        "List filter",
        'r.line.words().filter(word => word < "8")',
        "[word FOR word IN string_to_array(line, ' ') IF word < '8']",
        words.list.filter(pl.element() < "8"),
    ),
    column(
        "List reverse", "r.line.words().reverse()", "list_reverse(string_to_array(line, ' '))", words.list.reverse()
    ),
    column("List sorted", "r.line.words().sorted()", "list_sort(string_to_array(line, ' '))", words.list.sort()),
    column(
        "List mkString",
        'r.line.words().mkString("-")',
        "array_to_string(string_to_array(line, ' '), '-')",
        words.list.join("-"),
    ),
    total(
        "List median",
        "[r.v, r.id, 500].median()",
        "list_median([v, id, 500])",
        pl.concat_list(v, row_id, 500).list.median(),
    ),
    column(
        "List distinct",
        "(0..8).map(n => n * r.v % 6).distinct()",
        "list_distinct([n * v % 6 FOR n IN range(8)])",
        pl.concat_list(n * v % 6 for n in range(8)).list.unique(),
    ),
    total(
        "Set",
        "r.line.chars().toSet().length()",
        "list_unique(string_split(line, ''))",
        pl.col("line").str.split("").list.n_unique(),
    ),
    total("Map", "[(1, r.v), (2, r.id)].toMap()[1 + r.id % 2]", "MAP([1, 2], [v, id])[1 + id % 2]"),
]

LIBRARY = NUMBERS + TIMES + COLLECTIONS
