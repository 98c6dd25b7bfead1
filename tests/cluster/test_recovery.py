"""Ranks die by SIGKILL at named points, and the job gives the same bytes as a clean run."""

import json
import random
import re

from job_runs import ClusterTest, Outcome, launched, under_mpirun

ULFM = ("--with-ft", "ulfm", "--output", ":raw")


def rebuilt(outcome: Outcome) -> int:
    return sum(map(int, re.findall(r"rebuilt (\d+) partition", outcome.stderr)))


class RecoveryTest(ClusterTest):
    def survive(self, job: str, kills: str, runner: list[str] | None = None, **variables: str) -> Outcome:
        """`kills` lists RANK:POINT:VISIT, all of which must be reached."""
        clean = self.workspace.clean(job)
        outcome = self.workspace.run(runner or launched(4), job, PIPEC_KILL_AT=kills, **variables)
        self.assertEqual(outcome.result(), clean.result(), f"{job} {kills}\n{outcome.stderr}")
        for kill in kills.split(","):
            self.assertEqual(outcome.stderr.count(f"lost rank {kill.split(':')[0]}"), 1, f"{job} {kills}")
        return outcome

    def test_a_loss_at_each_point_of_a_stage(self) -> None:
        generator = random.Random(5)
        for job in ["word_count", "join", "sort_and_save", "pagerank"]:
            for point in ["stage", "task", "report", "exchange"]:
                self.survive(job, f"{generator.randrange(4)}:{point}:{generator.randint(1, 2)}")

    def test_the_committing_rank_dies_around_each_step_of_a_save(self) -> None:
        for visit in range(1, 5):
            for point in ["look", "looked"]:
                self.survive("sort_and_save", f"0:{point}:{visit}")

    def test_a_rank_dies_while_parts_are_joined_or_cuts_are_reviewed(self) -> None:
        for kills in ["0:look:2", "0:looked:2", "1:task:4", "0:looked:6", "0:look:7"]:
            self.survive("single_files", kills, launched(3))

    def test_the_printing_rank_dies(self) -> None:
        for kills in ["0:print:50000", "0:print:80010", "0:round:2,1:round:4", "0:exit:1"]:
            self.survive("printing", kills)

    def test_losses_during_recovery_and_copying(self) -> None:
        self.survive("pagerank", "0:stage:12,1:recovery:1")
        self.survive("pagerank", "2:copy:1")

    def test_a_rank_dies_with_the_holder_of_its_copies(self) -> None:
        self.survive("pagerank", "1:stage:15,2:stage:15")

    def test_all_ranks_but_one_die(self) -> None:
        self.survive("word_count", "0:task:1,1:task:4,2:task:7")

    def test_under_a_users_mpirun(self) -> None:
        self.survive("sort_and_save", "0:task:4", under_mpirun(4, *ULFM))

    def test_with_little_memory(self) -> None:
        self.survive("join", "1:exchange:3", PIPEC_MEMORY="16M")

    def test_a_loss_between_the_waves_of_a_stage(self) -> None:
        # So small a budget makes these shuffles worth reading in waves, and a fold worth a stage of its own.
        for job, kills in [("sort_and_save", "0:task:12"), ("word_count", "1:task:9"), ("pagerank", "1:copy:3")]:
            self.survive(job, kills, launched(2), PIPEC_MEMORY="1M")
        for visit in range(3, 60, 8):
            self.survive("pagerank", f"{visit % 2}:exchange:{visit}", launched(2), PIPEC_MEMORY="1M")

    def test_only_lost_partitions_are_rebuilt_and_the_report_says_so(self) -> None:
        report = self.workspace.root / "report.json"
        outcome = self.survive("word_count", "1:report:1", PIPEC_REPORT=str(report))
        self.assertEqual(rebuilt(outcome), 12 // 4)
        losses = json.loads(report.read_text())["lost_ranks"]
        self.assertEqual([(loss["rank"], loss["rebuilt_partitions"]) for loss in losses], [(1, 3)])

    def test_copies_spare_recomputation(self) -> None:
        self.assertEqual(rebuilt(self.survive("replicas", "1:print:1")), 0)

    def test_recovery_does_not_replay_a_whole_loop(self) -> None:
        late = self.survive("pagerank", "3:stage:24")
        # Its share of the links, of the shuffle that made them, and of the last two rounds.
        self.assertLessEqual(rebuilt(late), 4 * (8 // 4))

    def test_a_poisonous_partition_is_named(self) -> None:
        for runner in [launched(2), launched(4), launched(6), under_mpirun(4, *ULFM)]:
            outcome = self.workspace.run(runner, "poison")
            self.assertEqual(outcome.status, 1, outcome.stderr)
            self.assertRegex(outcome.stderr, r"poison.pipe:5:\d+: error: partition 5 of")

    def test_a_loss_without_fault_tolerance_ends_the_job(self) -> None:
        outcome = self.workspace.run(under_mpirun(3), "sort_and_save", PIPEC_KILL_AT="1:task:2")
        self.assertNotEqual(outcome.status, 0)
        self.assertEqual(outcome.saved, {})

    def test_thirty_three_ranks_need_two_agreements(self) -> None:
        self.survive("word_count", "31:stage:2", launched(33))
