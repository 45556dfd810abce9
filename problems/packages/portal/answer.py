"""Checks that the answer on stdin has Invalid or a value wherever the test prints."""

import re
import sys
from pathlib import Path

VALUE = re.compile(rb"(?:0|[1-9][0-9]{0,8}|1000000000)\n")
INVALID = re.compile(rb"Invalid\n")

expected = []
links: dict[tuple[int, int], int] = {}
here = 0
for number, line in enumerate(Path(sys.argv[1]).read_text().splitlines()[1:], 1):
    kind, *arguments = map(int, line.split())
    if kind == 1 and (here, arguments[0]) not in links:
        links[here, arguments[0]] = number
        links[number, arguments[0] ^ 2] = here
    elif kind == 2 and (here, arguments[0]) in links:
        here = links[here, arguments[0]]
    elif kind != 3:
        expected.append(VALUE if kind == 4 else INVALID)

lines = sys.stdin.buffer.readlines()
is_valid = len(lines) == len(expected) and all(map(re.fullmatch, expected, lines))
sys.exit(42 if is_valid else 43)
