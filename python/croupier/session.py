"""The entry point of the PySpark-style API."""

from __future__ import annotations

import functools
import os
import re
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from croupier import _native, _options, _text, arrow, types
from croupier._inference import infer_struct
from croupier._packing import pack_table
from croupier.catalog import Catalog, RuntimeConfig, is_for_engine
from croupier.dataframe import DataFrame
from croupier.readwriter import DataFrameReader

if TYPE_CHECKING:
    from types import TracebackType

    from croupier.keyed import RDD, SparkContext

T = TypeVar("T")


class Builder:
    """Collects settings: `Session.builder.config(key, value).getOrCreate()`."""

    def __init__(self, settings: Mapping[str, object] | None = None) -> None:
        self._settings = dict(settings or {})

    def config(
        self, key: str | None = None, value: object = None, *, map: Mapping[str, object] | None = None
    ) -> Builder:
        """Adds a setting, or a dict of them."""
        return Builder({**self._settings, **(map or {}), **({} if key is None else {key: value})})

    def appName(self, name: str) -> Builder:
        """Sets spark.app.name."""
        return self.config("spark.app.name", name)

    def master(self, master: str) -> Builder:
        """Sets the threads: "local" is one, "local[4]" four and "local[*]" one for each core."""
        return self.config("spark.master", master)

    def create(self) -> Session:
        """Starts a session."""
        return Session(self._settings)

    def getOrCreate(self) -> Session:
        """Starts a session, unless one from here is still open. Then that one takes the settings."""
        session = Session._active
        if session is None:
            session = Session._active = self.create()
        for key, value in self._settings.items():
            if session.conf.get(key, None) != _text.option(value):
                session.conf.set(key, value)
        return session


class Session:
    """What a SparkSession is to PySpark, in this process and with no JVM.

    `conf` has settings under Spark's names. `memory`, such as "2g", bounds what the engine allocates for all
    of the session's queries and caches; it is half of what the process may use by default. The time zone is
    this machine's by default, as in Spark. Threads may share a session, and their queries take turns.
    """

    builder: ClassVar[Builder] = Builder()
    version: ClassVar[str] = _native.__version__
    _active: ClassVar[Session | None] = None

    def __init__(
        self,
        conf: Mapping[str, object] | None = None,
        *,
        memory: int | str | None = None,
        threads: int | None = None,
        temp_dir: _text.Path | None = None,
        time_zone: str | None = None,
        quiet: bool = False,
    ) -> None:
        texts = {key: _text.option(value) for key, value in (conf or {}).items()}
        for_engine = {"spark.sql.session.timeZone": _system_time_zone()} | _threads_of(
            texts.get("spark.master")
        )
        for_engine |= {key: text for key, text in texts.items() if is_for_engine(key)}
        named = {"memory": memory, "threads": threads, "temp_dir": temp_dir, "time_zone": time_zone}
        given = _options.spell("Session", _options.CommonOptions, {"conf": for_engine, "quiet": quiet}, named)
        engine = _options.make_engine(given)
        engine.shows_progress &= texts.get("spark.ui.showConsoleProgress", "").lower() != "false"
        warehouse = texts.get("spark.sql.warehouse.dir", "spark-warehouse")
        _native.set_warehouse(engine, warehouse if ":/" in warehouse else os.path.abspath(warehouse))
        self._start(engine, texts)

    def _start(self, engine: _native.Engine, settings: Mapping[str, str]) -> None:
        self._engine = engine
        self.conf = RuntimeConfig(engine, settings)
        self.catalog = Catalog(engine)

    @classmethod
    def _of_engine(cls, engine: _native.Engine) -> Session:
        session = cls.__new__(cls)
        session._start(engine, {})
        return session

    def _data_frame(self, frame: _native.Frame) -> DataFrame:
        return DataFrame(frame, self)

    @classmethod
    def getActiveSession(cls) -> Session | None:
        """The open session from `builder.getOrCreate`, if there is one."""
        return cls._active

    @property
    def read(self) -> DataFrameReader:
        """Starts a read: `session.read.parquet(path)`."""
        return DataFrameReader(self)

    def sql(self, sqlQuery: str) -> DataFrame:
        """A query in Spark SQL. Other statements, such as INSERT, run at once."""
        return self._data_frame(_native.Frame.sql(self._engine, sqlQuery))

    def table(self, tableName: str) -> DataFrame:
        """The rows of a table or a view."""
        return self.sql(f"SELECT * FROM {_text.quote_path(tableName)}")

    def range(
        self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None
    ) -> DataFrame:
        """A column `id` with the numbers of Python's `range`."""
        numbers = [0, start, step] if end is None else [start, end, step]
        numbers += [] if numPartitions is None else [numPartitions]
        return self.sql(f"SELECT * FROM range({', '.join(str(int(number)) for number in numbers)})")

    def createDataFrame(
        self,
        data: Iterable[Any] | arrow.ArrowSource | RDD[Any],
        schema: types.DataType | str | Iterable[str] | None = None,
    ) -> DataFrame:
        """A DataFrame of Arrow data, or of tuples, lists, dicts or Rows.

        `schema` gives the columns' names, or their names and types, as in "id BIGINT, name STRING". Arrow
        data in memory is not copied. A stream is read to its end now, and spilled beyond the memory limit.
        """
        declared = types.DataType.fromDDL(schema) if isinstance(schema, str) else schema
        if hasattr(data, "__arrow_c_stream__"):
            return self._from_arrow(data, declared)
        rows = data.collect() if hasattr(data, "collect") else list(data)
        if isinstance(declared, types.DataType) and not isinstance(declared, types.StructType):
            rows, declared = [(value,) for value in rows], types.StructType().add("value", declared)
        if isinstance(declared, types.StructType):
            return self._from_rows(rows, declared)
        if not rows:
            raise ValueError("there are no rows to find the types from; give a schema with types")
        inferred = infer_struct(rows)
        if isinstance(rows[0], Mapping) or len(names := list(declared or ())) != len(inferred):
            return _renamed(self._from_rows(rows, inferred), declared)
        for field, name in zip(inferred, names, strict=True):
            field.name = name
        return self._from_rows(rows, inferred)

    def _from_rows(self, rows: list[Any], schema: types.StructType) -> DataFrame:
        splits = int(self.conf.get("spark.default.parallelism") or self._engine.threads)
        return self._data_frame(_native.Frame.of_table(self._engine, pack_table(rows, schema, splits)))

    def _from_arrow(self, data: Any, schema: types.DataType | Iterable[str] | None) -> DataFrame:
        if arrow._is_a(data, "pandas", "DataFrame"):
            data = data.reset_index(drop=True)
        table = arrow._open(data).read(self._engine, arrow._is_in_memory(data))
        frame = self._data_frame(_native.Frame.of_table(self._engine, table))
        if not isinstance(schema, types.DataType):
            return _renamed(frame, schema)
        fields = schema if isinstance(schema, types.StructType) else types.StructType().add("value", schema)
        frame = frame.toDF(*fields.names)
        return frame.select([frame[position].cast(field.dataType) for position, field in enumerate(fields)])

    @functools.cached_property
    def sparkContext(self) -> SparkContext:
        """Where keyed collections come from."""
        from croupier.keyed import SparkContext

        return SparkContext(self)

    def parallelize(self, c: Iterable[T], numSlices: int | None = None) -> RDD[T]:
        """As `sparkContext.parallelize`."""
        return self.sparkContext.parallelize(c, numSlices)

    def textFile(
        self, name: _text.Path, minPartitions: int | None = None, *args: Any, **options: Any
    ) -> RDD[str]:
        """As `sparkContext.textFile`."""
        return self.sparkContext.textFile(name, minPartitions, *args, **options)

    def stop(self) -> None:
        """Lets cached rows and worker processes go. The next `builder.getOrCreate` starts another session."""
        if Session._active is self:
            Session._active = None
        self.catalog.clearCache()
        if "sparkContext" in vars(self):
            self.sparkContext.stop()

    def __enter__(self) -> Session:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.stop()


def _renamed(frame: DataFrame, names: Iterable[str] | None) -> DataFrame:
    """As in PySpark, columns beyond the names keep their own."""
    given = list(names or ())
    return frame.toDF(*given, *frame.columns[len(given) :]) if given else frame


def _threads_of(master: str | None) -> dict[str, str]:
    if master is None:
        return {}
    local = re.fullmatch(r"local(?:\[(\d+|\*)(?:\s*,\s*\d+)?\])?", master)
    if local is None:
        raise ValueError(
            f"the master {master!r} is not local; on a cluster, use Spark with Croupier's plugin"
        )
    return {} if local[1] == "*" else {"spark.croupier.threads": local[1] or "1"}


def _system_time_zone() -> str:
    if time.timezone == 0 and not time.daylight:
        return "UTC"
    name = os.environ.get("TZ", "").lstrip(":") or "/etc/localtime"
    return (os.path.realpath(name) if name.startswith("/") else name).rpartition("zoneinfo/")[2]
