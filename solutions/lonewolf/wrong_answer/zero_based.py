# Mistake: counts the position in the answer from 0.
def ask(left: int, right: int) -> int:
    print(0, left, right, flush=True)
    return int(input())


def main() -> None:
    n = int(input())
    before = 0
    for bit in range(16, 0, -1):
        longer = before + (1 << bit)
        if longer < n and ask(1, longer) == 0:
            before = longer
    position = before + 1
    print(1, ask(position, position), before, flush=True)


main()
