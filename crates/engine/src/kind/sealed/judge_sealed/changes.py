"""Finds the shared values that this side has changed since both sides last agreed on them.

Items are compared by identity, so `1.0` in the place of `1` is a change, and no item's code runs.
"""

from __future__ import annotations

import builtins
import gc
import itertools
import operator
import sys
import types

from . import kinds
from .handles import Handle
from .names import names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# So many values are compared as one, which leaves the work to C.
GROUP_SIZE = 64
# From this length on, it pays to compare two lists as blocks of memory.
LONG_LIST = 128
# A walk gives up after so many objects, since a look at all shared values is then quicker.
MAX_WALK = 200
LEAVES = frozenset([type(None), bool, int, float, complex, str, bytes, types.ModuleType])
# Through these, a function may reach values that it does not name.
REFLECTIVE = frozenset(["globals", "eval", "exec", "_getframe", "currentframe", "__globals__"])


def same_by_item(one: list[Any], other: list[Any]) -> bool:
    return all(map(operator.is_, one, other))


def comparison_of_long_lists() -> Callable[[list[Any], list[Any]], bool]:
    """In CPython a list is an array of addresses, and `memcmp` compares those fifty times as fast."""
    if sys.implementation.name != "cpython":
        return same_by_item
    try:
        import ctypes
    except ImportError:
        return same_by_item
    word, field = ctypes.sizeof(ctypes.c_void_p), ctypes.c_void_p.from_address
    # The array's address is the last field but one of `PyListObject`.
    offset = list.__basicsize__ - 2 * word
    # This library's calls hold the interpreter's lock, so no thread moves an array meanwhile.
    memcmp = ctypes.pythonapi["memcmp"]

    def same(one: list[Any], other: list[Any]) -> bool:
        size = ctypes.c_size_t(len(one) * word)
        return not memcmp(field(id(one) + offset), field(id(other) + offset), size)

    return same


same_long_lists = comparison_of_long_lists()


def same_items(one: list[Any], other: list[Any]) -> bool:
    if len(one) != len(other):
        return False
    return same_by_item(one, other) if len(one) < LONG_LIST else same_long_lists(one, other)


class Shared:
    """A mutable value that both sides have, and what it held when they last agreed."""

    __slots__ = ("group", "held", "number", "tag", "value")

    def __init__(self, number: int, tag: str, value: Any) -> None:
        self.number = number
        self.tag = tag
        self.value = value
        self.held: list[Any] | None = None
        self.group: Group | None = None

    def has_changed(self) -> bool:
        if self.held is None:
            return True
        now = self.value if type(self.value) is list else kinds.contents(self.tag, self.value)
        return now != self.held if self.tag in kinds.BUFFERS else not same_items(now, self.held)

    def agree(self, items: list[Any]) -> None:
        self.held = items
        if self.group is not None:
            self.group.items = None

    def views(self) -> list[Any] | None:
        """Collections that always show what it holds. `None` if it is best compared by itself."""
        value = self.value
        if self.tag == "instance":
            if hasattr(type(value), "__slots__"):
                return None
            value = vars(value)
        if isinstance(value, dict):
            return [value, value.values()]
        is_alone = self.tag in kinds.BUFFERS or self.tag in kinds.MAPPINGS
        return None if is_alone or len(value) >= LONG_LIST else [value]


class Group:
    """Some shared values, with one copy of the items of them all."""

    def __init__(self) -> None:
        self.members: list[Shared] = []
        self.alone: list[Shared] = []
        self.views: list[Any] = []
        self.lengths: list[int] = []
        # `None` until all the members have been found unchanged.
        self.items: list[Any] | None = None

    def changed(self) -> list[Shared]:
        if (
            self.items is not None
            and list(map(len, self.views)) == self.lengths
            and same_items(list(itertools.chain.from_iterable(self.views)), self.items)
        ):
            return [it for it in self.alone if it.has_changed()]
        self.items = None
        changed = [it for it in self.members if it.has_changed()]
        if not changed:
            self.copy_items()
        return changed

    def copy_items(self) -> None:
        self.alone, self.views = [], []
        for member in self.members:
            views = member.views()
            if views is None:
                self.alone.append(member)
            else:
                self.views += views
        self.lengths = list(map(len, self.views))
        self.items = list(itertools.chain.from_iterable(self.views))


class Watch:
    """All the shared values of one side."""

    def __init__(self) -> None:
        self.by_number: dict[int, Shared] = {}
        self.by_id: dict[int, Shared] = {}
        self.groups: list[Group] = []
        self.grouped = 0
        self.looks = 0

    def add(self, shared: Shared) -> None:
        self.by_number[shared.number] = self.by_id[id(shared.value)] = shared

    def keep_first(self, count: int) -> None:
        while len(self.by_number) > count:
            del self.by_id[id(self.by_number.popitem()[1].value)]

    def changed(self) -> list[Shared]:
        self.looks += 1
        # Most values are forgotten after one call, before a group would pay.
        if self.looks <= 2 or len(self.by_number) < 8:
            return [it for it in self.by_number.values() if it.has_changed()]
        if self.grouped < len(self.by_number):
            self.group_the_rest()
        return [it for group in self.groups for it in group.changed()]

    def group_the_rest(self) -> None:
        for shared in itertools.islice(self.by_number.values(), self.grouped, None):
            if self.grouped % GROUP_SIZE == 0:
                self.groups.append(Group())
            shared.group = self.groups[-1]
            shared.group.members.append(shared)
            shared.group.items = None
            self.grouped += 1

    def within_reach(self, roots: Any, classes: dict[str, type]) -> list[Shared] | None:
        """The shared values that code can get at from `roots`, or `None` if that may be any.

        It includes those that have been taken out of one since the sides last agreed.
        """
        found, seen, queue = [], set(), list(roots)
        for value in queue:
            kind = type(value)
            if kind in LEAVES or id(value) in seen:
                continue
            seen.add(id(value))
            shared = self.by_id.get(id(value))
            if shared is not None:
                found.append(shared)
            if kind is Handle or (kind in kinds.MUTABLE and len(value) > MAX_WALK):
                return None
            if shared is not None:
                queue += kinds.contents(shared.tag, value) + (shared.held or [])
            elif kind is types.FunctionType:
                names = names_in(value.__code__)
                if names & REFLECTIVE:
                    return None
                queue += [value.__globals__.get(name) for name in names]
                queue += [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
            elif not (kind is type and is_known_class(value, classes)):
                queue += gc.get_referents(value)
            if len(queue) > MAX_WALK:
                return None
        return found


def is_known_class(kind: type, classes: dict[str, type]) -> bool:
    """Whether it is built in or the prompt's, and so knows nothing of a test's values."""
    name = kind.__name__
    is_built_in = vars(builtins).get(name) is kind or kind.__module__ in ("operator", "functools")
    return is_built_in or classes.get(name) is kind
