"""Starts jobs on several ranks, finds those ranks' processes, and says what came of a run."""

import contextlib
import os
import random
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PIPEC = Path(os.environ.get("PIPEC", HERE.parents[1] / "build/bin/pipec"))
MPIRUN = [str(PIPEC.parents[1] / "libexec/mpirun"), "--allow-run-as-root", "--oversubscribe"]
HANG_SECONDS = 120


def launched(ranks: int, *options: str) -> list[str]:
    return [str(PIPEC), "run", "--ranks", str(ranks), *options]


def under_mpirun(ranks: int, *mpirun_options: str) -> list[str]:
    return [*MPIRUN, *mpirun_options, "-n", str(ranks), str(PIPEC), "run"]


ALONE = [str(PIPEC), "run"]


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: bytes
    stderr: str
    saved: dict[str, bytes]
    seconds: float

    def result(self) -> tuple[int, bytes, dict[str, bytes]]:
        """What must be the same in every run of a job."""
        return self.status, self.stdout, self.saved


def descendants(pid: int) -> Iterator[int]:
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                yield child
                yield from descendants(child)


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes() != b""
    except OSError:
        return False


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the job never got there")
        time.sleep(0.002)


class Run:
    """One run of a job, in a folder of its own. What the job saves goes to `out` there."""

    def __init__(self, command: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
        self.folder = folder
        self.started = time.monotonic()
        with (folder / "stdout").open("wb") as stdout, (folder / "stderr").open("wb") as stderr:
            self.process = subprocess.Popen(
                command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

    def ranks(self) -> dict[int, int]:
        """The process of each rank that is alive."""
        found: dict[int, int] = {}
        for pid in descendants(self.process.pid):
            with contextlib.suppress(OSError):
                for setting in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                    if setting.startswith(b"OMPI_COMM_WORLD_RANK="):
                        found.setdefault(int(setting.partition(b"=")[2]), pid)
        return found

    def signal(self, rank: int, number: int = signal.SIGKILL) -> bool:
        """Gives whether the rank was there to get it."""
        try:
            os.kill(self.ranks()[rank], number)
        except (KeyError, ProcessLookupError):
            return False
        return True

    def wait_for_output(self) -> None:
        wait_for(lambda: (self.folder / "stdout").stat().st_size > 0 or self.process.poll() is not None)

    def wait_for_file(self, pattern: str) -> None:
        wait_for(lambda: any(self.folder.glob(pattern)) or self.process.poll() is not None)

    def finish(self) -> Outcome:
        try:
            status = self.process.wait(HANG_SECONDS)
        except subprocess.TimeoutExpired:
            for pid in [*descendants(self.process.pid), self.process.pid]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()
            raise
        return Outcome(
            status,
            (self.folder / "stdout").read_bytes(),
            (self.folder / "stderr").read_text(errors="replace"),
            {path.name: path.read_bytes() for path in self.folder.glob("out/*")},
            time.monotonic() - self.started,
        )


class Workspace:
    """A temporary folder with a text to read and a compile cache, in which the jobs of `jobs/` run."""

    def __init__(self, rows: int) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="pipe-cluster-")
        self.root = Path(self._temporary.name)
        self.rows = rows
        self._clean_outcomes: dict[str, Outcome] = {}
        generator = random.Random(1)
        words = [f"word{generator.getrandbits(generator.randint(1, 64))}" for _ in range(rows // 4)]
        lines = (" ".join(generator.choices(words, k=6)) + "\n" for _ in range(rows))
        (self.root / "words.txt").write_text("".join(lines))

    def close(self) -> None:
        self._temporary.cleanup()

    def start(self, runner: Sequence[str], job: str, **variables: str) -> Run:
        env = {**os.environ, "PIPEC_CACHE_DIR": str(self.root / "cache"), **variables}
        command = [*runner, str(HERE / "jobs" / f"{job}.pipe"), "--rows", str(self.rows)]
        return Run(command, Path(tempfile.mkdtemp(dir=self.root)), env)

    def run(self, runner: Sequence[str], job: str, **variables: str) -> Outcome:
        return self.start(runner, job, **variables).finish()

    def clean(self, job: str) -> Outcome:
        """The job's outcome in one process."""
        if job not in self._clean_outcomes:
            outcome = self.run(ALONE, job)
            if outcome.status != 0:
                raise RuntimeError(outcome.stderr)
            self._clean_outcomes[job] = outcome
        return self._clean_outcomes[job]


class ClusterTest(unittest.TestCase):
    workspace: Workspace

    @classmethod
    def setUpClass(cls) -> None:
        cls.workspace = Workspace(rows=20_000)
        cls.addClassCleanup(cls.workspace.close)
