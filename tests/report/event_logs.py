"""The logs that make_event_logs.py keeps, and ways to alter and diagnose them."""

import json

import pyarrow as pa
from make_event_logs import LOGS

VERSIONS = ["4.1", "3.5"]
COUNTERS = ["id", "attempt", "tasks", "failed_tasks", "input_bytes"]
COUNTERS += ["shuffle_read_bytes", "shuffle_write_bytes", "spill_bytes"]


def log_of(name, version="4.1"):
    return LOGS / version / f"{name}.zstd"


def text_of(name, version="4.1"):
    return pa.input_stream(log_of(name, version), compression="zstd").read()


def events_of(name, version="4.1"):
    return [json.loads(line) for line in text_of(name, version).splitlines()]


def of_type(events, suffix):
    return [event for event in events if event["Event"].endswith(suffix)]


def as_text(events):
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events).encode()


def plan_nodes(events):
    pending = [event["sparkPlanInfo"] for event in events if "sparkPlanInfo" in event]
    while pending:
        node = pending.pop()
        pending += node["children"]
        yield node


def diagnose(croupier, log):
    return json.loads(croupier("diagnose", log, "--json").stdout)


def diagnose_text(croupier, folder, text):
    (folder / "log").write_bytes(text)
    return diagnose(croupier, folder / "log")


def totals(diagnosis):
    return [{counter: stage[counter] for counter in COUNTERS} for stage in diagnosis["stages"]]


def kinds(diagnosis):
    return [finding["kind"] for finding in diagnosis["findings"]]
