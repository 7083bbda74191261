"""The commands' options as keywords."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from croupier import _native, _text

Columns = str | Sequence[str]
"""A list of names, or the command's own text: "a, b"."""
SortKeys = str | Sequence[str]
"""The same, and each name may be followed by ASC or DESC and by NULLS FIRST or NULLS LAST."""
Spelled = dict[str, Any]


class CommonOptions(TypedDict, total=False):
    memory: int | str | None
    threads: int | None
    temp_dir: _text.Path | None
    time_zone: str | None
    conf: Mapping[str, object] | None
    metrics: _text.Path | None
    report: _text.Path | None
    dry_run: bool
    quiet: bool


class InputOptions(CommonOptions, total=False):
    input_format: str | None
    delimiter: str | None
    header: bool | int | None
    schema: str | None
    encoding: str | None
    date_order: Literal["dmy", "mdy"] | None
    empty_rows: Literal["keep", "skip"] | None


class RepartitionOptions(InputOptions, total=False):
    range_by: SortKeys | None
    bucket_by: Columns | None
    buckets: int | None
    sort_by: SortKeys | None
    target_file_size: int | str | None
    max_records_per_file: int | None
    mode: Literal["error", "append", "overwrite", "overwrite-partitions"] | None
    auto_compact: bool
    format: Literal["parquet", "csv", "tsv", "json", "orc", "arrow"] | None
    compression: str | None


class SqlOptions(RepartitionOptions, total=False):
    by: Columns | None
    partitions: int | None
    partition_by: Columns | None


READ = InputOptions.__annotations__.keys() - CommonOptions.__annotations__.keys()
LAYOUT = SqlOptions.__annotations__.keys() - InputOptions.__annotations__.keys()

_SORT_KEY = re.compile(r"\A(.+?)((?:\s+(?:ASC|DESC))?(?:\s+NULLS\s+(?:FIRST|LAST))?)\Z", re.I | re.S)


def spell(function: str, known: type, options: Mapping[str, Any], named: Mapping[str, Any]) -> Spelled:
    """The options as the command would get them. None is an option that was left out."""
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"{function}() got an unexpected keyword argument {min(unknown)!r}")
    return {key: _spell(key, value) for key, value in {**options, **named}.items() if value is not None}


def _spell(key: str, value: Any) -> str | list[str]:
    if key == "conf":
        return [f"{name}={_text.option(setting)}" for name, setting in value.items()]
    if key in ("dry_run", "quiet", "auto_compact"):
        value = bool(value)
    elif key in ("by", "partition_by", "bucket_by", "key") and not isinstance(value, str):
        value = ",".join(map(_text.quote, value))
    elif key in ("range_by", "sort_by") and not isinstance(value, str):
        value = ",".join(_SORT_KEY.sub(lambda key: _text.quote(key[1]) + key[2], each) for each in value)
    text = _text.option(value)
    if not text:
        raise ValueError(f"{key} is empty; pass None to leave it out")
    return text


def make_engine(given: Spelled) -> _native.Engine:
    engine = _native.Engine.make(given, given.get("dry_run") == "true")
    engine.quiet = given.get("quiet") == "true"
    engine.shows_progress = not engine.quiet
    return engine
