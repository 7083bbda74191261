"""The GIL, Ctrl-C, progress and exceptions."""

import os
import pty
import signal
import subprocess
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest

import croupier as cr

ENDLESS = "SELECT hash(id) AS h FROM range(1000000000000000) WHERE hash(id, 1) = 1 AND hash(id, 2) = 2"


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


def test_ctrl_c_from_another_thread_stops_a_write_and_the_session_goes_on(tmp_path):
    session = cr.Session()
    kept = session.range(10).cache()
    kept.count()

    # It can only see the write at work if the GIL is free.
    def interrupt_the_write():
        while not any(tmp_path.iterdir()):
            threading.Event().wait(0.01)
        interrupt()

    threading.Thread(target=interrupt_the_write, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        session.sql(ENDLESS).write.parquet(tmp_path / "out")
    assert list(tmp_path.iterdir()) == []
    assert kept.count() == 10


def test_a_terminal_gets_a_bar_which_ctrl_c_erases():
    terminal, line = pty.openpty()
    environment = {"PYTHONPATH": str(Path(cr.__file__).parent.parent)}
    code = f"import croupier; croupier.sql({ENDLESS!r})"
    with subprocess.Popen([sys.executable, "-c", code], stderr=line, env=environment) as process:
        os.close(line)
        seen = b""
        while b"tasks" not in seen:
            seen += os.read(terminal, 1000)
        process.send_signal(signal.SIGINT)
        while b"KeyboardInterrupt" not in seen:
            seen += os.read(terminal, 1000)
    os.close(terminal)
    assert b"\rstage 1 [" in seen
    assert b"\r\x1b[KTraceback" in seen


def test_a_notebook_gets_one_line_that_is_updated(monkeypatch):
    shown = []

    def display(content, **options):
        shown.append(content["text/plain"])
        threading.Timer(0.2, interrupt).start()
        return types.SimpleNamespace(update=lambda content, **_: shown.append(content["text/plain"]))

    ipython = types.SimpleNamespace(get_ipython=lambda: types.SimpleNamespace(kernel=1), display=display)
    for name in "IPython", "IPython.display":
        monkeypatch.setitem(sys.modules, name, ipython)
    with pytest.raises(KeyboardInterrupt):
        cr.sql(ENDLESS)
    assert shown[0].startswith("stage 1 [") and shown[-1] == ""


def test_an_exception_in_a_source_arrives_intact_and_nothing_is_written(tmp_path):
    batch = pa.record_batch({"id": [1]})
    failure = LookupError("mine", 7)

    def batches():
        assert threading.current_thread() is threading.main_thread()
        yield batch
        raise failure

    with pytest.raises(LookupError) as caught:
        cr.repartition(pa.RecordBatchReader.from_batches(batch.schema, batches()), tmp_path / "out")
    assert caught.value is failure
    assert caught.traceback[-1].name == "batches"
    assert list(tmp_path.iterdir()) == []


def test_a_source_may_query_the_session_that_reads_it():
    session = cr.Session()
    batches = (batch for n in (2, 3) for batch in session.range(n).toArrow().to_batches())
    reader = pa.RecordBatchReader.from_batches(pa.schema({"id": pa.int64()}), batches)
    assert session.createDataFrame(reader).count() == 5


def test_threads_share_a_session_and_survive_each_others_errors():
    session = cr.Session()

    def work(n):
        with pytest.raises(ValueError, match="zero"):
            session.range(n).selectExpr("1 / id").collect()
        return pa.table(session.range(n).repartition(3)).num_rows

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(1, 40))) == list(range(1, 40))
