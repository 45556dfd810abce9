"""What the parts of `bench.py` share: timing a command, writing tests and printing tables."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = list[str]


@dataclass
class Run:
    seconds: float
    stdout: str


def run(command: Command, codes: tuple[int, ...] = (0,), stdin: str = "/dev/null") -> Run:
    with (
        open(stdin) as given,
        tempfile.TemporaryFile("w+") as stdout,
        tempfile.TemporaryFile("w+") as stderr,
    ):
        started = time.perf_counter()
        code = subprocess.call(command, stdin=given, stdout=stdout, stderr=stderr)
        seconds = time.perf_counter() - started
        stdout.seek(0)
        stderr.seek(0)
        if code not in codes:
            sys.exit(f"{command} exited with {code}:\n{stdout.read()[-2000:]}{stderr.read()}")
        return Run(seconds, stdout.read())


def run_with_peak(command: Command) -> tuple[Run, float]:
    """Also gives its peak memory in MiB. `time` keeps this script's own memory out of that."""
    result = run(["time", "-q", "-f", "%M", "-o", "peak", *command])
    return result, int(Path("peak").read_text()) / 1024


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def plain_folder(folder: Path, numbers: list[int], answer: str = "ans") -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for index, number in enumerate(numbers):
        write(folder / f"{index}.in", f"{number}\n")
        write(folder / f"{index}.{answer}", f"{number}\n")


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.01 else 1}f} ms"


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n")
    for row in (columns, ["---"] * len(columns)):
        print("| " + " | ".join(row) + " |")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
    print()
