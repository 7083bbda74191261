SELECT count(*), count(pay), count(1), count(NULL), count(dept, pay), sum(pay), avg(pay), min(name), max(hired), sum(id), avg(id) FROM emp;
--= bigint | bigint | bigint | bigint | bigint | decimal(16,2) | decimal(10,6) | string | date | bigint | double
--| 7 | 6 | 7 | 0 | 5 | 5441.60 | 906.933333 | ann | 2023-02-28 | 28 | 4.0
SELECT count(*), sum(b), avg(b), min(b), collect_list(b), stddev(b) FROM nothing;
--= bigint | bigint | double | int | array<int> | double
--| 0 | NULL | NULL | NULL | [] | NULL
SELECT k, count(*) FROM nothing GROUP BY k;
--= int | bigint
SELECT dept, stddev(id), variance(pay), var_pop(id), sort_array(collect_list(boss)), sort_array(collect_set(boss)) FROM emp GROUP BY dept;
--= int | double | double | double | array<int> | array<int>
--| 10 | 0.7071067811865476 | 20100.125 | 0.25 | [1] | [1]
--| 20 | 2.081665999466133 | 18069.005000000005 | 2.8888888888888893 | [1, 3, 3] | [1, 3]
--| 40 | NULL | NULL | 0.0 | [2] | [2]
--| NULL | NULL | NULL | 0.0 | [3] | [3]
SELECT count(DISTINCT dept), sum(DISTINCT pay), count(DISTINCT dept, boss), count(*), avg(DISTINCT boss) FROM emp;
--= bigint | decimal(16,2) | bigint | bigint | double
--| 3 | 4641.60 | 4 | 7 | 2.0
SELECT first(pay), last(pay), first(pay, true), last(pay) IGNORE NULLS, any_value(name) FROM emp WHERE id = 4;
--= decimal(6,2) | decimal(6,2) | decimal(6,2) | decimal(6,2) | string
--| NULL | NULL | NULL | NULL | dee
SELECT count(*) FILTER (WHERE pay > 900), sum(id) FILTER (WHERE dept = 20), count(DISTINCT dept) FILTER (WHERE id > 2) FROM emp;
--= bigint | bigint | bigint
--| 3 | 14 | 2
SELECT dept, count_if(pay > 900), bool_and(pay > 700), bool_or(pay > 1000), every(id > 1), any(id > 6) FROM emp GROUP BY dept;
--= int | bigint | boolean | boolean | boolean | boolean
--| 10 | 1 | true | true | false | false
--| 20 | 1 | true | false | true | true
--| 40 | 0 | false | false | true | false
--| NULL | 1 | true | true | true | false
SELECT f, count(*) FROM floats GROUP BY f;
--= double | bigint
--| -1.5 | 1
--| 0.0 | 2
--| Infinity | 1
--| NULL | 1
--| NaN | 2
SELECT min(f), max(f), count(DISTINCT f) FROM floats;
--= double | double | bigint
--| -1.5 | NaN | 4
SELECT s, count(*), max(xs) FROM nested GROUP BY s;
--= struct<x:int,y:string> | bigint | array<int>
--| NULL | 1 | NULL
--| {1, p} | 2 | [1, 2, 2]
--| {2, null} | 1 | []
SELECT sum(CAST(id AS STRING)), sum(NULL), max(NULL) FROM emp;
--= double | double | void
--| 28.0 | NULL | NULL
-- Keys.
SELECT dept + 1, (dept + 1) * 2, count(*) + 1 FROM emp GROUP BY dept + 1;
--= int | int | bigint
--| 11 | 22 | 3
--| 21 | 42 | 4
--| 41 | 82 | 2
--| NULL | NULL | 2
SELECT year(hired) AS y, count(*) FROM emp GROUP BY y;
--= int | bigint
--| 2019 | 1
--| 2020 | 2
--| 2021 | 1
--| 2022 | 1
--| 2023 | 1
--| NULL | 1
SELECT dept % 20 AS dept, count(*) FROM emp GROUP BY dept;
--= int | bigint
--| 0 | 1
--| 0 | 3
--| 10 | 2
--| NULL | 1
SELECT 2 AS c, dept, round(sum(pay), 2) FROM emp GROUP BY 1, 2;
--= int | int | decimal(17,2)
--| 2 | 10 | 1800.50
--| 2 | 20 | 1790.10
--| 2 | 40 | 650.75
--| 2 | NULL | 1200.25
SELECT dept, boss > 1, count(*), 'x' FROM emp GROUP BY ALL;
--= int | boolean | bigint | string
--| 10 | NULL | 1 | x
--| 10 | false | 1 | x
--| 20 | false | 1 | x
--| 20 | true | 2 | x
--| 40 | true | 1 | x
--| NULL | true | 1 | x
SELECT 'x', count(*) FROM nothing GROUP BY ALL;
--= string | bigint
SELECT count(*) FROM nothing GROUP BY 'x';
--= bigint
SELECT count(*) FROM emp GROUP BY dept, dept;
--= bigint
--| 1
--| 1
--| 2
--| 3
SELECT e.dept, dept FROM emp e GROUP BY e.dept;
--= int | int
--| 10 | 10
--| 20 | 20
--| 40 | 40
--| NULL | NULL
SELECT * FROM l GROUP BY a, k;
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT s.x, count(*) FROM nested GROUP BY s.x;
--= int | bigint
--| 1 | 2
--| 2 | 1
--| NULL | 1
SELECT 1 FROM (SELECT sum(id) FROM emp);
--= int
--| 1
SELECT sum(n) FROM (SELECT floor(rand() * 3) AS salt, count(*) AS n FROM emp GROUP BY salt, dept);
--= bigint
--| 7
SELECT sum(pay) AS total, total / count(*) FROM emp GROUP BY dept;
--= decimal(16,2) | decimal(37,23)
--| 1200.25 | 1200.25000000000000000000000
--| 1790.10 | 596.70000000000000000000000
--| 1800.50 | 900.25000000000000000000000
--| 650.75 | 650.75000000000000000000000
SELECT name, count(*) FROM emp GROUP BY dept;
--! MISSING_AGGREGATION
SELECT dept FROM emp GROUP BY dept + 1;
--! MISSING_AGGREGATION
SELECT count(*) AS n FROM emp GROUP BY n;
--! GROUP_BY_AGGREGATE
SELECT dept, count(*) FROM emp GROUP BY 2;
--! GROUP_BY_POS_AGGREGATE
SELECT dept FROM emp GROUP BY 3;
--! GROUP_BY_POS_OUT_OF_RANGE
SELECT sum(count(*)) FROM emp;
--! NESTED_AGGREGATE_FUNCTION
SELECT id FROM emp WHERE count(*) > 1;
--! INVALID_WHERE_CONDITION
SELECT sum(name = 'x') FROM emp;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT sum(id, id) FROM emp;
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION
SELECT sum(x) FROM VALUES (9223372036854775807), (1) t(x);
--! ARITHMETIC_OVERFLOW
-- HAVING and ORDER BY.
SELECT dept FROM emp GROUP BY dept HAVING count(*) > 1 AND dept > 10;
--= int
--| 20
SELECT dept, sum(pay) AS total FROM emp GROUP BY dept HAVING total > 1500;
--= int | decimal(16,2)
--| 10 | 1800.50
--| 20 | 1790.10
SELECT dept, sum(id) AS id FROM emp GROUP BY dept HAVING id > 5 AND sum(id) < 10;
--= int | bigint
--| 40 | 6
SELECT sum(id) AS dept FROM emp GROUP BY dept HAVING dept > 15;
--= bigint
--| 14
--| 6
SELECT count(*) FROM emp HAVING count(*) > 100;
--= bigint
SELECT 1 FROM emp HAVING TRUE;
--= int
--| 1
SELECT * FROM (SELECT count(*) FROM emp) WHERE FALSE;
--= bigint
SELECT dept FROM emp GROUP BY dept ORDER BY sum(pay) DESC;
--= ordered: int
--| 10
--| 20
--| NULL
--| 40
SELECT dept, -sum(id) AS id FROM emp GROUP BY dept ORDER BY id;
--= ordered: int | bigint
--| 20 | -14
--| 40 | -6
--| NULL | -5
--| 10 | -3
SELECT count(*) FROM emp GROUP BY dept ORDER BY dept;
--= ordered: bigint
--| 1
--| 2
--| 3
--| 1
SELECT DISTINCT count(*) AS n FROM emp GROUP BY dept ORDER BY n;
--= ordered: bigint
--| 1
--| 2
--| 3
SELECT dept FROM emp GROUP BY dept HAVING id > 1;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT dept FROM emp GROUP BY dept ORDER BY id;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT id FROM emp ORDER BY sum(id);
--! UNSUPPORTED_EXPR_FOR_OPERATOR
-- Grouping sets.
SELECT dept, boss, count(*), sum(dept), grouping(dept), grouping_id() FROM emp GROUP BY ROLLUP (dept, boss);
--= int | int | bigint | bigint | tinyint | bigint
--| 10 | 1 | 1 | 10 | 0 | 0
--| 10 | NULL | 1 | 10 | 0 | 0
--| 10 | NULL | 2 | 20 | 0 | 1
--| 20 | 1 | 1 | 20 | 0 | 0
--| 20 | 3 | 2 | 40 | 0 | 0
--| 20 | NULL | 3 | 60 | 0 | 1
--| 40 | 2 | 1 | 40 | 0 | 0
--| 40 | NULL | 1 | 40 | 0 | 1
--| NULL | 3 | 1 | NULL | 0 | 0
--| NULL | NULL | 1 | NULL | 0 | 1
--| NULL | NULL | 7 | 120 | 1 | 3
SELECT k, a > 15, count(*), grouping_id(k, a > 15) FROM l GROUP BY CUBE (k, a > 15);
--= int | boolean | bigint | bigint
--| 1 | NULL | 2 | 1
--| 1 | false | 2 | 0
--| 2 | NULL | 1 | 1
--| 2 | true | 1 | 0
--| 3 | NULL | 1 | 0
--| 3 | NULL | 1 | 1
--| NULL | NULL | 1 | 0
--| NULL | NULL | 2 | 1
--| NULL | NULL | 2 | 2
--| NULL | NULL | 6 | 3
--| NULL | false | 2 | 2
--| NULL | true | 1 | 0
--| NULL | true | 2 | 2
SELECT k, a, count(*) FROM l GROUP BY GROUPING SETS ((k, a), k, (), k);
--= int | int | bigint
--| 1 | 10 | 1
--| 1 | 11 | 1
--| 1 | NULL | 2
--| 1 | NULL | 2
--| 2 | 20 | 1
--| 2 | NULL | 1
--| 2 | NULL | 1
--| 3 | NULL | 1
--| 3 | NULL | 1
--| 3 | NULL | 1
--| NULL | 50 | 1
--| NULL | NULL | 1
--| NULL | NULL | 2
--| NULL | NULL | 2
--| NULL | NULL | 6
SELECT k, a, count(*) FROM l GROUP BY CUBE (k, a) HAVING grouping(a) = 1;
--= int | int | bigint
--| 1 | NULL | 2
--| 2 | NULL | 1
--| 3 | NULL | 1
--| NULL | NULL | 2
--| NULL | NULL | 6
SELECT k, b, count(*) FROM r GROUP BY k, ROLLUP (b) ORDER BY grouping(b), k, b;
--= ordered: int | int | bigint
--| NULL | 50 | 1
--| 1 | 10 | 1
--| 2 | 15 | 1
--| 2 | 25 | 1
--| 4 | 40 | 1
--| NULL | NULL | 1
--| 1 | NULL | 1
--| 2 | NULL | 2
--| 4 | NULL | 1
SELECT k, count(*) FROM r GROUP BY k WITH ROLLUP;
--= int | bigint
--| 1 | 1
--| 2 | 2
--| 4 | 1
--| NULL | 1
--| NULL | 5
SELECT * FROM (SELECT k, count(*) FROM r GROUP BY ROLLUP (k)) WHERE k IS NULL;
--= int | bigint
--| NULL | 1
--| NULL | 5
SELECT k, count(*) FROM nothing GROUP BY ROLLUP (k);
--= int | bigint
SELECT grouping(k) FROM r GROUP BY k;
--! UNSUPPORTED_GROUPING_EXPRESSION
