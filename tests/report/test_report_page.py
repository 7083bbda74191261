"""The page, in headless Chromium."""

import re
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from event_logs import as_text, events_of, log_of, of_type, plan_nodes
from make_event_logs import MARKUP, SECRETS
from playwright.sync_api import sync_playwright

from bench.large_event_logs import many_queries, many_tasks

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def show(croupier, browser, tmp_path):
    """Runs a command and opens its page, which must log nothing and ask for nothing."""
    page = browser.new_page(viewport={"width": 1180, "height": 800}, offline=True)
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.on("pageerror", messages.append)
    file = tmp_path / "page.html"

    def open_report(*arguments):
        croupier(*arguments, "--report", file)
        page.goto(file.as_uri())
        assert (requests, messages) == ([file.as_uri()], [])
        assert page.locator("script, img, iframe").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 1180
        return page

    yield open_report
    page.close()


def test_a_spark_log(show):
    page = show("diagnose", log_of("skew_under_threshold"))
    assert page.locator("h2").all_inner_texts() == [
        *("Findings", "Stage graph", "Task timeline", "Partition sizes"),
        *("Shuffle and spill", "Adaptive decisions", "Queries"),
    ]
    assert "Skew in SortMergeJoin on customer_id" in page.inner_text("#findings")
    assert [page.locator(f"#graph .{part}").count() for part in ("node", "flagged", "edge")] == [3, 1, 2]
    assert page.locator("#timeline .bar").count() == 12
    widths = [bar.bounding_box()["width"] for bar in page.locator("#timeline .bar").all()]
    assert page.locator("#timeline .slowest").bounding_box()["width"] == max(widths)


def test_our_own_run_with_markup_in_a_key_a_query_and_a_path(show, tmp_path):
    keys = [MARKUP if row % 2 else str(row) for row in range(5000)]
    pq.write_table(pa.table({MARKUP: keys}), tmp_path / "in.parquet")
    query = f"SELECT /*+ REPARTITION(`{MARKUP}`) */ * FROM t WHERE `{MARKUP}` != '<b>&amp;</b>'"
    out = tmp_path / "<img src=x>"
    page = show("sql", query, "--table", f"t={tmp_path}/in.parquet", "-o", out)
    assert page.title() == "croupier sql - Croupier"
    assert page.inner_text("#keys code") == MARKUP
    assert page.inner_text("#queries pre") == query
    assert str(out) in page.inner_text("#files")
    before, after = page.locator("#partitions figure").all()
    assert "Before adaptation" in before.inner_text() and before.locator(".bar").count() > 1
    assert "After adaptation" in after.inner_text() and after.locator(".bar").count() > 0
    assert page.locator("#files .bar").count() > 0
    assert "coalesce" in page.inner_text("#decisions")


def test_markup_in_a_spark_log(show):
    page = show("diagnose", log_of("hostile_text"))
    assert page.title() == "hostile_text - Croupier"
    assert f"Window on `{MARKUP}`" in page.inner_text("#findings")
    assert page.inner_text("#queries pre") == f"{MARKUP} with ***"


@pytest.mark.parametrize("make", [many_tasks, many_queries])
def test_a_large_run_is_a_small_page(show, tmp_path, make):
    make(tmp_path / "log", 100_000_000)
    page = show("diagnose", tmp_path / "log")
    assert page.locator("*").count() < 20_000
    assert page.locator("#timeline .band").count() == (make is many_tasks)
    assert ("those with findings, then the longest" in page.inner_text("#graph")) == (make is many_queries)


def all_output(croupier, folder, *arguments):
    result = croupier(*arguments, "--report", folder / "page.html", "--metrics", folder / "metrics.json")
    return (
        result.stdout
        + result.stderr
        + (folder / "page.html").read_text()
        + (folder / "metrics.json").read_text()
    )


def test_secrets_of_a_log_reach_no_output(croupier, tmp_path):
    events = events_of("small_files")
    secret = SECRETS["spark.hadoop.fs.s3a.secret.key"]
    of_type(events, "EnvironmentUpdate")[0]["Spark Properties"].update(SECRETS)
    of_type(events, "JobStart")[0]["Properties"]["spark.my.token"] = "made-up-token"
    of_type(events, "ApplicationStart")[0]["App Name"] = f"load {secret}"
    of_type(events, "SQLExecutionStart")[0]["description"] = (
        f"made-up-token {SECRETS['spark.my.url']} OPTIONS (password 'made-up option') "
        + "x" * 3900
        + secret * 9
    )
    for stage in of_type(events, "StageCompleted"):
        stage["Stage Info"]["Stage Name"] = secret
    for node in plan_nodes(events):
        node["simpleString"] = node["simpleString"].replace("file:", "s3a://MADEUP:made-up/uri@bucket")
        node["metadata"] = {"Location": f"[s3a://bucket/{secret}]"}
    (tmp_path / "log").write_bytes(as_text(events))
    output = all_output(croupier, tmp_path, "diagnose", tmp_path / "log")
    assert "s3a://***@bucket" in output and "s3a://bucket/***" in output
    assert not re.findall("made-|MADEUP", output)


def test_secrets_of_our_own_run_reach_no_output(croupier, tmp_path):
    query = "SET spark.hadoop.fs.s3a.secret.key=made-up;"
    query += "SELECT count(*) FROM range(9) WHERE 'password=made-up' != ''"
    output = all_output(croupier, tmp_path, "sql", query, "--conf", "spark.my.token=made-up")
    assert "password=***" in output and "made-up" not in output
