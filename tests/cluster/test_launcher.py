"""What `pipec run --ranks` adds to mpirun, and how a job ends when it is told to."""

import signal
import subprocess

from job_runs import ALONE, HERE, ClusterTest, is_running, launched, under_mpirun, wait_for


class LauncherTest(ClusterTest):
    def test_starts_again_after_a_loss_during_start_up(self) -> None:
        # The ranks wait while the launcher compiles, which it must do afresh.
        run = self.workspace.start(launched(3), "join", PIPEC_CACHE_DIR=str(self.workspace.root / "cold"))
        wait_for(lambda: run.signal(0))
        outcome = run.finish()
        self.assertEqual(outcome.result(), self.workspace.clean("join").result(), outcome.stderr)
        self.assertRegex(outcome.stderr, "starting again|lost rank 0")

    def test_a_stopped_or_terminated_rank_is_a_loss(self) -> None:
        for number in [signal.SIGSTOP, signal.SIGTERM]:
            run = self.workspace.start(launched(3), "gated", PIPEC_HEARTBEAT_TIMEOUT="5")
            run.wait_for_output()
            run.signal(0, number)
            (run.folder / "go").touch()
            outcome = run.finish()
            self.assertEqual(outcome.status, 0, outcome.stderr)
            self.assertIn("lost rank 0", outcome.stderr)

    def test_losing_every_rank_is_a_failure(self) -> None:
        run = self.workspace.start(launched(3), "gated")
        run.wait_for_output()
        for rank in range(3):
            run.signal(rank)
        outcome = run.finish()
        self.assertEqual(outcome.status, 1)
        self.assertIn("every rank was lost", outcome.stderr)

    def test_ranks_end_with_the_launcher(self) -> None:
        run = self.workspace.start(launched(2), "gated")
        run.wait_for_output()
        ranks = run.ranks().values()
        run.process.kill()
        run.finish()
        wait_for(lambda: not any(map(is_running, ranks)))

    def test_an_interrupted_save_cleans_up(self) -> None:
        for runner in [ALONE, launched(3)]:
            run = self.workspace.start(runner, "endless")
            run.wait_for_file("**/part-*")
            run.process.send_signal(signal.SIGINT)
            outcome = run.finish()
            self.assertEqual((outcome.status, outcome.stderr), (130, "interrupted\n"))
            self.assertEqual(sorted(path.name for path in run.folder.iterdir()), ["stderr", "stdout"])

    def test_a_plain_mpirun_keeps_the_streams_apart(self) -> None:
        clean = self.workspace.clean("two_streams")
        outcome = self.workspace.run(under_mpirun(2), "two_streams")
        self.assertEqual((outcome.stdout, outcome.stderr), (clean.stdout, clean.stderr))

    def test_a_reader_that_leaves_ends_the_job_quietly(self) -> None:
        for runner in [ALONE, launched(2)]:
            job = [str(HERE / "jobs/printing.pipe"), "--rows", "1000000000000"]
            cache = ["--cache-dir", str(self.workspace.root / "cache")]
            script = '"$@" | head -1; echo "${PIPESTATUS[0]}"'
            done = subprocess.run(["bash", "-c", script, "-", *runner, *cache, *job], capture_output=True, check=True)
            self.assertEqual((done.stdout, done.stderr), (b"line 0 from the top level\n141\n", b""))
