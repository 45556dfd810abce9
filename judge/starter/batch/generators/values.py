#!/usr/bin/env python3
"""Prints a test. Usage: values.py SEED N LOW HIGH"""

import random
import sys

seed, n, low, high = map(int, sys.argv[1:])
rng = random.Random(seed)
print(n)
print(*(rng.randint(low, high) for _ in range(n)))
