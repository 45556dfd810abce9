#!/usr/bin/env python3
"""Measures `judge serve`, with the full sandbox and its store, and prints a Markdown table.

Needs gcc and python3. The clients run on the same cores as the server. It
fails if an answer is wrong or a submission is lost.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).resolve().parent / "bench"
CORES = len(os.sched_getaffinity(0))
CLIENTS = 200
BATCH = 20
ROUNDS = 5
COUNT = {
    "language_id": 50,
    "source_code": (SOURCES / "count.c").read_text(),
    "compiler_options": "-static",
}

Row = tuple[str, str, str]


@dataclass
class Client:
    """One connection, with as little work of its own as HTTP allows."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def call(self, request: str, body: str = "") -> Any:
        head = f"{request} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        self.writer.write((head + body).encode())
        answer = await self.reader.readuntil(b"\r\n\r\n")
        length = int(answer.partition(b"content-length: ")[2].partition(b"\r")[0] or 0)
        text = await self.reader.readexactly(length)
        if not answer.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(f"{request}: {(answer + text).decode()}")
        return json.loads(text)

    async def run(self, submission: dict[str, Any], number: int) -> str:
        """Gives the token of a program that has printed the number on its stdin."""
        body = json.dumps({**submission, "stdin": str(number)})
        result = await self.call("POST /submissions?wait=true", body)
        if (result["status"]["id"], result["stdout"]) != (3, f"{number}\n"):
            raise RuntimeError(f"for {number}: {result}")
        return str(result["token"])


@dataclass
class Server:
    pid: int
    port: int

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        client = Client(*await asyncio.open_connection("127.0.0.1", self.port))
        yield client
        client.writer.close()

    async def share(
        self, clients: int, count: int, work: Callable[[Client, int], Awaitable[object]]
    ) -> float:
        """Has the clients do the work for each number below `count`; gives how many a second."""
        numbers = iter(range(count))

        async def take_part() -> None:
            async with self.client() as client:
                for number in numbers:
                    await work(client, number)

        started = time.perf_counter()
        await asyncio.gather(*(take_part() for _ in range(clients)))
        return count / (time.perf_counter() - started)


@contextmanager
def serving(binary: Path, data: str, preload: str = "") -> Iterator[Server]:
    """It ends with `kill -9`."""
    environment = {name: it for name, it in os.environ.items() if not name.startswith("JUDGE_")}
    environment["JUDGE_CACHE_DIR"] = str(Path("cache").resolve())
    if preload:
        environment["LD_PRELOAD"] = str(Path(preload).resolve())
    command = [str(binary), "serve", "none", "--listen", "0", "--data", data, "--json"]
    command += ["--sandbox", "require", "--jobs", str(CORES)]
    with open("log", "wb") as log:
        process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log)
    try:
        line = process.stdout.readline() if process.stdout else b""
        if not (found := re.search(rb'"url":"[^"]*:(\d+)"', line)):
            sys.exit(f"the server did not start:\n{Path('log').read_text()}")
        yield Server(process.pid, int(found[1]))
    finally:
        process.kill()
        process.wait()


def bare_seconds(program: str, stdin: str, count: int, at_once: int = 1) -> float:
    """How long a loop takes to spawn the program and wait for it, with several such loops."""
    Path("stdin").write_text(stdin)
    command = ["./floor", "batch", str(count), "stdin", program]
    started = time.perf_counter()
    loops = [subprocess.Popen(command) for _ in range(at_once)]
    if any(loop.wait() for loop in loops):
        sys.exit(f"{program} failed")
    return (time.perf_counter() - started) / count


async def latency(server: Server, count: int) -> Row:
    bare, own = [], []
    async with server.client() as client:
        await client.run(COUNT, 1)
        for _ in range(ROUNDS):
            bare.append(bare_seconds("./count", "1", count) * 1000)
            for _ in range(count):
                started = time.perf_counter()
                await client.run(COUNT, 1)
                own.append((time.perf_counter() - started) * 1000)
    floor, median = statistics.median(bare), statistics.median(own)
    slow = statistics.quantiles(own, n=100)[98]
    return (
        "a built C program through `wait=true`",
        f"a bare spawn {floor:.2f} ms",
        f"{median:.2f} ms at the median, {median - floor:.2f} ms more; 99% within {slow:.1f} ms",
    )


def new_python_program() -> dict[str, Any]:
    return {"language_id": 71, "source_code": f"stamp = {time.time_ns()}\nprint(int(input()))\n"}


async def python_programs(server: Server, python: str, count: int) -> Row:
    async def run_new(client: Client, number: int) -> None:
        await client.run(new_python_program(), number)

    await server.share(2 * CORES, 2 * CORES, run_new)
    bare, own = [], []
    for _ in range(ROUNDS):
        bare.append(CORES / bare_seconds(python, "print(1)", max(count // 4 // CORES, 1), CORES))
        own.append(await server.share(2 * CORES, count, run_new))
    floor, rate = statistics.median(bare), statistics.median(own)
    return (
        f"different Python programs on {CORES} cores",
        f"{floor:,.0f} bare starts a second",
        f"{rate:,.0f} a second, {rate / floor:.1f}× as many",
    )


def mib(pid: int, file: str, field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text())
    return int(found[1]) / 1024 if found else 0.0


def family_mib(pid: int) -> float:
    """What the process and all below it hold now, with shared pages counted once."""
    with suppress(OSError):
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for path in lists for child in path.read_text().split()]
        return mib(pid, "smaps_rollup", "Pss") + sum(map(family_mib, children))
    return 0.0


async def crowd(binary: Path, count: int, are_different: bool) -> Row:
    tokens = [""] * count
    samples = []
    with serving(binary, "crowd") as server:

        async def submit(client: Client, number: int) -> None:
            tokens[number] = await client.run(
                new_python_program() if are_different else COUNT, number
            )
            if number % max(count // 100, 1) == 0:
                samples.append(family_mib(server.pid))

        rate = await server.share(CLIENTS, count, submit)
        peak = mib(server.pid, "status", "VmHWM")

    async def find(client: Client, batch: int) -> None:
        numbers = range(count)[batch * BATCH :][:BATCH]
        asked = ",".join(tokens[number] for number in numbers)
        found = await client.call(f"GET /submissions/batch?fields=stdout&tokens={asked}")
        if found["submissions"] != [{"stdout": f"{number}\n"} for number in numbers]:
            raise RuntimeError(f"lost among {numbers}: {found}")

    with serving(binary, "crowd") as server:
        await server.share(CORES, -(-count // BATCH), find)
    stored = sum(file.stat().st_size for file in Path("crowd").glob("judge.db*")) / 2**20
    outcome = (
        f"{rate:,.0f} a second, all there after `kill -9`; the server's peak is {peak:.0f} MiB, "
        f"{max(peak, *samples):.0f} MiB with its sandboxes ({samples[len(samples) // 10]:.0f} MiB "
        f"after a tenth, {samples[-1]:.0f} MiB at the end); the store has {stored:.0f} MiB"
    )
    return f"{CLIENTS} clients, {count:,} submissions", "", outcome


def bare_sync_ms() -> float:
    times = []
    with open("synced", "wb", buffering=0) as file:
        for _ in range(200):
            started = time.perf_counter()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


async def sync_round(server: Server, count: int) -> tuple[float, float, float]:
    """The median ms until a submission is acknowledged and until its result, and a crowd's rate."""
    acknowledged, answered = [], []
    async with server.client() as client:
        for number in range(max(count // 10, 1)):
            started = time.perf_counter()
            await client.run(COUNT, number)
            answered.append((time.perf_counter() - started) * 1000)
            started = time.perf_counter()
            queued = await client.call("POST /submissions", json.dumps({**COUNT, "stdin": "1"}))
            acknowledged.append((time.perf_counter() - started) * 1000)
            while not (await client.call(f"GET /submissions/{queued['token']}"))["stdout"]:
                await asyncio.sleep(0.005)
    rate = await server.share(CLIENTS, count, lambda client, number: client.run(COUNT, number))
    return statistics.median(acknowledged), statistics.median(answered), rate


def cost_of_syncs(binary: Path, before: Path | None, size: int) -> Iterator[tuple[str, ...]]:
    """The servers take turns, so that a change in the machine's load meets them all."""
    subprocess.check_call(["gcc", "-shared", "-fPIC", "-o", "no_sync.so", SOURCES / "no_sync.c"])
    variants = {"as it is": (binary, ""), "without syncs": (binary, "no_sync.so")}
    if before:
        variants["before"] = (before, "")
    rounds: dict[str, list[tuple[float, float, float]]] = {name: [] for name in variants}
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(serving(program, name, preload))
            for name, (program, preload) in variants.items()
        }
        for _ in range(ROUNDS):
            for name, server in servers.items():
                rounds[name].append(asyncio.run(sync_round(server, max(size // 50, 1))))
    yield (
        f"judge serve (a bare sync takes {bare_sync_ms():.2f} ms)",
        "acknowledged, ms",
        "`wait=true`, ms",
        f"{CLIENTS} clients, a second",
    )
    yield ("---",) * 4
    for name, figures in rounds.items():
        columns = zip(*figures, strict=True)
        yield (
            name,
            *(f"{statistics.median(it):.2f} ({min(it):.2f}–{max(it):.2f})" for it in columns),
        )


def measure(binary: Path, size: int, are_different: bool) -> Iterator[Row]:
    subprocess.check_call(["gcc", "-O2", "-o", "floor", SOURCES / "floor.c"])
    subprocess.check_call(["gcc", "-O2", "-static", "-o", "count", SOURCES / "count.c"])
    # The interpreter itself, not a version manager's shim.
    locate = ["python3", "-I", "-c", "import sys; print(sys.executable)"]
    python = subprocess.check_output(locate, text=True).strip()
    yield "work", "beside", "judge serve"
    yield "---", "---", "---"
    with serving(binary, "data") as server:
        yield asyncio.run(latency(server, max(size // 200, 2)))
        yield asyncio.run(python_programs(server, python, max(size // 250, 2)))
    yield asyncio.run(crowd(binary, size, are_different))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of judge")
    parser.add_argument(
        "--submissions",
        type=int,
        default=100_000,
        help="for the last row; the others shrink with it (default: %(default)s)",
    )
    parser.add_argument(
        "--different", action="store_true", help="make each of those a new Python program"
    )
    parser.add_argument(
        "--syncs",
        action="store_true",
        help="measure only what the store's syncs cost, on the disk of TMPDIR",
    )
    parser.add_argument("--before", type=Path, help="with --syncs, an older build to compare")
    args = parser.parse_args()
    if args.before and not args.syncs:
        parser.error("--before needs --syncs")
    binary, size = args.binary.resolve(), max(args.submissions, 1)
    before = args.before.resolve() if args.before else None
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # A problem of one test, so that the bundled ones are not generated.
        Path("none").mkdir()
        for name in ("1.in", "1.ans"):
            Path("none", name).write_text("1\n")
        if args.syncs:
            rows = cost_of_syncs(binary, before, size)
        else:
            rows = measure(binary, size, args.different)
        for row in rows:
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
