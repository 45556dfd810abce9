"""Fetches Debian's packages for any architecture and unpacks them, without root or installing."""

import re
import shutil
import subprocess
from pathlib import Path

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
USERLAND = ["busybox-static", "dash", "bash", "coreutils", "python3", "gcc", "libc6-dev", "crun"]


class Archive:
    """One suite for one architecture, with an apt state of its own in `folder`."""

    def __init__(self, folder: Path, suite: str, architecture: str) -> None:
        self.folder = folder / f"{suite}-{architecture}"
        self.architecture = architecture
        for name in ["lists/partial", "archives/partial"]:
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        sources = self.folder / "sources.list"
        sources.write_text(f"deb [signed-by={KEYRING}] http://deb.debian.org/debian {suite} main\n")
        options = {
            "APT::Architecture": architecture,
            "APT::Architectures": architecture,
            "APT::Install-Recommends": "false",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
            "Debug::NoLocking": "true",
            "Dir::Cache": self.folder,
            "Dir::Etc::SourceList": sources,
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": self.folder / "lists",
            "Dir::State::status": "/dev/null",
        }
        self.options = [f"-o{name}={value}" for name, value in options.items()]
        self.apt("apt-get", "update", "-qq", "--error-on=any")

    def apt(self, tool: str, *args: str) -> str:
        command = [tool, *self.options, *args]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{tool} {' '.join(args)} failed:\n{done.stderr}")
        return done.stdout

    def kernel(self, to: Path) -> None:
        """Writes the image of the suite's usual kernel."""
        depends = self.apt("apt-cache", "depends", f"linux-image-{self.architecture}")
        package = re.findall(r"Depends: (linux-image-\d\S+)", depends)[0]
        # The newest kernels keep the image in a package of its own.
        depends = self.apt("apt-cache", "depends", package)
        package = [*re.findall(r"Depends: (linux-binary-\d\S+)", depends), package][0]
        self.file(package, "*/vmlinuz*", to)

    def file(self, package: str, pattern: str, to: Path) -> None:
        """Writes one file of a package."""
        self.apt("apt-get", "download", "-qq", package)
        (downloaded,) = self.folder.glob("*.deb")
        to.write_bytes(untar(downloaded, "--to-stdout", "--wildcards", pattern))
        downloaded.unlink()

    def userland(self, root: Path) -> None:
        """Fills `root` with a shell, Python, a C compiler and crun."""
        self.apt("apt-get", "install", "-qq", "--download-only", *USERLAND)
        for name in ["bin", "sbin", "lib", "lib64"]:
            (root / "usr" / name).mkdir(parents=True)
            (root / name).symlink_to(f"usr/{name}")
        for package in sorted(self.folder.glob("archives/*.deb")):
            untar(package, "--keep-directory-symlink", "--no-same-owner", "-C", str(root))
            package.unlink()
        for name in ["doc", "man", "info", "locale"]:
            shutil.rmtree(root / "usr/share" / name, ignore_errors=True)
        # An emulated machine takes long to unpack its root, and nothing uses these.
        for pattern in ["lto1", "*lto-dump*", "lib*san.*", "gconv/*.so"]:
            for file in root.rglob(pattern):
                file.unlink()


def untar(package: Path, *options: str) -> bytes:
    files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
    return subprocess.check_output(["tar", "-x", *options], input=files)
