"""Gathers pipec and all that it loads into one folder that works wherever it is put.

bin/pipec   the compiler
lib/        the run-time libraries, which are all that a built job needs
libexec/    the linker, with the LLVM library that only it loads, and mpirun
mpi/        the rest of Open MPI
share/      shell completions, the manual and licences
"""

import argparse
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLCHAIN = Path(sys.prefix).resolve()
# Stands for the toolchain's path in the defaults that are compiled into its libraries.
NEUTRAL_PREFIX = b"/opt/pipe"
MPI_PROGRAMS = ("mpirun", "prterun", "prte", "prted")
COMPLETIONS = {
    "pipec.bash": "share/bash-completion/completions/pipec",
    "pipec.zsh": "share/zsh/site-functions/_pipec",
    "pipec.fish": "share/fish/vendor_completions.d/pipec.fish",
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def libraries_of(binary: Path) -> set[Path]:
    """What it loads from the toolchain. The C library stays the system's."""
    paths = (Path(path) for path in re.findall(r"=> (.+) \(0x", output_of("ldd", binary)))
    return {path.parent.resolve() / path.name for path in paths if path.resolve().is_relative_to(TOOLCHAIN)}


def with_neutral_prefix(contents: bytes) -> bytes:
    """Keeps the length of each C string, as conda does when it installs a package."""
    prefix = bytes(TOOLCHAIN)
    return re.sub(
        re.escape(prefix) + rb"[^\0]*",
        lambda text: text[0].replace(prefix, NEUTRAL_PREFIX).ljust(len(text[0]), b"\0"),
        contents,
    )


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.originals: set[Path] = set()

    def copy(self, source: Path, name: str) -> Path:
        target = self.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        self.originals.add(source.resolve())
        if source.is_dir():
            return Path(shutil.copytree(source, target))
        return Path(shutil.copy(source, target))

    def add_binary(self, source: Path, name: str) -> None:
        """Adds it with its libraries, and has it look for them in the bundle alone."""
        target = self.copy(source, name)
        if source.resolve().is_relative_to(TOOLCHAIN):
            target.write_bytes(with_neutral_prefix(target.read_bytes()))
        to_lib = (self.folder / "lib").relative_to(target.parent, walk_up=True)
        output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN:$ORIGIN/{to_lib}", target)
        for library in libraries_of(source):
            place = f"{'libexec' if library.name.startswith('libLLVM') else 'lib'}/{library.name}"
            if not (self.folder / place).exists():
                self.add_binary(library, place)

    def add_licences(self) -> None:
        """Those of the conda packages that the bundle has files from, and of those that are compiled in."""
        compiled_in = {"antlr-cpp-runtime", "cli11", "fast_float", "llvmdev", "nlohmann_json", "sysroot_linux-64"}
        listing = []
        for record in sorted((TOOLCHAIN / "conda-meta").glob("*.json")):
            package = json.loads(record.read_text())
            if package["name"] in compiled_in or any(TOOLCHAIN / file in self.originals for file in package["files"]):
                listing.append(f"{package['name']} {package['version']}: {package.get('license')}\n")
                texts = Path(package.get("extracted_package_dir", ""), "info/licenses")
                if texts.is_dir():
                    shutil.copytree(texts, self.folder / "share/doc/pipe/licences" / package["name"])
        (self.folder / "share/doc/pipe/THIRD-PARTY.txt").write_text("".join(listing))


def gather(build: Path, folder: Path) -> None:
    bundle = Bundle(folder)
    bundle.add_binary(build / "bin/pipec", "bin/pipec")
    for library in (build / "lib").glob("*.so"):
        bundle.add_binary(library, f"lib/{library.name}")
    bundle.add_binary((build / "libexec/ld.lld").resolve(), "libexec/ld.lld")
    bundle.copy(build / "libexec/job_start.o", "libexec/job_start.o")

    bundle.copy(ROOT / ".ci/package/mpirun", "libexec/mpirun")
    for program in MPI_PROGRAMS:
        bundle.add_binary(TOOLCHAIN / "bin" / program, f"mpi/bin/{program}")
    for name in ("share/openmpi", "share/prte", "share/pmix", "etc/openmpi-mca-params.conf"):
        bundle.copy(TOOLCHAIN / name, f"mpi/{name}")
    for plugin in (TOOLCHAIN / "lib/pmix").glob("*.so"):
        bundle.add_binary(plugin, f"mpi/lib/pmix/{plugin.name}")

    for source, name in COMPLETIONS.items():
        bundle.copy(ROOT / ".ci/package" / source, name)
    for name in ("README.md", "CHANGELOG.md", "LICENSE", "docs", "examples"):
        bundle.copy(ROOT / name, f"share/doc/pipe/{name}")
    bundle.add_licences()


def package(build: Path) -> None:
    version = output_of(build / "bin/pipec", "--version").split()[1]
    name = f"pipe-{version}-linux-{platform.machine()}"
    archive = build / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        gather(build, Path(scratch, name))
        output_of("tar", "--owner=0", "--group=0", "-czf", archive, "-C", scratch, name)
    print(archive)


def install(build: Path, prefix: Path) -> None:
    """Puts the bundle in PREFIX/lib/pipe, where its libraries shadow nobody's, and links to it."""
    home = prefix / "lib/pipe"
    if home.exists() and not (home / "bin/pipec").exists():
        sys.exit(f"error: {home} exists and is not an installation of Pipe")
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent, prefix=".pipe-") as scratch:
        gather(build, Path(scratch, "new"))
        if home.exists():
            home.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(home)
    for name in ("bin/pipec", *COMPLETIONS.values()):
        link = prefix / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to((home / name).relative_to(link.parent, walk_up=True))
    print(f"Installed {prefix / 'bin/pipec'}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev")
    parser.add_argument("build", type=Path)
    commands = parser.add_subparsers(dest="command", required=True, prog="./dev")
    commands.add_parser("package")
    commands.add_parser("install").add_argument("--prefix", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    try:
        if arguments.command == "package":
            package(arguments.build)
        else:
            install(arguments.build, arguments.prefix.expanduser().resolve())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
