"""Runs short Pipe programs for the tests of services."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from servers import SECRET

PIPEC = os.environ.get("PIPEC", str(Path(__file__).resolve().parents[2] / "build/bin/pipec"))
HANG_SECONDS = 180


class JobTest(unittest.TestCase):
    """Each test has a folder of its own. Its jobs see no service but those that `variables` names."""

    variables: dict[str, str]
    prelude = ""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="pipe-services-")))

    def start(self, source: str, *options: str, **variables: str) -> subprocess.Popen[str]:
        (self.folder / "job.pipe").write_text(self.prelude + source)
        foreign = ("AWS_", "PG", "HADOOP_", "ARROW_", "JAVA_")
        env = {k: v for k, v in os.environ.items() if not k.startswith(foreign) and not k.lower().endswith("_proxy")}
        env |= {"HOME": str(self.folder), "AWS_EC2_METADATA_DISABLED": "true", **self.variables, **variables}
        command = [PIPEC, "run", "--cache-dir", "cache", *options, "job.pipe"]
        pipe = subprocess.PIPE
        job = subprocess.Popen(command, cwd=self.folder, env=env, stdout=pipe, stderr=pipe, text=True)
        self.enterContext(job)
        self.addCleanup(job.kill)
        return job

    def finish(self, job: subprocess.Popen[str], status: int = 0) -> tuple[str, str]:
        stdout, stderr = job.communicate(timeout=HANG_SECONDS)
        self.assertEqual(job.returncode, status, stderr)
        self.assertNotIn(SECRET[:7], stdout + stderr)
        self.assertNotIn(SECRET[-6:], stdout + stderr)
        return stdout.strip(), stderr

    def output(self, source: str, *options: str, **variables: str) -> str:
        return self.finish(self.start(source, *options, **variables))[0]

    def output_despite(self, kill: str, source: str) -> str:
        """Runs on 3 ranks, one of which dies at RANK:POINT:VISIT."""
        stdout, stderr = self.finish(self.start(source, "--ranks", "3", PIPEC_KILL_AT=kill))
        self.assertIn(f"lost rank {kill[0]}", stderr)
        return stdout

    def assert_refused(self, message: str, source: str, **variables: str) -> None:
        _, stderr = self.finish(self.start(source, "--report", "report.json", **variables), status=1)
        self.assertIn(message, stderr)
        self.assertEqual(stderr.count("error:"), 1, stderr)
        for report in self.folder.glob("report.json"):
            self.assertNotIn(SECRET, report.read_text())

    def gate(self) -> Path:
        """Gives a pipe, at which `waitAtGate()` holds a job until the test has opened and closed it."""
        os.mkfifo(self.folder / "gate")
        self.prelude += 'fn waitAtGate() { parallelize([0], 1).pipe(["cat", "gate"]).count() }\n'
        return self.folder / "gate"
