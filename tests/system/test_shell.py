"""The shell on a pseudo-terminal: editing, completion, history and Ctrl-C."""

import os
import select
import subprocess

from job_case import PIPEC, JobCase

CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x10"


class Shell(JobCase):
    def start(self) -> None:
        self.terminal, shell_side = os.openpty()
        self.shell = subprocess.Popen(
            ["setsid", "--ctty", PIPEC, "shell", "--quiet"],
            cwd=self.folder,
            env={**os.environ, "TERM": "xterm", "XDG_STATE_HOME": str(self.folder)},
            stdin=shell_side,
            stdout=shell_side,
            stderr=shell_side,
        )
        os.close(shell_side)
        self.addCleanup(self.shell.wait)
        self.addCleanup(self.shell.kill)
        self.addCleanup(os.close, self.terminal)
        self.type("", "pipe> ")

    def type(self, keys: str, *awaited: str) -> None:
        """Waits until the screen has shown each text, in order."""
        os.write(self.terminal, keys.encode())
        screen = b""
        for text in awaited:
            while text.encode() not in screen:
                self.assertTrue(select.select([self.terminal], [], [], 60)[0], f"no {text!r} in {screen!r}")
                screen += os.read(self.terminal, 4096)
            screen = screen.partition(text.encode())[2]

    def test_entries_are_completed_and_recalled_in_a_later_session(self) -> None:
        self.start()
        self.type("let numbers = range(0, 4)\n", "numbers: RDD[Int]", "pipe> ")
        self.type("numb\t.coll\t()\n", "[0, 1, 2, 3]", "pipe> ")
        self.type("(40 +\n", "    | ")
        self.type("2)\n", "Int = 42", "pipe> ")
        self.type(CTRL_D)
        self.assertEqual(self.shell.wait(60), 0)
        self.start()
        self.type(UP + "\n", "Int = 42")

    def test_ctrl_c_loses_nothing(self) -> None:
        self.start()
        self.type("var kept = 7\n", "kept: Int = 7", "pipe> ")
        self.type("kept = (\n", "    | ")
        self.type(CTRL_C, "pipe> ")
        for endless in ("while true { kept += 1 }", "range(0, 9_000_000_000_000_000).filter(n => hash(n) < 9).count()"):
            self.type(f'eprintln("under" + "way"); {endless}\n', "underway")
            self.type(CTRL_C, "interrupted", "pipe> ")
        self.type("kept\n", "Int = 7")
