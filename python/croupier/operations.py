"""The commands as functions. Each call is a job of its own, with its own memory limit."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from croupier import _native, _options, _text, arrow
from croupier._options import Columns, SortKeys
from croupier._text import Path
from croupier.arrow import ArrowSource, ArrowTable
from croupier.dataframe import DataFrame
from croupier.results import Inspection, WriteResult
from croupier.session import Session

if TYPE_CHECKING:
    from typing_extensions import Unpack

Source = Path | Sequence[Path] | ArrowSource


def repartition(
    source: Source,
    output: Path,
    *,
    by: Columns | None = None,
    partitions: int | None = None,
    partition_by: Columns | None = None,
    where: str | None = None,
    select: str | Sequence[str] | None = None,
    **options: Unpack[_options.RepartitionOptions],
) -> WriteResult:
    """Writes `source` as a table with another layout, as `croupier repartition` does.

    `source` is a file, a directory, a glob or a URI, a list of those, or Arrow data. With `by` and
    `partitions`, the files named part-000PP hold the rows of Spark's partition PP. `partition_by` makes
    name=value directories. `where` and `select` are Spark SQL. Every other option of the command is a keyword
    too: `sort_by="ts DESC"`, `mode="overwrite"`, `memory="512m"`.
    """
    if select is not None and not isinstance(select, str):
        select = "\n, ".join(select)
    named = {
        "by": by,
        "partitions": partitions,
        "partition_by": partition_by,
        "where": where,
        "select": select,
    }
    given = _options.spell("repartition", _options.RepartitionOptions, options, named)
    given["output"] = _text.path(output)
    with _job("repartition", given) as engine:
        table = _paths(source)
        if table is None:
            stream = _open(source, given)
            if not arrow._is_in_memory(source):  # a wrong option must not use a stream up
                _native.repartition(engine, {**given, "table": stream.without_rows()}, True)
            table = {"table": _read(engine, stream, source, given)}
        outcome = _native.repartition(engine, given | table, _is_dry(given))
    return WriteResult._of([outcome], engine)


def compact(
    directory: Path,
    *,
    target_file_size: int | str | None = None,
    sort_by: SortKeys | None = None,
    **options: Unpack[_options.CommonOptions],
) -> WriteResult:
    """Merges a table's small files and splits its oversized ones, in place, as `croupier compact` does."""
    named = {"target_file_size": target_file_size, "sort_by": sort_by}
    given = _options.spell("compact", _options.CommonOptions, options, named)
    with _job("compact", given) as engine:
        outcome = _native.compact(engine, {**given, "output": _text.path(directory)}, _is_dry(given))
    return WriteResult._of([outcome], engine)


def inspect(
    source: Source,
    key: Columns | None = None,
    *,
    partitions: int | None = None,
    cores: int | None = None,
    cluster_memory: int | str | None = None,
    **options: Unpack[_options.InputOptions],
) -> Inspection:
    """Finds whether a table is healthy and how to partition it, as `croupier inspect` does.

    The result is the command's JSON as a dict, and prints as its charts.
    """
    named = {"key": key, "partitions": partitions, "cores": cores, "cluster_memory": cluster_memory}
    given = _options.spell("inspect", _options.InputOptions, options, named)
    with _job("inspect", given) as engine:
        table = _paths(source) or {"table": _read(engine, _open(source, given), source, {})}
        facts, text = _native.inspect(engine, given | table)
    return Inspection(json.loads(facts), text)


@overload
def sql(
    query: str,
    tables: Mapping[str, Source] | None = None,
    *,
    output: None = None,
    **options: Unpack[_options.InputOptions],
) -> DataFrame: ...
@overload
def sql(
    query: str,
    tables: Mapping[str, Source] | None = None,
    *,
    output: Path,
    **options: Unpack[_options.SqlOptions],
) -> WriteResult: ...
def sql(
    query: str, tables: Mapping[str, Source] | None = None, *, output: Path | None = None, **options: Any
) -> DataFrame | WriteResult:
    """Runs Spark SQL statements over files and Arrow data, as `croupier sql` does.

    `tables` gives sources their names. The last result comes as a DataFrame, which has its rows already, in
    memory or spilled. With `output` it is written instead, under any layout option of `repartition`.
    """
    if output is None and (layout := options.keys() & _options.LAYOUT):
        raise TypeError(f"{min(layout)} needs output")
    given = _options.spell("sql", _options.SqlOptions, options, {})
    if output is not None:
        given["output"] = _text.path(output)
    with _job("sql", given) as engine:
        inputs = {
            name: given | (_paths(source) or {"table": _read(engine, arrow._open(source), source, given)})
            for name, source in (tables or {}).items()
        }
        frame, outcomes = _native.sql(engine, query, inputs, given)
    if output is not None or _is_dry(given):
        return WriteResult._of(outcomes, engine)
    session = Session._of_engine(engine)
    return session.createDataFrame([], "struct<>") if frame is None else DataFrame(frame, session)


def partition(
    source: ArrowSource,
    by: Columns | None = None,
    partitions: int | None = None,
    *,
    range_by: SortKeys | None = None,
    partition_by: Columns | None = None,
    threads: int | None = None,
) -> list[ArrowTable]:
    """Divides Arrow data in memory, and returns a table for each partition.

    `partition(table, "user_id", 64)` gives the 64 partitions of Spark's `repartition(64, "user_id")`, empty
    ones included. `range_by` gives ordered ranges instead, and `partitions` alone deals rows in turn.
    `partition(table, partition_by="day")` gives a table for each value, with that value as its `key`.
    Rows keep their order, and columns their Arrow types.
    """
    named = {"by": by, "partitions": partitions, "range_by": range_by, "partition_by": partition_by}
    given = _options.spell("partition", _options.CommonOptions, {"threads": threads}, named)
    tables, keys = arrow._open(source).partition(_options.make_engine(given), given)
    return [ArrowTable(table, keys[index] if keys else None) for index, table in enumerate(tables)]


@contextlib.contextmanager
def _job(name: str, given: _options.Spelled) -> Iterator[_native.Engine]:
    engine = _options.make_engine(given)
    _native.check_reports(given)
    title = f"croupier.{name}"
    try:
        yield engine
    except BaseException:
        with contextlib.suppress(OSError):
            _native.write_reports(engine, title, False, given)
        raise
    _native.write_reports(engine, title, True, given)


def _is_dry(given: _options.Spelled) -> bool:
    return given.get("dry_run") == "true"


def _paths(source: Any) -> _options.Spelled | None:
    """None for Arrow data."""
    if isinstance(source, str | bytes | os.PathLike):
        source = [source]
    if not isinstance(source, list | tuple):
        return None
    if not source:
        raise ValueError("the list of inputs is empty")
    return {"inputs": [_text.path(each) for each in source]}


def _open(source: Source, given: _options.Spelled) -> _native.Stream:
    if unusable := given.keys() & _options.READ:
        raise TypeError(f"{min(unusable)} is for files, and the source is Arrow data")
    return arrow._open(source)


def _read(
    engine: _native.Engine, stream: _native.Stream, source: Source, given: _options.Spelled
) -> _native.Table:
    """A dry run leaves a stream unread."""
    in_memory = arrow._is_in_memory(source)
    return stream.without_rows() if _is_dry(given) and not in_memory else stream.read(engine, in_memory)
