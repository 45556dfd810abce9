#!/usr/bin/env python3
"""Takes the empty stretch when every value is negative."""

input()
best = ending_here = 0
for value in map(int, input().split()):
    ending_here = max(ending_here + value, 0)
    best = max(best, ending_here)
print(best)
