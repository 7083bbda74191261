"""`croupier diagnose` on S3, against moto's server on loopback."""

import json

from test_s3 import Bucket, server  # noqa: F401

from bench.large_event_logs import LOGS, lines_of


def test_a_file_and_a_rolling_directory(croupier, server):  # noqa: F811
    bucket = Bucket(server.client)
    lines = lines_of("even_join")
    for key, body in [
        ("app-1.lz4", (LOGS / "even_join.lz4").read_bytes()),
        ("eventlog_v2_app-1/appstatus_app-1", b""),
        ("eventlog_v2_app-1/events_1_app-1", b"".join(lines[:20])),
        ("eventlog_v2_app-1/events_2_app-1", b"".join(lines[20:])),
    ]:
        server.client.put_object(Bucket=bucket.name, Key=key, Body=body)
    expected = json.loads(croupier("diagnose", LOGS / "even_join.zstd", "--json").stdout)
    for log in [f"s3://{bucket.name}/app-1.lz4", f"s3a://{bucket.name}/eventlog_v2_app-1/"]:
        assert json.loads(croupier("diagnose", log, "--json").stdout) == expected

    # A file that cannot be fetched is a failure, not a gap.
    server.hook = lambda method, path: method == "GET" and "events_2" in path
    refused = croupier("diagnose", f"s3://{bucket.name}/eventlog_v2_app-1", check=False)
    server.hook = None
    assert refused.returncode == 1 and "events_2_app-1" in refused.stderr
