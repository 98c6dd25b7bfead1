"""What was measured, and how it stands against the goals."""

import json
import os
from dataclasses import asdict, dataclass

from harness.wide.rivals import LOOP, RIVALS, Rivals
from harness.wide.timing import Timing
from operations.operation import Operation

_LOOP_ALLOWANCE = 1.5
_GROWTH_LIMIT, _SORT_GROWTH_LIMIT = 12, 15
_CLOCK_RESOLUTION = 1e-6


@dataclass
class Result:
    operation: Operation
    inputs: str
    rivals: Rivals
    modes: dict[str, Timing | None]
    on_a_tenth: Timing | None = None  # In the first mode.

    @property
    def answer(self) -> float | None:
        """DuckDB's if it finished, or else another rival's."""
        return next((timing.answer for timing in self.rivals.values() if timing.answer is not None), None)

    @property
    def is_right(self) -> bool:
        return all(timing and timing.agrees_with(self.answer) for timing in self.modes.values())

    @property
    def ratio(self) -> float | None:
        """The time to beat over that of Pipe's slowest mode. From 1 up, the goal is met."""
        goals = [
            timing.seconds * (_LOOP_ALLOWANCE if rival == LOOP else 1)
            for rival, timing in self.rivals.items()
            if timing.agrees_with(self.answer)
        ]
        if not self.is_right:
            return 0
        slowest = max(timing.seconds for timing in self.modes.values() if timing)
        return min(goals) / max(slowest, _CLOCK_RESOLUTION) if goals else None

    @property
    def growth(self) -> float | None:
        whole = next(iter(self.modes.values()))
        return whole.seconds / max(self.on_a_tenth.seconds, _CLOCK_RESOLUTION) if whole and self.on_a_tenth else None

    @property
    def grows_too_fast(self) -> bool:
        return (self.growth or 0) > (_SORT_GROWTH_LIMIT if self.operation.sorts else _GROWTH_LIMIT)


def markdown(results: list[Result], modes: list[str], with_growth: bool) -> str:
    header = ["operation", "inputs", *(f"{name} ms" for name in [*RIVALS, *modes]), "goal / pipe"]
    header += ["growth"] if with_growth else []
    body = [_cells(result)[: len(header)] for result in sorted(results, key=lambda result: result.ratio or 0)]
    lines = [f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *body]]
    ratios = [ratio for result in results if (ratio := result.ratio) is not None]
    lines.append(f"\n{sum(ratio >= 1 for ratio in ratios)} of {len(ratios)} meet their goal.")
    if with_growth:
        lines.append(f"{sum(result.grows_too_fast for result in results)} of {len(results)} grow too fast, marked `!`.")
    return "\n".join(lines)


def as_json(results: list[Result], rows: int) -> str:
    operations = [
        {
            "operation": result.operation.name,
            "inputs": result.inputs,
            "timings": {name: timing and asdict(timing) for name, timing in {**result.rivals, **result.modes}.items()},
            "ratio": result.ratio,
            "growth": result.growth,
        }
        for result in results
    ]
    return json.dumps({"rows": rows, "cores": os.cpu_count(), "operations": operations}, indent=1) + "\n"


def _cells(result: Result) -> list[str]:
    return [
        result.operation.name,
        result.inputs,
        *(_milliseconds(result.rivals.get(rival), result.answer, "-") for rival in RIVALS),
        *(_milliseconds(timing, result.answer, "FAILED") for timing in result.modes.values()),
        "-" if result.ratio is None else f"{result.ratio:.2f}",
        "-" if result.growth is None else f"{result.growth:.1f}{' !' if result.grows_too_fast else ''}",
    ]


def _milliseconds(timing: Timing | None, answer: float | None, if_missing: str) -> str:
    if timing is None:
        return if_missing
    if not timing.agrees_with(answer):
        return "DIFFERS"
    return f"{'> ' if timing.answer is None else ''}{timing.seconds * 1000:.2f}"
