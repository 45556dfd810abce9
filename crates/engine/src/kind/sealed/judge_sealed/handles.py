"""Stand-ins for objects that stay on the other side, and what may be done through them."""

from __future__ import annotations

import operator
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .link import Link

# None of these is given anything with which the test compares.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "iter": iter,
    "next": next,
    "reversed": reversed,
    "len": len,
    "bool": bool,
    "hash": hash,
    "str": str,
    "repr": repr,
    "int": int,
    "float": float,
    "index": operator.index,
    "neg": operator.neg,
    "abs": abs,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "delitem": operator.delitem,
    "enter": lambda it: it.__enter__(),
    "exit": lambda it, *_: it.__exit__(None, None, None),
}
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
ARITHMETIC = ["add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"]
ARITHMETIC += ["and", "or", "xor", "lshift", "rshift"]
# What `isinstance` takes a handle for. None of them is data.
LOOKS = {
    kind.__name__: kind
    for kind in [types.GeneratorType, types.FunctionType, map, filter, zip, enumerate]
}


class Handle:
    """Its attributes, calls and iteration run on the side that has the object."""

    __slots__ = ("__weakref__", "_judge_kind", "_judge_link", "_judge_number")
    _judge_kind: str
    _judge_link: Link
    _judge_number: int

    def __init__(self, link: Link, number: int, kind: str) -> None:
        object.__setattr__(self, "_judge_link", link)
        object.__setattr__(self, "_judge_number", number)
        object.__setattr__(self, "_judge_kind", kind)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return LOOKS.get(self._judge_kind, Handle)

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return self._judge_link.call(self, arguments, named)

    def __getattr__(self, name: str) -> Any:
        # Libraries ask for names such as `__array_ufunc__`, and then hand over the other operand.
        if name.startswith(("__", "_judge_")) and name not in ("__name__", "__doc__"):
            raise AttributeError(name)
        return self._judge_link.request("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._judge_link.request("setattr", self, name, value)

    def __contains__(self, item: Any) -> bool:
        if may_meet(self, item):
            return bool(self._judge_link.request("contains", self, item))
        return any(own is item or own == item for own in iter(self))

    def __instancecheck__(self, instance: Any) -> bool:
        return type(instance) is Handle and bool(
            self._judge_link.request("instancecheck", self, instance)
        )


def may_meet(handle: Handle, other: Any) -> bool:
    """A submission's object never meets a plain value, which may be the one that is expected."""
    return type(other) is Handle or not handle._judge_link.is_tester


def forwarded(name: str) -> Callable[..., Any]:
    return lambda handle, *operands: handle._judge_link.request(name, handle, *operands)


def forwarded_if_it_may_meet(name: str) -> Callable[[Handle, Any], Any]:
    def method(handle: Handle, other: Any) -> Any:
        if not may_meet(handle, other):
            return NotImplemented
        return handle._judge_link.request(name, handle, other)

    return method


def reflected(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda own, other: function(other, own)


def add_operators() -> None:
    for name in OPERATIONS:
        setattr(Handle, f"__{name}__", forwarded(name))
    binary = {name: getattr(operator, f"__{name}__") for name in COMPARISONS + ARITHMETIC}
    binary.update({f"r{name}": reflected(binary[name]) for name in ARITHMETIC})
    for name in binary:
        setattr(Handle, f"__{name}__", forwarded_if_it_may_meet(name))
    OPERATIONS.update(binary, contains=operator.contains, instancecheck=reflected(isinstance))


add_operators()
