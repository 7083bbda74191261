"""Runs a query with the plugin off and on, in the session of the `spark` fixture."""

import re
from collections import Counter
from contextlib import contextmanager

ON = {"spark.croupier.enabled": "true"}
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": "-1"}
NO_AQE = {"spark.sql.adaptive.enabled": "false"}


@contextmanager
def settings(spark, values):
    before = spark.conf.getAll
    try:
        for key, value in values.items():
            spark.conf.set(key, value)
        yield
    finally:
        for key in values:
            if key in before:
                spark.conf.set(key, before[key])
            else:
                spark.conf.unset(key)


def final_plan(frame):
    """Of a frame that has been collected."""
    return frame._jdf.queryExecution().executedPlan().toString().split("== Initial Plan ==")[0]


def explained(frame):
    return frame._sc._jvm.PythonSQLUtils.explainString(frame._jdf.queryExecution(), "simple")


def native_nodes(plan):
    """Names without the prefix: Scan, Exchange, Sort and so on."""
    return set(re.findall(r"\bCroupier([A-Za-z]+)", plan))


def same_answers(spark, query, native=(), conf=None, ordered=False):
    """`query` is SQL or makes a DataFrame. The `native` nodes must have run. Returns the final plan."""
    make = query if callable(query) else lambda: spark.sql(query)
    with settings(spark, conf or {}):
        expected = [repr(tuple(row)) for row in make().collect()]
        with settings(spark, ON):
            frame = make()
            actual = [repr(tuple(row)) for row in frame.collect()]
            plan = final_plan(frame)
            assert set(native) <= native_nodes(plan), explained(frame)
    assert actual == expected if ordered else Counter(actual) == Counter(expected), plan
    return plan
