# Mistake: takes the logarithm of N - 1 for the first jump, which fails for N = 1.
import math


def ask(left: int, right: int) -> int:
    print(0, left, right, flush=True)
    return int(input())


def main() -> None:
    n = int(input())
    before = 0
    for bit in range(int(math.log2(n - 1)), 0, -1):
        longer = before + (1 << bit)
        if longer < n and ask(1, longer) == 0:
            before = longer
    position = before + 1
    print(1, ask(position, position), position, flush=True)


main()
