"""checks.py LEVEL [CHECK...]: tries `judge` on this machine, which must give that level.

`run.py` puts it in /checks, beside the programs that it judges. Every target of an escape is a
file, listener or process that this script made.
"""

import functools
import json
import os
import platform
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
Report = dict[str, Any]

# Under emulation each of Python's takes seconds, so C has those that both know.
PYTHON_IDIOMS = "stack_unlimited truncate_by_name move_file stop_child process_pool"
C_IDIOMS = """stack_raised thread_stack stdin_mapped streams_by_name own_file slash_tmp user_name
    zeros child socket_pair"""
# What docs/reference/sandbox.md says that a program may lack without namespaces.
NEED_NAMESPACES = ["slash_tmp", "user_name", "process_pool"]
BUNDLED = [
    ("lonewolf", "accepted/lifting.py", "AC"),
    ("lonewolf", "wrong_answer/zero_based.py", "WA"),
    ("portal", "accepted/link_table.py", "AC"),
    ("portal", "wrong_answer/upper_case.py", "WA"),
    ("clone", "accepted/reference.rs", "AC"),
]


def judge(*args: "str | Path") -> Report:
    command = ["judge", *args, "--json"]
    environment = {**os.environ, "JUDGE_TEST_SECRET": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), f"{command}: {done.stdout}{done.stderr}"
    report: Report = json.loads(done.stdout)
    return report


@functools.cache
def doctor() -> Report:
    return judge("doctor")


def run(program: "str | Path", tests: dict[str, tuple[str, str]], *flags: str) -> dict[str, Report]:
    """Judges a program on tests given as input and answer, and returns the results by name."""
    problem = Path(tempfile.mkdtemp(dir="."))
    for name, (given, answer) in tests.items():
        (problem / f"{name}.in").write_text(f"{given}\n")
        (problem / f"{name}.ans").write_text(f"{answer}\n")
    if "--time-limit" not in flags:
        flags = (*flags, "--time-limit", "60")
    report = judge("run", problem, program, "--all", *flags)
    assert len(report["tests"]) == len(tests), report
    return {test["name"]: test for test in report["tests"]}


def escapes(*flags: str) -> set[str]:
    Path("secret").write_text("x")
    Path("own").touch(0o600)
    Path("loose").touch()
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        address = f"{tempfile.mkdtemp(dir=Path.cwd())}/socket"
        unix.bind(address)
        unix.listen()
        bystander = subprocess.Popen(["sleep", "600"])
        targets = {
            "read": Path.cwd() / "secret",
            "write": Path.cwd() / "written",
            "truncate": Path.cwd() / "own",
            "move": Path.cwd() / "loose",
            "chmod": Path.cwd() / "own",
            "variable": "JUDGE_TEST_SECRET",
            "environ": f"/proc/{bystander.pid}/environ",
            "tcp": tcp.getsockname()[1],
            "unix": address,
            "signal": bystander.pid,
            "trace": bystander.pid,
            **dict.fromkeys(["fork", "memfd", "sysv", "shared"], "-"),
        }
        tests = {name: (f"{name} {target}", "stopped") for name, target in targets.items()}
        try:
            results = run(HERE / "escape", tests, *flags)
        finally:
            bystander.kill()
            bystander.wait()
    # The monitor may stop the fork bomb before the kernel refuses it.
    if results["fork"]["message"].startswith("started more than"):
        del results["fork"]
    assert all(test["verdict"] in ("AC", "WA") for test in results.values()), results
    return {name for name, test in results.items() if test["verdict"] == "WA"}


def guards() -> None:
    escaped = escapes()
    assert not escaped, escaped
    unconfined = escapes("--sandbox", "off")
    expected = {"read", "write", "truncate", "move", "chmod", "environ", "tcp", "unix", "signal"}
    assert expected <= unconfined, f"without a sandbox only these succeed: {unconfined}"


def limits() -> None:
    def verdicts(expected: dict[str, str], *flags: str) -> None:
        results = run(HERE / "hog", {name: (name, "ok") for name in expected}, *flags)
        for name, test in results.items():
            is_overcounted = name == "shared" and "counts for each of them" in test["message"]
            assert test["verdict"] == expected[name] or is_overcounted, test

    hogs = {"memory": "MLE", "processes": "MLE", "shared": "AC", "sparse": "AC", "output": "OLE"}
    if any(it["name"] == "pages" and not it["available"] for it in doctor()["measuring"]):
        del hogs["sparse"]
    verdicts(hogs, "--memory-limit", "100", "--output-limit", "1")
    verdicts({"time": "TLE"}, "--time-limit", "1")
    verdicts({"orphan": "AC"})
    for name in Path("/proc").glob("[0-9]*/comm"):
        assert name.read_text() != "hog-orphan\n", "a process was left behind"


def idioms() -> None:
    lacking = []
    if not doctor()["layers"][0]["available"]:
        lacking += NEED_NAMESPACES
        if doctor()["landlock_version"] < 6:
            lacking.append("stop_child")
        if doctor()["landlock_version"] == 0:
            lacking.append("truncate_by_name")
    programs = [("idioms.py", PYTHON_IDIOMS, []), ("idioms.c", C_IDIOMS, ["--compile-flags=-O0"])]
    for program, names, flags in programs:
        tests = {name: (f"{name:20}123456", "123456") for name in names.split()}
        results = run(HERE / program, tests, *flags)
        for name, test in results.items():
            is_excused = name in lacking and "this sandbox has no namespaces" in test["message"]
            assert test["verdict"] == "AC" or is_excused, test


def bundled() -> None:
    Path("zero.py").write_text("print(0)\n")
    solutions = [(it, HERE / "solutions" / it / path, verdict) for it, path, verdict in BUNDLED]
    for problem, solution, verdict in [*solutions, ("clone", Path("zero.py"), "WA")]:
        tests = ["--test", "sample", "--test", "secret/001*", "--time-limit", "60"]
        report = judge("run", problem, solution, *tests)
        assert report["verdict"] == verdict, report


def deadlock() -> None:
    Path("mute.py").write_text("while True:\n    input()\n")
    report = judge("run", "lonewolf", "mute.py", "--test", "sample/1", "--time-limit", "5")
    assert report["verdict"] == "ILE", report


def grading() -> None:
    """It starts with no flag, and a submission does not find the command line."""
    for folder in ["class", "p"]:
        Path(folder).mkdir()
    Path("p/1.in").write_text("1\n")
    Path("p/1.ans").write_text("False\n")
    Path("class/ann.py").write_text(
        "import glob\n"
        "print(any(b'hunter2' in open(it, 'rb').read() for it in glob.glob('/proc/[0-9]*/cmdline')))\n"
    )
    results = judge("grade", "p", "class", "--out", "hunter2", "--time-limit", "60")
    assert results["submissions"][0]["verdict"] == "AC", results


def main() -> int:
    os.chdir(tempfile.mkdtemp())
    layers = ", ".join(layer["name"] for layer in doctor()["layers"] if layer["available"])
    print(
        f"Linux {platform.release()} on {platform.machine()}, user {os.getuid()}, "
        f"Landlock {doctor()['landlock_version']}: {doctor()['sandbox']} ({layers})"
    )
    assert doctor()["sandbox"] == sys.argv[1], doctor()["layers"]
    checks: list[Callable[[], None]] = [guards, limits, idioms, bundled, deadlock, grading]
    if chosen := sys.argv[2:]:
        checks = [check for check in checks if check.__name__ in chosen]
    failures = 0
    for check in checks:
        started = time.monotonic()
        try:
            check()
            print(f"  ok      {check.__name__} ({time.monotonic() - started:.0f} s)")
        except AssertionError as error:
            print(f"  FAILED  {check.__name__}: {error}")
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
