#!/usr/bin/env python3
"""Kills one or two random ranks at random moments, run after run, and compares each result with a clean one."""

import argparse
import contextlib
import random
import shutil
import subprocess
import sys
import time
from collections import Counter

from job_runs import Workspace, launched, wait_for

JOBS = ["word_count", "join", "sort_and_save", "pagerank"]
START_UP_PERIOD = 9  # One run in so many counts its moments from start-up, not from the first line.


def working_seconds(workspace: Workspace, job: str, ranks: int) -> float:
    """How long a clean run goes on after its first line."""
    run = workspace.start(launched(ranks), job)
    run.wait_for_output()
    start = time.monotonic()
    wait_for(lambda: not run.ranks())
    seconds = time.monotonic() - start
    run.finish()
    return seconds


def trial(workspace: Workspace, job: str, ranks: int, kills: list[tuple[float, int]], totals: Counter[str]) -> str:
    """Gives what went wrong, if anything. `kills` are moments and victims, in order."""
    run = workspace.start(launched(ranks), job)
    if totals["runs"] % START_UP_PERIOD == 0:
        wait_for(run.ranks)
    else:
        run.wait_for_output()
    start = time.monotonic()
    killed = []
    for moment, victim in kills:
        time.sleep(max(0.0, start + moment - time.monotonic()))
        if run.signal(victim):
            killed.append(victim)
    totals[f"with {len(killed)} killed"] += 1
    totals["with rank 0 killed"] += 0 in killed
    try:
        outcome = run.finish()
    except subprocess.TimeoutExpired:
        return "hung\n" + (run.folder / "stderr").read_text()
    shutil.rmtree(run.folder)
    totals["started again"] += "starting again" in outcome.stderr
    if outcome.result() != workspace.clean(job).result():
        return f"wrong, with status {outcome.status}\n{outcome.stderr}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="how many must have had a rank killed")
    parser.add_argument("--ranks", type=int, default=4)
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", nargs="+", default=JOBS)
    options = parser.parse_args()

    generator = random.Random(options.seed)
    totals: Counter[str] = Counter()
    with contextlib.closing(Workspace(options.rows)) as workspace:
        for job in options.jobs:
            workspace.clean(job)
        seconds = {job: working_seconds(workspace, job, options.ranks) for job in options.jobs}
        while totals["runs"] - totals["with 0 killed"] < options.runs:
            job = options.jobs[totals["runs"] % len(options.jobs)]
            victims = generator.sample(range(options.ranks), generator.randint(1, 2))
            kills = sorted((generator.uniform(0, seconds[job]), victim) for victim in victims)
            totals["runs"] += 1
            print(f"run {totals['runs']}", end="\r", file=sys.stderr)
            if fault := trial(workspace, job, options.ranks, kills, totals):
                totals["failed"] += 1
                print(f"{job} with kills {kills}: {fault}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in totals.items()), f"- {totals['failed']} failed")
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
