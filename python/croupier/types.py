"""Spark's data types, under PySpark's names. Every column may hold nulls, so `nullable` is only recorded."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from croupier import _native, _text
from croupier.row import Row as Row


class DataType:
    """The base of all types."""

    _name: ClassVar[str]

    def simpleString(self) -> str:
        """As `dtypes` shows it, such as "array<bigint>"."""
        return self._name

    @classmethod
    def typeName(cls) -> str:
        """As `printSchema` shows it, such as "long"."""
        return cls.__name__.removesuffix("Type").lower() if cls not in _NAMED_AS_IN_SQL else cls._name

    @staticmethod
    def fromDDL(ddl: str) -> DataType:
        """Reads a type, such as "array<int>", or columns, such as "id BIGINT, name STRING"."""
        try:
            return _from_description(_native.parse_type(ddl))
        except ValueError:
            return _from_description(_native.parse_schema(ddl))

    def _ddl(self) -> str:
        return self.simpleString().upper()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class NumericType(DataType):
    """The base of the numbers."""


class IntegralType(NumericType):
    """The base of the whole numbers."""


class NullType(DataType):
    """The type of a column that has only nulls."""

    _name = "void"


class BooleanType(DataType):
    """True or false."""

    _name = "boolean"


class ByteType(IntegralType):
    """An 8-bit integer."""

    _name = "tinyint"


class ShortType(IntegralType):
    """A 16-bit integer."""

    _name = "smallint"


class IntegerType(IntegralType):
    """A 32-bit integer."""

    _name = "int"


class LongType(IntegralType):
    """A 64-bit integer."""

    _name = "bigint"


class FloatType(NumericType):
    """A 32-bit float."""

    _name = "float"


class DoubleType(NumericType):
    """A 64-bit float."""

    _name = "double"


class StringType(DataType):
    """Text."""

    _name = "string"


class BinaryType(DataType):
    """Bytes."""

    _name = "binary"


class DateType(DataType):
    """A day of the calendar."""

    _name = "date"


class TimestampType(DataType):
    """An instant."""

    _name = "timestamp"


class TimestampNTZType(DataType):
    """A date and a time of day, in no time zone."""

    _name = "timestamp_ntz"


class DayTimeIntervalType(DataType):
    """A length of time."""

    _name = "interval day to second"


@dataclass(frozen=True)
class OtherType(DataType):
    """A type that has no class of its own."""

    name: str

    def simpleString(self) -> str:
        return self.name


@dataclass(frozen=True)
class DecimalType(NumericType):
    """An exact number of `precision` digits, of which `scale` come after the point."""

    precision: int = 10
    scale: int = 0

    def simpleString(self) -> str:
        return f"decimal({self.precision:d},{self.scale:d})"


@dataclass(frozen=True)
class ArrayType(DataType):
    """A list."""

    elementType: DataType
    containsNull: bool = True

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def _ddl(self) -> str:
        return f"ARRAY<{self.elementType._ddl()}>"


@dataclass(frozen=True)
class MapType(DataType):
    """A dict."""

    keyType: DataType
    valueType: DataType
    valueContainsNull: bool = True

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def _ddl(self) -> str:
        return f"MAP<{self.keyType._ddl()}, {self.valueType._ddl()}>"


@dataclass
class StructField:
    """A column, or a field of a struct."""

    name: str
    dataType: DataType
    nullable: bool = True
    metadata: dict[str, Any] | None = field(default=None, compare=False, repr=False)

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"


@dataclass
class StructType(DataType):
    """Named fields. It is also the schema of a DataFrame."""

    fields: list[StructField] = field(default_factory=list)

    def add(
        self, field: str | StructField, data_type: DataType | str | None = None, nullable: bool = True
    ) -> StructType:
        """Appends a field, and returns this type."""
        if not isinstance(field, StructField):
            if data_type is None:
                raise TypeError(f"the field {field!r} needs a type")
            field = StructField(field, _parse(data_type), nullable)
        self.fields.append(field)
        return self

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.fields]

    def fieldNames(self) -> list[str]:
        return self.names

    def simpleString(self) -> str:
        return f"struct<{','.join(each.simpleString() for each in self.fields)}>"

    def __getitem__(self, key: str | int) -> StructField:
        return {each.name: each for each in self.fields}[key] if isinstance(key, str) else self.fields[key]

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def _columns_ddl(self) -> str:
        return ", ".join(f"{_text.quote(each.name)} {each.dataType._ddl()}" for each in self.fields)

    def _ddl(self) -> str:
        return f"STRUCT<{self._columns_ddl()}>"


_NAMED_AS_IN_SQL = (NullType, TimestampNTZType, DayTimeIntervalType)
_PLAIN_TYPES = {
    kind._name: kind
    for base in (DataType, NumericType, IntegralType)
    for kind in base.__subclasses__()
    if hasattr(kind, "_name")
}


def _parse(data_type: DataType | str) -> DataType:
    return data_type if isinstance(data_type, DataType) else _from_description(_native.parse_type(data_type))


def _from_description(description: Any) -> Any:
    """Takes what the native module says of a type."""
    if isinstance(description, str):
        name = description.lower()
        if name.startswith("decimal("):
            return DecimalType(*map(int, name.removeprefix("decimal(").removesuffix(")").split(",")))
        return _PLAIN_TYPES[name]() if name in _PLAIN_TYPES else OtherType(name)
    kind, *parts = description
    if kind == "struct":
        return StructType([StructField(name, _from_description(each)) for name, each in parts[0]])
    return (ArrayType if kind == "array" else MapType)(*map(_from_description, parts))
