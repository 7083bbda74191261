"""Carries an exception from a worker to the caller, with its class, fields, causes and traceback."""

import ast
import contextlib
import os
import pickle
import traceback
from dataclasses import dataclass
from types import TracebackType
from typing import Any

import cloudpickle


@dataclass
class _Failure:
    error: bytes
    summary: str  # for when `error` cannot be loaded
    frames: list[tuple[str, int, str]]
    cause: "_Failure | None"
    context: "_Failure | None"
    hides_context: bool


def _portable(value: Any) -> Any:
    """The value, or its repr if it cannot cross, as a lock cannot."""
    try:
        pickle.loads(cloudpickle.dumps(value))
    except Exception:
        return repr(value)
    return value


def _native_base(kind: type[BaseException]) -> type[BaseException]:
    return next(
        base for base in kind.__mro__ if base.__module__ == "builtins" and issubclass(base, BaseException)
    )


def _revive(kind: type[BaseException], arguments: tuple[Any, ...], fields: dict[str, Any]) -> BaseException:
    # Pickle would pass `args` to the class's own __init__, which often takes something else.
    base = _native_base(kind)
    error = base.__new__(kind, *arguments)
    base.__init__(error, *arguments)
    for name, value in fields.items():
        object.__setattr__(error, name, value)
    return error


class _Parts:
    """Unpickles as the exception itself."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def __reduce__(self) -> tuple[Any, ...]:
        kind = type(self._error)
        reduced: Any = _native_base(kind).__reduce__(self._error)
        arguments, fields = reduced[1], reduced[2] if len(reduced) > 2 else {}
        return _revive, (kind, tuple(map(_portable, arguments)), {k: _portable(v) for k, v in fields.items()})


def _describe(error: BaseException | None, seen: frozenset[int]) -> _Failure | None:
    if error is None or id(error) in seen:
        return None
    seen |= {id(error)}
    has_own_way = type(error).__reduce__ is not _native_base(type(error)).__reduce__
    pickled = b""
    with contextlib.suppress(Exception):
        pickled = cloudpickle.dumps(error if has_own_way else _Parts(error))
    frames = [
        (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    users = [frame for frame in frames if os.path.dirname(frame[0]) != os.path.dirname(__file__)]
    return _Failure(
        pickled,
        "".join(traceback.format_exception_only(error)).strip(),
        users or frames[-1:],
        _describe(error.__cause__, seen),
        None if error.__suppress_context__ else _describe(error.__context__, seen),
        error.__suppress_context__,
    )


def pack_failure(error: BaseException) -> bytes:
    return pickle.dumps(_describe(error, frozenset()))


def _traceback(frames: list[tuple[str, int, str]]) -> TracebackType | None:
    """A traceback needs real frames, and the only way to get one is to run code that bears its name."""
    tree = ast.parse("frame = __import__('sys')._getframe()")
    for node in ast.walk(tree):
        # Without columns, no part of the line is underlined.
        vars(node).update(col_offset=-1, end_col_offset=-1)
    code = compile(tree, "", "exec")
    chain = None
    for file, line, name in reversed(frames):
        scope: dict[str, Any] = {}
        exec(code.replace(co_filename=file, co_name=name, co_firstlineno=line), scope)
        frame = scope.pop("frame")
        chain = TracebackType(chain, frame, frame.f_lasti, line)
    return chain


def _rebuild(failure: _Failure) -> BaseException:
    error: BaseException = RuntimeError(failure.summary)
    with contextlib.suppress(Exception):
        error = pickle.loads(failure.error)
    error.__cause__ = _rebuild(failure.cause) if failure.cause else None
    error.__context__ = _rebuild(failure.context) if failure.context else None
    error.__suppress_context__ = failure.hides_context
    return error.with_traceback(_traceback(failure.frames))


def unpack_failure(packed: bytes) -> BaseException:
    return _rebuild(pickle.loads(packed))
