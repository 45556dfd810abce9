#!/usr/bin/env python3
"""Runs `checks.py` on other kernels, and in containers. None of them is given a network.

The virtual machines need QEMU and cpio, and run under software emulation. `arm64` also needs
gcc-aarch64-linux-gnu and micromamba, to cross-compile. `gvisor` needs root. What is fetched is
kept in target/kernels; remove that to get newer kernels.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import containers
from debian import Archive

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
WORK = PROJECT / "target/kernels"
ARM, X86 = "aarch64-unknown-linux-gnu", "x86_64-unknown-linux-gnu"
CROSS_RUST = "1.94.0"
# The suite that has the kernel, and the architecture.
KERNELS = {
    "debian-12": ("bookworm", "amd64"),
    "backports-12": ("bookworm-backports", "amd64"),
    "backports-13": ("trixie-backports", "amd64"),
    "arm64": ("bookworm", "arm64"),
    # crun runs inside this one.
    "container": ("bookworm", "amd64"),
}
QEMU = {
    "amd64": ("qemu-system-x86_64 -cpu Nehalem", "ttyS0"),
    "arm64": ("qemu-system-aarch64 -machine virt -cpu cortex-a72", "ttyAMA0"),
}
TIMEOUT_SECONDS = 1800


def build(architecture: str) -> Path:
    command = ["cargo", "build", "--quiet", "--locked", "--workspace", "--bin", "judge"]
    if architecture == "amd64":
        subprocess.run(command, cwd=PROJECT, check=True)
        return PROJECT / "target/debug/judge"
    # The compiler comes with the library, since their versions must be the same.
    rust = WORK / "rust"
    if not (rust / "lib/rustlib" / ARM).exists():
        packages = [f"{it}={CROSS_RUST}" for it in ["rust", f"rust-std-{ARM}", f"rust-std-{X86}"]]
        create = ["micromamba", "create", "-y", "--no-deps", "-c", "conda-forge", "-p", str(rust)]
        subprocess.run([*create, *packages], check=True, stdout=subprocess.DEVNULL)
    environment = {
        **os.environ,
        "RUSTC": str(rust / "bin/rustc"),
        "CARGO_TARGET_DIR": str(WORK / "cross"),
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER": "aarch64-linux-gnu-gcc",
    }
    subprocess.run([*command, "--target", ARM], cwd=PROJECT, env=environment, check=True)
    return WORK / "cross" / ARM / "debug/judge"


def make_root(architecture: str, judge: Path) -> Path:
    """Debian 12's programs, with `judge`, the checks and what they judge."""
    root = WORK / f"root-{architecture}"
    if not root.exists():
        draft = root.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        Archive(WORK, "bookworm", architecture).userland(draft)
        for name in ["proc", "sys", "dev", "tmp", "mnt"]:
            (draft / name).mkdir(exist_ok=True)
        (draft / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/:/bin/sh\n")
        (draft / "etc/group").write_text("root:x:0:\nuser:x:1000:\n")
        draft.rename(root)
    checks, tests = root / "checks", PROJECT / "judge/tests"
    shutil.rmtree(checks, ignore_errors=True)
    shutil.copytree(PROJECT / "solutions", checks / "solutions")
    scripts = [HERE / "checks.py", HERE / "containers.py"]
    for file in [*scripts, tests / "idioms/idioms.py", tests / "idioms/idioms.c"]:
        shutil.copy(file, checks)
    # Compiling takes long under emulation, so the guest does it only for the idioms.
    compiler = ["aarch64-linux-gnu-gcc" if architecture == "arm64" else "gcc", "-static"]
    for name in ["escape", "hog"]:
        sources = ["-include", "prelude.h", f"{name}.c", "-o", str(checks / name)]
        subprocess.run([*compiler, *sources], cwd=tests / "programs", check=True)
    shutil.copy(HERE / "init", root)
    shutil.copy(judge, root / "usr/bin/judge")
    return root


def boot(machine: str, root: Path) -> bool:
    suite, architecture = KERNELS[machine]
    kernel, initrd = WORK / f"vmlinuz-{machine}", WORK / f"initrd-{machine}"
    if not kernel.exists():
        Archive(WORK, suite, architecture).kernel(kernel)
    with initrd.open("wb") as archive:
        pack = "find . | cpio --quiet --create --format=newc --owner=0:0"
        subprocess.run(["sh", "-c", pack], cwd=root, stdout=archive, check=True)
    qemu, console = QEMU[architecture]
    command = f"timeout --foreground {TIMEOUT_SECONDS} {qemu} -accel tcg -smp 2 -m 3072".split()
    command += ["-nic", "none", "-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"]
    command += ["-kernel", str(kernel), "-initrd", str(initrd)]
    command += ["-append", f"console={console} loglevel=1 panic=-1 MACHINE={machine}"]
    passed = False
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as guest:
        for line in guest.stdout or []:
            print(line.decode(errors="replace").rstrip(), flush=True)
            passed |= line.strip() == b"every check passed"
    initrd.unlink()
    return passed


def fetch_runsc() -> Path:
    """That of Debian 13, since Debian 12's cannot hand a program's orphans to the launcher."""
    runsc = WORK / "runsc"
    if not runsc.exists():
        Archive(WORK, "trixie", "amd64").file("runsc", "./usr/bin/runsc", runsc)
        runsc.chmod(0o755)
    return runsc


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", nargs="+", choices=[*KERNELS, "gvisor"])
    parser.add_argument("--judge", type=Path, help="try this binary instead of building one")
    args = parser.parse_args()
    os.umask(0o022)
    WORK.mkdir(parents=True, exist_ok=True)
    failed = []
    for machine in args.machines:
        print(f"== {machine}", flush=True)
        architecture = KERNELS[machine][1] if machine in KERNELS else "amd64"
        root = make_root(architecture, args.judge or build(architecture))
        if machine == "gvisor":
            passed = containers.under_gvisor(fetch_runsc(), root)
        else:
            passed = boot(machine, root)
        if not passed:
            failed.append(machine)
    if failed:
        print(f"failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
