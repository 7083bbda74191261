"""Event logs as they lie: compressed, rolled, unfinished, damaged, large, or not event logs at all."""

import gzip
import json
import subprocess

import pyarrow as pa
import pytest
from event_logs import (
    VERSIONS,
    as_text,
    diagnose,
    diagnose_text,
    events_of,
    kinds,
    log_of,
    of_type,
    text_of,
    totals,
)
from make_event_logs import CODECS

from bench.large_event_logs import many_queries, many_tasks

JOB = "even_join"


@pytest.fixture(scope="module")
def whole(croupier):
    return diagnose(croupier, log_of(JOB))


def stored(codec, version="4.1"):
    if codec in CODECS:
        return log_of(JOB, version).with_suffix(f".{codec}").read_bytes()
    return gzip.compress(text_of(JOB, version)) if codec == "gzip" else text_of(JOB, version)


def pieces(count):
    lines = text_of(JOB).splitlines(keepends=True)
    return [b"".join(lines[len(lines) * i // count : len(lines) * (i + 1) // count]) for i in range(count)]


def rolled(folder, marker="appstatus_app-1"):
    log = folder / "eventlog_v2_app-1"
    log.mkdir()
    (log / marker).touch()
    (log / ".events_1_app-1.zstd.crc").write_bytes(b"crc\0")
    for number, piece in enumerate(pieces(12), 1):
        (log / f"events_{number}_app-1.zstd").write_bytes(pa.compress(piece, "zstd", asbytes=True))
    return log


def count_tasks(diagnosis):
    return sum(stage["tasks"] for stage in diagnosis["stages"])


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("codec", [*CODECS, "gzip"])
def test_every_codec_gives_the_same_whatever_the_name(croupier, tmp_path, codec, version):
    plain = diagnose_text(croupier, tmp_path, stored("none", version))
    assert diagnose_text(croupier, tmp_path, stored(codec, version)) == plain
    assert count_tasks(plain) == 18 and not plain["partial"]


@pytest.mark.parametrize("codec", [*CODECS, "gzip", "none"])
def test_a_log_that_is_cut_anywhere_gives_what_is_there(croupier, tmp_path, whole, codec):
    data = stored(codec)
    counts = []
    for size in [*range(20, len(data) - 30, len(data) // 17), len(data) - 30]:
        diagnosis = diagnose_text(croupier, tmp_path, data[:size])
        assert diagnosis["partial"] and diagnosis["missing"]
        assert kinds(diagnosis) == []
        counts.append(count_tasks(diagnosis))
    assert counts == sorted(counts) and counts[0] == 0 and counts[-1] >= count_tasks(whole) - 3


@pytest.mark.parametrize("codec", [*CODECS, "gzip"])
def test_streams_may_follow_one_another(croupier, tmp_path, whole, codec):
    assert count_tasks(diagnose_text(croupier, tmp_path, stored(codec) * 2)) == 2 * count_tasks(whole)


def test_a_damaged_block_ends_its_file(croupier, tmp_path, whole):
    data = bytearray(stored("lz4"))
    data[len(data) * 2 // 3] ^= 1
    diagnosis = diagnose_text(croupier, tmp_path, data)
    assert "log: a compressed block is damaged" in diagnosis["missing"]
    assert 0 < count_tasks(diagnosis) < count_tasks(whole)


def test_a_rolling_directory_is_read_in_the_order_of_its_numbers(croupier, tmp_path, whole):
    log = rolled(tmp_path)
    assert diagnose(croupier, log) == diagnose(croupier, f"file://{tmp_path}/") == whole


def test_a_rolling_directory_says_what_it_lacks(croupier, tmp_path, whole):
    log = rolled(tmp_path, "appstatus_app-1.inprogress")
    assert diagnose(croupier, log) == {
        **whole,
        "partial": True,
        "missing": ["the log is still being written"],
    }
    (log / "events_5_app-1.zstd").unlink()
    assert "the file events_5_ is missing" in diagnose(croupier, log)["missing"]
    (log / "events_6_app-1.zstd.compact").write_bytes(pieces(12)[0])
    compacted = diagnose(croupier, log)
    assert "the log was compacted, which drops finished jobs" in compacted["missing"]
    assert 0 < count_tasks(compacted) < count_tasks(whole)


def test_a_databricks_directory(croupier, tmp_path, whole):
    first, second, last = pieces(3)
    first = first.replace(b"SparkListenerLogStart", b"DBCEventLoggingListenerMetadata")
    (tmp_path / "eventlog-2027-01-02--09-00.gz").write_bytes(gzip.compress(first))
    (tmp_path / "eventlog-2027-01-02--10-00.gz").write_bytes(gzip.compress(second))
    (tmp_path / "eventlog").write_bytes(last)
    assert diagnose(croupier, tmp_path) == whole


def test_a_log_that_has_only_just_begun(croupier, tmp_path):
    (tmp_path / "app-1.zstd.inprogress").touch()
    diagnosis = diagnose(croupier, tmp_path / "app-1.zstd.inprogress")
    assert diagnosis["partial"] and diagnosis["stages"] == []


def test_skew_is_found_before_its_stage_has_ended(croupier, tmp_path):
    events = events_of("skewed_join")
    diagnosis = diagnose_text(
        croupier, tmp_path, as_text(events[: events.index(of_type(events, "StageCompleted")[-1])])
    )
    assert diagnosis["partial"] and diagnosis["stages"][-1]["state"] == "unfinished"
    assert "SortMergeJoin on customer_id" in diagnosis["findings"][0]["message"]


def test_unknown_events_and_fields_are_passed_over(croupier, tmp_path, whole):
    events = [{**event, "Vendor": {"Stage ID": [None, 1.5]}} for event in events_of(JOB)]
    events[5:5] = [
        {"Event": "com.vendor.Heartbeat", "Stage ID": "x"},
        {"Event": "com.vendor.Dump", "text": "x" * (70 << 20)},
    ]
    assert diagnose_text(croupier, tmp_path, as_text(events)) == whole


def test_a_log_that_another_program_saved(croupier, tmp_path):
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in reversed(value)}
        return [backwards(each) for each in value] if isinstance(value, list) else value

    text = "\r\n\r\n".join(json.dumps(backwards(event)) for event in events_of("skew_under_threshold"))
    assert diagnose_text(croupier, tmp_path, text.encode("utf-8-sig")) == diagnose(
        croupier, log_of("skew_under_threshold")
    )


@pytest.mark.parametrize(
    "dropped, missing",
    [
        ("TaskEnd", "the ends of some tasks are missing"),
        ("StageSubmitted", "the start of a stage is missing"),
        ("StageCompleted", "the end of a stage is missing"),
        ("ApplicationEnd", "the application has not ended, or its log is cut short"),
    ],
)
def test_a_dropped_event_makes_the_report_partial(croupier, tmp_path, dropped, missing):
    events = events_of(JOB)
    events.remove(of_type(events, dropped)[-1])
    diagnosis = diagnose_text(croupier, tmp_path, as_text(events))
    assert diagnosis["partial"] and diagnosis["missing"] == [missing]


def test_a_broken_line_and_a_task_without_metrics(croupier, tmp_path, whole):
    events = events_of(JOB)
    del of_type(events, "TaskEnd")[0]["Task Metrics"]
    diagnosis = diagnose_text(
        croupier,
        tmp_path,
        as_text(events[:9]) + b'{"Event":"Spa\0\xff}\n' + as_text(events[9:]) + b"{oops}\n",
    )
    assert diagnosis["missing"] == ["the metrics of some tasks are missing", "2 lines could not be read"]
    assert count_tasks(diagnosis) == count_tasks(whole)


def test_each_attempt_of_a_stage_is_an_entry(croupier, tmp_path, whole):
    events = events_of(JOB)
    first, last = (events.index(of_type(events, kind)[-1]) for kind in ("StageSubmitted", "StageCompleted"))
    again = as_text(events[first : last + 1]).replace(b'"Stage Attempt ID":0', b'"Stage Attempt ID":1')
    events[last]["Stage Info"]["Failure Reason"] = "FetchFailed"
    diagnosis = diagnose_text(
        croupier, tmp_path, as_text(events[: last + 1]) + again + as_text(events[last + 1 :])
    )
    assert totals(diagnosis) == [*totals(whole), {**totals(whole)[-1], "attempt": 1}]
    assert [stage["state"] for stage in diagnosis["stages"][-2:]] == ["failed", "done"]


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "the log is empty"),
        (b"27/01/02 INFO SparkContext: Running Spark\n" * 500, "this is not a Spark event log"),
        (b'{"id": 1}\n', "this is not a Spark event log"),
        (gzip.compress(b"a,b\n1,2\n"), "this is not a Spark event log"),
        (b"PK\x03\x04", "unzip it"),
        (b"ZV\x01", "LZF"),
    ],
    ids=range(6),
)
def test_other_files_are_refused_and_no_report_is_left(croupier, tmp_path, content, message):
    (tmp_path / "log").write_bytes(content)
    result = croupier("diagnose", tmp_path / "log", "--report", tmp_path / "page.html", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{tmp_path}/log: " in result.stderr and message in result.stderr
    assert not (tmp_path / "page.html").exists()


def test_a_directory_of_several_logs_and_a_missing_one(croupier, tmp_path):
    assert "no such file" in croupier("diagnose", tmp_path / "nothing", check=False).stderr
    assert "holds no event log" in croupier("diagnose", tmp_path, check=False).stderr
    for name in ["app-1", "app-2"]:
        (tmp_path / name).write_bytes(text_of(JOB))
    assert (
        f"name one application's log, such as {tmp_path}/app-"
        in croupier("diagnose", tmp_path, check=False).stderr
    )


def test_a_report_never_replaces_the_log(croupier, tmp_path, whole):
    log = rolled(tmp_path)
    file = log / "events_1_app-1.zstd"
    for given in [tmp_path, log, file]:
        assert croupier("diagnose", given, "--report", file, check=False).returncode == 2
    assert diagnose(croupier, log) == whole


@pytest.mark.parametrize("make, tasks_in_a_copy", [(many_tasks, 400), (many_queries, None)])
def test_a_gigabyte_is_read_in_200_mib(croupier, tmp_path, make, tasks_in_a_copy):
    log, page = tmp_path / "log", tmp_path / "page.html"
    copies = make(log, 10**9)
    command = ["time", "-f", "%M", croupier.path, "diagnose", log, "--json", "--report", page]
    result = subprocess.run(command, capture_output=True, check=True)
    log.unlink()
    assert int(result.stderr) < 200 * 1024
    assert page.stat().st_size < 1 << 20
    expected = (
        copies * 400 + 8 if tasks_in_a_copy else copies * count_tasks(diagnose(croupier, log_of("healthy")))
    )
    assert count_tasks(json.loads(result.stdout)) == expected
