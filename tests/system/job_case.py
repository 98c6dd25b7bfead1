"""A test that writes a job into a folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PIPEC = os.environ.get("PIPEC", str(Path(__file__).resolve().parents[2] / "build/bin/pipec"))


class JobCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def command(self, source: str, *options: str) -> list[str]:
        (self.folder / "job.pipe").write_text(source)
        return [PIPEC, "run", "--cache-dir", "cache", *options, "job.pipe"]

    def execute(self, command: list[str]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120, check=False)
