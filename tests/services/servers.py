"""PostgreSQL and SeaweedFS, each in a temporary folder and on loopback ports of its own."""

import contextlib
import hashlib
import json
import os
import pwd
import shutil
import signal
import socket
import stat
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

HOST = "127.0.0.1"
SECRET = "hunter2-s3cret"
START_SECONDS = 90


def find_program(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise unittest.SkipTest(f"{name} is not installed")
    return Path(found)


def reserve_port() -> socket.socket:
    """While it is open, nothing else has its port, and connections to it are refused."""
    holder = socket.socket()
    holder.bind((HOST, 0))
    return holder


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as holders:
        return [holders.enter_context(reserve_port()).getsockname()[1] for _ in range(count)]


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.05)


def as_nobody(installation: Path, folder: Path) -> list[str]:
    """What to put before a command to run it as `nobody`, who is given the folder. PostgreSQL will not run as root."""
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    command = [str(find_program("setpriv")), f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
    closed = [above for above in installation.parents if not above.stat().st_mode & stat.S_IXOTH]
    if not closed:
        return command
    # The installation is in root's home. In mounts of its own, the command sees a home that holds nothing else.
    (folder / "view").mkdir()
    mounts = 'mount --bind "$1" view && mount -t tmpfs -o mode=755 none "$2" && mkdir -p "$1" && mount --bind view "$1"'
    script = f'{mounts} && shift 2 && exec "$@"'
    command = ["unshare", "--mount", "sh", "-c", script, "sh", str(installation), str(closed[-1]), *command]
    if subprocess.run([*command, "true"], cwd=folder, check=False).returncode != 0:
        raise unittest.SkipTest("PostgreSQL cannot be run as another user than root")
    return command


class Postgres:
    def __init__(self) -> None:
        self._psql = find_program("psql")
        programs = find_program("postgres").parent
        self._folder = tempfile.TemporaryDirectory(prefix="pipe-postgres-")
        root = Path(self._folder.name)
        (root / "password").write_text(SECRET)
        owner = as_nobody(programs.parent, root) if os.geteuid() == 0 else []
        initialize = ["-D", "data", "-U", "ann", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8"]
        initdb = [*owner, str(programs / "initdb"), *initialize, "--no-locale", "--no-sync"]
        subprocess.run(initdb, cwd=root, check=True, stdout=subprocess.DEVNULL)

        [port] = free_ports(1)
        self.url = f"postgresql://ann:{SECRET}@{HOST}:{port}/postgres"
        serve = [*owner, str(programs / "postgres"), "-D", "data", "-h", HOST, "-p", str(port), "-k", "", "-F"]
        self._process = subprocess.Popen(serve, cwd=root, stderr=subprocess.DEVNULL)

    def wait_until_ready(self) -> None:
        wait_until(lambda: self._run("SELECT").returncode == 0, "PostgreSQL did not start")

    def _run(self, statements: str) -> subprocess.CompletedProcess[str]:
        command = [str(self._psql), "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statements, self.url]
        return subprocess.run(command, check=False, capture_output=True, text=True)

    def sql(self, statements: str) -> str:
        done = self._run(statements)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return done.stdout.strip()

    def close(self) -> None:
        self._process.send_signal(signal.SIGINT)
        self._process.wait()
        self._folder.cleanup()


class SeaweedFs:
    """An S3 service with one bucket, `data`."""

    PARTS = ("master", "volume", "filer", "s3")

    def __init__(self) -> None:
        weed = find_program("weed")
        self._curl = find_program("curl")
        self._folder = tempfile.TemporaryDirectory(prefix="pipe-s3-")
        self._root = Path(self._folder.name)
        user = {"name": "ann", "credentials": [{"accessKey": "ann", "secretKey": SECRET}], "actions": ["Admin"]}
        (self._root / "users.json").write_text(json.dumps({"identities": [user]}))

        names = [f"{part}.port{kind}" for part in self.PARTS for kind in ["", ".grpc"]]
        self._ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.endpoint = f"http://{HOST}:{self._ports['s3.port']}"
        self._command = [
            *[str(weed), "server", "-s3", "-s3.config=users.json", f"-dir={self._root}", "-master.telemetry=false"],
            *[f"-ip={HOST}", f"-ip.bind={HOST}", f"-s3.ip.bind={HOST}", "-s3.port.iceberg=0"],
            *[f"-filer.localSocket={self._root}/filer.sock", f"-s3.localSocket={self._root}/s3.sock"],
            *["-master.electionTimeout=300ms", "-master.heartbeatInterval=50ms"],
            *["-master.volumeSizeLimitMB=1024", "-volume.max=32", "-volume.preStopSeconds=0"],
            *[f"-{name}={port}" for name, port in self._ports.items()],
        ]
        self.start()

    def wait_until_ready(self) -> None:
        wait_until(lambda: self.request("PUT", "data") is not None, "SeaweedFS did not start")
        wait_until(lambda: self.request("PUT", "data/ready", b"x") is not None, "SeaweedFS takes no data")

    def variables(self) -> dict[str, str]:
        return {"AWS_ENDPOINT_URL": self.endpoint, "AWS_ACCESS_KEY_ID": "ann", "AWS_SECRET_ACCESS_KEY": SECRET}

    def request(self, method: str, path: str, body: bytes = b"") -> bytes | None:
        """None if it fails. As in curl, `[1-9]` in the path makes one request for each number."""
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"ann:{SECRET}", "--noproxy", "*"]
        signed += ["-H", f"x-amz-content-sha256: {hashlib.sha256(body).hexdigest()}"]
        sending = ["--data-binary", "@-", "-H", "Content-Type: application/octet-stream"] if body else []
        command = [str(self._curl), "-sf", "-X", method, *signed, *sending, f"{self.endpoint}/{path}"]
        done = subprocess.run(command, input=body, check=False, capture_output=True)
        return done.stdout if done.returncode == 0 else None

    def start(self) -> None:
        with (self._root / "log").open("ab") as log:
            self._process = subprocess.Popen(self._command, cwd=self._root, stdout=log, stderr=log)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        self._folder.cleanup()
        for part in self.PARTS:  # No option moves these.
            Path(f"/tmp/seaweedfs-{part}-grpc-{self._ports[f'{part}.port.grpc']}.sock").unlink(missing_ok=True)
