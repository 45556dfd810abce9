"""Turns Python values into JSON and back, so that nothing of the sender's behaviour comes along.

A scalar is itself. Any other value is a list: `[TAG, *PARTS]` if it is immutable, and `[NUMBER]`
if it is mutable. Mutable values lie beside the message as flat nodes, `[NUMBER, TAG, SHELL,
CONTENTS]`, so a cycle or a long linked list needs no recursion. Both sides remember them by their
numbers, and a later message carries only those that have changed.
"""

from __future__ import annotations

import enum

from . import kinds
from .changes import Shared, Watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

VERBATIM = frozenset([type(None), bool, float, str])
# Larger integers go in hexadecimal, since decimal takes quadratic time.
LARGE_INTEGER = 1 << 256
# A look at one more value costs about as much as at so many more items.
NODE_WEIGHT = 10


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
        self.watch = Watch()
        # The values that the message under way must carry.
        self.pending: list[Shared] = []
        # How many items have crossed in shared values, and how many of them this side has sent.
        self.weight = self.own_weight = 0

    def share_classes(self, classes: dict[str, type]) -> None:
        """Instances of these cross by their fields. The other side has classes of the same names."""
        self.classes = classes
        self.ways.clear()

    def forget(self) -> None:
        if self.watch.by_number:
            self.watch = Watch()
            self.weight = self.own_weight = 0

    def write(self, values: Any, suspects: list[Shared] | None) -> tuple[list[Any], list[Any]]:
        """The values, and the nodes that are new or changed. Only `suspects` can have changed."""
        watch = self.watch
        known = len(watch.by_number)
        if suspects is None:
            self.pending = watch.changed() if known else []
        else:
            self.pending = [it for it in suspects if it.has_changed()]
        try:
            written = [self.write_one(value) for value in values]
            return written, self.write_nodes() if self.pending else []
        except BaseException:
            # The other side will never hear of these.
            watch.keep_first(known)
            raise

    def write_nodes(self) -> list[Any]:
        nodes, contents = [], []
        for shared in self.pending:
            items = kinds.contents(shared.tag, shared.value)
            shell = self.write_all(self.shell_of(shared)) if shared.held is None else []
            nodes.append([shared.number, shared.tag, shell, self.write_all(items)])
            contents.append(items)
        for shared, items in zip(self.pending, contents):
            shared.agree(items)
        weight = sum(map(len, contents)) + NODE_WEIGHT * len(nodes)
        self.weight += weight
        self.own_weight += weight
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
            if (base.__module__, base.__name__) in kinds.BY_NAME:
                return "immutable", kinds.BY_NAME[base.__module__, base.__name__]
        if self.class_name(kind) is not None and not issubclass(kind, BaseException):
            return "mutable", "instance"
        return "other", None

    def class_name(self, kind: type) -> str | None:
        return next((it.__name__ for it in kind.__mro__ if it.__name__ in self.classes), None)

    def number_of(self, tag: str, value: Any) -> int:
        shared = self.watch.by_id.get(id(value))
        if shared is None:
            shared = Shared(self.sign * (len(self.watch.by_number) + 1), tag, value)
            self.watch.add(shared)
            self.pending.append(shared)
        return shared.number

    def shell_of(self, shared: Shared) -> list[Any]:
        """What the other side needs to make the value, before it fills it."""
        value = shared.value
        if shared.tag == "instance":
            return [self.class_name(type(value))]
        if shared.tag == "deque":
            return [(), value.maxlen]
        if shared.tag == "defaultdict":
            return [value.default_factory]
        if shared.tag == "array":
            return [value.typecode]
        return kinds.array_parts(value) if shared.tag == "ndarray" else []

    def read(self, values: list[Any], nodes: list[Any]) -> list[Any]:
        """Raises whatever comes of a message that `write` could not have made."""
        by_number = self.watch.by_number
        for number, tag, shell, _ in nodes:
            if number not in by_number:
                if number * self.sign >= 0:
                    raise ValueError("a value has the other side's number")
                self.watch.add(Shared(number, tag, self.empty(tag, self.read_all(shell))))
        # Instances go first, since a set or a dictionary may hash them by their fields.
        if self.classes:
            nodes.sort(key=lambda node: node[1] != "instance")
        for number, _, _, written in nodes:
            shared = by_number[number]
            items = self.read_all(written)
            if shared.tag == "instance" and self.sign > 0:
                items = kinds.without_methods(type(shared.value), items)
            kinds.fill(shared.tag, shared.value, items)
            is_list = shared.tag == "list"
            shared.agree(items if is_list else kinds.contents(shared.tag, shared.value))
            self.weight += len(items) + NODE_WEIGHT
        return self.read_all(values)

    def empty(self, tag: str, shell: list[Any]) -> Any:
        if tag == "instance":
            return object.__new__(self.classes[shell[0]])
        if tag == "ndarray":
            return kinds.array_of(*shell)
        return kinds.MUTABLE_BY_TAG[tag](*(shell if tag in kinds.WITH_SHELL else []))

    def read_all(self, items: list[Any]) -> list[Any]:
        if type(items) is not list:
            raise TypeError("a list was expected")
        if list not in map(type, items):
            return items
        return [self.read_one(item) if type(item) is list else item for item in items]

    def read_one(self, written: list[Any]) -> Any:
        tag = written[0]
        if type(tag) is int:
            return self.watch.by_number[tag].value
        parts = self.read_all(written[1:])
        if tag in kinds.BUILDERS:
            return kinds.BUILDERS[tag](*parts)
        if tag == "class":
            return self.classes[parts[0]]
        if tag == "member":
            return vars(self.classes[parts[0]])["_member_map_"][parts[1]]
        return self.read_other(tag, parts)
