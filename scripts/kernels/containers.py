"""Runs the checks in an OCI container that has no network.

As a script it runs in the virtual machine, whose root it finds under /mnt.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

DOCKER_CAPABILITIES = """CHOWN DAC_OVERRIDE FSETID FOWNER MKNOD NET_RAW SETGID SETUID SETFCAP SETPCAP
    NET_BIND_SERVICE SYS_CHROOT KILL AUDIT_WRITE"""
# Docker's own profile lists what it allows. These are the calls that it leaves out and that matter here.
DOCKER_DENIES = """unshare setns mount umount2 pivot_root mount_setattr move_mount open_tree fsopen
    fsmount fspick fsconfig bpf perf_event_open userfaultfd keyctl add_key request_key kcmp syslog
    open_by_handle_at pidfd_getfd process_madvise io_uring_setup move_pages migrate_pages"""
CLONE_NEWUSER, ENOSYS = 0x1000_0000, 38
NEW_USER = {
    "index": 0,
    "value": CLONE_NEWUSER,
    "valueTwo": CLONE_NEWUSER,
    "op": "SCMP_CMP_MASKED_EQ",
}
FILTER = {
    "defaultAction": "SCMP_ACT_ALLOW",
    "syscalls": [
        {"names": DOCKER_DENIES.split(), "action": "SCMP_ACT_ERRNO"},
        {"names": ["clone"], "action": "SCMP_ACT_ERRNO", "args": [NEW_USER]},
        {"names": ["clone3"], "action": "SCMP_ACT_ERRNO", "errnoRet": ENOSYS},
    ],
}


def like_docker(root: Path) -> bool:
    """With Docker's default capabilities and a filter like its own, as a user and as root."""
    checks = {1000: [], 0: ["guards", "grading"]}
    passed = [run(["crun"], root, user, checks[user], {"seccomp": FILTER}) for user in checks]
    return all(passed)


def under_gvisor(runsc: Path, root: Path) -> bool:
    """It gives seccomp alone, which does not keep programs in."""
    runtime = [str(runsc), "--ignore-cgroups", "--network=none"]
    return run(runtime, root, 1000, ["limits", "idioms", "bundled", "deadlock"], {})


def run(
    runtime: list[str], root: Path, user: int, checks: list[str], linux: dict[str, object]
) -> bool:
    capabilities = [f"CAP_{name}" for name in DOCKER_CAPABILITIES.split()]
    held = capabilities if user == 0 else []
    spec = {
        "ociVersion": "1.0.0",
        "root": {"path": str(root), "readonly": True},
        "process": {
            "args": ["python3", "-u", "/checks/checks.py", "partial", *checks],
            "user": {"uid": user, "gid": user},
            "env": ["PATH=/usr/bin", "HOME=/tmp"],
            "cwd": "/",
            "capabilities": {"bounding": capabilities, "permitted": held, "effective": held},
        },
        "mounts": [
            {"destination": "/proc", "type": "proc", "source": "proc"},
            {"destination": "/dev", "type": "tmpfs", "source": "tmpfs", "options": ["mode=755"]},
            {"destination": "/tmp", "type": "tmpfs", "source": "tmpfs", "options": ["mode=1777"]},
        ],
        "linux": {
            "namespaces": [{"type": kind} for kind in ["pid", "network", "mount", "ipc", "uts"]],
            **linux,
        },
    }
    with tempfile.TemporaryDirectory() as bundle:
        Path(bundle, "config.json").write_text(json.dumps(spec))
        command = [*runtime, f"--root={bundle}/state", "run", "--bundle", bundle]
        command.append(f"judge-checks-{os.getpid()}")
        # Through a pipe, since a runtime may change the owner of its streams.
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
        ) as container:
            for line in container.stdout or []:
                print(line.decode(errors="replace"), end="", flush=True)
    return container.returncode == 0


if __name__ == "__main__":
    sys.exit(0 if like_docker(Path("/mnt")) else 1)
