"""The budget and spill files, on small file systems in a mount namespace of the test's own."""

import json
import subprocess

from job_case import JobCase

SHUFFLE_OF_160_MB = "println(range(0, 20000000).repartition(4).sum())"
IN_NAMESPACE = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]


class Memory(JobCase):
    def setUp(self) -> None:
        super().setUp()
        if self.execute([*IN_NAMESPACE, "mount -t tmpfs none ."]).returncode != 0:
            self.skipTest("needs the right to mount in a namespace")

    def run_after(self, script: str, *options: str) -> subprocess.CompletedProcess[str]:
        return self.execute([*IN_NAMESPACE, f'{script}; exec "$@"', "-", *self.command(SHUFFLE_OF_160_MB, *options)])

    def test_a_full_spill_disk_is_a_clear_error(self) -> None:
        run = self.run_after("mkdir small; mount -t tmpfs -o size=8m none small", "--memory=16M", "--spill-dir=small")
        self.assertEqual((run.returncode, run.stdout), (1, ""))
        self.assertRegex(run.stderr, r"job.pipe:1:\d+: error: cannot write a spill file in `small`: the disk is full")

    def test_the_default_budget_follows_the_cgroup(self) -> None:
        limits = "echo 200000000 | tee memory.max > memory/memory.limit_in_bytes"
        container = f"mount -t tmpfs none /sys/fs/cgroup; (cd /sys/fs/cgroup; mkdir memory; {limits})"
        run = self.run_after(container, "--report=job.json")
        self.assertEqual(run.stdout, "199999990000000\n")
        stages = json.loads((self.folder / "job.json").read_text())["stages"]
        self.assertGreater(sum(stage["spilled_bytes"] for stage in stages), 100_000_000)
