"""Calls a function of the file that the first argument names, and prints its value as JSON.

The input is the function's name on a line, and then the list of its arguments.
"""

import json
import os
import sys
from typing import Any

# What the data sets' own harnesses import for a solution, in their order.
IMPORTED = (
    "string re datetime collections heapq bisect copy math random statistics itertools "
    "functools operator io sys json builtins typing"
)


def plain(value: Any) -> object:
    """An array of NumPy's, or a number such as a `Decimal`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return int(value) if value == int(value) else float(value)


def main() -> None:
    name, arguments = sys.stdin.readline().strip(), sys.stdin.read()
    report = open(os.dup(1), "w")  # noqa: SIM115
    os.dup2(2, 1)
    sys.setrecursionlimit(50_000)
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    solution = sys.modules["solution"] = type(sys)("solution")
    space, modules = vars(solution), IMPORTED.split()
    stars = "".join(f"from {module} import *\n" for module in modules)
    exec(f"{stars}import {','.join(modules)}", space)  # noqa: S102
    imported = space.get(name)
    with open(sys.argv[1], "rb") as file:
        exec(compile(file.read(), sys.argv[1], "exec"), space)  # noqa: S102
    if hasattr(space.get("Solution"), name):
        function = getattr(space["Solution"](), name)
    elif space.get(name) is not imported:
        function = space[name]
    else:
        raise NameError(f"the solution does not define {name}")
    value = function(*json.loads(arguments))
    try:
        report.write(json.dumps(value, default=plain))
    except (TypeError, ValueError, OverflowError):
        report.write(f"a {type(value).__name__}, which is not JSON")
    report.close()


main()
