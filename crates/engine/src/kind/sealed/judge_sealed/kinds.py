"""The fixed list of types that cross by value: how each is taken apart and built again."""

from __future__ import annotations

import array
import builtins
import collections
import datetime
import decimal
import fractions
import itertools
import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Parts = Callable[[Any], Any]


def pairs(mapping: Any) -> list[Any]:
    return list(itertools.chain.from_iterable(mapping.items()))


def unpaired(items: Any) -> Any:
    return zip(items[::2], items[1::2])


def named_tuple(name: str, fields: Any, *items: Any) -> Any:
    if (name, fields) not in NAMED_TUPLES:
        NAMED_TUPLES[name, fields] = collections.namedtuple(name, fields, rename=True)
    return NAMED_TUPLES[name, fields](*items)


def array_of(dtype: str, shape: Any, data: bytes) -> Any:
    """The array is no larger than its data, and NumPy makes no objects of bytes."""
    return __import__("numpy").frombuffer(data, str(dtype)).reshape(shape).copy()


def array_parts(value: Any) -> list[Any]:
    return [value.dtype.str, value.shape, value.tobytes()]


def is_plain_array(value: Any) -> bool:
    return bool(value.dtype.kind in "biufcSUmM" and value.dtype.itemsize)


NAMED_TUPLES: dict[Any, Any] = {}
DATA_TYPES = {
    kind.__name__: kind
    for kind in [bool, int, float, complex, str, bytes, list, tuple, dict, set, frozenset]
    + [bytearray, range, object, type(None)]
}

# Subclasses of these arrive as what the base class holds.
SCALARS: dict[type, Parts] = {
    int: int.__index__,
    float: float.__float__,
    str: str.__str__,
    collections.UserString: str,
}

# By type: its tag, its parts, and what builds it of them.
IMMUTABLE: dict[type, tuple[str, Parts, Callable[..., Any]]] = {
    tuple: ("tuple", lambda it: it, lambda *items: items),
    frozenset: ("frozenset", list, lambda *items: frozenset(items)),
    bytes: ("bytes", lambda it: [bytes.hex(it)], bytes.fromhex),
    complex: ("complex", lambda it: [it.real, it.imag], complex),
    range: ("range", lambda it: [it.start, it.stop, it.step], range),
    slice: ("slice", lambda it: [it.start, it.stop, it.step], slice),
    type(...): ("ellipsis", lambda _: [], lambda: ...),
    type({}.keys()): ("keys", list, lambda *keys: dict.fromkeys(keys).keys()),
    type({}.values()): ("values", list, lambda *values: dict(enumerate(values)).values()),
    type({}.items()): ("items", list, lambda *items: dict(items).items()),
    types.MappingProxyType: (
        "mappingproxy",
        pairs,
        lambda *items: types.MappingProxyType(dict(unpaired(items))),
    ),
    decimal.Decimal: ("decimal", lambda it: [decimal.Decimal.__str__(it)], decimal.Decimal),
    fractions.Fraction: ("fraction", lambda it: it.as_integer_ratio(), fractions.Fraction),
    datetime.datetime: ("datetime", lambda it: [it.isoformat()], datetime.datetime.fromisoformat),
    datetime.date: ("date", lambda it: [it.isoformat()], datetime.date.fromisoformat),
    datetime.time: ("time", lambda it: [it.isoformat()], datetime.time.fromisoformat),
    datetime.timedelta: (
        "timedelta",
        lambda it: [it.days, it.seconds, it.microseconds],
        datetime.timedelta,
    ),
}
# The same by module and name, for the types whose modules take long to import.
BY_NAME: dict[tuple[str, str], tuple[str, Parts]] = {
    (module, name): (tag, lambda it: [str(it)])
    for module in ["pathlib", "pathlib._local"]
    for name, tag in [("PosixPath", "path"), ("PurePosixPath", "purepath")]
}
BY_NAME["uuid", "UUID"] = ("uuid", lambda it: [it.hex])
BUILDERS: dict[str, Callable[..., Any]] = {tag: build for tag, _, build in IMMUTABLE.values()}
BUILDERS.update(
    int=lambda digits: int(digits, 16),
    namedtuple=named_tuple,
    type=DATA_TYPES.__getitem__,
    path=lambda text: __import__("pathlib").Path(text),
    purepath=lambda text: __import__("pathlib").PurePosixPath(text),
    uuid=lambda digits: __import__("uuid").UUID(digits),
    numpy=lambda *parts: array_of(*parts)[()],
)

MUTABLE: dict[type, str] = {
    list: "list",
    dict: "dict",
    set: "set",
    bytearray: "bytearray",
    collections.deque: "deque",
    collections.Counter: "Counter",
    collections.OrderedDict: "OrderedDict",
    collections.defaultdict: "defaultdict",
    collections.UserList: "UserList",
    collections.UserDict: "UserDict",
    collections.ChainMap: "ChainMap",
    array.array: "array",
}
MUTABLE_BY_TAG = {tag: kind for kind, tag in MUTABLE.items()}
MAPPINGS = {"dict", "Counter", "OrderedDict", "defaultdict", "UserDict", "ChainMap"}
# These hold bytes, and no objects.
BUFFERS = {"bytearray", "array", "ndarray"}
# These are made with arguments.
WITH_SHELL = {"deque", "defaultdict", "array"}


def numpy_tag(kind: type) -> str | None:
    numpy = sys.modules.get("numpy")
    if numpy is None or not issubclass(kind, (numpy.ndarray, numpy.generic)):
        return None
    return "ndarray" if issubclass(kind, numpy.ndarray) else "numpy"


def slots_of(kind: type) -> list[str]:
    members = (item for base in kind.__mro__ for item in vars(base).items())
    return [name for name, member in members if type(member).__name__ == "member_descriptor"]


def contents(tag: str, value: Any) -> list[Any]:
    """What a mutable value holds, one level deep."""
    if tag == "list":
        return list(value)
    if tag in MAPPINGS:
        return pairs(value)
    if tag == "instance":
        fields = dict(getattr(value, "__dict__", ()))
        if hasattr(type(value), "__slots__"):
            names = slots_of(type(value))
            fields.update((name, getattr(value, name)) for name in names if hasattr(value, name))
        return pairs(fields)
    if tag == "bytearray":
        return [bytes(value)]
    return [value.tobytes()] if tag in BUFFERS else list(value)


def fill(tag: str, value: Any, items: list[Any]) -> None:
    """Makes a mutable value hold what `contents` gave on the other side."""
    if tag == "list":
        value[:] = items
    elif tag == "instance":
        getattr(value, "__dict__", {}).clear()
        for name, item in unpaired(items):
            if not (name.startswith("__") and name.endswith("__")):
                object.__setattr__(value, name, item)
    elif tag in MAPPINGS:
        value.clear()
        for key, item in unpaired(items):
            value[key] = item
    elif tag == "set":
        value.clear()
        value.update(items)
    elif tag in ("deque", "UserList"):
        value.clear()
        value.extend(items)
    elif tag == "bytearray":
        value[:] = items[0]
    elif tag == "array":
        value[:] = array.array(value.typecode, items[0])
    else:
        value[...] = array_of(value.dtype.str, value.shape, items[0])


def without_methods(kind: type, items: list[Any]) -> list[Any]:
    """An instance's fields, but for those that would hide a method of its class."""
    fields = getattr(kind, "__dataclass_fields__", ())
    kept = []
    for name, item in unpaired(items):
        if name in fields or not callable(getattr(kind, name, None)):
            kept += [name, item]
    return kept


def error_fields(error: BaseException, with_private: bool) -> list[Any]:
    """The names and values of what an exception has beyond those of every exception."""
    kind, fields = type(error), []
    names = list(vars(error))
    for base in kind.__mro__:
        if base not in (Exception, BaseException, object):
            names += vars(base)
    for name in dict.fromkeys(names):
        is_hidden = not is_error_field(name) or (name.startswith("_") and not with_private)
        # That is the object which lacks the attribute, and may be anything.
        if is_hidden or (name == "obj" and isinstance(error, AttributeError)):
            continue
        try:
            fields += [name, getattr(error, name)]
        except Exception:  # noqa: BLE001, S112
            continue
    return fields


def is_error_field(name: Any) -> bool:
    if type(name) is not str or name in NOT_ERROR_FIELDS:
        return False
    return name == "__notes__" or not name.startswith("__")


def fill_error(error: BaseException, fields: list[Any]) -> None:
    """A method or a property of this side's class stays as it is."""
    for name, value in unpaired(without_methods(type(error), fields)):
        is_property = isinstance(getattr(type(error), name, None), property)
        # A built-in exception's text tells a field that is `None` from one that was never set.
        if is_error_field(name) and not is_property and getattr(error, name, error) is not value:
            try:
                object.__setattr__(error, name, value)
            except (AttributeError, TypeError):
                continue


def library_error(module: str, name: str) -> type | None:
    """The class of this name, if this side has imported its module. Nothing is imported for it."""
    if module in ("builtins", "solution", "tests", "__main__") or module not in sys.modules:
        return None
    kind = getattr(sys.modules[module], "__dict__", {}).get(name)
    return kind if isinstance(kind, type) and issubclass(kind, Exception) else None


def builtin_error(kind: type) -> type:
    """The nearest built-in class of an exception's."""
    return next(base for base in kind.__mro__ if ERRORS.get(base.__name__) is base)


# `args` crosses by itself, and the others are the link's own.
NOT_ERROR_FIELDS = {"args", "remote_number", "remote_place", "remote_text", "remote_trace"}
ERRORS = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, BaseException) and not name.endswith("Group")
}
