#!/usr/bin/env python3
"""Measures `judge grade` on real samples beside the data sets' own harnesses, and prints a table.

Run it with a Python that has `.ci/requirements.txt` and `.ci/harnesses.txt`, and that is first on
PATH. The harnesses have no sandbox. Both sides get the same cores, and a worker for each.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from bench_grade import peak_mib, started
from real_samples import Material, Work, sample

# A sample is slow if one test takes it longer, or runs out of time.
SLOW_MS = 1500


class Bench:
    def __init__(self, judge: Path, material: Material, root: Path) -> None:
        self.judge, self.material, self.root = str(judge.resolve()), material, root
        self.runs = 0

    def folder(self) -> Path:
        self.runs += 1
        return self.root / f"run-{self.runs}"

    def grade(
        self, work: Work, *flags: str, home: "Path | None" = None
    ) -> tuple[float, float, list[Any]]:
        """The seconds, the peak memory in MiB and the results. A new `home` has an empty cache."""
        paths, home, peak = work.write(self.folder()), home or self.folder(), 0.0
        start = time.monotonic()
        command = [self.judge, "grade", *paths, "--out", f"out-{self.runs}", *flags]
        with started(command, home) as process:
            while process.poll() is None:
                peak = max(peak, peak_mib(process.pid))
                time.sleep(0.01)
        seconds = time.monotonic() - start
        if process.returncode != 0:
            sys.exit((home / "log").read_text())
        lines = (home / f"out-{self.runs}/results.jsonl").read_bytes().splitlines()
        return seconds, peak, [json.loads(line) for line in lines]

    def beside(
        self, name: str, work: Work, target: str, *flags: str, home: "Path | None" = None
    ) -> list[Any]:
        """Prints both times, and gives the results. A `home` keeps both sides' caches."""
        home = home or self.folder()
        cpu_before = children_cpu()
        ours, _, results = self.grade(work, *flags, home=home)
        verdicts = [it["verdict"] for it in results]
        cpu = children_cpu() - cpu_before
        paths, start = work.write(self.folder()), time.monotonic()
        passed = self.material.official(work, paths, "--cache", str(home / "official"))
        theirs = time.monotonic() - start
        differ = sum(
            (own == "AC") != (it in (True, [True, True])) for own, it in zip(verdicts, passed)
        )
        counts = f"{len(verdicts):,} samples, {verdicts.count('TLE')} TLE, {differ} differ"
        own = f"{ours:.2f} s ({cpu:.1f} s of CPU)"
        row(f"{name}: {counts}", own, f"{theirs:.2f} s, {theirs / ours:.2f}×", target)
        return results

    def twice(self, name: str, work: Work, target: str, *flags: str) -> Work:
        """A slow sample costs both sides the same, so the rest are timed by themselves too."""
        home = self.folder()
        results = self.beside(name, work, target, *flags, home=home)
        rest = work.without([it["verdict"] == "TLE" or it["cpu_ms"] > SLOW_MS for it in results])
        self.beside(f"{name} again, without the slow", rest, target, *flags, home=home)
        return rest

    def calls(self, count: int) -> None:
        numbers, seconds = list(range(count)), []
        calls: dict[str, Any] = {
            "fn_name": "same",
            "inputs": [[it] for it in numbers],
            "outputs": numbers,
        }
        streams: dict[str, Any] = {side: list(map(str, numbers)) for side in ("inputs", "outputs")}
        for tests, code in [(calls, "def same(n): return n"), (streams, "print(input())")]:
            problem = {"task_id": 1, **tests}
            took, _, results = self.grade(Work("", [problem], [sample(problem, code)]))
            assert results[0]["passed"], results
            seconds.append(took)
        other = f"as stdin tests {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.1f}×"
        row(f"{count:,} function calls", f"{seconds[0]:.2f} s", other, "1×")

    def module(self, work: Work) -> None:
        sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
        work = distinct(work, 2000, 2000)
        graded, _, rows = self.grade(work)
        problems = {problem["task_id"]: problem for problem in work.problems}
        pairs = [(problems[it["task_id"]], it["completion"]) for it in work.samples]
        os.environ["JUDGE_CACHE_DIR"] = str(self.folder())
        start = time.monotonic()
        with import_module("judge").Judge(binary=self.judge) as judge:
            results = judge.map(pairs)
        mapped = time.monotonic() - start
        assert [result.passed for result in results] == [it["passed"] for it in rows]
        other = f"`grade` {graded:.2f} s, {graded / mapped:.0%} of its rate"
        row(f"`j.map` on {len(pairs):,} samples", f"{mapped:.2f} s", other, "90%")

    def memory(self, work: Work, count: int, different: int) -> None:
        seconds, peak, _ = self.grade(distinct(work, count, different))
        name = f"{count:,} samples, {different:,} of them different"
        row(name, f"{seconds:.0f} s, {peak:.0f} MiB", "", "200 MiB")


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def distinct(work: Work, count: int, different: int) -> Work:
    """Equal samples share a result, so a comment sets them apart."""
    numbers = (number % different for number in range(count))
    chosen = ((work.samples[number % len(work.samples)], number) for number in numbers)
    samples = [sample(own, f"{own['completion']}\n# {number}\n") for own, number in chosen]
    return Work(work.harness, work.problems, samples)


def all_distinct(work: Work) -> Work:
    return distinct(work, len(work.samples), len(work.samples))


def every(work: Work, step: int) -> Work:
    """Only the samples of every so many problems."""
    kept = {problem["task_id"] for problem in work.problems[::step]}
    return work.without([it["task_id"] not in kept for it in work.samples])


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the judge binary")
    parser.add_argument("material", type=Path, help="the folder of the checkouts")
    parser.add_argument("--different", type=int, default=2000, help="among the 100,000 samples")
    args = parser.parse_args()
    row("work", "`judge`", "beside", "target")
    row(*["---"] * 4)
    with tempfile.TemporaryDirectory(prefix="bench-data-set-") as root:
        material = Material(args.material)
        bench = Bench(args.judge, material, Path(root))
        quick = bench.twice("HumanEval", all_distinct(material.human_eval(4)), "2×")
        work = every(material.human_eval_plus(8), 4)
        bench.twice("a quarter of HumanEval+", all_distinct(work), "2×")
        bench.twice("HumanEval+", all_distinct(material.human_eval_plus(2)), "2×")
        # LiveCodeBench's harness stops at the first failing test.
        work = every(material.live_code_bench_functions(), 2)
        bench.twice("LiveCodeBench's functions", work, "1×", "--fail-fast")
        bench.calls(1000)
        bench.module(quick)
        bench.memory(quick, 100_000, args.different)


if __name__ == "__main__":
    main()
