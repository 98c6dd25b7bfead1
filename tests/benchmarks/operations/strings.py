"""Functions of Strings. They read the field `line`, which holds each kind of text in turn."""

import polars as pl

from operations.operation import column, condition, total

line = pl.col("line")
text = line.str

SEARCHING = [
    total("length", "r.line.length()", "length(line)"),
    total("indexOf", 'r.line.indexOf("7a") + 1', "strpos(line, '7a')"),
    condition("contains", 'r.line.contains("abc")', "line LIKE '%abc%'", text.contains("abc", literal=True)),
    condition("startsWith", 'r.line.startsWith("a2")', "starts_with(line, 'a2')", text.starts_with("a2")),
    condition("endsWith", 'r.line.endsWith("77")', "ends_with(line, '77')", text.ends_with("77")),
    condition("compare", 'r.line < "8a4"', "line < '8a4'", line < "8a4"),
]

EDITING = [
    column("substring", "r.line.substring(3, 25)", "substr(line, 4, 22)", text.slice(3, 22)),
    column("split", 'r.line.split(" ")', "string_to_array(line, ' ')"),
    column("split, one field", 'r.line.split(" ")[1]', "split_part(line, ' ', 2)", text.split(" ").list.get(1)),
    column(
        "splitOnce",
        'r.line.splitOnce(" ")',
        "split_part(line, ' ', 1), line[strpos(line, ' ') + 1:]",
        text.splitn(" ", 2),
    ),
    column("words", "r.line.words()", "string_to_array(line, ' ')"),
    column("lines", "r.line.lines()", "string_to_array(line, chr(10))", text.split("\n")),
    total(
        "chars",
        'r.line.chars().count(c => c == "a")',
        "len([c FOR c IN string_split(line, '') IF c = 'a'])",
        text.split("").list.count_matches("a"),
    ),
    column("trim", "r.line.trim()", "trim(line)"),
    column(
        "stripPrefix", 'r.line.stripPrefix("a")', "if(starts_with(line, 'a'), line[2:], line)", text.strip_prefix("a")
    ),
    column("replace", 'r.line.replace("a", "xy")', "replace(line, 'a', 'xy')"),
    column("toUpperCase", "r.line.toUpperCase()", "upper(line)"),
    column("toLowerCase", "r.line.toLowerCase()", "lower(line)"),
    column("reverse", "r.line.reverse()", "reverse(line)"),
    column("repeat", "r.line.repeat(3)", "repeat(line, 3)", pl.concat_str(line, line, line)),
    column(
        "padLeft",
        'r.line.padLeft(40, "0")',
        "if(length(line) < 40, lpad(line, 40, '0'), line)",
        text.pad_start(40, "0"),
    ),
    column("interpolation", '"${r.id}:${r.line}"', "concat(id, ':', line)"),
    column("join with +", 'r.line + "/" + r.line', "line || '/' || line"),
]

ENCODING = [
    column("toBase64", "r.line.toBase64()", "to_base64(encode(line))", text.encode("base64")),
    column(
        "toBase64, fromBase64",
        "r.line.toBase64().fromBase64()",
        "from_base64(to_base64(encode(line)))",
        text.encode("base64").str.decode("base64"),
    ),
    column("urlEncode", "r.line.urlEncode()", "url_encode(line)"),
    column("urlEncode, urlDecode", "r.line.urlEncode().urlDecode()", "url_decode(url_encode(line))"),
    column("md5", "r.line.md5()", "md5(line)"),
    column("sha256", "r.line.sha256()", "sha256(line)"),
    column("hash", "hash(r.line)", "hash(line)", line.hash()),
]

PATTERNS = [
    condition(
        "matches",
        'r.line.matches("[a-f].*9[0-9]+")',
        "regexp_full_match(line, '[a-f].*9[0-9]+')",
        text.contains("^[a-f].*9[0-9]+$"),
    ),
    column(
        "find",
        'r.line.find("([a-f]+)([0-9]+) ")',
        "regexp_extract(line, '([a-f]+)([0-9]+) ', ['a', 'b'])",
        text.extract_groups("([a-f]+)([0-9]+) "),
    ),
    condition(
        "find, alternatives",
        'r.line.find("abc|77a|2b4").isSome()',
        "regexp_matches(line, 'abc|77a|2b4')",
        text.contains("abc|77a|2b4"),
    ),
    column("findAll", 'r.line.findAll("[0-9]+")', "regexp_extract_all(line, '[0-9]+')", text.extract_all("[0-9]+")),
    column(
        "replaceAll",
        'r.line.replaceAll("[0-9]+", "#")',
        "regexp_replace(line, '[0-9]+', '#', 'g')",
        text.replace_all("[0-9]+", "#"),
    ),
    column(
        "splitPattern",
        'r.line.splitPattern("[a-c] ")',
        "regexp_split_to_array(line, '[a-c] ')",
        text.split("[a-c] ", literal=False),
    ),
]

STRINGS = SEARCHING + EDITING + ENCODING + PATTERNS
