"""What the one-call functions return."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from croupier import _native
from croupier import types as t
from croupier._packing import pack_table


class WrittenFile(NamedTuple):
    """A new file. Its path is relative to the table."""

    path: str
    rows: int
    bytes: int


@dataclass(frozen=True)
class WriteResult:
    """What a write or a compaction did. It prints as the command's summary; as Arrow data it is its files."""

    files: list[WrittenFile] = field(repr=False)
    summary: str
    plan: str
    """After a dry run, what would be done."""
    create_table: str
    """For buckets, the statements that register them with Spark."""
    files_replaced: int
    """By a compaction, which left `files_kept` alone."""
    files_kept: int
    metrics: dict[str, Any] = field(repr=False)
    """The stages, decisions and findings, as `--metrics` writes them."""

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    @property
    def bytes(self) -> int:
        return sum(file.bytes for file in self.files)

    def __str__(self) -> str:
        return self.summary or self.plan

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        columns = t.StructType().add("path", "string").add("rows", "bigint").add("bytes", "bigint")
        files = _native.Frame.of_table(_native.Engine.make({}, False), pack_table(self.files, columns, 1))
        return files.to_arrow().export_stream()

    @staticmethod
    def _of(outcomes: list[dict[str, Any]], engine: _native.Engine) -> WriteResult:
        last = outcomes[-1] if outcomes else {}
        return WriteResult(
            files=[WrittenFile(*file) for file in last.get("files", ())],
            summary=last.get("summary", ""),
            plan="".join(outcome["plan"] for outcome in outcomes),
            create_table=last.get("create_table", ""),
            files_replaced=last.get("files_replaced", 0),
            files_kept=last.get("files_kept", 0),
            metrics=json.loads(_native.metrics(engine)),
        )


class Inspection(dict[str, Any]):
    """What `croupier inspect --json` prints, as a dict. It prints as the charts."""

    def __init__(self, facts: dict[str, Any], text: str) -> None:
        super().__init__(facts)
        self._text = text

    def __str__(self) -> str:
        return self._text
