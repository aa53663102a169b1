"""Calls a user's update or term, and refuses one that could give another answer the next time.

One traced step stands for every step only if the function depends on nothing but its arguments. So all that its code
can reach must be of a kind known to be plain, and must be the same after the call as before it.
"""

from __future__ import annotations

import builtins
import dis
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, partial
from importlib import import_module
from inspect import unwrap
from itertools import islice, zip_longest
from logging import Logger
from numbers import Number
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    GeneratorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
    SimpleNamespace,
)
from typing import NamedTuple, TypeVar, cast

from ..language.errors import InputError
from ..language.method import Method

T = TypeVar("T")
MAX_YIELDS = 100
# The functions of these libraries keep no state. NumPy's refuse a symbolic vector, and its `random` is not among them.
LIBRARIES = frozenset("collections copy decimal fractions functools itertools lyapunov math numpy operator".split())  # noqa: SIM905
_BUILTINS = frozenset(
    """abs all any bool dict divmod enumerate filter float frozenset int iter len list map max min next object pow
    print range reversed round set sorted str sum super tuple zip""".split()  # noqa: SIM905
)
# With these, code could tell a symbolic vector from an array, or carry on after a refusal.
_INSPECTING = {"PUSH_EXC_INFO": "`try` or `with`", "MATCH_CLASS": "`match` on a class"}
# What Python itself puts in a named tuple, and in an abstract or annotated class, in ways that would be refused.
_OF_A_TUPLE = ("_fields", "_field_defaults", "_make", "_replace", "_asdict")
_BOOKKEEPING = ("_abc_impl", "__annotate_func__")
_GENERATED = re.compile(r"^<string>$|dataclasses\.py$|collections.__init__\.py$")
_CACHED = type(cache(len))
_RULE = "must depend on nothing but its arguments; draw with f.sample() and f.coin(p), and declare all state"
_DIVISION = "this divides by zero (a count such as k begins at 0), or by a sum with a diminishing step in it"
# A flag that is cleared by the first step would pass on a second try.
_refusals: dict[object, str] = {}


class _Forbidden(NamedTuple):
    what: str


class _Reached(NamedTuple):
    """An object, and the line of the user's function through which it is reached."""

    item: object
    place: str


def call(function: Callable[..., T], /, *args: object, **kwargs: object) -> T:
    """Whatever goes wrong is reported at its own line. A generator is run, and gives a list."""
    if function in _refusals:
        raise InputError(_refusals[function])
    before = _surroundings(function)
    for item, _ in before:
        if isinstance(item, _CACHED):  # it could answer with an equal number of another kind, kept from the search
            item.cache_clear()
    try:
        result = function(*args, **kwargs)
        result = (
            cast(T, list(islice(_yields_of(result), MAX_YIELDS + 1))) if isinstance(result, GeneratorType) else result
        )
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
        cause = str(error) if isinstance(error, InputError) else f"the kernel cannot express this ({error})"
        cause = _DIVISION if isinstance(error, ZeroDivisionError) else cause
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        raise InputError((_place(own[-1].filename, own[-1].lineno) if own else "") + cause) from error
    for old, new in zip_longest(before, _surroundings(function)):
        if not (old and new and (old.item is new.item or (type(old.item) is bytes and old.item == new.item))):
            message = f"{(old or new).place}this changes from one call to the next, but an update {_RULE}"
            raise InputError(_refusals.setdefault(function, message))
    return result


def _yields_of(generator: Generator[object, None, object]) -> Iterator[object]:
    if (yield from generator) is not None:
        raise InputError("a function that yields cannot return a value as well; yield its last line too")


def definition(function: object) -> str:
    """Where a function begins, as the start of a message."""
    code = getattr(function, "__code__", None)
    return _place(code.co_filename, code.co_firstlineno) if code else ""


def _place(file: str, line: int | None) -> str:
    source = linecache.getline(file, line or 0).strip()
    return f"{file}, line {line}: " + (f"`{source}`: " if source else "")


def _surroundings(function: object) -> list[_Reached]:
    found, seen = [_Reached(function, "")], set()
    for item, place in found:  # the list grows
        if isinstance(item, _Forbidden):
            raise InputError(f"{place}this uses {item.what}, but an update {_RULE}")
        if id(item) in seen or isinstance(item, NoneType | Number | str | bytes | range | Logger):
            continue
        seen.add(id(item))
        if isinstance(item, FunctionType) and not _is_library(item.__globals__.get("__name__")):
            found += [_Reached(part, place or where) for part, where in _read_by(item)]
        else:
            found += [_Reached(part, place) for part in _contents(item)]
    return found


def _is_library(module: object) -> bool:
    parts = str(module).split(".")
    return parts[0].lstrip("_") in LIBRARIES and "random" not in parts


def _read_by(function: FunctionType) -> Iterator[tuple[object, str]]:
    """The defaults and attributes of a function, and the value of each name that it takes from outside."""
    code = function.__code__
    own = [value for name, value in vars(function).items() if not name.startswith("__")]
    for value in (function.__defaults__, function.__kwdefaults__, *own):
        yield value, definition(function)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    instructions, attributes = _instructions(code)
    for operation, name, place in instructions:
        if operation in _INSPECTING or (operation.endswith(("_ATTR", "_METHOD")) and _is_special(name)):
            value = _Forbidden(_INSPECTING.get(operation, f"`{name}`"))
        elif operation == "IMPORT_NAME":
            value = _imported(name)
        elif operation.endswith("DEREF") and name in cells:
            value = cells[name].cell_contents
        elif operation in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            value = function.__globals__.get(name, getattr(builtins, name, None))
        else:
            continue
        yield from ((part, place) for part in _through_modules(value, attributes, set()))


def _is_special(name: str) -> bool:
    return name.startswith("__") and name != "__init__"


@cache
def _instructions(code: CodeType) -> tuple[list[tuple[str, str, str]], list[str]]:
    """Each operation with its argument and its place, and every name used, in a function and those nested in it."""
    found, names = [], list(code.co_names)
    line = code.co_firstlineno
    for instruction in dis.get_instructions(code):
        line = (instruction.positions and instruction.positions.lineno) or line
        found.append((instruction.opname, str(instruction.argval), _place(code.co_filename, line)))
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            found, names = found + _instructions(nested)[0], names + _instructions(nested)[1]
    return found, names


def _imported(name: str) -> object:
    try:
        return import_module(name)
    except (ImportError, ValueError):
        return _Forbidden(f"the import of {name!r}")


def _through_modules(value: object, attributes: list[str], seen: set[str]) -> Iterator[object]:
    """A module stands for those of its attributes that the code names."""
    if not isinstance(value, ModuleType):
        yield value
    elif value.__name__.partition(".")[0] in (*sys.stdlib_module_names, "numpy") and not _is_library(value.__name__):
        yield _Forbidden(f"the module {value.__name__}")
    elif value.__name__ not in seen:
        seen.add(value.__name__)
        for name in attributes:
            yield from _through_modules(getattr(value, name, None), attributes, seen)


def _contents(item: object) -> list[object]:
    """What can be reached through an object that is not a user's function."""
    if isinstance(item, Method):
        return [item.update]
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, MethodType):
        return [item.__func__, item.__self__]
    if isinstance(item, property):
        return [item.fget]
    if _is_plain_function(item):
        return []
    if hasattr(item, "__wrapped__"):  # a cached, static or class method
        return [item.__wrapped__]
    if isinstance(item, type):
        return _members(item)
    if isinstance(item, Enum):
        return [item.value, type(item)]
    if type(item).__name__ == "ndarray" and hasattr(item, "tobytes"):
        return [item.tobytes()]
    slots = [name for base in type(item).__mro__ for name in vars(base).get("__slots__", ())]
    attributes = [*getattr(item, "__dict__", {}).values(), *(getattr(item, name, None) for name in slots)]
    if isinstance(item, Mapping):
        return [*item, *item.values(), *attributes, type(item)]
    if isinstance(item, list | tuple | set | frozenset):
        return [*item, *attributes, type(item)]
    if isinstance(item, SimpleNamespace):
        return attributes
    if (slots or hasattr(item, "__dict__")) and not any(map(_is_compiled, type(item).__mro__[:-1])):
        return [*attributes, type(item)]
    return [_Forbidden(f"`{getattr(item, '__name__', type(item).__name__)}`")]


def _is_plain_function(item: object) -> bool:
    name, owner = getattr(item, "__name__", ""), getattr(item, "__self__", None)
    if item is getattr(builtins, str(name), None):
        return name in _BUILTINS or (isinstance(item, type) and issubclass(item, Exception))
    is_free = callable(item) and (owner is None or isinstance(owner, ModuleType))
    is_cached = hasattr(item, "cache_info")
    return is_free and not is_cached and _is_library(getattr(item, "__module__", type(item).__module__))


def _is_compiled(kind: type) -> bool:
    """An instance of a class that is written in C has state that cannot be seen from Python."""
    return isinstance(vars(kind).get("__new__"), BuiltinFunctionType)


def _members(kind: type) -> list[object]:
    """The bases of a class, and all that a user wrote in it."""
    if issubclass(kind, Enum):
        return [*kind, *(member for name, member in vars(kind).items() if not name.startswith("_"))]
    members: list[object] = list(kind.__bases__)
    if is_dataclass(kind):
        members += [part.default_factory for part in fields(kind) if callable(part.default_factory)]
    of_a_tuple = (*_OF_A_TUPLE, *vars(kind)["_fields"]) if issubclass(kind, tuple) and "_fields" in vars(kind) else ()
    for name, member in vars(kind).items():
        if name in (*_BOOKKEEPING, *of_a_tuple) or isinstance(member, MemberDescriptorType):
            continue
        code = getattr(unwrap(member), "__code__", None) if name.startswith("__") else None
        is_generated = code and (is_dataclass(kind) or issubclass(kind, tuple)) and _GENERATED.search(code.co_filename)
        if not name.startswith("__") or (code and not is_generated):
            members.append(member)
    return members
