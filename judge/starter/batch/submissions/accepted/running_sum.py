#!/usr/bin/env python3
"""Keeps the best stretch that ends at each value."""

input()
values = [int(token) for token in input().split()]
best = ending_here = values[0]
for value in values[1:]:
    ending_here = max(ending_here + value, value)
    best = max(best, ending_here)
print(best)
