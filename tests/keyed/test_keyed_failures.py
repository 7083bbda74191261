"""Exceptions, crashes and signals. After each, the session goes on."""

import json
import os
import pickle
import signal
import subprocess
import threading
import time
import traceback

import psutil
import pytest
from keyed_scripts import ENVIRONMENT, command


def raised_by(sc, function, kind):
    with pytest.raises(kind) as caught:
        sc.range(100, numSlices=4).map(function).keyBy(str).groupByKey().count()
    assert sc.range(10).count() == 10
    return caught.value


def test_an_exception_keeps_its_class_fields_cause_and_line(sc):
    class Refused(Exception):
        def __init__(self, row, *, reason):
            super().__init__(f"row {row}: {reason}")
            self.row = row
            self.lock = threading.Lock()

    def check(row):
        try:
            return 1 / (row - 42)
        except ZeroDivisionError as error:
            raise Refused(row, reason="no") from error

    error = raised_by(sc, check, Refused)
    assert (type(error), error.args, error.row) == (Refused, ("row 42: no",), 42)
    assert type(error.__cause__) is ZeroDivisionError
    last = traceback.extract_tb(error.__traceback__)[-1]
    assert (last.name, last.line) == ("check", 'raise Refused(row, reason="no") from error')


@pytest.mark.parametrize(
    "function",
    [
        lambda _: {}[("k", 1)],
        lambda _: open("/no/such/file").close(),
        lambda _: b"\xff".decode(),
        lambda _: json.loads("{"),
        lambda _: __import__("no_such_module"),
        lambda _: subprocess.run("exit 3", shell=True, check=True),
        lambda _: __import__("sys").exit(5),
    ],
)
def test_the_librarys_exceptions_arrive_as_they_were_raised(sc, function):
    with pytest.raises(BaseException) as local:
        function(0)
    error = raised_by(sc, function, type(local.value))
    assert (type(error), str(error), vars(error)) == (type(local.value), str(local.value), vars(local.value))


@pytest.mark.parametrize(
    "use",
    [
        lambda rdd, stop: rdd.map(stop),
        lambda rdd, stop: rdd.filter(stop),
        lambda rdd, stop: rdd.flatMap(stop),
        lambda rdd, stop: rdd.mapValues(stop),
        lambda rdd, stop: rdd.reduceByKey(stop),
        lambda rdd, stop: rdd.partitionBy(2, stop),
        lambda rdd, stop: rdd.sortByKey(numPartitions=1, keyfunc=stop).coalesce(1),
    ],
)
def test_stop_iteration_is_a_failure_and_not_the_end_of_the_rows(sc, use):
    with pytest.raises((RuntimeError, StopIteration)):
        use(sc.parallelize([(1, 1)] * 4, 1), lambda *_: next(iter(()))).collect()


def test_a_failure_stops_the_other_tasks(sc):
    raised_by(sc, lambda row: time.sleep(3600) if row < 25 else 1 / 0, ZeroDivisionError)


def test_a_worker_that_dies_is_reported(sc):
    assert "exit status 7" in str(raised_by(sc, lambda _: os._exit(7), RuntimeError))
    assert "signal 9" in str(raised_by(sc, lambda _: signal.raise_signal(signal.SIGKILL), RuntimeError))


def test_what_cannot_be_sent_is_explained(sc):
    lock, numbers = threading.Lock(), sc.range(3)
    assert "lock" in str(raised_by(sc, lambda _: lock, pickle.PicklingError))
    assert "RDD cannot be used inside" in str(raised_by(sc, lambda _: numbers.count(), pickle.PicklingError))


def test_a_failed_save_leaves_nothing(sc, tmp_path):
    with pytest.raises(ZeroDivisionError):
        sc.range(100, numSlices=4).map(lambda n: 1 / (n - 99)).saveAsTextFile(tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


BUSY = """
    import os, signal

    # A test run in the background passes on an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def spin(row):
        os.write(2, b"%d\\n" % os.getpid())
        while True:
            pass

    numbers = croupier.Session(threads=1).parallelize(range(4))
    try:
        numbers.map(spin).count()
    except KeyboardInterrupt:
        print("interrupted", numbers.sum())
"""


@pytest.mark.parametrize(("sent", "said"), [(signal.SIGINT, "interrupted 6\n"), (signal.SIGKILL, "")])
def test_a_signal_to_the_caller_ends_its_workers(sent, said):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(BUSY), env=ENVIRONMENT, **pipes) as caller:
        worker = psutil.Process(int(caller.stderr.readline()))
        caller.send_signal(sent)
        # The pipes close only when every worker is gone too.
        assert caller.communicate(timeout=120) == (said, "")
    assert not worker.is_running()
