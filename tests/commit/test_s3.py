"""S3 in and out, against moto's server on loopback."""

import io
import json
import logging
import os
import re
import subprocess
import threading
import time
import uuid

import boto3
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from moto.server import create_backend_app
from table_files import all_ids, refusal, rows, write
from werkzeug.serving import make_server, make_ssl_devcert


class Server:
    """moto, behind a hook that sees each request first and may have it refused."""

    def __init__(self):
        self.moto = create_backend_app("s3")
        self.hook = None

    def __call__(self, request, respond):
        hook = self.hook
        if hook and hook(request["REQUEST_METHOD"], request["PATH_INFO"]):
            respond("403 Forbidden", [("Content-Type", "application/xml")])
            return [b"<Error><Code>AccessDenied</Code><Message>refused by the test</Message></Error>"]
        return self.moto(request, respond)


@pytest.fixture(scope="module")
def server():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    application = Server()
    listener = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")
        ]:
            patch.delenv(name)
        settings = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{listener.port}",
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        for name, value in settings.items():
            patch.setenv(name, value)
        application.client = boto3.client("s3")
        yield application
    listener.shutdown()


class Bucket:
    """The table under test is `t`."""

    def __init__(self, client):
        self.client, self.name = client, f"bucket-{uuid.uuid4()}"
        self.table = f"s3://{self.name}/t"
        client.create_bucket(Bucket=self.name)

    def put(self, key, table):
        body = io.BytesIO()
        pq.write_table(table, body)
        self.client.put_object(Bucket=self.name, Key=key, Body=body.getvalue())

    def get(self, key):
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def all_keys(self):
        """Without the markers of ordinary directories."""
        found = [item["Key"] for item in self.client.list_objects_v2(Bucket=self.name).get("Contents", [])]
        return [key for key in found if not key.endswith("/") or "_croupier" in key]

    def data_keys(self):
        return [key for key in self.all_keys() if "/_" not in key]

    def ids(self):
        tables = (pq.read_table(io.BytesIO(self.get(key))) for key in self.data_keys())
        return sorted(id_ for table in tables for id_ in table["id"].to_pylist())

    def is_clean(self):
        return self.all_keys() == ["t/_SUCCESS", *self.data_keys()]


OLD = list(range(6))
EXPECTED = {
    "error": [100, 101],
    "append": [*OLD, 100, 101],
    "overwrite": [100, 101],
    "overwrite-partitions": [4, 5, 100, 101],
    "compact": OLD,
}


def prepare(server, job, tmp_path):
    """A new bucket, and the job's arguments."""
    bucket = Bucket(server.client)
    if job != "error":
        for start, part in ((0, 0), (2, 0), (4, 2)):
            bucket.put(f"t/part={part}/{start}.parquet", rows(start, start + 2).drop_columns("part"))
        bucket.client.put_object(Bucket=bucket.name, Key="t/_SUCCESS", Body=b"")
    if job == "compact":
        return bucket, ["compact", bucket.table]
    new = write(tmp_path / "new.parquet", rows(100, 102, parts=2))
    return bucket, ["repartition", new, "-o", bucket.table, "--partition-by", "part", "--mode", job]


def run_until(croupier, server, arguments, point, act):
    """Calls `act(process)` before change number `point`, which is refused. Returns None if it never came."""
    changes, lock, process = [], threading.Lock(), None

    def hook(method, path):
        with lock:
            if method in ("GET", "HEAD") or path.endswith("/"):
                return False
            changes.append(path)
            if len(changes) - 1 == point:
                act(process)
            return len(changes) - 1 == point or process.poll() is not None

    with lock:
        server.hook = hook
        process = subprocess.Popen([croupier.path, *map(str, arguments)], stderr=subprocess.DEVNULL)
    if process.wait() < 0:
        time.sleep(0.2)  # for the requests that it had sent
    server.hook = None
    return process.returncode if len(changes) > point else None


@pytest.mark.parametrize("job", EXPECTED)
def test_every_mode(croupier, server, tmp_path, job):
    bucket, arguments = prepare(server, job, tmp_path)
    croupier(*arguments)
    assert bucket.ids() == EXPECTED[job]
    assert bucket.is_clean()
    assert job != "compact" or len(bucket.data_keys()) == 2


def test_reading_directories_globs_and_odd_names(croupier, server, tmp_path):
    bucket = Bucket(server.client)
    source = rows(0, 4).append_column("name", [["a b", "c/d", "é+%", None]])
    croupier(
        "repartition",
        write(tmp_path / "source.parquet", source),
        "-o",
        bucket.table,
        "--partition-by",
        "name",
    )
    croupier("repartition", bucket.table + "/", "-o", tmp_path / "all")
    assert pq.read_table(tmp_path / "all").sort_by("id") == source
    croupier("repartition", f"s3a://{bucket.name}/t/name=a*/*.parquet", "-o", tmp_path / "some")
    assert all_ids(tmp_path / "some") == [0]


def test_errors_name_the_place(croupier, server, tmp_path):
    bucket, arguments = prepare(server, "append", tmp_path)
    assert bucket.table in refusal(croupier, *arguments[:-1], "error")
    assert bucket.table + "x" in refusal(croupier, "repartition", bucket.table + "x", "-o", tmp_path / "out")
    assert "s3://absent" in refusal(croupier, "repartition", arguments[1], "-o", "s3://absent/t")


@pytest.mark.parametrize("trusted", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_https_needs_a_trusted_certificate(croupier, server, tmp_path, monkeypatch, trusted):
    bucket, arguments = prepare(server, "error", tmp_path)
    certificate, key = make_ssl_devcert(str(tmp_path / "tls"), host="localhost")
    listener = make_server("127.0.0.1", 0, server, threaded=True, ssl_context=(certificate, key))
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://localhost:{listener.port}")
    if trusted:
        monkeypatch.setenv("AWS_CA_BUNDLE", certificate)
    result = croupier(*arguments, check=trusted)
    listener.shutdown()
    assert trusted or "certificate" in result.stderr
    assert bucket.ids() == (EXPECTED["error"] if trusted else [])


def test_another_machines_lock_is_respected(croupier, server, tmp_path):
    bucket, arguments = prepare(server, "overwrite", tmp_path)
    bucket.client.put_object(Bucket=bucket.name, Key="t/_croupier/lock-v1-elsewhere-1-1-1", Body=b"")
    before = bucket.data_keys()
    assert "another job" in refusal(croupier, *arguments)
    assert bucket.data_keys() == before
    assert [key for key in bucket.all_keys() if "lock" in key] == ["t/_croupier/lock-v1-elsewhere-1-1-1"]


def each_job_and_step():
    quick = [("overwrite", 5), ("compact", 7)]
    return [*quick, *(pytest.param(job, 1, marks=pytest.mark.slow) for job in EXPECTED)]


@pytest.mark.parametrize(("job", "step"), each_job_and_step())
def test_a_refused_request_changes_all_or_nothing(croupier, server, tmp_path, job, step):
    for point in range(step // 2, 100, step):
        bucket, arguments = prepare(server, job, tmp_path)
        before = bucket.all_keys()
        status = run_until(croupier, server, arguments, point, lambda _: None)
        if status is None:
            break
        if status == 0:
            assert bucket.ids() == EXPECTED[job], point
            assert bucket.is_clean(), point
        else:
            assert (status, bucket.all_keys()) == (1, before), point
    assert point > 10


@pytest.mark.parametrize(("job", "step"), each_job_and_step())
def test_a_kill_loses_no_row_and_the_next_run_repairs(croupier, server, tmp_path, job, step):
    old, new = [] if job == "error" else OLD, EXPECTED[job]
    for point in range(step // 2, 100, step):
        bucket, arguments = prepare(server, job, tmp_path)
        if run_until(croupier, server, arguments, point, subprocess.Popen.kill) is None:
            break
        seen = bucket.ids()
        assert set(old) <= set(seen) or set(new) <= set(seen), point
        if seen not in (old, new):
            assert "t/_SUCCESS" not in bucket.all_keys()
            assert "croupier compact" in refusal(
                croupier, "repartition", bucket.table, "-o", tmp_path / "out"
            )
        for key in bucket.all_keys():
            assert not key.endswith(".json") or json.loads(bucket.get(key))["version"] == 1
        croupier(*(["compact", bucket.table] if set(new) <= set(seen) else arguments))
        assert bucket.ids() == new, point
        assert bucket.is_clean(), point
    assert point > 10


@pytest.mark.parametrize(("million_rows", "files"), [(3, 1), pytest.param(30, 2, marks=pytest.mark.slow)])
def test_uploads_in_parts_stay_within_the_memory_limit(croupier, server, tmp_path, million_rows, files):
    piece = rows(0, 1_000_000)
    for index in range(million_rows):
        write(tmp_path / f"in/{index}.parquet", piece)
    bucket = Bucket(server.client)
    for source, output in ((tmp_path / "in", bucket.table), (bucket.table, tmp_path / "out")):
        summary = croupier("repartition", source, "-o", output, "-n", files, "--memory", "256m").stderr
        assert float(re.search(r"peak memory ([\d.]+) MiB", summary)[1]) < 256
    assert len(bucket.get(bucket.data_keys()[0])) > 20 * 2**20
    ids = pq.read_table(tmp_path / "out", columns=["id"])["id"]
    assert pc.sum(ids).as_py() == million_rows * sum(range(1_000_000))
