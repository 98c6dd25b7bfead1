"""An installed Pipe, moved elsewhere, runs jobs on its own files alone."""

import sys
from pathlib import Path

from job_case import PIPEC, JobCase

ROOT = Path(__file__).resolve().parents[2]
JOB = """
record Row { n: Int }
range(0, 100).map(n => Row(n)).saveAsParquet("rows", overwrite = true)
println(parquet[Row]("rows").map(row => row.n).sum())
"""


class Install(JobCase):
    def output_of(self, *command: str | Path) -> str:
        result = self.execute([str(word) for word in command])
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_it_runs_launches_and_builds(self) -> None:
        build = Path(PIPEC).parents[1]
        self.output_of(sys.executable, ROOT / ".ci/package.py", build, "install", "--prefix", "first")
        prefix = (self.folder / "first").rename(self.folder / "moved here")
        (self.folder / "job.pipe").write_text(JOB)
        bare = ["env", "-i", "PATH=/usr/bin:/bin", f"HOME={self.folder}"]

        self.output_of(*bare, prefix / "bin/pipec", "build", "job.pipe")
        mpirun = [prefix / "lib/pipe/libexec/mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
        run = [prefix / "bin/pipec", "run"]
        for command in ([*run, "job.pipe"], [*run, "--ranks", "2", "job.pipe"], ["./job"], [*mpirun, "./job"]):
            self.assertEqual(self.output_of(*bare, *map(str, command)), "4950\n")

        loaded = self.output_of("ldd", prefix / "lib/pipe/bin/pipec", "job", *prefix.glob("lib/pipe/lib/libpipe_*"))
        for elsewhere in (str(build), sys.prefix, "not found"):
            self.assertNotIn(elsewhere, loaded)
