"""The headline queries, on the events table."""

from bench.query_jobs import query_case
from bench.tables import EVENTS, PAYMENTS, USERS

CASES = [
    query_case(
        "join",
        """SELECT method, country, count(*) AS n, sum(amount), max(url), sum(fee)
           FROM events JOIN payments USING (event_id) GROUP BY method, country""",
        {"events": EVENTS, "payments": PAYMENTS},
        with_polars=True,
    ),
    query_case(
        "skew_join",
        """SELECT segment, count(*) AS n, sum(amount), max(url), max(name)
           FROM events e LEFT JOIN users u ON e.hot_id = u.user_id GROUP BY segment""",
        {"events": EVENTS, "users": USERS},
        with_polars=True,
    ),
    query_case(
        "aggregate",
        """SELECT count(*), max(n), max(total)
           FROM (SELECT url, count(*) AS n, sum(amount) AS total FROM events GROUP BY url) t""",
        {"events": EVENTS},
        with_polars=True,
    ),
    query_case(
        "distinct",
        "SELECT country, count(DISTINCT user_id) FROM events GROUP BY country",
        {"events": EVENTS},
        with_polars=True,
    ),
    query_case(
        "latest",
        """SELECT count(*), sum(amount), max(url) FROM (
             SELECT *, row_number() OVER (PARTITION BY hot_id ORDER BY ts DESC, event_id) AS rank
             FROM events) t WHERE rank = 1""",
        {"events": EVENTS},
    ),
]
