"""Problems and real samples, made from the checkouts that `docs/agreement.md` lists."""

import ast
import gzip
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]
CODE_GEN = "CodeT/CodeT/data/generated_data/HumanEval_codegen16B_temp0.8_topp0.95_num100_max300_code_solution.jsonl"
O1_MINI = "submissions/O1-Mini-2024-09-12 (N=1)/Scenario.codegeneration_1_0.2_eval_all.json"
LEET_CODE = "LeetCodeDataset/data/LeetCodeDataset-v0.3.1-test.jsonl.gz"
STOPS = re.compile(r"\n(?:class|def|#|if|print)")
EXAMPLE = re.compile(
    r"Sample Input \d+\n\n(.*?)\n\nSample Output \d+\n\n(.*?)(?:\n\n|$)", re.DOTALL
)


@dataclass
class Work:
    """Every row has a `task_id`, and every sample a `completion`."""

    harness: str
    problems: list[Row]
    samples: list[Row]

    def without(self, dropped: list[bool]) -> "Work":
        return Work(
            self.harness, self.problems, [it for it, out in zip(self.samples, dropped) if not out]
        )

    def only(self, places: Iterable[int]) -> "Work":
        return Work(self.harness, self.problems, [self.samples[place] for place in places])

    def write(self, folder: Path) -> list[str]:
        """Gives the two paths. Problems without a sample are left out."""
        folder.mkdir(parents=True, exist_ok=True)
        ids = {sample["task_id"] for sample in self.samples}
        problems = [row for row in self.problems if row["task_id"] in ids]
        for name, rows in [("problems", problems), ("samples", self.samples)]:
            (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in rows))
        return [str(folder / f"{name}.jsonl") for name in ("problems", "samples")]


def sample(row: Row, code: str) -> Row:
    return {"task_id": row["task_id"], "completion": code}


class Material:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def rows(self, path: str) -> list[Row]:
        data = (self.folder / path).read_bytes()
        data = gzip.decompress(data) if path.endswith(".gz") else data
        is_list = path.endswith(".json")
        return list(json.loads(data) if is_list else map(json.loads, data.splitlines()))

    def official(self, work: Work, paths: list[str], *flags: str) -> list[Any]:
        """What `official_harness.py` says of each sample."""
        checkouts = [
            str(self.folder / it) for it in ("LiveCodeBench", "LeetCodeDataset", "apps/eval")
        ]
        script = str(Path(__file__).with_name("official_harness.py"))
        command = [sys.executable, script, work.harness, *paths, *flags]
        env = {**os.environ, "PYTHONPATH": os.pathsep.join(checkouts)}
        done = subprocess.run(command, env=env, capture_output=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr.decode()[-3000:])
        return list(json.loads(done.stdout))

    def code_gen(self, harness: str, path: str, each: int) -> Work:
        """A seeded choice of CodeGen-16B's samples, cut at the usual stop words."""
        problems, rng, samples = self.rows(path), random.Random(1), []
        # CodeT's rows have no ids, and lie in the order of the ids as texts.
        for row, own in zip(sorted(problems, key=lambda it: it["task_id"]), self.rows(CODE_GEN)):
            assert f"def {row['entry_point']}(" in own["prompt"]
            chosen = rng.sample(own["samples"], each)
            samples += [sample(row, STOPS.split(code)[0]) for code in chosen]
        return Work(harness, problems, samples)

    def human_eval(self, each: int) -> Work:
        return self.code_gen("human_eval", "human-eval/data/HumanEval.jsonl.gz", each)

    def human_eval_plus(self, each: int) -> Work:
        return self.code_gen("eval_plus", "humanevalplus_release/HumanEvalPlus.jsonl.gz", each)

    def mbpp(self) -> Work:
        """Its own solutions."""
        problems = self.rows("TPC-EES/mbpp/mbpp.jsonl")
        return Work("mbpp", problems, [sample(row, row["code"]) for row in problems])

    def mbpp_plus(self) -> Work:
        """The original MBPP's solutions, many of which fail the added tests."""
        codes = {
            f"Mbpp/{it['task_id']}": it["code"]
            for it in self.rows("TPC-EES/mbpp/sanitized-mbpp.json")
        }
        problems = self.rows("mbppplus_release/MbppPlus.jsonl.gz")
        return Work("eval_plus", problems, [sample(it, codes[it["task_id"]]) for it in problems])

    def leet_code(self) -> Work:
        """The model's reply that each row has."""
        problems = self.rows(LEET_CODE)
        blocks = [
            re.findall(r"```python\n(.*?)```", row["response"], re.DOTALL) for row in problems
        ]
        samples = [sample(row, own[-1]) for row, own in zip(problems, blocks) if own]
        return Work("leet_code", problems, samples)

    def live_code_bench_functions(self) -> Work:
        """O1-Mini's samples. LiveCodeBench's tests are not on GitHub, so LeetCodeDataset's stand in."""
        work = Work("live_code_bench", [], [])
        by_title = {row["task_id"]: row for row in self.rows(LEET_CODE)}
        for own in self.rows(O1_MINI):
            row = by_title.get(own["question_title"])
            cases = list(function_cases(row["test"])) if row else []
            if row and cases:
                metadata = {"func_name": row["entry_point"].split(".")[-1]}
                add_live_code_bench(work, own, cases, metadata)
        return work

    def live_code_bench_programs(self) -> Work:
        """O1-Mini's samples, on the examples in AtCoder's statements."""
        work = Work("live_code_bench", [], [])
        for own in self.rows(O1_MINI):
            examples = EXAMPLE.findall(own["question_content"].replace("\r", ""))
            cases = [{"input": f"{given}\n", "output": f"{right}\n"} for given, right in examples]
            if cases:
                add_live_code_bench(work, own, cases, {})
        return work

    def apps(self) -> Work:
        """People's solutions and CodeT5's, on the few rows that CodeRL has."""
        work = Work("apps", [], [])
        for folder in sorted((self.folder / "CodeRL/data/APPS/train").iterdir()):
            row = {
                "task_id": folder.name,
                "input_output": (folder / "input_output.json").read_text(),
            }
            work.problems.append(row)
            for name in ("solutions.json", "gen_solutions.json"):
                codes = json.loads((folder / name).read_text())[:25]
                work.samples += [sample(row, it if type(it) is str else it["code"]) for it in codes]
        return work


def add_live_code_bench(work: Work, own: Row, cases: list[Row], metadata: Row) -> None:
    row = {"public_test_cases": json.dumps(cases), "metadata": json.dumps(metadata)}
    row["task_id"] = own["question_id"]
    work.problems.append(row)
    work.samples.append(sample(row, own["code_list"][0]))


def function_cases(test: str) -> Iterator[Row]:
    """Those assertions that compare a call on literals with a literal."""
    for node in ast.walk(ast.parse(test)):
        if isinstance(node, ast.Compare) and isinstance(node.left, ast.Call):
            try:
                arguments = [json.dumps(ast.literal_eval(it.value)) for it in node.left.keywords]
                output = json.dumps(ast.literal_eval(node.comparators[0]))
            except ValueError:
                continue
            yield {"input": "\n".join(arguments), "output": output}
