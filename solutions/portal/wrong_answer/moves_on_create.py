# Mistake: steps onto each new cell.
import sys


def main() -> None:
    numbers = map(int, sys.stdin.buffer.read().split())
    values = [0]
    links: dict[int, int] = {}
    here = 0
    output: list[str] = []
    for _ in range(next(numbers)):
        kind = next(numbers)
        if kind == 1:
            direction, value = next(numbers), next(numbers)
            if 4 * here + direction in links:
                output.append("Invalid\n")
            else:
                links[4 * here + direction] = len(values)
                links[4 * len(values) + (direction ^ 2)] = here
                values.append(value)
                here = len(values) - 1
        elif kind == 2:
            portal = 4 * here + next(numbers)
            if portal in links:
                here = links[portal]
            else:
                output.append("Invalid\n")
        elif kind == 3:
            values[here] = next(numbers)
        else:
            output.append(f"{values[here]}\n")
    sys.stdout.write("".join(output))


main()
