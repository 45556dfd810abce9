"""Turns Python values into JSON and back, so that nothing of the sender's behaviour comes along.

A scalar is itself. Any other value is a list: `[TAG, *PARTS]` if it is immutable, and `[NUMBER]`
if it is mutable. Mutable values lie beside the message as flat nodes, `[NUMBER, TAG, SHELL,
CONTENTS]`, so a cycle or a long linked list needs no recursion. Both sides remember them by their
numbers, and a later message carries only those that have changed.
"""

from __future__ import annotations

import collections
import enum
import itertools
import operator

from . import kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

VERBATIM = frozenset([type(None), bool, float, str])
# Larger integers go in hexadecimal, since decimal takes quadratic time.
LARGE_INTEGER = 1 << 256
# Longer lists of scalars are compared by equality, which is ten times as fast as by identity.
LONG_LIST = 100_000
# Up to this weight, every message looks at each item of each shared value.
LIGHT = 2000
# Above it, so many answers do. All other messages compare the values with copies, which is quicker.
MAX_FULL_LOOKS = 100
COMPARABLE = (list, dict, set, bytearray, collections.deque, collections.defaultdict)


class Shared:
    """A mutable value that both sides have, and what it held when they last agreed."""

    __slots__ = ("held", "is_flat", "tag", "value")

    def __init__(self, tag: str, value: Any) -> None:
        self.tag = tag
        self.value = value
        self.held: list[Any] | None = None
        self.is_flat = False

    def changed_contents(self) -> list[Any] | None:
        held = self.held
        if held is None:
            return kinds.contents(self.tag, self.value)
        now = self.value if type(self.value) is list else kinds.contents(self.tag, self.value)
        if len(now) != len(held):
            return list(now)
        if self.tag in ("bytearray", "ndarray") or (self.is_flat and len(held) > LONG_LIST):
            return None if now == held else list(now)
        return None if all(map(operator.is_, now, held)) else list(now)


def is_flat(items: Any) -> bool:
    """Whether JSON can take the items as they are."""
    types = set(map(type, items))
    if int not in types:
        return types <= VERBATIM
    return len(types) == 1 and -LARGE_INTEGER < min(items) and max(items) < LARGE_INTEGER


class Codec:
    """One side's memory of the values that have crossed."""

    def __init__(
        self,
        sign: int,
        write_other: Callable[[Any], list[Any]],
        read_other: Callable[[str, list[Any]], Any],
    ) -> None:
        """`sign` is that of the numbers which this side gives. The functions are for handles."""
        self.sign = sign
        self.write_other = write_other
        self.read_other = read_other
        self.classes: dict[str, type] = {}
        self.ways: dict[type, tuple[str, Any]] = {}
        self.shared: dict[int, Shared] = {}
        self.numbers: dict[int, int] = {}
        # How many items have crossed in shared values, as a measure of a look at them all.
        self.weight = 0
        self.full_looks = 0
        # By their numbers: containers, their copies, and the values that have no fresh copy.
        self.watched: dict[int, Any] = {}
        self.copies: dict[int, Any] = {}
        self.unwatched: set[int] = set()
        self.is_comparing = False
        self.reached: set[int] = set()
        self.pending: list[int] = []

    def share_classes(self, classes: dict[str, type]) -> None:
        """Instances of these cross by their fields. The other side has classes of the same names."""
        self.classes = classes
        self.ways.clear()

    def forget(self) -> None:
        self.shared = {}
        self.numbers = {}
        self.weight = self.full_looks = 0
        self.watched, self.copies, self.unwatched = {}, {}, set()

    def maybe_changed(self) -> list[int]:
        """Leaves out the values that equal what they were when both sides last agreed."""
        for number in list(self.unwatched):
            shared = self.shared[number]
            container = shared.value
            if shared.tag == "instance" and not hasattr(type(container), "__slots__"):
                container = vars(container)
            if type(container) in COMPARABLE and shared.changed_contents() is None:
                self.watched[number], self.copies[number] = container, container.copy()
                self.unwatched.remove(number)
        self.is_comparing = True
        try:
            differs = map(operator.ne, self.watched.values(), self.copies.values())
            self.unwatched.update(itertools.compress(self.watched, differs))
        except Exception:  # noqa: BLE001
            self.unwatched.update(self.watched)
        finally:
            self.is_comparing = False
        return list(self.unwatched)

    def write(self, values: Any, all_changes: bool) -> tuple[list[Any], list[Any]]:
        """The values, and all changed nodes. With `all_changes`, an equal item is a change too."""
        self.full_looks += all_changes
        all_changes = self.weight <= LIGHT or (all_changes and self.full_looks <= MAX_FULL_LOOKS)
        self.pending = list(self.shared) if all_changes else self.maybe_changed()
        self.reached = set(self.pending)
        known = len(self.shared)
        try:
            written = [self.write_one(value) for value in values]
            return written, self.write_nodes(all_changes) if self.pending else []
        except BaseException:
            # The other side will never hear of these.
            for number in list(self.shared)[known:]:
                del self.numbers[id(self.shared.pop(number).value)]
            raise

    def write_nodes(self, all_changes: bool) -> list[Any]:
        nodes: list[Any] = []
        agreed = []
        for number in self.pending:
            shared = self.shared[number]
            items = shared.changed_contents()
            if items is None:
                if not shared.is_flat and not all_changes:
                    self.write_all(shared.held)
                continue
            written = self.write_all(items)
            shell = self.write_all(self.shell_of(shared)) if shared.held is None else []
            nodes.append([number, shared.tag, shell, written])
            agreed.append((shared, items, written is items))
        for shared, items, flat in agreed:
            shared.held = items
            shared.is_flat = flat
            self.weight += len(items) + 10
        self.unwatched.update(node[0] for node in nodes)
        return nodes

    def write_all(self, items: Any) -> Any:
        if type(items) in (list, tuple) and is_flat(items):
            return items
        return [self.write_one(item) for item in items]

    def write_one(self, value: Any) -> Any:
        kind = type(value)
        if kind in VERBATIM:
            return value
        if kind is int:
            return value if -LARGE_INTEGER < value < LARGE_INTEGER else ["int", hex(value)]
        if kind not in self.ways:
            self.ways[kind] = self.way_of(kind)
        way, how = self.ways[kind]
        if way == "mutable" and (how != "ndarray" or kinds.is_plain_array(value)):
            return [self.number_of(how, value)]
        if way == "immutable":
            return [how[0], *self.write_all(how[1](value))]
        if way == "scalar":
            return self.write_one(how(value))
        if way == "numpy" and kinds.is_plain_array(value):
            return ["numpy", *self.write_all(kinds.array_parts(value))]
        if way == "type":
            name = value.__name__
            if kinds.DATA_TYPES.get(name) is value:
                return ["type", name]
            if self.classes.get(name) is value:
                return ["class", name]
        return self.write_other(value)

    def way_of(self, kind: type) -> tuple[str, Any]:
        if issubclass(kind, type):
            return "type", None
        if issubclass(kind, enum.Enum) and kind.__name__ in self.classes:
            return "immutable", ("member", lambda it: [kind.__name__, it.name])
        tag = kinds.numpy_tag(kind)
        if tag is not None:
            return ("mutable" if tag == "ndarray" else "numpy"), tag
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return "immutable", ("namedtuple", lambda it: [kind.__name__, it._fields, *it])
        for base in kind.__mro__:
            if base in kinds.SCALARS:
                return "scalar", kinds.SCALARS[base]
            if base in kinds.IMMUTABLE:
                return "immutable", kinds.IMMUTABLE[base]
            if base in kinds.MUTABLE:
                return "mutable", kinds.MUTABLE[base]
        if self.class_name(kind) is not None and not issubclass(kind, BaseException):
            return "mutable", "instance"
        return "other", None

    def class_name(self, kind: type) -> str | None:
        return next((it.__name__ for it in kind.__mro__ if it.__name__ in self.classes), None)

    def number_of(self, tag: str, value: Any) -> int:
        number = self.numbers.get(id(value))
        if number is None:
            number = self.sign * (len(self.shared) + 1)
            self.remember(number, Shared(tag, value))
        if number not in self.reached:
            self.reached.add(number)
            self.pending.append(number)
        return number

    def remember(self, number: int, shared: Shared) -> None:
        self.shared[number] = shared
        self.numbers[id(shared.value)] = number

    def shell_of(self, shared: Shared) -> list[Any]:
        """What the other side needs to make the value, before it fills it."""
        value = shared.value
        if shared.tag == "instance":
            return [self.class_name(type(value))]
        if shared.tag == "deque":
            return [(), value.maxlen]
        if shared.tag == "defaultdict":
            return [value.default_factory]
        return kinds.array_parts(value) if shared.tag == "ndarray" else []

    def read(self, values: list[Any], nodes: list[Any]) -> list[Any]:
        """Raises whatever comes of a message that `write` could not have made."""
        for number, tag, shell, _ in nodes:
            if number not in self.shared:
                if number * self.sign >= 0:
                    raise ValueError("a value has the other side's number")
                self.remember(number, Shared(tag, self.empty(tag, self.read_all(shell))))
        # Instances go first, since a set or a dictionary may hash them by their fields.
        if self.classes:
            nodes.sort(key=lambda node: node[1] != "instance")
        for number, _, _, written in nodes:
            shared = self.shared[number]
            items = self.read_all(written)
            if shared.tag == "instance" and self.sign > 0:
                items = kinds.without_methods(type(shared.value), items)
            self.unwatched.add(number)
            kinds.fill(shared.tag, shared.value, items)
            is_list = shared.tag == "list"
            shared.held = items if is_list else kinds.contents(shared.tag, shared.value)
            shared.is_flat = items is written
            self.weight += len(items) + 10
        return self.read_all(values)

    def empty(self, tag: str, shell: list[Any]) -> Any:
        if tag == "instance":
            return object.__new__(self.classes[shell[0]])
        if tag == "ndarray":
            return kinds.array_of(*shell)
        return kinds.MUTABLE_BY_TAG[tag](*(shell if tag in ("deque", "defaultdict") else []))

    def read_all(self, items: list[Any]) -> list[Any]:
        if type(items) is not list:
            raise TypeError("a list was expected")
        if list not in map(type, items):
            return items
        return [self.read_one(item) if type(item) is list else item for item in items]

    def read_one(self, written: list[Any]) -> Any:
        tag = written[0]
        if type(tag) is int:
            return self.shared[tag].value
        parts = self.read_all(written[1:])
        if tag in kinds.BUILDERS:
            return kinds.BUILDERS[tag](*parts)
        if tag == "class":
            return self.classes[parts[0]]
        if tag == "member":
            return vars(self.classes[parts[0]])["_member_map_"][parts[1]]
        return self.read_other(tag, parts)
