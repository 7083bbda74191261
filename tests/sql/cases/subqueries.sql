-- IN and NOT IN, with nulls on either side and with no rows.
SELECT * FROM l WHERE k IN (SELECT k FROM r);
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
SELECT * FROM l WHERE k NOT IN (SELECT k FROM r);
--= int | int
SELECT * FROM l WHERE k NOT IN (SELECT k FROM r WHERE k IS NOT NULL);
--= int | int
--| 3 | NULL
SELECT * FROM l WHERE k NOT IN (SELECT k FROM nothing);
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l WHERE NOT (k IN (SELECT k + 0.0 FROM r WHERE b < 20));
--= int | int
--| 3 | NULL
SELECT * FROM l WHERE NOT (k NOT IN (SELECT k FROM r));
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
SELECT * FROM l WHERE (k, a) IN (SELECT k, b FROM r);
--= int | int
--| 1 | 10
SELECT * FROM l WHERE (k, a) NOT IN (SELECT k, b FROM r);
--= int | int
--| 1 | 11
--| 2 | 20
SELECT * FROM l WHERE a IN (SELECT b FROM r WHERE r.k = l.k);
--= int | int
--| 1 | 10
SELECT * FROM l WHERE a NOT IN (SELECT b FROM r WHERE r.k = l.k);
--= int | int
--| 1 | 11
--| 2 | 20
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l WHERE k NOT IN (SELECT k FROM r WHERE b > a);
--= int | int
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l WHERE 2 IN (SELECT k FROM r);
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l WHERE k IN (SELECT k FROM r) OR a = 50;
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
--| NULL | 50
SELECT * FROM l WHERE k NOT IN (SELECT k FROM r WHERE b < 45) OR a = 50;
--= int | int
--| 3 | NULL
--| NULL | 50
SELECT * FROM l WHERE NOT (a = 50 OR k IN (SELECT k FROM r WHERE b < 12));
--= int | int
--| 2 | 20
SELECT k, k IN (SELECT k FROM r), k NOT IN (SELECT k FROM r), k NOT IN (SELECT k FROM r WHERE b < 45) FROM l;
--= int | boolean | boolean | boolean
--| 1 | true | false | false
--| 1 | true | false | false
--| 2 | true | false | false
--| 3 | false | false | true
--| NULL | false | false | false
--| NULL | false | false | false
SELECT k, a, a IN (SELECT b FROM r WHERE r.k = l.k), a NOT IN (SELECT b FROM r WHERE r.k = l.k) FROM l;
--= int | int | boolean | boolean
--| 1 | 10 | true | false
--| 1 | 11 | false | true
--| 2 | 20 | false | true
--| 3 | NULL | false | true
--| NULL | 50 | false | true
--| NULL | NULL | false | true
SELECT * FROM l WHERE (k IN (SELECT k FROM r)) IS NULL;
--= int | int
SELECT * FROM l WHERE k IN (SELECT k, b FROM r);
--! DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH
-- EXISTS.
SELECT * FROM l WHERE EXISTS (SELECT * FROM r WHERE r.k = l.k);
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
SELECT * FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND b <> a);
--= int | int
--| 1 | 10
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l WHERE EXISTS (SELECT 1 FROM r) AND NOT EXISTS (SELECT 1 FROM nothing);
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l WHERE EXISTS (SELECT 1 FROM nothing) OR EXISTS (SELECT a FROM r WHERE b < a);
--= int | int
--| 1 | 11
--| 2 | 20
--| NULL | 50
SELECT * FROM l WHERE EXISTS (SELECT 1 FROM r WHERE a > 15);
--= int | int
--| 2 | 20
--| NULL | 50
SELECT * FROM l WHERE EXISTS (SELECT count(*) FROM r WHERE r.k = l.k);
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l WHERE EXISTS (SELECT k FROM r WHERE r.k = l.k GROUP BY k HAVING count(*) > 1);
--= int | int
--| 2 | 20
SELECT * FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k LIMIT 1);
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
SELECT * FROM l WHERE EXISTS (SELECT 1 FROM r JOIN emp ON id = r.k AND boss = l.k);
--= int | int
--| 1 | 10
--| 1 | 11
--| 3 | NULL
SELECT * FROM l WHERE EXISTS (SELECT k FROM r WHERE r.k = l.k UNION ALL SELECT id FROM emp WHERE id = l.k + 4);
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
--| 3 | NULL
SELECT k, EXISTS (SELECT 1 FROM r WHERE r.k <=> l.k) FROM l;
--= int | boolean
--| 1 | true
--| 1 | true
--| 2 | true
--| 3 | false
--| NULL | true
--| NULL | true
SELECT name FROM emp e WHERE EXISTS (SELECT 1 FROM emp s WHERE s.boss = e.id AND EXISTS (SELECT 1 FROM dept d WHERE d.dept = s.dept AND city = 'lima'));
--= string
--| ann
--| cyd
SELECT name FROM emp e WHERE EXISTS (SELECT 1 FROM dept d WHERE d.dept = e.dept AND d.dept > (SELECT min(b) FROM r WHERE b >= d.dept - 5));
--= string
--| cyd
--| dee
--| gus
SELECT e.name FROM emp e, dept d WHERE e.dept = d.dept AND e.id IN (SELECT boss FROM emp) AND NOT EXISTS (SELECT 1 FROM r WHERE b = d.dept);
--= string
--| cyd
-- Scalar.
SELECT (SELECT max(b) FROM r), (SELECT b FROM r WHERE k = 4), (SELECT b FROM nothing), (SELECT 1) + 1;
--= int | int | int | int
--| 50 | 40 | NULL | 2
SELECT name FROM emp WHERE pay > (SELECT avg(pay) FROM emp);
--= string
--| ann
--| eve
--| gus
SELECT name FROM emp e WHERE pay >= (SELECT max(pay) FROM emp WHERE dept = e.dept);
--= string
--| ann
--| fay
--| gus
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k), (SELECT coalesce(sum(b), -1) + count(b) FROM r WHERE r.k = l.k) FROM l;
--= int | bigint | bigint
--| 1 | 1 | 11
--| 1 | 1 | 11
--| 2 | 2 | 42
--| 3 | 0 | -1
--| NULL | 0 | -1
--| NULL | 0 | -1
SELECT * FROM l WHERE (SELECT count(*) FROM r WHERE r.k = l.k) = 0;
--= int | int
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k GROUP BY r.k) FROM l;
--= int | bigint
--| 1 | 1
--| 1 | 1
--| 2 | 2
--| 3 | NULL
--| NULL | NULL
--| NULL | NULL
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k HAVING count(*) < 2) FROM l;
--= int | bigint
--| 1 | 1
--| 1 | 1
--| 2 | NULL
--| 3 | 0
--| NULL | 0
--| NULL | 0
SELECT k, (SELECT size(collect_list(b)) FROM r WHERE r.k = l.k) FROM l;
--= int | int
--| 1 | 1
--| 1 | 1
--| 2 | 2
--| 3 | 0
--| NULL | 0
--| NULL | 0
SELECT k, a, (SELECT sum(b) FROM r WHERE b > a), (SELECT max(b) FROM r WHERE r.k + 1 = l.k * 2 AND a > 10) FROM l;
--= int | int | bigint | int
--| 1 | 10 | 130 | NULL
--| 1 | 11 | 130 | 10
--| 2 | 20 | 115 | NULL
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT k, a, (SELECT a + 1) FROM l;
--= int | int | int
--| 1 | 10 | 11
--| 1 | 11 | 12
--| 2 | 20 | 21
--| 3 | NULL | NULL
--| NULL | 50 | 51
--| NULL | NULL | NULL
SELECT k, (SELECT b FROM r WHERE r.k = l.k ORDER BY b DESC LIMIT 1) FROM l;
--= int | int
--| 1 | 10
--| 1 | 10
--| 2 | 25
--| 3 | NULL
--| NULL | NULL
--| NULL | NULL
SELECT name, (SELECT title FROM dept d WHERE d.dept = e.dept) FROM emp e;
--= string | string
--| ann | sales
--| bob | sales
--| cyd | tools
--| dee | tools
--| eve | NULL
--| fay | NULL
--| gus | tools
SELECT dept FROM emp GROUP BY dept HAVING sum(pay) > (SELECT sum(pay) / 4 FROM emp) AND count(*) IN (SELECT k FROM r);
--= int
--| 10
SELECT sum(id * (SELECT max(k) FROM r)), max((SELECT count(*) FROM r WHERE k = id)) FROM emp;
--= bigint | bigint
--| 112 | 2
SELECT id FROM emp ORDER BY abs(id - (SELECT max(k) FROM r)), id;
--= ordered: int
--| 4
--| 3
--| 5
--| 2
--| 6
--| 1
--| 7
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND b > (SELECT min(b) FROM r) AND a IN (SELECT dept FROM dept);
--= int | int | int | int
--| 1 | 10 | NULL | NULL
--| 1 | 11 | NULL | NULL
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT ((SELECT 1) UNION (SELECT 1)), ((SELECT 2) + 1);
--= int | int
--| 1 | 3
SELECT (SELECT b FROM r);
--! SparkException
SELECT k, (SELECT b FROM r WHERE r.k = l.k) FROM l;
--! SCALAR_SUBQUERY_TOO_MANY_ROWS
SELECT (SELECT k, b FROM r);
--! INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN
SELECT (SELECT max(b) FROM r WHERE b = id) FROM emp GROUP BY dept;
--! SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION
-- Common tables.
WITH totals AS (SELECT dept, sum(pay) AS total FROM emp GROUP BY dept) SELECT dept FROM totals WHERE total = (SELECT max(total) FROM totals);
--= int
--| 10
WITH a(x) AS (SELECT k FROM l), b AS (SELECT x + 1 AS x FROM a) SELECT * FROM a JOIN b USING (x) JOIN a c USING (x);
--= int
--| 2
--| 2
--| 3
WITH l AS (SELECT k FROM l WHERE k > 1) SELECT * FROM l, (WITH l AS (SELECT 9 AS z) SELECT * FROM l);
--= int | int
--| 2 | 9
--| 3 | 9
WITH c AS (SELECT dept, count(*) AS n, min(name) AS m, max(id) AS unused FROM emp GROUP BY dept),
  d AS (SELECT x.dept, y.n FROM c x JOIN c y ON x.dept < y.dept)
SELECT m, p.n, q.n FROM c JOIN d p USING (dept) JOIN d q USING (dept) WHERE p.n <= q.n;
--= string | bigint | bigint
--| ann | 1 | 1
--| ann | 1 | 3
--| ann | 3 | 3
--| cyd | 1 | 1
WITH c AS (SELECT id, rand() AS x FROM range(20)) SELECT count(*) FROM c p JOIN c q ON p.id = q.id AND p.x = q.x;
--= bigint
--| 20
WITH c AS (SELECT DISTINCT k FROM l) SELECT count(*) FROM c, c d;
--= bigint
--| 16
WITH c AS (SELECT 1), c AS (SELECT 2) SELECT * FROM c;
--! DUPLICATED_CTE_NAMES
-- Set operators.
SELECT k FROM l UNION SELECT k FROM r;
--= int
--| 1
--| 2
--| 3
--| 4
--| NULL
SELECT k, a FROM l UNION ALL SELECT 1.5, NULL UNION ALL SELECT k, 3000000000 FROM r;
--= decimal(11,1) | bigint
--| 1.0 | 10
--| 1.0 | 11
--| 1.0 | 3000000000
--| 1.5 | NULL
--| 2.0 | 20
--| 2.0 | 3000000000
--| 2.0 | 3000000000
--| 3.0 | NULL
--| 4.0 | 3000000000
--| NULL | 3000000000
--| NULL | 50
--| NULL | NULL
SELECT k FROM l UNION SELECT k FROM r UNION ALL SELECT 1;
--= int
--| 1
--| 1
--| 2
--| 3
--| 4
--| NULL
SELECT k FROM l INTERSECT SELECT k FROM r;
--= int
--| 1
--| 2
--| NULL
SELECT k FROM l EXCEPT SELECT k FROM r;
--= int
--| 3
SELECT 7 UNION ALL SELECT k FROM l INTERSECT SELECT 1 MINUS SELECT 8;
--= int
--| 1
--| 7
(SELECT k FROM l ORDER BY k DESC LIMIT 1) UNION ALL (SELECT b FROM r) ORDER BY k DESC LIMIT 4 OFFSET 2;
--= ordered: int
--| 25
--| 15
--| 10
--| 3
SELECT y FROM (SELECT k, k, a FROM l UNION ALL SELECT k, b, 0 FROM r) t(x, y, z) WHERE x = 2;
--= int
--| 15
--| 2
--| 25
SELECT count(*) FROM (SELECT k FROM l UNION ALL SELECT k FROM r);
--= bigint
--| 11
SELECT k FROM l UNION SELECT k, b FROM r;
--! NUM_COLUMNS_MISMATCH
SELECT k FROM l UNION SELECT hired FROM emp;
--! INCOMPATIBLE_COLUMN_TYPE
