"""Text and bytes."""

from croupier.column import Column, ColumnOrName, as_column, as_columns, call
from croupier.functions import _make

length = _make.of_one("length")
char_length = _make.of_one("char_length")
character_length = _make.of_one("character_length")
octet_length = _make.of_one("octet_length")
bit_length = _make.of_one("bit_length")
upper = _make.of_one("upper")
ucase = _make.of_one("ucase")
lower = _make.of_one("lower")
lcase = _make.of_one("lcase")
initcap = _make.of_one("initcap")
reverse = _make.of_one("reverse")
ascii = _make.of_one("ascii")
char = _make.of_one("char")
chr = _make.of_one("chr")
bin = _make.of_one("bin")
hex = _make.of_one("hex")
unhex = _make.of_one("unhex")
base64 = _make.of_one("base64")
crc32 = _make.of_one("crc32")
repeat = _make.of_two("repeat")
left = _make.of_two("left")
right = _make.of_two("right")
contains = _make.of_two("contains")
startswith = _make.of_two("startswith")
endswith = _make.of_two("endswith")
like = _make.of_two("like")
ilike = _make.of_two("ilike")
rlike = _make.of_two("rlike")
regexp = _make.of_two("regexp")
regexp_like = _make.of_two("regexp_like")
regexp_count = _make.of_two("regexp_count")
regexp_substr = _make.of_two("regexp_substr")
split_part = _make.of_three("split_part")
instr = _make.with_value("instr")
concat = _make.of_many("concat")


def concat_ws(sep: str, *cols: ColumnOrName) -> Column:
    """Joins the values that are not null, with `sep` between them."""
    return call("concat_ws", sep, *as_columns(cols))


def trim(col: ColumnOrName, trim: ColumnOrName | None = None) -> Column:
    """Removes spaces, or the characters of `trim`, from both ends."""
    return call("trim", *map(as_column, _make.optional(trim, col)))


def ltrim(col: ColumnOrName, trim: ColumnOrName | None = None) -> Column:
    """Removes spaces, or the characters of `trim`, from the start."""
    return call("ltrim", *map(as_column, _make.optional(trim, col)))


def rtrim(col: ColumnOrName, trim: ColumnOrName | None = None) -> Column:
    """Removes spaces, or the characters of `trim`, from the end."""
    return call("rtrim", *map(as_column, _make.optional(trim, col)))


def btrim(str: ColumnOrName, trim: ColumnOrName | None = None) -> Column:
    """Removes spaces, or the characters of `trim`, from both ends."""
    return call("btrim", *map(as_column, _make.optional(str, trim)))


def substring(str: ColumnOrName, pos: ColumnOrName | int, len: ColumnOrName | int) -> Column:
    """`len` characters from `pos`, which counts from 1."""
    return call("substring", *map(_make.argument, (str, pos, len)))


def substr(str: ColumnOrName, pos: ColumnOrName | int, len: ColumnOrName | int | None = None) -> Column:
    """As `substring`, and to the end without `len`."""
    return call("substr", *map(_make.argument, _make.optional(str, pos, len)))


def substring_index(str: ColumnOrName, delim: str, count: int) -> Column:
    """What comes before the `count`th `delim`, or after it if `count` is negative."""
    return call("substring_index", as_column(str), delim, count)


def lpad(col: ColumnOrName, len: Column | int, pad: Column | str) -> Column:
    """Pads at the start, or cuts, to `len` characters."""
    return call("lpad", as_column(col), len, pad)


def rpad(col: ColumnOrName, len: Column | int, pad: Column | str) -> Column:
    """Pads at the end, or cuts, to `len` characters."""
    return call("rpad", as_column(col), len, pad)


def replace(src: ColumnOrName, search: ColumnOrName, replace: ColumnOrName | None = None) -> Column:
    """Replaces each `search`, or removes it."""
    return call("replace", *map(as_column, _make.optional(src, search, replace)))


def translate(srcCol: ColumnOrName, matching: str, replace: str) -> Column:
    """Replaces each character of `matching` by the one at its place in `replace`."""
    return call("translate", as_column(srcCol), matching, replace)


def overlay(
    src: ColumnOrName, replace: ColumnOrName, pos: ColumnOrName | int, len: ColumnOrName | int = -1
) -> Column:
    """Puts `replace` in the place of `len` characters from `pos`."""
    return call("overlay", *map(_make.argument, (src, replace, pos, len)))


def locate(substr: str, str: ColumnOrName, pos: int = 1) -> Column:
    """Where `substr` first is from `pos` on, counted from 1; 0 if it is not there."""
    return call("locate", substr, as_column(str), pos)


def position(substr: ColumnOrName, str: ColumnOrName, start: ColumnOrName | None = None) -> Column:
    """As `locate`, with columns for all arguments."""
    return call("position", *map(as_column, _make.optional(substr, str, start)))


def split(str: ColumnOrName, pattern: Column | str, limit: ColumnOrName | int = -1) -> Column:
    """The parts between the matches of a regular expression."""
    return call("split", as_column(str), pattern, _make.argument(limit))


def regexp_extract(str: ColumnOrName, pattern: str, idx: int) -> Column:
    """Group `idx` of the first match, or an empty text."""
    return call("regexp_extract", as_column(str), pattern, idx)


def regexp_extract_all(str: ColumnOrName, regexp: ColumnOrName, idx: Column | int = 1) -> Column:
    """Group `idx` of each match."""
    return call("regexp_extract_all", as_column(str), as_column(regexp), idx)


def regexp_replace(string: ColumnOrName, pattern: Column | str, replacement: Column | str) -> Column:
    """Replaces each match. `$1` in the replacement is its first group."""
    return call("regexp_replace", as_column(string), pattern, replacement)
