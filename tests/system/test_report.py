"""`--report`, read as a program and as a browser would."""

import json
import os
import re
import shutil
import unittest

from job_case import JobCase

CHROMIUM = shutil.which("chromium") or ""
MARKUP = "</pre></title><script>alert(1)</script><img src=x>"
JOB = f"""
let odd = counter("{MARKUP}")
let pairs = range(0, 2000000).map(i => {{ odd.add(i % 2); (i, "{MARKUP}".length()) }})
println(pairs.repartition(5).map((i, n) => i + n).sum())
fail("{MARKUP}")
"""


class Report(JobCase):
    def test_json_has_the_figures_of_all_ranks(self) -> None:
        run = self.execute(self.command(JOB, "--ranks", "2", "--memory", "2M", "--report", "job.json"))
        report = json.loads((self.folder / "job.json").read_text())

        self.assertEqual((run.returncode, report["succeeded"], report["ranks"]), (1, False, 2))
        self.assertIn(MARKUP, report["error"])
        self.assertEqual(report["counters"], {MARKUP: 1_000_000})
        shuffle = report["stages"][0]
        self.assertEqual((shuffle["rows"], shuffle["shuffle_bytes"]), (2_000_000, 32_000_000))
        self.assertEqual({task["rank"] for task in shuffle["tasks"]}, {0, 1})
        self.assertGreater(sum(stage["spilled_bytes"] for stage in report["stages"]), 0)
        shuffled = [(node["label"], node["partitions"]) for node in report["nodes"] if node["shuffles"]]
        self.assertEqual(shuffled, [("repartition", 5)])

    @unittest.skipUnless(CHROMIUM, "needs chromium")
    def test_users_text_stays_text_in_a_browser(self) -> None:
        self.execute(self.command(JOB, "--report", "job.html"))
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--user-data-dir=profile"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        page = self.execute([CHROMIUM, *flags, "--dump-dom", (self.folder / "job.html").as_uri()]).stdout

        elements = set(re.findall(r"<(\w+)", page))
        self.assertLessEqual({"table", "svg", "rect", "circle"}, elements)
        self.assertFalse(elements & {"script", "img", "link"})
        # As a counter's name, in a stage's source, and in the error's message and excerpt.
        self.assertEqual(page.count(MARKUP.replace("<", "&lt;").replace(">", "&gt;")), 4)
