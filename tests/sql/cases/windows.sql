SELECT id, row_number() OVER (PARTITION BY dept ORDER BY pay DESC, id), rank() OVER (ORDER BY pay), dense_rank() OVER (ORDER BY pay) FROM emp;
--= int | int | int | int
--| 1 | 1 | 6 | 5
--| 2 | 2 | 3 | 3
--| 3 | 2 | 3 | 3
--| 4 | 3 | 1 | 1
--| 5 | 1 | 7 | 6
--| 6 | 1 | 2 | 2
--| 7 | 1 | 5 | 4
SELECT id, percent_rank() OVER w, cume_dist() OVER w, ntile(3) OVER v FROM emp WINDOW w AS (ORDER BY pay NULLS LAST), v AS (ORDER BY id);
--= int | double | double | int
--| 1 | 0.6666666666666666 | 0.7142857142857143 | 1
--| 2 | 0.16666666666666666 | 0.42857142857142855 | 1
--| 3 | 0.16666666666666666 | 0.42857142857142855 | 1
--| 4 | 1.0 | 1.0 | 2
--| 5 | 0.8333333333333334 | 0.8571428571428571 | 2
--| 6 | 0.0 | 0.14285714285714285 | 3
--| 7 | 0.5 | 0.5714285714285714 | 3
SELECT id, lag(name) OVER w, lead(pay, 2) OVER w, lag(id, 1, -1) OVER w, lag(id, -1) OVER w, lead(id, 0) OVER w, lead(pay, 1, id) OVER w FROM emp WINDOW w AS (PARTITION BY dept ORDER BY id);
--= int | string | decimal(6,2) | int | int | int | decimal(6,2)
--| 1 | NULL | NULL | -1 | 2 | 1 | 800.00
--| 2 | ann | NULL | 1 | NULL | 2 | 2.00
--| 3 | NULL | 990.10 | -1 | 4 | 3 | NULL
--| 4 | cyd | NULL | 3 | 7 | 4 | 990.10
--| 5 | NULL | NULL | -1 | NULL | 5 | 5.00
--| 6 | NULL | NULL | -1 | NULL | 6 | 6.00
--| 7 | dee | NULL | 4 | NULL | 7 | 7.00
SELECT id, sum(pay) OVER (), count(*) OVER (PARTITION BY dept), avg(id) OVER (PARTITION BY dept % 20), max(name) OVER (ORDER BY pay) FROM emp;
--= int | decimal(16,2) | bigint | double | string
--| 1 | 5441.60 | 2 | 1.5 | gus
--| 2 | 5441.60 | 2 | 1.5 | fay
--| 3 | 5441.60 | 3 | 5.0 | fay
--| 4 | 5441.60 | 3 | 5.0 | dee
--| 5 | 5441.60 | 1 | 5.0 | gus
--| 6 | 5441.60 | 1 | 5.0 | fay
--| 7 | 5441.60 | 3 | 5.0 | gus
SELECT id, sum(id) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING), sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING),
  min(pay) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), count(*) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING),
  sum(id) OVER (ORDER BY dept RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), sum(id) OVER (ORDER BY dept RANGE CURRENT ROW) FROM emp;
--= int | bigint | bigint | decimal(6,2) | bigint | bigint | bigint
--| 1 | 1 | 6 | 650.75 | 0 | 23 | 3
--| 2 | 3 | 10 | 650.75 | 0 | 23 | 3
--| 3 | 6 | 14 | 650.75 | 1 | 20 | 14
--| 4 | 10 | 18 | 650.75 | 2 | 20 | 14
--| 5 | 15 | 22 | 650.75 | 2 | 28 | 5
--| 6 | 21 | 18 | 650.75 | 2 | 6 | 6
--| 7 | 28 | 13 | 990.10 | 2 | 20 | 14
SELECT id, first(pay) OVER w, last(pay) IGNORE NULLS OVER w, last_value(name) OVER w, collect_list(id) OVER w FROM emp WINDOW w AS (PARTITION BY dept ORDER BY id);
--= int | decimal(6,2) | decimal(6,2) | string | array<int>
--| 1 | 1000.50 | 1000.50 | ann | [1]
--| 2 | 1000.50 | 800.00 | bob | [1, 2]
--| 3 | 800.00 | 800.00 | cyd | [3]
--| 4 | 800.00 | 800.00 | dee | [3, 4]
--| 5 | 1200.25 | 1200.25 | eve | [5]
--| 6 | 650.75 | 650.75 | fay | [6]
--| 7 | 800.00 | 990.10 | gus | [3, 4, 7]
SELECT dept, sum(pay), rank() OVER (ORDER BY sum(pay) DESC), sum(sum(pay)) OVER () FROM emp GROUP BY dept HAVING count(*) < 3;
--= int | decimal(16,2) | int | decimal(26,2)
--| 10 | 1800.50 | 1 | 3651.50
--| 40 | 650.75 | 3 | 3651.50
--| NULL | 1200.25 | 2 | 3651.50
SELECT id, pay / sum(pay) OVER (PARTITION BY dept) FROM emp WHERE id > 1;
--= int | decimal(25,19)
--| 2 | 1.0000000000000000000
--| 3 | 0.4469024076867214122
--| 4 | NULL
--| 5 | 1.0000000000000000000
--| 6 | 1.0000000000000000000
--| 7 | 0.5530975923132785878
SELECT id, row_number() OVER (ORDER BY name DESC) AS n FROM emp ORDER BY n;
--= ordered: int | int
--| 7 | 1
--| 6 | 2
--| 5 | 3
--| 4 | 4
--| 3 | 5
--| 2 | 6
--| 1 | 7
SELECT DISTINCT dept, count(*) OVER (PARTITION BY dept) FROM emp;
--= int | bigint
--| 10 | 2
--| 20 | 3
--| 40 | 1
--| NULL | 1
SELECT id, count(*) OVER (PARTITION BY f) FROM floats;
--= int | bigint
--| 1 | 2
--| 2 | 2
--| 3 | 2
--| 4 | 2
--| 5 | 1
--| 6 | 1
--| 7 | 1
SELECT b, rank() OVER (ORDER BY b) FROM nothing;
--= int | int
SELECT id, row_number() OVER (PARTITION BY 1 ORDER BY 1, id DESC) FROM emp;
--= int | int
--| 1 | 7
--| 2 | 6
--| 3 | 5
--| 4 | 4
--| 5 | 3
--| 6 | 2
--| 7 | 1
-- Filters above windows.
SELECT name FROM (SELECT *, row_number() OVER (PARTITION BY dept ORDER BY pay DESC, id) AS n FROM emp) WHERE n = 1;
--= string
--| ann
--| eve
--| fay
--| gus
SELECT name, n FROM (SELECT *, rank() OVER (ORDER BY pay) AS n FROM emp) WHERE n <= 3 AND id > 2;
--= string | int
--| cyd | 3
--| dee | 1
--| fay | 2
SELECT name, n, d FROM (SELECT *, rank() OVER w AS n, dense_rank() OVER w AS d FROM emp WINDOW w AS (ORDER BY pay)) WHERE 5 > d;
--= string | int | int
--| bob | 3 | 3
--| cyd | 3 | 3
--| dee | 1 | 1
--| fay | 2 | 2
--| gus | 5 | 4
SELECT name, c FROM (SELECT *, row_number() OVER w AS n, lead(id) OVER w AS c FROM emp WINDOW w AS (PARTITION BY dept ORDER BY id)) WHERE n = 1;
--= string | int
--| ann | 2
--| cyd | 4
--| eve | NULL
--| fay | NULL
SELECT name FROM (SELECT *, row_number() OVER (ORDER BY id) AS n FROM emp) WHERE n < 1;
--= string
SELECT name, n FROM (SELECT *, row_number() OVER (PARTITION BY dept ORDER BY id) AS n FROM emp) WHERE dept = 20 AND id > 3;
--= string | int
--| dee | 2
--| gus | 3
SELECT name, n FROM (SELECT *, row_number() OVER (PARTITION BY dept ORDER BY id) AS n FROM emp) WHERE n = 2 OR id = 7;
--= string | int
--| bob | 2
--| dee | 2
--| gus | 3
-- Mistakes.
SELECT row_number() OVER () FROM emp;
--! _LEGACY_ERROR_TEMP_1037
SELECT row_number() FROM emp;
--! WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE
SELECT id FROM emp WHERE rank() OVER (ORDER BY id) = 1;
--! _LEGACY_ERROR_TEMP_1034
SELECT sum(rank() OVER (ORDER BY id)) FROM emp;
--! _LEGACY_ERROR_TEMP_1031
SELECT rank() OVER nowhere FROM emp;
--! MISSING_WINDOW_SPECIFICATION
SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING) FROM emp;
--! DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON
SELECT count(DISTINCT id) OVER () FROM emp;
--! DISTINCT_WINDOW_FUNCTION_UNSUPPORTED
SELECT ntile(0) OVER (ORDER BY id) FROM emp;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE
SELECT rank() OVER (ORDER BY id) FROM emp GROUP BY dept;
--! MISSING_AGGREGATION
