"""What neither DuckDB nor Polars has. Each is held against the C++ loop that is registered under its name."""

from pathlib import Path

from operations.operation import Operation

FOLDER = Path(__file__).resolve().parent
IMPORTS = "".join(f'import "{path}"\n' for path in sorted(FOLDER.glob("*.pipe")))
INPUTS = {"loops.tsv": "COPY (SELECT id, v, x, line FROM t) TO 'OUT' (FORMAT csv, HEADER false, DELIMITER '\t')"}


def per_row(name: str, pipe: str) -> Operation:
    return Operation(name, f"table.map(r => {pipe}).sum()")


# All threads share the rows of `table`.
ON_ROWS = [
    Operation("fold", "table.map(r => r.v).fold(0, (a, b) => (a + b) % 1000003)"),
    Operation("aggregate", "table.aggregate(fill(10, 0), (counts, r) => countDigit(counts, r.v), addCounts)[3]"),
    Operation(
        "foreach, counter",
        """{
            let large = counter("large")
            let before = large.value()
            table.foreach(r => if r.x > 500 { large.add(r.v) })
            large.value() - before
        }""",
    ),
    Operation("glom", "table.map(r => r.v).glom().map(part => part.length() + part.sum()).sum()"),
    Operation("randomSplit", "table.map(r => r.v).randomSplit([0.8, 0.2]).map(part => part.sum()).sum()"),
    Operation("sample, with replacement", "min(table.map(r => r.v).sample(true, 1.5).sum(), 1)"),
    Operation("random", "min(table.map(r => random(r.id)).sum(), 1.0)"),
    per_row("recursion", "fibonacci(r.v % 10)"),
    per_row("while, var", "collatzSteps(r.v % 32 + 1)"),
    per_row("match, Option", "match halved(r.v) { Some(0) => 7, Some(half) => half, None => 1 }"),
    per_row("lastIndexOf", 'r.line.lastIndexOf("a")'),
    per_row("small List push, index", "pascalMiddle(r.v % 8)"),
    per_row("small List sliding", "(0..r.v % 8).map(n => n * r.v % 11).sliding(3).count(w => w[0] < w[2])"),
    per_row("small List groupBy", "(0..r.v % 8).groupBy(n => n * r.v % 3).length()"),
    per_row("small List sortBy", "(0..r.v % 8 + 1).sortBy(n => n * r.v % 11)[0]"),
    per_row("small Map updates", "wordLengths(r.line).length()"),
    Operation(
        "captured Map",
        "{ let squares = (0..500).map(n => (n * 2, n * n)).toMap(); table.map(r => squares.getOrElse(r.v, 1)).sum() }",
    ),
]

# One thread works on one value that grows with SIZE.
ON_LARGE_VALUES = [
    Operation("large List push, pop", "pushAndPop(SIZE)"),
    Operation("large List +", "appendOneByOne(SIZE)"),
    Operation("large List index", "countPrimes(SIZE)"),
    Operation("large List of Lists", "gridPaths(SIZE)"),
    Operation("large List sorted", "scattered(SIZE).sorted()[SIZE / 2]", sorts=True),
    Operation("large List sorted, Strings", "names(SIZE / 4).sorted()[SIZE / 8].toInt()", sorts=True),
    Operation("large List sortBy", "scattered(SIZE).sortBy(n => n % 1000)[SIZE / 2]", sorts=True),
    Operation("large List median", "scattered(SIZE).median()"),
    Operation("large List sliding", "scattered(SIZE).sliding(4).count(w => w[0] < w[3])"),
    Operation("large List slice", "sumOfSlices(SIZE)"),
    Operation("large List groupBy", "scattered(SIZE).groupBy(n => n % 1000)[0].length()"),
    Operation("large List distinct", "scattered(SIZE).map(n => n % (SIZE / 10)).distinct().length()"),
    Operation("large List toString", "scattered(SIZE).toString().byteLength()"),
    Operation("large Map updates", "tally(SIZE)"),
    Operation("large Map updates, Strings", "tallyNames(SIZE / 4)"),
    Operation("large Map remove", "slidingWindow(SIZE)"),
    Operation("large Map merge", "mergeTallies(SIZE / 4)"),
    Operation("large Set algebra", "setAlgebra(SIZE / 4)"),
    Operation("large String +=", "longText(SIZE).byteLength()"),
    Operation("large String indexOf, substring", "sumOfFields(longText(SIZE / 4))"),
    Operation("large String indexOf, non-ASCII", 'sumOfFields(longText(SIZE / 4).replace("n", "é"))'),
    Operation("large String split", 'longText(SIZE / 4).split(",").reverse()[1].byteLength()'),
]

LOOPS = ON_ROWS + ON_LARGE_VALUES
