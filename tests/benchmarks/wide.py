#!/usr/bin/env python3
"""Times each operation by itself, beside DuckDB and Polars or else a C++ loop, and lists the slowest first.

Inputs are in memory and code is compiled before the clock starts.
"""

import argparse
import os
import sys
import tempfile
from itertools import cycle, product
from pathlib import Path

from harness.dataset import DEFAULT_CACHE
from harness.wide.inputs import Inputs
from harness.wide.pipe import MODES, time_pipe
from harness.wide.results import Result, as_json, markdown
from harness.wide.rivals import Rivals, time_rivals
from operations.suites import FAMILIES, KEYS, SHAPES, TEXTS, Suite, suites


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--pipec", required=True, type=os.path.abspath, metavar="PATH")
    add("--rows", type=int, default=2_000_000, help="rows of each input; a tenth as many keys")
    add("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    add("--only", nargs="+", metavar="TEXT", help="the operations whose names hold one of these")
    add("--keys", nargs="*", choices=KEYS, default=list(KEYS), help="for the keyed operations")
    add("--shapes", nargs="*", choices=SHAPES, default=list(SHAPES), help="for the keyed operations")
    add("--each-key-once", action="store_true", help="the kinds of key take the shapes in turn, not all of them")
    add("--texts", nargs="*", choices=TEXTS, default=list(TEXTS), help="for the functions of Strings")
    add("--modes", nargs="+", choices=MODES, default=["run"])
    add("--rivals", choices=["time", "reuse", "skip"], default="time", help="`reuse` takes their best saved times")
    add("--growth", action="store_true", help="also time Pipe on a tenth of the rows")
    add("--repeat", type=int, default=2, metavar="N", help="the best time counts")
    add("--data", type=Path, metavar="DIR", default=DEFAULT_CACHE, help="input cache")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()
    if options.rows < (10_000 if options.growth else 1000) or options.repeat < 1:
        parser.error("--rows must be at least 1,000, or 10,000 with --growth, and --repeat positive")
    return options


def measure(suite: Suite, tenth: Suite, options: argparse.Namespace, scratch: Path) -> list[Result]:
    chosen = [op for op in suite.operations if not options.only or any(text in op.name for text in options.only)]
    if not chosen:
        return []
    inputs = Inputs(suite, options.data.resolve(), scratch)
    by_mode = {mode: time_pipe(chosen, inputs, options.pipec, mode, options.repeat) for mode in options.modes}
    rivals: list[Rivals] = [{} for _ in chosen]
    if options.rivals != "skip":
        rivals = time_rivals(chosen, inputs, options.repeat, reuse=options.rivals == "reuse")
    results = [
        Result(operation, suite.label, rivals[index], {mode: timings[index] for mode, timings in by_mode.items()})
        for index, operation in enumerate(chosen)
    ]
    if options.growth:
        smaller = Inputs(tenth, options.data.resolve(), scratch)
        for result, timing in zip(results, time_pipe(chosen, smaller, options.pipec, options.modes[0], options.repeat)):
            result.on_a_tenth = timing
    return results


def main() -> int:
    options = parse_arguments()
    keys, shapes = options.keys, options.shapes
    keyings = list(zip(keys, cycle(shapes)) if options.each_key_once else product(keys, shapes))
    selection = options.families, options.texts, keyings
    results: list[Result] = []
    for suite, tenth in zip(suites(options.rows, *selection), suites(options.rows // 10, *selection)):
        with tempfile.TemporaryDirectory() as scratch:
            results += measure(suite, tenth, options, Path(scratch))
    print(markdown(results, options.modes, options.growth))
    if options.json:
        options.json.write_text(as_json(results, options.rows))
    return 0 if all(result.is_right for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
