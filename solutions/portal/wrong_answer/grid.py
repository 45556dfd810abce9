# Mistake: keeps the cells on a grid, where paths that meet share a cell.
import sys

STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def main() -> None:
    numbers = map(int, sys.stdin.buffer.read().split())
    values = {(0, 0): 0}
    here = (0, 0)
    output: list[str] = []
    for _ in range(next(numbers)):
        kind = next(numbers)
        if kind <= 2:
            step_x, step_y = STEPS[next(numbers)]
            there = (here[0] + step_x, here[1] + step_y)
            value = next(numbers) if kind == 1 else 0
            if kind == 1 and there not in values:
                values[there] = value
            elif kind == 2 and there in values:
                here = there
            else:
                output.append("Invalid\n")
        elif kind == 3:
            values[here] = next(numbers)
        else:
            output.append(f"{values[here]}\n")
    sys.stdout.write("".join(output))


main()
