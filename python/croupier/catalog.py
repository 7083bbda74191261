"""`Session.catalog` and `Session.conf`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from croupier import _native, _text
from croupier.readwriter import table_name

_UNSET: Any = object()
# The engine chooses a count from the data, except where a query asks for a partitioning without one.
_SPARK_DEFAULTS = {"spark.sql.shuffle.partitions": "200"}


class Table(NamedTuple):
    """A table or a view that a session knows."""

    name: str
    isTemporary: bool


class Catalog:
    """The session's tables and views. Their names last as long as the session."""

    def __init__(self, engine: _native.Engine) -> None:
        self._engine = engine

    def cacheTable(self, tableName: str, storageLevel: object = None) -> None:
        """Keeps a table's rows once a query has computed them, in memory or spilled."""
        self._run("CACHE LAZY TABLE", tableName)

    def uncacheTable(self, tableName: str) -> None:
        """Lets a table's cached rows go."""
        self._run("UNCACHE TABLE", tableName)

    def isCached(self, tableName: str) -> bool:
        """Whether `cacheTable` is in force."""
        self._run("TABLE", tableName)
        return any(cached for _, _, cached in self._find(tableName))

    def clearCache(self) -> None:
        """Lets all cached rows go, those of DataFrames too."""
        _native.Frame.sql(self._engine, "CLEAR CACHE")

    def refreshTable(self, tableName: str) -> None:
        """Has cached rows computed anew."""
        self._run("REFRESH TABLE", tableName)

    def tableExists(self, tableName: str) -> bool:
        """Whether a table or a view has this name."""
        return bool(self._find(tableName))

    def listTables(self) -> list[Table]:
        """All tables and views."""
        return [Table(name, temporary) for name, temporary, _ in _native.list_tables(self._engine)]

    def dropTempView(self, viewName: str) -> bool:
        """Forgets a view, and says whether there was one."""
        is_view = any(temporary for _, temporary, _ in self._find(viewName))
        if is_view:
            self._run("DROP VIEW", viewName)
        return is_view

    def _find(self, name: str) -> list[tuple[str, bool, bool]]:
        return [
            entry
            for entry in _native.list_tables(self._engine)
            if entry[0].lower() == table_name(name).lower()
        ]

    def _run(self, statement: str, name: str) -> None:
        _native.Frame.sql(self._engine, f"{statement} {_text.quote_path(name)}")


class RuntimeConfig:
    """The session's settings, under Spark's names."""

    def __init__(self, engine: _native.Engine, initial: Mapping[str, str]) -> None:
        self._engine = engine
        self._texts = dict(initial)

    def set(self, key: str, value: object) -> None:
        """Changes a setting for later queries. Memory and threads are fixed when the session starts."""
        if key == "spark.ui.showConsoleProgress":
            self._engine.shows_progress = _text.option(value).lower() == "true"
        if is_for_engine(key):
            _native.set_setting(self._engine, key, _text.option(value))
        else:
            self._texts[key] = _text.option(value)

    def get(self, key: str, default: str | None = _UNSET) -> str | None:
        """A setting as it was given, else `default`, else its usual value or None if the engine decides."""
        usual, changed = _native.list_settings(self._engine)
        given = self._texts | changed
        if key in given or default is not _UNSET:
            return given.get(key, default)
        if key not in usual:
            raise KeyError(f"{key} is not set; pass a default")
        return usual[key] or _SPARK_DEFAULTS.get(key)

    def unset(self, key: str) -> None:
        """Gives a setting the value that the session started with."""
        if not is_for_engine(key):
            self._texts.pop(key, None)
        elif key:
            _native.reset_setting(self._engine, key)


def is_for_engine(key: str) -> bool:
    """The rest are Python's to act on, or a script's own notes, such as "job.date"."""
    if key in ("spark.app.name", "spark.master", "spark.sql.warehouse.dir") or key.startswith("spark.ui."):
        return False
    return key.startswith("spark.") or "." not in key
