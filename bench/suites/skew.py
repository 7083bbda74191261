"""Each query twice: on a uniform key, and with half of all rows on one key or null."""

from bench.query_jobs import query_case
from bench.tables import EVENTS, USERS

FULL_JOIN = """SELECT count(*), count(name), sum(amount), max(name)
               FROM events e FULL JOIN users u ON e.{key} = u.user_id"""
LEFT_JOIN = """SELECT segment, count(*), sum(amount), max(name)
               FROM users u LEFT JOIN events e ON u.user_id = e.{key} GROUP BY segment"""
COUNT_DISTINCT = """SELECT count(*), max(n), sum(n)
                    FROM (SELECT {key}, count(DISTINCT ts) AS n FROM events GROUP BY {key}) t"""
WINDOW = """SELECT max(place), max(running) FROM (
              SELECT row_number() OVER (PARTITION BY {key} ORDER BY ts) AS place,
                     sum(amount) OVER (PARTITION BY {key} ORDER BY ts) AS running
              FROM events) t"""
# The users fit a broadcast, which skew cannot hurt, so the joins are also timed without one.
SHUFFLED = ["--conf=spark.sql.autoBroadcastJoinThreshold=-1"]

CASES = [
    query_case(f"{name}_{spread}", query.format(key=key), {"events": EVENTS, "users": USERS}, options)
    for name, query, options in [
        ("full_join", FULL_JOIN, []),
        ("shuffled_full_join", FULL_JOIN, SHUFFLED),
        ("left_join", LEFT_JOIN, []),
        ("shuffled_left_join", LEFT_JOIN, SHUFFLED),
        ("count_distinct", COUNT_DISTINCT, []),
        ("window", WINDOW, []),
    ]
    for spread, key in [("uniform", "user_id"), ("hot", "hot_id")]
]
