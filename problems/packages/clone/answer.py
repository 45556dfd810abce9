"""Checks that the answer on stdin has one value a line for each query of the test."""

import re
import sys
from pathlib import Path

operations = Path(sys.argv[1]).read_bytes().splitlines()[3:]
queries = sum(operation.startswith(b"3") for operation in operations)
pattern = rb"(?:(?:[1-9][0-9]{0,8}|1000000000)\n){%d}" % queries
sys.exit(42 if re.fullmatch(pattern, sys.stdin.buffer.read()) else 43)
