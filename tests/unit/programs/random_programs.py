"""Random programs that share, change and drop Strings, Lists and Maps, each with a twin in Python."""

import random
from dataclasses import dataclass, replace

INT, TEXT, LIST, GRID = "Int", "String", "List[String]", "List[List[String]]"
MAP, OPTION, PAIR = "Map[String, List[String]]", "Option[String]", "(String, List[String])"

# For each type, its forms: the types of the parts, the Pipe code, the Python code. `$` is a new name for a String,
# which the last part may use. The first form of each type has no parts. No List is empty, so indexing cannot fail.
FORMS = {
    INT: [
        ((), "#", "#"),
        ((LIST,), "{0}.length()", "len({0})"),
        ((TEXT,), "{0}.length()", "len({0})"),
        ((MAP,), "{0}.length()", "len({0})"),
        ((INT, INT), "({0} + {1}) % 7", "({0} + {1}) % 7"),
        ((LIST, INT), "{0}.map($ => {1}).sum() % 7", "sum({1} for $ in {0}) % 7"),
    ],
    TEXT: [
        ((), '"a text that is too long to be inline, ${{#}}"', '"a text that is too long to be inline, #"'),
        ((), '"short #"', '"short #"'),
        ((), '"a literal, which is long and borrowed, #"', '"a literal, which is long and borrowed, #"'),
        ((TEXT, TEXT), "({0} + {1}).substring(3, 50)", "({0} + {1})[3:50]"),
        ((LIST,), "{0}[0]", "{0}[0]"),
        ((LIST,), "{0}.last()", "{0}[-1]"),
        ((LIST,), "{0}.max()", "max({0})"),
        ((OPTION, TEXT), "{0} ?? {1}", "({0} or [{1}])[0]"),
        ((PAIR,), "{0}._1", "{0}[0]"),
        ((TEXT, TEXT), "min({0}, {1})", "min({0}, {1})"),
        ((LIST, TEXT), "match {0} {{ [_, second, ..] => second, _ => {1} }}", "({0}[1:] or [{1}])[0]"),
    ],
    LIST: [
        ((), '["item # of a List, long enough"]', '["item # of a List, long enough"]'),
        ((TEXT, TEXT), "[{0}, {1}]", "[{0}, {1}]"),
        ((LIST, LIST), "({0} + {1}).take(5)", "({0} + {1})[:5]"),
        ((LIST, TEXT), "{0}.map($ => {1})", "[{1} for $ in {0}]"),
        ((LIST, LIST), "{0}.flatMap($ => {1}).take(4)", "[x for $ in {0} for x in {1}][:4]"),
        ((LIST,), "{0}.reverse()", "{0}[::-1]"),
        ((LIST,), "{0}.sorted()", "sorted({0})"),
        ((TEXT,), '{0}.split(",")', '{0}.split(",")'),
        ((GRID,), "{0}[0]", "{0}[0]"),
        ((GRID,), "{0}.flatten().take(4)", "sum({0}, [])[:4]"),
        ((PAIR,), "{0}._2", "{0}[1]"),
        ((MAP, TEXT, LIST), "{0}.getOrElse({1}, {2})", "{0}.get({1}, {2})"),
    ],
    GRID: [
        ((), '[["one cell of a grid, number #"]]', '[["one cell of a grid, number #"]]'),
        ((LIST, LIST), "[{0}, {1}]", "[{0}, {1}]"),
        ((LIST, LIST), "{0}.map($ => {1})", "[{1} for $ in {0}]"),
        ((MAP,), "{0}.values()", "list({0}.values())"),
    ],
    MAP: [
        ((), '[("key #", ["value"])].toMap()', '{{"key #": ["value"]}}'),
        ((PAIR, PAIR), "[{0}, {1}].toMap()", "dict([{0}, {1}])"),
        ((LIST, TEXT), "{0}.groupBy($ => {1})", "grouped({0}, lambda $: {1})"),
    ],
    OPTION: [
        ((), '["only"].get(#)', '["only"][#:]'),
        ((TEXT,), "Some({0})", "[{0}]"),
        ((LIST, INT), "{0}.get({1})", "{0}[{1}:][:1]"),
        ((OPTION, TEXT), "{0}.map($ => {1})", "[{1} for $ in {0}]"),
    ],
    PAIR: [((), '("#", ["#"])', '("#", ["#"])'), ((TEXT, LIST), "({0}, {1})", "({0}, {1})")],
}

# Changes to a var `{v}` of each type, in the same shape.
CHANGES = {
    INT: [],
    TEXT: [((TEXT,), "if {v}.length() < 99 {{ {v} += {0} }}", "{v} += {0} if len({v}) < 99 else ''")],
    LIST: [
        ((TEXT,), "if {v}.length() < 9 {{ {v}.push({0}) }}", "{v} = {v} + [{0}] if len({v}) < 9 else {v}"),
        ((TEXT,), "{v}[0] = {0}", "{v} = [{0}] + {v}[1:]"),
        ((), "if {v}.length() > 1 {{ {v}.pop() }}", "{v} = {v}[:-1] or {v}"),
    ],
    GRID: [
        ((TEXT,), "{v}[0][0] = {0}", "{v} = [[{0}] + {v}[0][1:]] + {v}[1:]"),
        ((TEXT,), "{v}[0].push({0})", "{v} = [{v}[0] + [{0}]] + {v}[1:]"),
        ((LIST,), "{v}[0] = {0}", "{v} = [{0}] + {v}[1:]"),
    ],
    MAP: [
        ((TEXT, LIST), "{v}[{0}] = {1}", "{v} = {v} | {{{0}: {1}}}"),
        ((TEXT,), "{v}[{v}.keys()[0]].push({0})", "{v} = {v} | {{[*{v}][0]: [*{v}.values()][0] + [{0}]}}"),
    ],
    OPTION: [],
    PAIR: [((TEXT,), "{v}._2[0] = {0}", "{v} = ({v}[0], [{0}] + {v}[1][1:])")],
}

PRELUDE = """
def grouped(items, key):
    groups = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups

def text(value):
    if isinstance(value, list):
        return "[" + ", ".join(map(text, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ",".join(map(text, value)) + ")"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {text(items)}" for key, items in value.items()) + "}"
    return str(value)
"""


@dataclass(frozen=True)
class Scope:
    names: tuple = ()  # Of (name, type, is_var).
    is_in_loop: bool = False
    result: str | None = None

    def adding(self, name, kind, is_var=False):
        return replace(self, names=(*self.names, (name, kind, is_var)))


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pipe, self.python = [], [PRELUDE]
        self.functions = []
        self.name_count = 0

    def program(self):
        for _ in range(3):
            self.function()
        self.block(Scope(), 0, 16)
        return "\n".join(self.pipe), "\n".join(self.python)

    def new_name(self):
        self.name_count += 1
        return f"v{self.name_count}"

    def write(self, depth, pipe, python):
        self.pipe.append("  " * depth + pipe)
        self.python.append("    " * depth + python)

    def fill(self, form, scope, depth, **more):
        kinds, *templates = form
        name, number = self.new_name(), str(self.random.randrange(3))
        scopes = [scope] * len(kinds)
        if "$ " in templates[0]:
            scopes[-1] = scope.adding(name, TEXT)
        parts = [self.expression(kind, inner, depth - 1) for kind, inner in zip(kinds, scopes, strict=True)]
        templates = [
            t.replace("#", number).replace("${", "\0").replace("$", name).replace("\0", "${") for t in templates
        ]
        return [template.format(*(part[i] for part in parts), **more) for i, template in enumerate(templates)]

    def expression(self, kind, scope, depth=2):
        names = [name for name, known, _ in scope.names if known == kind]
        if names and self.random.random() < (0.45 if depth > 0 else 0.9):
            return [self.random.choice(names)] * 2
        forms = FORMS[kind] + [form for result, form in self.functions if result == kind]
        forms += [((INT, kind, kind), "if {0} % 2 == 0 {{ {1} }} else {{ {2} }}", "{1} if {0} % 2 == 0 else {2}")]
        form = self.random.choice([form for form in forms if depth > 0 or not form[0]])
        return [f"({code})" for code in self.fill(form, scope, depth)]

    def function(self):
        name, result = self.new_name(), self.random.choice([*FORMS])
        kinds = self.random.choices([*FORMS], k=3)
        scope = Scope(tuple((self.new_name(), kind, False) for kind in kinds), result=result)
        parameters = [name for name, _, _ in scope.names]
        typed = ", ".join(f"{name}: {kind}" for name, kind in zip(parameters, kinds, strict=True))
        self.write(0, f"fn {name}({typed}): {result} {{", f"def {name}({', '.join(parameters)}):")
        value = self.expression(result, self.block(scope, 1, self.random.randrange(6)))
        self.write(1, value[0] + "\n}", f"return {value[1]}")
        self.functions.append((result, (kinds, *[name + "({0}, {1}, {2})"] * 2)))

    def block(self, scope, depth, length):
        for _ in range(length):
            scope = self.statement(scope, depth)
        if scope.result is None:
            for name, kind, _ in self.random.sample(scope.names, len(scope.names) // 2):
                self.write(depth, f"println({name}{'.toList()' * (kind == OPTION)})", f"print(text({name}))")
        return scope

    def nested(self, scope, depth, pipe, python):
        self.write(depth, pipe + " {", python + ":")
        self.block(scope, depth + 1, self.random.randrange(4))
        jumps = ["break", "continue"] * scope.is_in_loop + ["return"] * (scope.result is not None)
        if jumps and self.random.random() < 0.3:
            jump = self.random.choice(jumps)
            value = self.expression(scope.result, scope) if jump == "return" else ["", ""]
            self.write(depth + 1, f"{jump} {value[0]}", f"{jump} {value[1]}")
        self.write(depth + 1, "}", "pass")

    def statement(self, scope, depth):
        variables = [(name, kind) for name, kind, is_var in scope.names if is_var]
        name, choice = self.new_name(), self.random.random()
        if choice < 0.12 and depth < 3:
            number = self.expression(INT, scope)
            self.nested(scope, depth, f"if {number[0]} % 2 == 0", f"if {number[1]} % 2 == 0")
        elif choice < 0.25 and depth < 3:
            kind, item = self.random.choice([(LIST, TEXT), (GRID, LIST)])
            items = self.expression(kind, scope)
            inner = replace(scope.adding(name, item), is_in_loop=True)
            self.nested(inner, depth, f"for {name} in {items[0]}", f"for {name} in {items[1]}")
        elif choice < 0.65 and variables:
            name, kind = self.random.choice(variables)
            change = self.random.choice([((kind,), "{v} = {0}", "{v} = {0}"), *CHANGES[kind]])
            self.write(depth, *self.fill(change, scope, 2, v=name))
        else:
            kind, is_var = self.random.choice([*FORMS]), self.random.random() < 0.6
            value = self.expression(kind, scope)
            self.write(depth, f"{'var' if is_var else 'let'} {name}: {kind} = {value[0]}", f"{name} = {value[1]}")
            return scope.adding(name, kind, is_var)
        return scope
