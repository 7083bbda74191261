"""Seeded random tables and queries, in the SQL that Spark and DuckDB read alike."""

import itertools
import random
from dataclasses import dataclass

import pyarrow as pa

TABLE_ROWS = {"t0": 0, "t1": 7, "t2": 25, "t3": 60}
WORDS = ["", "a", "ab", "b", "ba", "é"]
JOINS = ["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN"]


def random_table(rows, seed):
    """Few distinct values and many nulls, so that keys repeat, miss and are null."""
    rng = random.Random(seed)

    def column(values, kind):
        return pa.array([None if rng.random() < 0.15 else rng.choice(values) for _ in range(rows)], kind)

    numbers = {"i": column(range(6), pa.int32()), "j": column(range(-3, 12), pa.int64())}
    return pa.table({**numbers, "k": column([0, 0, 0, 1, 2], pa.int64()), "s": column(WORDS, pa.string())})


@dataclass
class Scope:
    numbers: list
    texts: list

    def __add__(self, other):
        return Scope(self.numbers + other.numbers, self.texts + other.texts)


class Queries:
    """Every query gives the columns i, j, k and s, as the tables do, so any can stand in for a table."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.aliases = itertools.count()
        self.tables = ["t1"] * 6 + ["t2"] * 12 + ["t3"] * 6 + ["t0"]

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def chance(self, probability):
        return self.rng.random() < probability

    def number(self, scope, depth=1):
        if depth == 0 or self.chance(0.6):
            return self.rng.choice(scope.numbers)
        inner, otherwise = self.number(scope, depth - 1), self.rng.choice(["1", "NULL"])
        return self.pick(
            lambda: f"({inner} {self.rng.choice('+-')} {self.number(scope, depth - 1)})",
            lambda: f"({inner} % {self.rng.randint(2, 4)})",
            lambda: f"coalesce({inner}, {self.rng.randint(0, 3)})",
            lambda: f"CASE WHEN {self.predicate(scope, depth - 1)} THEN {inner} ELSE {otherwise} END",
        )

    def comparison(self):
        return self.rng.choice(["=", "=", "<", "<=", ">", ">=", "<>"])

    def predicate(self, scope, depth=2):
        if depth > 0 and self.chance(0.5):
            a, b, c = (self.predicate(scope, depth - 1) for _ in range(3))
            return self.rng.choice(
                [f"({a} AND {b})", f"({a} OR {b})", f"(NOT {a})", f"(({a} AND {b}) OR ({c} AND {a}))"]
            )
        number, text = self.number(scope, depth), self.rng.choice(scope.texts)
        item = self.rng.choice(["3", "5", "NULL"])
        return self.pick(
            lambda: f"({number} {self.comparison()} {self.rng.randint(0, 5)})",
            lambda: f"({number} {self.comparison()} {self.number(scope, 0)})",
            lambda: f"({self.rng.choice([number, text])} IS {self.rng.choice(['', 'NOT '])}NULL)",
            lambda: f"({number} {self.rng.choice(['IN', 'NOT IN'])} (0, 2, {item}))",
            lambda: f"({number} BETWEEN 1 AND 4)",
            lambda: f"({text} {self.comparison()} '{self.rng.choice(WORDS)}')",
            lambda: f"({text} LIKE '{self.rng.choice(['a%', '%a', '_'])}')",
        )

    def link(self, left, right):
        key = self.pick(
            lambda: f"{self.number(left)} = {self.number(right)}",
            lambda: f"{self.number(left, 0)} = {self.number(right, 0)}",
            lambda: f"({self.number(left, 0)} IS NOT DISTINCT FROM {self.number(right, 0)})",
            lambda: f"{self.rng.choice(left.texts)} = {self.rng.choice(right.texts)}",
            lambda: f"{self.number(left, 0)} {self.comparison()} {self.number(right, 0)}",
        )
        return f"{key} AND {self.predicate(left + right, 1)}" if self.chance(0.25) else key

    def table(self, depth):
        alias = f"a{next(self.aliases)}"
        source = (
            f"({self.query(depth - 1)})" if depth > 0 and self.chance(0.5) else self.rng.choice(self.tables)
        )
        return f"{source} {alias}", Scope([f"{alias}.{name}" for name in "ijk"], [f"{alias}.s"])

    def joined_tables(self, depth):
        text, scope = self.table(depth)
        for _ in range(self.rng.choice([0, 1, 1, 2])):
            (other, its_scope), join = self.table(0 if self.chance(0.6) else depth), self.rng.choice(JOINS)
            text += f" {join} {other} ON {self.link(scope, its_scope)}"
            if join not in ("SEMI JOIN", "ANTI JOIN"):
                scope += its_scope
        return text, scope

    def aggregate(self, scope):
        function = self.rng.choice(
            ["count({})", "count(DISTINCT {})", "min({})", "max({})", "sum({})", "count(*)"]
        )
        return function.format(self.number(scope))

    def subquery_source(self, outer):
        table, scope = self.table(0)
        return (
            f"FROM {table} WHERE {self.link(scope, outer) if self.chance(0.7) else self.predicate(scope, 1)}",
            scope,
        )

    def scalar_subquery(self, outer):
        source, scope = self.subquery_source(outer)
        return f"(SELECT {self.aggregate(scope)} {source})"

    def subquery_test(self, outer):
        source, scope = self.subquery_source(outer)
        negation = self.rng.choice(["", "NOT "])
        return self.pick(
            lambda: f"{negation}EXISTS (SELECT 1 {source})",
            lambda: f"{self.number(outer)} {negation}IN (SELECT {self.number(scope)} {source})",
            lambda: f"{self.number(outer)} {negation}IN (SELECT {self.aggregate(scope)} {source})",
            lambda: f"{negation}EXISTS (SELECT 1 {source} GROUP BY {scope.texts[0]} HAVING count(*) > 1)",
            lambda: f"{self.number(outer)} {self.comparison()} {self.scalar_subquery(outer)}",
        )

    def window(self, scope):
        # Each is the same for all peers, so ties cannot change the answer.
        function = self.rng.choice(["rank()", "dense_rank()", "count(*)", f"sum({self.number(scope)})"])
        direction, nulls = self.rng.choice(["ASC", "DESC"]), self.rng.choice(["FIRST", "LAST"])
        order = f"{self.number(scope)} {direction} NULLS {nulls}"
        return f"{function} OVER (PARTITION BY {self.number(scope)} ORDER BY {order})"

    def select(self, depth):
        tables, scope = self.joined_tables(depth)
        conditions = [self.predicate(scope)] if self.chance(0.5) else []
        if self.chance(0.35):
            conditions.append(self.subquery_test(scope))
        rest = f"FROM {tables}" + (
            " WHERE " + self.rng.choice([" AND ", " OR "]).join(conditions) if conditions else ""
        )
        i, j, k, s = (
            self.number(scope, 2),
            self.number(scope),
            self.number(scope),
            self.rng.choice(scope.texts),
        )
        if self.chance(0.3):
            i, j, k = self.number(scope, 0), self.aggregate(scope), self.aggregate(scope)
            rest += self.rng.choice([f" GROUP BY {i}, {s}"] * 3 + [f" GROUP BY {i}, ROLLUP ({s})"])
            rest += f" HAVING {self.aggregate(scope)} > 1" if self.chance(0.3) else ""
        elif self.chance(0.4):
            k = self.pick(lambda: self.window(scope), lambda: self.scalar_subquery(scope))
        return (
            f"SELECT {'DISTINCT ' if self.chance(0.15) else ''}{i} AS i, {j} AS j, {k} AS k, {s} AS s {rest}"
        )

    def query(self, depth):
        text = self.select(depth)
        if self.chance(0.2):
            operator = self.rng.choice(["UNION", "UNION ALL", "INTERSECT", "EXCEPT"])
            text = f"({text}) {operator} ({self.select(0)})"
        if self.chance(0.15):
            text += " ORDER BY 3 DESC NULLS LAST, 1 NULLS FIRST, 4 NULLS LAST, 2 NULLS LAST"
            text += f" LIMIT {self.rng.randint(1, 12)}"
        return text

    def statement(self):
        if self.chance(0.7):
            return self.query(2)
        common = self.query(0)
        self.tables += ["common"] * 20
        return f"WITH common AS ({common}) {self.query(1)}"
