"""A time with its answer, and how programs report them."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: float | None  # None if it was stopped before it had one.

    def agrees_with(self, answer: float | None) -> bool:
        return self.answer is None or answer is None or math.isclose(self.answer, answer, rel_tol=1e-9)


def best(*timings: Timing | None) -> Timing | None:
    """The quickest, with those that finished before those that were stopped."""
    return min(filter(None, timings), key=lambda timing: (timing.answer is None, timing.seconds), default=None)


def read_timings(printed: str, count: int) -> list[Timing | None]:
    """The best of the lines `timed INDEX SECONDS ANSWER`, for each index below `count`."""
    timings: list[Timing | None] = [None] * count
    for _, index, seconds, answer in (line.split() for line in printed.splitlines() if line.startswith("timed ")):
        timings[int(index)] = best(timings[int(index)], Timing(float(seconds), float(answer)))
    return timings
