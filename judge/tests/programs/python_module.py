"""Uses the `judge` module as a training loop would: on a child, or on the server at a URL."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import judge

binary, url = sys.argv[1:3]
cases = json.loads(Path("cases.json").read_text())
pairs = [(row, code) for row, code, _ in cases]
verdicts = [verdict for *_, verdict in cases]
COUNT = {"fn_name": "f", "inputs": [[1], [2], [float("inf")]], "outputs": [1, 0, float("inf")]}


def refused(words, call, *arguments):
    try:
        call(*arguments)
    except judge.JudgeError as error:
        assert words in str(error), error
    else:
        raise AssertionError(words)


for j in [judge.Judge(binary=binary, flags=["--time-limit=30"]), judge.Judge(url, token="secret")]:
    with j:
        assert [it.verdict for it in j.map(iter(pairs))] == verdicts, j.map(pairs)
        results = ThreadPoolExecutor(4).map(lambda pair, j=j: j.run(*pair), pairs[:8])
        assert [it.passed for it in results] == [it == "AC" for it in verdicts[:8]]
        result = j.run(COUNT, "def f(n): return n")
        assert (result.tests_passed, result.tests_total) == (2, 3), result
        assert result.message == "2: expected `0`, but it returned `2`", result
        assert j.run(COUNT, "Here:\n```py\ndef f(n): return n\n```", extract=True) == result
        assert j.run(COUNT, "def f(n): return n", fail_fast=True).tests_passed == 1
        assert [j.run(COUNT, code).verdict for code in [None, "'\ud800'"]] == ["RTE", "CE"]
        refused("MultiPL-E", j.run, {"tests": "", "stop_tokens": []}, "")
        refused("call Python 3", lambda j=j: j.run(COUNT, "", language="shell"))
    refused("", j.run, *pairs[0])

with judge.Judge(url, token="secret") as j:
    assert j.run("add", "    return a + b").passed
    assert j.run("add", "    return 0").message == "check: wrong answer (details are hidden)"
with judge.Judge(url, token="wrong") as j:
    refused("token", j.run, *pairs[0])
refused("did not start", lambda: judge.Judge(binary=binary, flags=["--no-such-flag"]))

# The child ends with a parent that has no time to close it.
ABRUPT = f"import judge, os; j = judge.Judge(binary={binary!r}); print(j._door.inbox.process.pid, flush=True); os._exit(0)"
pid = int(subprocess.check_output([sys.executable, "-c", ABRUPT]))
for _ in range(1200):
    try:
        if not os.readlink(f"/proc/{pid}/exe"):
            break
    except OSError:
        break
    time.sleep(0.05)
else:
    raise AssertionError("the child lives on")
print("all passed")
