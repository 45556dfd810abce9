#!/usr/bin/env python3
"""A second method, so that the answers do not rest on one program."""

from itertools import accumulate

input()
sums = list(accumulate(map(int, input().split()), initial=0))
least_before = accumulate(sums, min)
print(max(total - least for total, least in zip(sums[1:], least_before)))
