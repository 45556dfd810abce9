# A wavelet tree with 64 children a node, over ranks that are made distinct. One
# big integer holds all 64 counters of a prefix, so a few big-integer operations
# search them together. Nodes are solved one at a time, which keeps them in cache.
from __future__ import annotations

import gc
import sys
from typing import TYPE_CHECKING

FAN_OUT = 64
REMOVE = -1

if TYPE_CHECKING:  # PyPy 3.9 cannot evaluate the union
    # A rank to append, REMOVE, or a query: (start, end, K - 1, index of the answer)
    # for the positions start to end - 1, counted from 0.
    Event = int | tuple[int, int, int, int]


def split(events: list[Event], child_size: int) -> list[list[Event]]:
    """Hands each event to its child, in terms of that child's ranks and positions."""
    width = (FAN_OUT * child_size).bit_length() + 1  # a count and a guard bit
    lane, two_lanes = (1 << width) - 1, (1 << 2 * width) - 1
    ones = sum(1 << width * j for j in range(FAN_OUT + 1))
    guards = ones << width - 1
    # Lane j of a prefix counts its values in the children below j.
    steps = [ones >> width * j << width * j for j in range(1, FAN_OUT + 1)]
    prefixes = [0]
    children: list[list[Event]] = [[] for _ in range(FAN_OUT)]
    appended_to: list[int] = []
    for event in events:
        if isinstance(event, tuple):
            start, end, skip, index = event
            before, through = prefixes[start], prefixes[end]
            # A lane keeps its guard bit if it counts at most `skip` values.
            kept = (guards + skip * ones + before - through) & guards
            shift = kept.bit_length() - width
            before = before >> shift & two_lanes
            through = through >> shift & two_lanes
            start, end = before & lane, through & lane
            children[shift // width].append(
                (
                    (before >> width) - start,
                    (through >> width) - end,
                    skip - end + start,
                    index,
                )
            )
        elif event == REMOVE:
            prefixes.pop()
            children[appended_to.pop()].append(REMOVE)
        else:
            child = event // child_size
            prefixes.append(prefixes[-1] + steps[child])
            appended_to.append(child)
            children[child].append(event % child_size)
    return children


def solve_leaf(events: list[Event], values: list[int], answers: list[int]) -> None:
    ranks: list[int] = []
    for event in events:
        if isinstance(event, tuple):
            start, end, skip, index = event
            answers[index] = values[sorted(ranks[start:end])[skip]]
        elif event == REMOVE:
            ranks.pop()
        else:
            ranks.append(event)


def main() -> None:
    gc.disable()  # there are no cycles, only many tuples to scan
    lines = sys.stdin.buffer.read().splitlines()
    values = list(map(int, lines[1].split()))
    start_length = len(values)
    values += [int(line[2:]) for line in lines[3:] if line.startswith(b"1")]
    by_rank = sorted(range(len(values)), key=values.__getitem__, reverse=True)
    ranks = [0] * len(values)
    for rank, index in enumerate(by_rank):
        ranks[index] = rank
    values = [values[index] for index in by_rank]

    events: list[Event] = list(ranks[:start_length])
    appended = iter(ranks[start_length:])
    queries = 0
    for line in lines[3:]:
        if line.startswith(b"3"):
            _, left, right, k = line.split()
            events.append((int(left) - 1, int(right), int(k) - 1, queries))
            queries += 1
        else:
            events.append(REMOVE if line == b"2" else next(appended))

    answers = [0] * queries
    leaf_size = len(values) // FAN_OUT**2 + 1
    first = 0
    for branch in split(events, FAN_OUT * leaf_size):
        for leaf in split(branch, leaf_size):
            solve_leaf(leaf, values[first : first + leaf_size], answers)
            first += leaf_size
    sys.stdout.write("".join([f"{answer}\n" for answer in answers]))


main()
