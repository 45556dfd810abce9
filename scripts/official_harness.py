#!/usr/bin/env python3
"""Runs a data set's own harness, and prints as JSON whether each sample passed.

The harnesses have no sandbox: give them only code that you would run yourself. `human-eval` and
`evalplus` come from PyPI, and need none of their model libraries. For the others, put a checkout on
PYTHONPATH: LiveCodeBench/LiveCodeBench, newfacade/LeetCodeDataset, or `eval/` of hendrycks/apps.
Nothing is downloaded.
"""

import argparse
import json
import multiprocessing
import os
import sys
import tempfile
import types
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def pairs(args: argparse.Namespace) -> list[tuple[Row, Row]]:
    problems = {row["task_id"]: row for row in rows(args.problems)}
    return [(problems[sample["task_id"]], sample) for sample in rows(args.samples)]


def leave_out(module: str, **names: Any) -> None:
    """Stands in for a module that is imported, but has no part in judging."""
    sys.modules[module] = types.ModuleType(module)
    vars(sys.modules[module]).update(names)


def human_eval(args: argparse.Namespace) -> list[Any]:
    evaluate = import_module("human_eval.evaluation").evaluate_functional_correctness
    evaluate(
        str(args.samples), [1], args.workers, args.seconds or 3, problem_file=str(args.problems)
    )
    results = Path(f"{args.samples}_results.jsonl")
    passed = [row["passed"] for row in rows(results)]
    results.unlink()
    return passed


def eval_plus(args: argparse.Namespace) -> list[Any]:
    """Gives a pair for each sample: on the base tests, and on all."""
    samples = rows(args.samples)
    name = "mbpp" if samples[0]["task_id"].startswith("Mbpp") else "humaneval"
    os.environ[f"{name.upper()}_OVERRIDE_PATH"] = str(args.problems)
    os.environ["XDG_CACHE_HOME"] = str(args.cache)
    (args.cache / "evalplus").mkdir(parents=True, exist_ok=True)
    leave_out("evalplus.codegen", run_codegen=None)
    leave_out("datasets", load_dataset=None)
    evaluate = import_module("evalplus.evaluate").evaluate
    evaluate(name, str(args.samples), parallel=args.workers, min_time_limit=args.seconds or 1)
    results = args.samples.with_name(f"{args.samples.stem}_eval_results.json")
    by_task = json.loads(results.read_text())["eval"]
    results.unlink()
    found = [by_task[sample["task_id"]].pop(0) for sample in samples]
    passes = [(it["base_status"] == "pass", it["plus_status"] == "pass") for it in found]
    return [[base, base and plus] for base, plus in passes]


def mbpp(args: argparse.Namespace) -> list[Any]:
    """MBPP has no harness of its own. Its assertions go after the code, in HumanEval's."""
    check = import_module("human_eval.execution").check_correctness

    def passes(pair: tuple[Row, Row]) -> Any:
        row, sample = pair
        lines = [*row.get("test_imports", []), row.get("test_setup_code", ""), *row["test_list"]]
        test = "\n".join([*lines, "check = id"])
        problem = {"task_id": 0, "prompt": "", "test": test, "entry_point": "0"}
        seconds = (args.seconds or 3) * len(row["test_list"])
        return check(problem, sample["completion"], seconds)["passed"]

    return list(ThreadPoolExecutor(args.workers).map(passes, pairs(args)))


def leet_code(args: argparse.Namespace) -> list[Any]:
    check = import_module("eval_lcd.execution").check_correctness
    results = ThreadPoolExecutor(args.workers).map(
        lambda pair: check(pair[0], pair[1]["completion"], args.seconds or 10), pairs(args)
    )
    return [result["passed"] for result in results]


def live_code_bench(args: argparse.Namespace) -> list[Any]:
    folder = Path(import_module("lcb_runner").__path__[0], "evaluation")
    leave_out("lcb_runner.evaluation", __path__=[str(folder)])
    harness = import_module("lcb_runner.evaluation.compute_code_generation_metrics")
    problems, codes = [], []
    for row, sample in pairs(args):
        cases = json.loads(row["public_test_cases"])
        data = {f"{side}s": [case[side] for case in cases] for side in ("input", "output")}
        data["fn_name"] = json.loads(row["metadata"]).get("func_name")
        problems.append({"input_output": json.dumps(data)})
        codes.append([sample["completion"]])
    seconds = int(args.seconds or 6)
    results, _ = harness.evaluate_generations(problems, codes, False, args.workers, seconds)
    return [all(test > 0 for test in results[at][0]) for at in range(len(codes))]


def run_apps(pair: tuple[Row, Row], results: Any) -> None:
    def from_string(name: str, _: str, code: str) -> types.ModuleType:
        module = types.ModuleType(name)
        exec(code, vars(module))  # noqa: S102
        return module

    # `pyext` does not install on a current Python.
    leave_out("pyext", RuntimeModule=types.SimpleNamespace(from_string=from_string))
    problem = {"input_output": json.loads(pair[0]["input_output"])}
    tests = import_module("testing_util").run_test(problem, test=pair[1]["completion"])
    results.value = all(test > 0 for test in tests)


def apps_passes(pair: tuple[Row, Row]) -> bool:
    result = multiprocessing.Value("b", 0)
    process = multiprocessing.Process(target=run_apps, args=(pair, result))
    process.start()
    process.join(60)
    process.kill()
    return bool(result.value)


def apps(args: argparse.Namespace) -> list[Any]:
    import_module("numpy")
    return list(ProcessPoolExecutor(args.workers).map(apps_passes, pairs(args)))


HARNESSES = {
    it.__name__: it for it in (human_eval, eval_plus, mbpp, leet_code, live_code_bench, apps)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harness", choices=HARNESSES)
    parser.add_argument("problems", type=Path, help="JSONL, each row with a task_id")
    parser.add_argument("samples", type=Path, help="JSONL, with at least one for each problem")
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--cache", type=Path, help="keeps EvalPlus's answers between runs")
    parser.add_argument("--seconds", type=float, help="in place of the limit; not for apps")
    args = parser.parse_args()
    output = os.dup(1)
    os.dup2(2, 1)
    with tempfile.TemporaryDirectory() as folder:
        args.cache = args.cache or Path(folder)
        passed = HARNESSES[args.harness](args)
    with open(output, "w") as file:
        json.dump(passed, file)
    for child in multiprocessing.active_children():
        child.kill()
    # EvalPlus leaves a thread asleep for up to 20 s, which is no part of its work.
    os._exit(0)


if __name__ == "__main__":
    main()
