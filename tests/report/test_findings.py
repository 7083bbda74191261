"""Logs that Spark wrote for jobs with a known cause."""

import copy
import json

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
    plan_nodes,
    text_of,
    totals,
)
from make_event_logs import JOBS

AQE = "spark.sql.adaptive."
PARTITIONS = "spark.sql.shuffle.partitions"
THRESHOLD = AQE + "skewJoin.skewedPartitionThresholdInBytes"
ADVISORY = AQE + "advisoryPartitionSizeInBytes"


@pytest.fixture
def altered(croupier, tmp_path):
    return lambda events: diagnose_text(croupier, tmp_path, as_text(events))


def with_settings(name, settings):
    events = events_of(name)
    for job in of_type(events, "JobStart"):
        job["Properties"].update(settings)
    return events


def joined_as(name, join_type, swap=False):
    events = events_of(name)
    for node in plan_nodes(events):
        if node["nodeName"] == "SortMergeJoin":
            node["simpleString"] = node["simpleString"].replace("Inner", join_type)
            node["children"] = node["children"][:: -1 if swap else 1]
    return events


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.name)
def test_each_job_gets_its_finding_and_sparks_own_totals(croupier, job, version):
    log = log_of(job.name, version)
    diagnosis = diagnose(croupier, log)
    assert set(kinds(diagnosis)) == ({job.finding} if job.finding else set())
    assert totals(diagnosis) == json.loads(log.with_suffix(".json").read_text())
    assert not diagnosis["partial"]
    assert diagnosis["engine"].startswith(f"Spark {version}.")
    for finding in diagnosis["findings"]:
        assert finding["stage"] in [stage["id"] for stage in diagnosis["stages"]]
        assert 0 < finding["seconds"] < diagnosis["seconds"]
        assert finding["evidence"] and finding["remedy"]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    "name, subject, reason, settings",
    [
        (
            "skewed_join",
            "SortMergeJoin on customer_id (left side)",
            "switched off",
            {AQE + "enabled", THRESHOLD, ADVISORY},
        ),
        (
            "skew_under_threshold",
            "SortMergeJoin on customer_id",
            "under its threshold of 256.0 MiB",
            {THRESHOLD, ADVISORY},
        ),
        ("skewed_full_join", "SortMergeJoin on customer_id", "full outer join", set()),
        ("skewed_window", "Window on customer_id", "window", set()),
        ("skewed_lists", "ObjectHashAggregate on customer_id", "aggregate", set()),
        ("skewed_write", "the repartition by customer_id", "REBALANCE", {ADVISORY}),
        ("skewed_rdd", "the shuffle", "only on SQL", set()),
    ],
)
def test_skew_names_its_operator_its_key_and_why_aqe_did_not_act(
    croupier, version, name, subject, reason, settings
):
    [skew] = diagnose(croupier, log_of(name, version))["findings"]
    cause, why_not = skew["message"].split("AQE did not act")
    assert subject in cause and reason in why_not
    assert set(skew["settings"]) == settings
    assert skew["code"]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    "name, settings, code",
    [
        ("one_partition", {PARTITIONS: "2"}, ""),
        ("tiny_partitions", {PARTITIONS: "4"}, ""),
        ("shuffled_lookup", {"spark.sql.autoBroadcastJoinThreshold": "10m"}, "BROADCAST(right_side)"),
        ("small_files", {}, "REBALANCE(day)"),
        ("repeated_shuffle", {}, "CLUSTERED BY (customer_id)"),
        ("second_shuffle", {}, "REPARTITION(customer_id)"),
        (
            "garbage",
            {"spark.executor.memory": "2g", "spark.executor.cores": "2", "spark.executor.instances": "1"},
            "",
        ),
    ],
)
def test_remedies_are_ready_to_paste(croupier, version, name, settings, code):
    finding = diagnose(croupier, log_of(name, version))["findings"][0]
    assert finding["settings"] == settings
    assert code in finding["code"]


def test_spill_gets_more_partitions_that_aqe_will_not_merge_again(croupier):
    [spill] = diagnose(croupier, log_of("spill"))["findings"]
    assert spill["settings"] == {PARTITIONS: "8", ADVISORY: "4043k"}
    assert "128.0 MiB of rows / (40.0 MiB / 2)" in spill["remedy"]


def test_findings_are_ranked_by_cost(croupier):
    written, read = diagnose(croupier, log_of("small_files"))["findings"]
    assert written["seconds"] > read["seconds"]
    assert "wrote 240 files" in written["message"] and "read 240 files" in read["message"]
    assert read["code"] == "croupier compact 'file:/data/small_files/warehouse/orders'"


def test_the_advice_is_for_the_setting_in_force(altered):
    initial = AQE + "coalescePartitions.initialPartitionNum"
    [finding] = altered(with_settings("one_partition", {initial: "1"}))["findings"]
    assert finding["settings"] == {initial: "2"}


def test_no_setting_is_advised_against_a_number_in_the_code(croupier, tmp_path):
    text = text_of("one_partition").replace(b"ENSURE_REQUIREMENTS", b"REPARTITION_BY_NUM")
    [finding] = diagnose_text(croupier, tmp_path, text)["findings"]
    assert finding["settings"] == {}
    assert "REPARTITION(2, customer_id)" in finding["code"]


def test_more_reasons_why_aqe_did_not_act(altered, croupier, tmp_path):
    def message(diagnosis):
        return diagnosis["findings"][0]["message"]

    job = "skew_under_threshold"
    assert "skewed joins is switched off" in message(
        altered(with_settings(job, {AQE + "skewJoin.enabled": "false"}))
    )
    assert "asks for 5000" in message(
        altered(with_settings(job, {AQE + "skewJoin.skewedPartitionFactor": "5000"}))
    )
    assert "the left side of a RightOuter join" in message(altered(joined_as(job, "RightOuter")))
    many = text_of(job).replace(b", 200), ENSURE", b", 4000), ENSURE")
    assert "averages their sizes" in message(diagnose_text(croupier, tmp_path, many))


def test_a_hot_partitions_spill_is_not_answered_with_more_partitions(altered):
    events = events_of("skewed_window")
    metrics = [task["Task Metrics"] for task in of_type(events, "TaskEnd")]
    max(metrics, key=lambda each: each["Shuffle Read Metrics"]["Total Records Read"])[
        "Disk Bytes Spilled"
    ] = 9 << 20
    diagnosis = altered(events)
    assert kinds(diagnosis) == ["skew", "spill"]
    assert not any(finding["settings"] for finding in diagnosis["findings"])


@pytest.mark.parametrize("reason", ["TaskKilled", "ExceptionFailure", "Success"])
def test_a_second_attempt_of_a_task_is_not_skew(altered, reason):
    events = events_of("even_join")
    first = of_type(events, "TaskEnd")[-1]
    second = copy.deepcopy(first)
    second["Task End Reason"]["Reason"] = reason
    second["Task Info"].update({"Attempt": 1, "Speculative": True})
    second["Task Info"]["Finish Time"] += 20_000
    second["Task Metrics"]["Shuffle Read Metrics"].update(
        {"Local Bytes Read": 1 << 30, "Total Records Read": 10**8}
    )
    events.insert(events.index(first) + 1, second)
    diagnosis = altered(events)
    assert kinds(diagnosis) == []
    assert diagnosis["stages"][-1]["tasks"] == (9 if reason == "Success" else 8)


def test_a_straggler_on_a_cluster_gets_speculation(altered):
    [finding] = altered(with_settings("straggler", {"spark.master": "yarn"}))["findings"]
    assert finding["settings"] == {"spark.speculation": "true"}


def test_a_long_stage_that_waits_between_its_tasks_leaves_cores_idle(altered):
    events = events_of("even_join")
    of_type(events, "StageCompleted")[-1]["Stage Info"]["Completion Time"] += 60_000
    [finding] = altered(events)["findings"]
    assert (finding["kind"], finding["settings"]) == ("idle_cores", {"spark.locality.wait": "0s"})


@pytest.mark.parametrize("version", VERSIONS)
def test_stages_are_linked_to_their_plan_and_to_each_other(croupier, version):
    diagnosis = diagnose(croupier, log_of("split_join", version))
    left, right, join = diagnosis["stages"]
    assert sorted(join["inputs"]) == [left["id"], right["id"]]
    assert join["operators"] == ["SortMergeJoin on customer_id", *["Sort on customer_id"] * 2]
    assert {(each["stage"], each["kind"]) for each in diagnosis["decisions"]} == {
        (join["id"], "coalesce"),
        (join["id"], "split_skew"),
    }


def test_the_nodes_of_our_plugin_read_as_sparks_own(altered):
    events = events_of("skew_under_threshold")
    for node in plan_nodes(events):
        if node["nodeName"] in ("Exchange", "SortMergeJoin", "Sort", "Project", "Filter"):
            node.update({field: "Croupier" + node[field] for field in ("nodeName", "simpleString")})
    [finding] = altered(events)["findings"]
    assert "CroupierSortMergeJoin on customer_id (left side)" in finding["message"]
    assert set(finding["settings"]) == {THRESHOLD, ADVISORY}


@pytest.mark.parametrize("hot_side_is_right", [False, True])
@pytest.mark.parametrize(
    "join_type, sql",
    [
        ("Inner", ""),
        ("LeftOuter", "LEFT"),
        ("RightOuter", "RIGHT"),
        ("FullOuter", "FULL"),
        ("LeftSemi", "SEMI"),
        ("LeftAnti", "ANTI"),
    ],
)
def test_the_salted_rewrite_gives_the_joins_rows(altered, spark, join_type, sql, hot_side_is_right):
    [finding] = altered(joined_as("skewed_join", join_type, hot_side_is_right))["findings"]
    assert ("right side" in finding["message"]) == hot_side_is_right
    for name, column, others in [("left_side", "a", "1, 2"), ("right_side", "b", "2, 3")]:
        keys = f"posexplode(array(7, 7, 7, 7, 7, NULL, {others})) AS ({column}, customer_id)"
        spark.sql(f"SELECT {keys}").createOrReplaceTempView(name)
    columns = ["a"] if sql in ("SEMI", "ANTI") else ["a", "b"]

    def rows(query):
        return sorted(map(str, spark.sql(query).select(columns).collect()))

    expected = rows(f"SELECT * FROM left_side l {sql} JOIN right_side r ON l.customer_id = r.customer_id")
    assert expected and rows(finding["code"]) == expected


@pytest.mark.parametrize("name", ["skewed_window", "skewed_lists", "skewed_write"])
def test_the_other_rewrites_run(croupier, spark, name):
    [finding] = diagnose(croupier, log_of(name))["findings"]
    spark.sql("SELECT 7 AS customer_id, 5 AS value").createOrReplaceTempView("input")
    assert spark.sql(finding["code"]).collect()[0][0] == 7


def test_the_terminal_shows_what_the_json_has(croupier):
    [finding] = diagnose(croupier, log_of("skewed_join"))["findings"]
    text = " ".join(croupier("diagnose", log_of("skewed_join")).stdout.split())
    for part in [finding["message"], *finding["evidence"], finding["remedy"], f"--conf {AQE}enabled=true"]:
        assert part in text
    assert croupier("diagnose", log_of("healthy")).stdout.endswith("No findings.\n")
