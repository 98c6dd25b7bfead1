#!/usr/bin/env python3
"""Draws the results that `run.py --json` wrote as an SVG bar chart, on standard output."""

import json
import math
import sys
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW = 640, 96, 56, 44, 24


def chart(speedups: dict[str, float]) -> str:
    most = math.ceil(max(speedups.values()))
    bottom = TOP + ROW * len(speedups)

    def x(speedup: float) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * speedup / most, 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="24" font-weight="bold">The best peer\'s time divided by Pipe\'s; above 1, Pipe is faster</text>',
    ]
    for tick in range(1, most + 1):
        colour = "#444" if tick == 1 else "#e4e4e4"
        parts.append(f'<line x1="{x(tick)}" x2="{x(tick)}" y1="{TOP - 6}" y2="{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle" fill="#555">{tick}</text>')
    for index, (name, speedup) in enumerate(sorted(speedups.items(), key=lambda entry: -entry[1])):
        y = TOP + ROW * index
        parts.append(f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(name)}</text>')
        parts.append(f'<rect x="{LEFT}" y="{y}" width="{x(speedup) - LEFT:.1f}" height="17" fill="#2f6fb2"/>')
        parts.append(f'<text x="{x(speedup) + 6}" y="{y + 13}">{speedup:.1f}</text>')
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    results = json.loads(Path(sys.argv[1]).read_text())
    print(chart({row["workload"]: row["speedup"] for row in results["workloads"]}))
