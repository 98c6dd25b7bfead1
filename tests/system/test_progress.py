"""Progress bars on a pseudo-terminal. The job waits for a file, so that no test depends on speed."""

import contextlib
import os
import select
import subprocess
import time

from job_case import JobCase

JOB = """
println("before")
println(parallelize(["a"], 1).pipe(["sh", "-c", "until [ -e go ]; do sleep 0.05; done; cat"]).count())
"""
BAR = b"0%"
CLEAR = b"\r\x1b[K"
COLOUR = b"\x1b[1;36m"


class Progress(JobCase):
    def screen(self, *options: str, no_color: str = "", patience: float = 60) -> bytes:
        """All that the job writes. It may finish once it has shown a bar, or patience has run out."""
        terminal, job_side = os.openpty()
        self.addCleanup(os.close, terminal)
        with subprocess.Popen(
            ["setsid", "--ctty", "--wait", *self.command(JOB, *options)],
            cwd=self.folder,
            env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color},
            stdin=job_side,
            stdout=job_side,
            stderr=job_side,
        ):
            os.close(job_side)
            written = b""
            deadline = time.monotonic() + patience
            with contextlib.suppress(OSError):  # How a terminal says that its other side has closed.
                while True:
                    if select.select([terminal], [], [], 0.1)[0]:
                        written += os.read(terminal, 4096)
                    if BAR in written or time.monotonic() > deadline:
                        (self.folder / "go").touch()
        return written

    def test_a_bar_shows_and_leaves_nothing_behind(self) -> None:
        screen = self.screen()
        self.assertTrue(screen.startswith(b"before\r\n\r" + COLOUR), screen)
        self.assertTrue(screen.endswith(CLEAR + b"1\r\n"), screen)

    def test_ranks_have_a_bar_and_no_color_is_respected(self) -> None:
        screen = self.screen("--ranks", "2", no_color="1")
        self.assertIn(BAR, screen)
        self.assertNotIn(COLOUR, screen)
        self.assertTrue(screen.endswith(CLEAR + b"1\r\n"), screen)

    def test_quiet_shows_none(self) -> None:
        self.assertEqual(self.screen("--quiet", patience=1.5), b"before\r\n1\r\n")
