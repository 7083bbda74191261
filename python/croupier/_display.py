"""Lays out `show` and `printSchema` as Spark does."""

import unicodedata
from collections.abc import Iterator, Sequence

from croupier import types as t

_ESCAPES = str.maketrans(
    {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f", "\b": r"\b", "\v": r"\v", "\a": r"\a"}
)
_LEAST_WIDTH = 3


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def _cell(value: str | bytes | None, most: int) -> str:
    text = "NULL" if value is None else value if isinstance(value, str) else f"[{value.hex(' ').upper()}]"
    text = text.translate(_ESCAPES)
    if not 0 < most < len(text):
        return text
    return text[:most] if most < 4 else text[: most - 3] + "..."


def _pad(text: str, width: int, to_right: bool = False) -> str:
    padding = " " * (width - _width(text))
    return padding + text if to_right else text + padding


def table(
    names: Sequence[str], rows: Sequence[Sequence[str | bytes | None]], most: int, vertical: bool
) -> str:
    """A cell is cut to `most` characters, unless that is 0."""
    header = [_cell(name, 0) for name in names]
    cells = [[_cell(value, most) for value in row] for row in rows]
    if vertical:
        return _records(header, cells)
    widths = [max(_LEAST_WIDTH, *map(_width, column)) for column in zip(header, *cells, strict=True)]
    rule = "+" + "+".join("-" * width for width in widths) + "+\n"
    lines = [
        "|" + "|".join(_pad(text, width, most > 0) for text, width in zip(row, widths, strict=True)) + "|\n"
        for row in [header, *cells]
    ]
    return rule + lines[0] + rule + "".join(lines[1:]) + rule


def _records(header: list[str], cells: list[list[str]]) -> str:
    left = max([_LEAST_WIDTH, *map(_width, header)])
    right = max([_LEAST_WIDTH, *(_width(text) for row in cells for text in row)])
    lines = []
    for number, row in enumerate(cells):
        lines.append(f"-RECORD {number}".ljust(left + right + 5, "-") + "\n")
        lines += [
            f" {_pad(name, left)} | {_pad(text, right)} \n" for name, text in zip(header, row, strict=True)
        ]
    return "".join(lines) or "(0 rows)"


def tree(kind: t.DataType, prefix: str = " |") -> Iterator[str]:
    parts = []
    if isinstance(kind, t.StructType):
        parts = [(field.name, field.dataType, " (nullable = true)") for field in kind]
    elif isinstance(kind, t.ArrayType):
        parts = [("element", kind.elementType, " (containsNull = true)")]
    elif isinstance(kind, t.MapType):
        parts = [("key", kind.keyType, ""), ("value", kind.valueType, " (valueContainsNull = true)")]
    for name, part, note in parts:
        spelled = part.simpleString() if isinstance(part, t.DecimalType | t.OtherType) else part.typeName()
        yield f"{prefix}-- {name}: {spelled}{note}\n"
        yield from tree(part, prefix + "    |")
