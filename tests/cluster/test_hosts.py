"""A job over TCP on hosts made of network namespaces, one of which loses all its ranks."""

import os
import shutil
import subprocess
import unittest

from job_runs import Workspace, launched

HOSTS = 3

# Stands in for ssh: runs a command on the host with the address 10.77.0.N.
REMOTE_SHELL = """#!/bin/sh
number=${1##*.}
shift
exec ip netns exec "$HOST_PREFIX$number" unshare --uts sh -c "hostname host$number; $*"
"""


def ip(*arguments: str) -> None:
    subprocess.run(["ip", *arguments], check=True, capture_output=True)


class HostsTest(unittest.TestCase):
    def add_namespace(self, name: str) -> None:
        ip("netns", "add", name)
        self.addCleanup(ip, "netns", "delete", name)
        ip("-n", name, "link", "set", "lo", "up")

    def build_network(self, prefix: str) -> None:
        """The launcher's namespace, numbered 0, holds the bridge. Nothing leads out of it."""
        hub = f"{prefix}0"
        try:
            self.add_namespace(hub)
            ip("-n", hub, "link", "add", "switch", "type", "bridge")
        except subprocess.CalledProcessError as error:
            self.skipTest(f"cannot make a network: {error.stderr.decode()}")
        ip("-n", hub, "address", "add", "10.77.0.254/24", "dev", "switch")
        ip("-n", hub, "link", "set", "switch", "up")
        for number in range(1, HOSTS + 1):
            host = f"{prefix}{number}"
            self.add_namespace(host)
            ip("-n", hub, "link", "add", f"port{number}", "type", "veth", "peer", "name", "eth0", "netns", host)
            ip("-n", hub, "link", "set", f"port{number}", "master", "switch", "up")
            ip("-n", host, "address", "add", f"10.77.0.{number}/24", "dev", "eth0")
            ip("-n", host, "link", "set", "eth0", "up")

    @unittest.skipUnless(shutil.which("ip"), "needs iproute2")
    def test_a_host_loses_all_its_ranks(self) -> None:
        prefix = f"pipe-{os.getpid()}-"
        self.build_network(prefix)
        workspace = Workspace(rows=20_000)
        self.addCleanup(workspace.close)
        remote_shell = workspace.root / "remote-shell"
        remote_shell.write_text(REMOTE_SHELL)
        remote_shell.chmod(0o755)
        hostfile = workspace.root / "hosts"
        hostfile.write_text("".join(f"10.77.0.{number} slots=2\n" for number in range(1, HOSTS + 1)))

        runner = ["ip", "netns", "exec", f"{prefix}0", *launched(2 * HOSTS, "--hostfile", str(hostfile))]
        variables = {"HOST_PREFIX": prefix, "PRTE_MCA_plm_ssh_agent": str(remote_shell)}
        for job, point in [("pagerank", "stage:15"), ("sort_and_save", "exchange:2")]:
            # Ranks are dealt to the hosts in turn, so these two are the first host's.
            outcome = workspace.run(runner, job, PIPEC_KILL_AT=f"0:{point},{HOSTS}:{point}", **variables)
            self.assertEqual(outcome.result(), workspace.clean(job).result(), outcome.stderr)
            self.assertIn("lost rank 0 on host1", outcome.stderr)
            self.assertIn(f"lost rank {HOSTS} on host1", outcome.stderr)
