#!/usr/bin/env python3
"""Measures judge beside a floor and beside its peers, and prints Markdown tables.

Needs gcc, g++, python3 and a JDK. Other languages and the peers (verifyproblem, bt, oj,
isolate, bwrap) are used if they are on PATH. Each figure is the median of several runs.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench_common import Command, ms, plain_folder, print_table, run, run_with_peak, write
from bench_new import NewPrograms

SOURCES = Path(__file__).resolve().parent / "bench"
TESTS = 1000
ROUND_TRIPS = 200_000
MEGABYTES = 200
# Keeps `oj` from asking the network whether it is up to date.
OJ = (
    "import sys, onlinejudge_command.update_checking as check; check.run = lambda: True; "
    "from onlinejudge_command.main import main; main(sys.argv[1:])"
)

ECHO_PY = "print(int(input()))\n"
ECHO_JAVA = (
    "class Echo { public static void main(String[] args) {"
    " System.out.println(new java.util.Scanner(System.in).nextInt()); } }"
)
# Each answers `countdown.c` without a flush, and waits for the next number.
UNFLUSHED = {
    "unflushed.c": '#include <stdio.h>\nint main() { int n; while (scanf("%d", &n) > 0) printf("%d\\n", n); }',
    "unflushed.py": "import sys\nfor line in sys.stdin: print(int(line))",
    "Unflushed.java": "class Unflushed { public static void main(String[] args) {"
    " var in = new java.util.Scanner(System.in); var out = new java.io.PrintWriter(System.out);"
    " while (in.hasNext()) out.println(in.nextInt()); } }",
}
BUBBLEWRAP = "--unshare-all --die-with-parent --proc /proc --dev /dev --tmpfs /tmp"

Row = tuple[str, str, str, str]


def fine_ms(seconds: float) -> str:
    return f"{seconds * 1000:.2f} ms"


def spawns(count: int, *command: str) -> Command:
    return ["./floor", "batch", str(count), "one/0.in", *command]


def pythons() -> dict[str, str]:
    """The default interpreter and the system's, past any shim."""
    asked = [name for name in ("python3", "/usr/bin/python3") if shutil.which(name)]
    paths = [run([name, "-c", "import sys; print(sys.executable)"]).stdout for name in asked]
    return {path.strip(): name for path, name in zip(paths, asked, strict=True)}


def with_python(python: str, command: Command) -> Command:
    return ["env", f"PATH={Path(python).parent}:{os.environ['PATH']}", *command]


@dataclass
class Bench:
    binary: str
    repeats: int
    with_peers: bool

    def judge(self, *args: str, jobs: int = 1) -> Command:
        return [self.binary, *args, "--json", "--sandbox", "require", "--jobs", str(jobs)]

    def medians(self, *commands: Command) -> list[float]:
        """Takes turns, so that a slow spell of the machine hits all alike."""
        rounds = [[run(command).seconds for command in commands] for _ in range(self.repeats + 1)]
        return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]

    def against_floor(self, work: str, floor: Command, numbers: list[int], solution: str) -> Row:
        is_interactive = solution == "echo"
        extra = ["--interactor", "countdown"] if is_interactive else []
        plain_folder(Path("all"), numbers)
        least, own = self.medians(floor, self.judge("run", "all", solution, *extra))
        peers = dict(self.peers(numbers, solution, is_interactive))
        against = ", ".join(f"{name} {ms(seconds)}" for name, seconds in peers.items())
        if peers:
            against += f"; judge is {min(peers.values()) / own:.1f}× faster"
        ratio = f"{ms(own)}, {own / least:.2f}× the floor"
        return work, ms(least), ratio, against

    def peers(
        self, numbers: list[int], solution: str, is_interactive: bool
    ) -> Iterator[tuple[str, float]]:
        def packaged(version: str, *command: str) -> Callable[[str, list[int]], Command]:
            def prepare(name: str, tests: list[int]) -> Command:
                icpc_package(Path(name), version, tests, solution, is_interactive)
                return [word.replace("PACKAGE", name) for word in command]

            return prepare

        def with_oj(name: str, tests: list[int]) -> Command:
            plain_folder(Path(name), tests, answer="out")
            python = Path(shutil.which("oj") or "").read_text().splitlines()[0].removeprefix("#!")
            if is_interactive:
                referee = f"./countdown {name}/0.in; test $? = 42"
                return [python, "-c", OJ, "test-reactive", "-c", f"./{solution}", referee]
            return [python, "-c", OJ, "test", "-c", f"./{solution}", "-d", name]

        tools = {
            "verifyproblem": packaged("legacy", "verifyproblem", "PACKAGE", "-p", "submissions"),
            "bt": packaged("2025-09", "bt", "run", "-B", "-G", "-j", "1", "--problem", "PACKAGE"),
        }
        # It takes one dialogue for each start of its own.
        if not is_interactive or len(numbers) == 1:
            tools["oj"] = with_oj
        for tool, prepare in tools.items():
            if self.with_peers and shutil.which(tool):
                name = f"{tool}{solution}{len(numbers)}"
                every = prepare(name, numbers)
                # `bt` exits with 1 after a mere warning. The first run fills its cache of builds.
                yield tool, min(run(every, (0, 1)).seconds for _ in range(2))
        if self.with_peers and not is_interactive:
            yield from self.sandboxes(len(numbers), solution)

    def sandboxes(self, count: int, program: str) -> Iterator[tuple[str, float]]:
        """They only run the program, and compare nothing."""
        if bwrap := shutil.which("bwrap"):
            command = [bwrap, *BUBBLEWRAP.split(), "--ro-bind", program, "/program", "/program"]
            yield "bubblewrap", run(spawns(count, *command)).seconds
        if isolate := shutil.which("isolate"):
            box = [isolate, "--box-id=99"]
            shutil.copy(program, run([*box, "--init"]).stdout.strip() + "/box")
            yield "isolate", run(spawns(count, *box, "--time=1", "--run", program)).seconds
            run([*box, "--cleanup"])

    def batch(self) -> Iterator[Row]:
        work = f"{TESTS:,} tiny C tests, one job"
        yield self.against_floor(work, spawns(TESTS, "./count"), list(range(1, TESTS + 1)), "count")

    def start(self) -> Iterator[Row]:
        least, own = self.medians(spawns(1, "./count"), self.judge("run", "one", "count"))
        yield "one tiny C test, which shows the start-up of `judge`", ms(least), ms(own), ""

    def python(self) -> Iterator[Row]:
        plain_folder(Path("all"), list(range(TESTS)))
        write(Path("echo.py"), ECHO_PY)
        for python, name in pythons().items():
            floor = [python, str(SOURCES / "fork_floor.py"), str(TESTS), "one/0.in", "echo.py"]
            ours = with_python(python, self.judge("run", "all", "echo.py"))
            least, bare, own = self.medians(floor, spawns(20, python, "echo.py"), ours)
            result = f"{ms(own)}, {own / least:.2f}× the fork floor"
            against = (
                f"a start {fine_ms(bare / 20)}; judge is {bare / 20 * TESTS / own:.1f}× faster"
            )
            yield f"{TESTS:,} tiny Python tests, `{name}`", ms(least), result, against

    def programs(self) -> Iterator[Row]:
        write(Path("echo.py"), ECHO_PY)
        for python, name in pythons().items():
            for number in range(TESTS):
                write(Path(f"class/s{number}.py"), f"{ECHO_PY}# {number} {time.time_ns()}\n")
            grade = with_python(python, self.judge("grade", "one", "class", "--out", "graded"))
            own = run(grade).seconds / TESTS
            bare = self.medians(spawns(20, python, "echo.py"))[0] / 20
            result = f"{fine_ms(own)} each, {own / bare:.2f}× a start"
            yield f"{TESTS:,} different Python programs, `{name}`", fine_ms(bare), result, ""
            shutil.rmtree("graded")

    def java(self) -> Iterator[Row]:
        plain_folder(Path("all"), list(range(20)))
        write(Path("Echo.java"), ECHO_JAVA)
        run(["javac", "Echo.java"])
        floor = spawns(20, shutil.which("java") or "java", "Echo")
        least, own = self.medians(floor, self.judge("run", "all", "Echo.java"))
        yield "20 tiny Java tests", ms(least), f"{ms(own)}, {own / least:.2f}× `java`", ""

    def interactive(self) -> Iterator[Row]:
        write(Path("short.in"), "10\n")
        floor = ["./floor", "pair", str(TESTS), "./echo", "./countdown", "short.in"]
        work = f"{TESTS:,} interactive tests of 10 round trips"
        yield self.against_floor(work, floor, [10] * TESTS, "echo")

    def dialogue(self) -> Iterator[Row]:
        floor = ["./floor", "pair", "1", "./echo", "./countdown", "all/0.in"]
        work = f"one test of {ROUND_TRIPS:,} round trips"
        yield self.against_floor(work, floor, [ROUND_TRIPS], "echo")

    def fifos(self) -> Iterator[Row]:
        os.mkfifo("up")
        os.mkfifo("down")
        for tests, trips in [(1, ROUND_TRIPS), (TESTS, 10)]:
            task = Path(f"fifos{tests}")
            write(task / "task.yaml", "time_limit: 30\nuser_io: fifo_io\n")
            (task / "check").mkdir()
            shutil.copy("manager", task / "check")
            for index in range(tests):
                write(task / f"input/input{index}.txt", f"{trips}\n")
            floor = ["./floor", "fifo", str(tests), "./echo", "./manager"]
            floor.append(f"{task}/input/input0.txt")
            least, own = self.medians(floor, self.judge("run", str(task), "echo"))
            work = f"over FIFOs, {tests:,} × {trips:,} round trips"
            yield work, ms(least), f"{ms(own)}, {own / least:.2f}× the floor", ""

    def deadlock(self) -> Iterator[Row]:
        for file, source in UNFLUSHED.items():
            write(Path(file), source)
            flags = ["--interactor", "countdown", "--time-limit", "60"]
            runs = [run(self.judge("run", "one", file, *flags), (1,)) for _ in range(self.repeats)]
            tests = [json.loads(each.stdout)["tests"][0] for each in runs]
            assert all(test["verdict"] == "ILE" for test in tests), tests
            own = statistics.median(test["wall_ms"] for test in tests) / 1000
            yield f"from the start of `{file}` to ILE, with a limit of 60 s", "", ms(own), ""

    def compare(self) -> Iterator[Row]:
        for name in ("big/0.ans", "copy"):
            write(Path(name), "")
            with Path(name).open("wb") as answer:
                request = f"{MEGABYTES} 0".encode()
                subprocess.run(["./tokens"], input=request, stdout=answer, check=True)
        (least,) = self.medians(["cmp", "big/0.ans", "copy"])
        for spacing, case in enumerate(["equal bytes", "spaces for line breaks", "CRLF for LF"]):
            write(Path("big/0.in"), f"{MEGABYTES} {spacing}\n")
            runs = [run_with_peak(self.judge("run", "big", "tokens")) for _ in range(self.repeats)]
            own = statistics.median(
                each.seconds - json.loads(each.stdout)["tests"][0]["wall_ms"] / 1000
                for each, _ in runs
            )
            peak = max(mib for _, mib in runs)
            result = (
                f"{ms(own)}, {own / least:.2f}× `cmp`, {MEGABYTES / own:,.0f} MB/s, {peak:.0f} MiB"
            )
            yield f"comparing {MEGABYTES} MB, {case}", ms(least), result, ""

    def watch(self) -> Iterator[Row]:
        plain_folder(Path("three"), [1, 2, 3])
        for python, name in pythons().items():
            write(Path("saved.py"), "print(input())\n")
            command = with_python(python, self.judge("run", "three", "saved.py", "--watch", jobs=2))
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
                assert watcher.stdout
                watcher.stdout.readline()
                times = []
                for edit in range(21):
                    time.sleep(0.1)
                    start = time.perf_counter()
                    write(Path("saved.py"), f"print(input())  # {edit}\n")
                    assert json.loads(watcher.stdout.readline())["verdict"] == "AC"
                    times.append(time.perf_counter() - start)
                watcher.terminate()
            result = f"{ms(statistics.median(times))} (the longest {ms(max(times))})"
            yield f"`--watch`, from a save to the verdict on 3 tests, {name}", "", result, ""

    def verify(self) -> Iterator[Row]:
        run(self.judge("gen", "portal", "--out", "portal-pack", jobs=2))
        command = self.judge("verify", "portal-pack", jobs=2)
        first = run(command).seconds
        (again,) = self.medians(command)
        yield "`verify` Portal, nothing changed", "", f"{ms(again)} (the first run {ms(first)})", ""
        solution = Path("portal-pack/submissions/accepted/cell_pool.cpp")
        write(solution, solution.read_text() + "// edited\n")
        changed = run(command)
        solutions = json.loads(changed.stdout)["solutions"]
        ran = sum(not each["cached"] for each in solutions)
        result = f"{ms(changed.seconds)}, {ran} of {len(solutions)} solutions compiled and run"
        yield "`verify` Portal, one solution changed", "", result, ""

    def jobs(self) -> Iterator[Row]:
        for work, numbers in [("200 busy tests", [20_000_000] * 200), ("tiny tests", [1] * 4000)]:
            plain_folder(Path("all"), numbers)
            one, two = self.medians(*(self.judge("run", "all", "count", jobs=n) for n in (1, 2)))
            yield f"two jobs, {work}", ms(one), f"{ms(two)}, {one / two:.2f}× one job", ""

    def scale(self) -> Iterator[Row]:
        for count in (TESTS, 10 * TESTS, 100 * TESTS):
            plain_folder(Path("all"), [1] * count)
            each, peak = run_with_peak(self.judge("run", "all", "count"))
            result = f"{each.seconds / count * 1e6:.0f} µs a test, {peak:.0f} MiB"
            yield f"{count:,} tests", "", result, ""


def icpc_package(
    folder: Path, version: str, numbers: list[int], solution: str, is_interactive: bool
) -> None:
    is_legacy = version == "legacy"
    plain_folder(folder / "data/secret", numbers)
    # Equal tests would let a peer run only one of them.
    for index, number in enumerate(numbers):
        write(folder / f"data/secret/{index}.in", f"{number} {index}\n")
    settings = "name: Bench\nuuid: 8a0c5f0e-55f1-4c0b-9d0a-5d1f3c1e7b42\n"
    if is_legacy:
        settings += "validation: custom interactive\n" * is_interactive
    else:
        settings += f"problem_format_version: {version}\nlimits: {{time_limit: 30}}\n"
        settings += "type: interactive\n" * is_interactive
    write(folder / "problem.yaml", settings)
    statement = "problem_statement" if is_legacy else "statement"
    write(folder / statement / "problem.en.tex", "\\problemname{Bench}\n")
    write(folder / f"submissions/accepted/{solution}.c", (SOURCES / f"{solution}.c").read_text())
    if is_interactive:
        place = "output_validators/countdown" if is_legacy else "output_validator"
        write(folder / place / "countdown.c", (SOURCES / "countdown.c").read_text())


def main() -> None:
    new_parts = ["languages", "cpp"]
    test_parts = ["start", "batch", "interactive", "dialogue", "fifos", "python", "programs"]
    test_parts += ["java", "deadlock", "compare", "watch", "verify", "jobs", "scale"]
    parts = new_parts + test_parts
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the binary, built with --release")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    bench = Bench(str(args.judge.resolve()), args.repeats, not args.no_peers)
    new = NewPrograms(bench.judge, args.repeats, bench.with_peers and bool(shutil.which("bwrap")))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(JUDGE_CACHE_DIR=f"{folder}/cache", TMPDIR=folder, GOCACHE=f"{folder}/go")
        for name in ("floor", "count", "countdown", "echo", "manager", "tokens"):
            run(["gcc", "-O2", "-static", str(SOURCES / f"{name}.c"), "-o", name])
        plain_folder(Path("one"), [1])
        if "languages" in args.only:
            columns = ["language", "by hand", "`judge run`", "a warm server"]
            columns += ["by hand in bubblewrap"] * new.with_bubblewrap
            print_table("A new program", columns, new.languages())
        if "cpp" in args.only:
            columns = ["`bits/stdc++.h` with", "by hand", "`judge run`", "`--watch`"]
            print_table(
                "A new C++ program, with other flags and headers", columns, new.cpp_styles()
            )
        if chosen := [part for part in args.only if part in test_parts]:
            rows = (row for part in chosen for row in getattr(bench, part)())
            print_table("Many tests", ["work", "floor", "`judge`", "peers"], rows)


if __name__ == "__main__":
    main()
