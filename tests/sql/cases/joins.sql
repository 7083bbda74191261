-- Every kind, on a key, with an extra condition, null-safe, and without a key.
SELECT * FROM l INNER JOIN r ON l.k = r.k;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
SELECT * FROM l INNER JOIN r ON l.k = r.k AND a < b;
--= int | int | int | int
--| 2 | 20 | 2 | 25
SELECT * FROM l INNER JOIN r ON l.k <=> r.k AND a > 10 AND b < 45 OR FALSE;
--= int | int | int | int
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
SELECT * FROM l INNER JOIN r ON a > b + 20;
--= int | int | int | int
--| NULL | 50 | 1 | 10
--| NULL | 50 | 2 | 15
--| NULL | 50 | 2 | 25
SELECT * FROM l INNER JOIN nothing n ON l.k = n.k WHERE a = 10;
--= int | int | int | int
SELECT * FROM nothing n INNER JOIN r ON r.k = n.k;
--= int | int | int | int
SELECT * FROM l INNER JOIN r USING (k) WHERE k <> 2 OR k IS NULL;
--= int | int | int
--| 1 | 10 | 10
--| 1 | 11 | 10
SELECT count(*) FROM l INNER JOIN r ON FALSE;
--= bigint
--| 0
SELECT * FROM l LEFT JOIN r ON l.k = r.k;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND a < b;
--= int | int | int | int
--| 1 | 10 | NULL | NULL
--| 1 | 11 | NULL | NULL
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT * FROM l LEFT JOIN r ON l.k <=> r.k AND a > 10 AND b < 45 OR FALSE;
--= int | int | int | int
--| 1 | 10 | NULL | NULL
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT * FROM l LEFT JOIN r ON a > b + 20;
--= int | int | int | int
--| 1 | 10 | NULL | NULL
--| 1 | 11 | NULL | NULL
--| 2 | 20 | NULL | NULL
--| 3 | NULL | NULL | NULL
--| NULL | 50 | 1 | 10
--| NULL | 50 | 2 | 15
--| NULL | 50 | 2 | 25
--| NULL | NULL | NULL | NULL
SELECT * FROM l LEFT JOIN nothing n ON l.k = n.k WHERE a = 10;
--= int | int | int | int
--| 1 | 10 | NULL | NULL
SELECT * FROM nothing n LEFT JOIN r ON r.k = n.k;
--= int | int | int | int
SELECT * FROM l LEFT JOIN r USING (k) WHERE k <> 2 OR k IS NULL;
--= int | int | int
--| 1 | 10 | 10
--| 1 | 11 | 10
--| 3 | NULL | NULL
--| NULL | 50 | NULL
--| NULL | NULL | NULL
SELECT count(*) FROM l LEFT JOIN r ON FALSE;
--= bigint
--| 6
SELECT * FROM l RIGHT JOIN r ON l.k = r.k;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
SELECT * FROM l RIGHT JOIN r ON l.k = r.k AND a < b;
--= int | int | int | int
--| 2 | 20 | 2 | 25
--| NULL | NULL | 1 | 10
--| NULL | NULL | 2 | 15
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
SELECT * FROM l RIGHT JOIN r ON l.k <=> r.k AND a > 10 AND b < 45 OR FALSE;
--= int | int | int | int
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
SELECT * FROM l RIGHT JOIN r ON a > b + 20;
--= int | int | int | int
--| NULL | 50 | 1 | 10
--| NULL | 50 | 2 | 15
--| NULL | 50 | 2 | 25
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
SELECT * FROM l RIGHT JOIN nothing n ON l.k = n.k WHERE a = 10;
--= int | int | int | int
SELECT * FROM nothing n RIGHT JOIN r ON r.k = n.k;
--= int | int | int | int
--| NULL | NULL | 1 | 10
--| NULL | NULL | 2 | 15
--| NULL | NULL | 2 | 25
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
SELECT * FROM l RIGHT JOIN r USING (k) WHERE k <> 2 OR k IS NULL;
--= int | int | int
--| 1 | 10 | 10
--| 1 | 11 | 10
--| 4 | NULL | 40
--| NULL | NULL | 50
SELECT count(*) FROM l RIGHT JOIN r ON FALSE;
--= bigint
--| 5
SELECT * FROM l FULL JOIN r ON l.k = r.k;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
--| NULL | NULL | NULL | NULL
SELECT * FROM l FULL JOIN r ON l.k = r.k AND a < b;
--= int | int | int | int
--| 1 | 10 | NULL | NULL
--| 1 | 11 | NULL | NULL
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | 1 | 10
--| NULL | NULL | 2 | 15
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
--| NULL | NULL | NULL | NULL
SELECT * FROM l FULL JOIN r ON l.k <=> r.k AND a > 10 AND b < 45 OR FALSE;
--= int | int | int | int
--| 1 | 10 | NULL | NULL
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
--| NULL | NULL | NULL | NULL
SELECT * FROM l FULL JOIN r ON a > b + 20;
--= int | int | int | int
--| 1 | 10 | NULL | NULL
--| 1 | 11 | NULL | NULL
--| 2 | 20 | NULL | NULL
--| 3 | NULL | NULL | NULL
--| NULL | 50 | 1 | 10
--| NULL | 50 | 2 | 15
--| NULL | 50 | 2 | 25
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
--| NULL | NULL | NULL | NULL
SELECT * FROM l FULL JOIN nothing n ON l.k = n.k WHERE a = 10;
--= int | int | int | int
--| 1 | 10 | NULL | NULL
SELECT * FROM nothing n FULL JOIN r ON r.k = n.k;
--= int | int | int | int
--| NULL | NULL | 1 | 10
--| NULL | NULL | 2 | 15
--| NULL | NULL | 2 | 25
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
SELECT * FROM l FULL JOIN r USING (k) WHERE k <> 2 OR k IS NULL;
--= int | int | int
--| 1 | 10 | 10
--| 1 | 11 | 10
--| 3 | NULL | NULL
--| 4 | NULL | 40
--| NULL | 50 | NULL
--| NULL | NULL | 50
--| NULL | NULL | NULL
SELECT count(*) FROM l FULL JOIN r ON FALSE;
--= bigint
--| 11
SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k;
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k AND a < b;
--= int | int
--| 2 | 20
SELECT * FROM l LEFT SEMI JOIN r ON l.k <=> r.k AND a > 10 AND b < 45 OR FALSE;
--= int | int
--| 1 | 11
--| 2 | 20
SELECT * FROM l LEFT SEMI JOIN r ON a > b + 20;
--= int | int
--| NULL | 50
SELECT * FROM l LEFT SEMI JOIN nothing n ON l.k = n.k WHERE a = 10;
--= int | int
SELECT * FROM nothing n LEFT SEMI JOIN r ON r.k = n.k;
--= int | int
SELECT * FROM l LEFT SEMI JOIN r USING (k) WHERE k <> 2 OR k IS NULL;
--= int | int
--| 1 | 10
--| 1 | 11
SELECT count(*) FROM l LEFT SEMI JOIN r ON FALSE;
--= bigint
--| 0
SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k;
--= int | int
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k AND a < b;
--= int | int
--| 1 | 10
--| 1 | 11
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l LEFT ANTI JOIN r ON l.k <=> r.k AND a > 10 AND b < 45 OR FALSE;
--= int | int
--| 1 | 10
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT * FROM l LEFT ANTI JOIN r ON a > b + 20;
--= int | int
--| 1 | 10
--| 1 | 11
--| 2 | 20
--| 3 | NULL
--| NULL | NULL
SELECT * FROM l LEFT ANTI JOIN nothing n ON l.k = n.k WHERE a = 10;
--= int | int
--| 1 | 10
SELECT * FROM nothing n LEFT ANTI JOIN r ON r.k = n.k;
--= int | int
SELECT * FROM l LEFT ANTI JOIN r USING (k) WHERE k <> 2 OR k IS NULL;
--= int | int
--| 3 | NULL
--| NULL | 50
--| NULL | NULL
SELECT count(*) FROM l LEFT ANTI JOIN r ON FALSE;
--= bigint
--| 6
-- Filters above outer joins.
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE b > 10;
--= int | int | int | int
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE b IS NULL;
--= int | int | int | int
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE coalesce(b, 0) < 12;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE b > 20 OR a = 50;
--= int | int | int | int
--| 2 | 20 | 2 | 25
--| NULL | 50 | NULL | NULL
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE NOT (b <=> 10);
--= int | int | int | int
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND l.k = 1;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | NULL | NULL
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT * FROM l FULL JOIN r ON l.k = r.k WHERE a > 10;
--= int | int | int | int
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| NULL | 50 | NULL | NULL
SELECT * FROM l FULL JOIN r ON l.k = r.k WHERE b > 10;
--= int | int | int | int
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
SELECT * FROM l FULL JOIN r ON l.k = r.k WHERE a + b > 10;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
SELECT * FROM l RIGHT JOIN r ON l.k = r.k WHERE r.k IS NULL;
--= int | int | int | int
--| NULL | NULL | NULL | 50
SELECT * FROM l LEFT JOIN (SELECT k, 1 AS one FROM r) x ON l.k = x.k WHERE one IS NULL;
--= int | int | int | int
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT * FROM l, r WHERE (l.k = r.k AND a = 10) OR (l.k = r.k AND b = 25);
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 2 | 20 | 2 | 25
SELECT * FROM l, r WHERE (a = 10 AND b = 40) OR (a = 20 AND b = 50) OR (l.k = 3 AND r.k = 4);
--= int | int | int | int
--| 1 | 10 | 4 | 40
--| 2 | 20 | NULL | 50
--| 3 | NULL | 4 | 40
-- Keys.
SELECT a, b FROM l JOIN r ON l.k + 1 = r.k AND CAST(a AS BIGINT) * 2 - 5 = b;
--= int | int
--| 10 | 15
SELECT x.id, y.id FROM floats x JOIN floats y ON x.f = y.f;
--= int | int
--| 1 | 1
--| 1 | 2
--| 2 | 1
--| 2 | 2
--| 3 | 3
--| 3 | 4
--| 4 | 3
--| 4 | 4
--| 5 | 5
--| 6 | 6
SELECT x.id, y.id FROM nested x JOIN nested y ON x.s = y.s;
--= int | int
--| 1 | 1
--| 1 | 4
--| 2 | 2
--| 4 | 1
--| 4 | 4
SELECT id, k FROM emp JOIN (SELECT CAST(k * 400 AS DECIMAL(20, 1)) AS k FROM r) ON pay = k;
--= int | decimal(20,1)
--| 2 | 800.0
--| 2 | 800.0
--| 3 | 800.0
--| 3 | 800.0
SELECT a, k2 FROM l JOIN (SELECT CAST(k AS STRING) AS k2 FROM r) ON k = k2;
--= int | string
--| 10 | 1
--| 11 | 1
--| 20 | 2
--| 20 | 2
SELECT e.name, b.name FROM emp e LEFT JOIN emp b ON e.boss = b.id;
--= string | string
--| ann | NULL
--| bob | ann
--| cyd | ann
--| dee | cyd
--| eve | cyd
--| fay | bob
--| gus | cyd
SELECT * FROM l JOIN r ON l.k = r.k AND l.k = r.b - 9;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
SELECT * FROM l JOIN r ON rand() < 2;
--! INVALID_NON_DETERMINISTIC_EXPRESSIONS
-- USING and NATURAL.
SELECT k, l.k, r.k, r.* FROM l FULL JOIN r USING (k);
--= int | int | int | int | int
--| 1 | 1 | 1 | 1 | 10
--| 1 | 1 | 1 | 1 | 10
--| 2 | 2 | 2 | 2 | 15
--| 2 | 2 | 2 | 2 | 25
--| 3 | 3 | NULL | NULL | NULL
--| 4 | NULL | 4 | 4 | 40
--| NULL | NULL | NULL | NULL | 50
--| NULL | NULL | NULL | NULL | NULL
--| NULL | NULL | NULL | NULL | NULL
SELECT * FROM emp NATURAL JOIN dept;
--= int | int | string | decimal(6,2) | date | int | string | string
--| 10 | 1 | ann | 1000.50 | 2020-01-15 | NULL | sales | oslo
--| 10 | 2 | bob | 800.00 | 2021-06-01 | 1 | sales | oslo
--| 20 | 3 | cyd | 800.00 | 2019-03-09 | 1 | tools | lima
--| 20 | 4 | dee | NULL | 2022-11-30 | 3 | tools | lima
--| 20 | 7 | gus | 990.10 | 2023-02-28 | 3 | tools | lima
SELECT * FROM l JOIN r USING (k) RIGHT JOIN (SELECT k, 7 AS c FROM r) x USING (k);
--= int | int | int | int
--| 1 | 10 | 10 | 7
--| 1 | 11 | 10 | 7
--| 2 | 20 | 15 | 7
--| 2 | 20 | 15 | 7
--| 2 | 20 | 25 | 7
--| 2 | 20 | 25 | 7
--| 4 | NULL | NULL | 7
--| NULL | NULL | NULL | 7
SELECT t.* FROM (l JOIN r USING (k)) t;
--= int | int | int
--| 1 | 10 | 10
--| 1 | 11 | 10
--| 2 | 20 | 15
--| 2 | 20 | 25
SELECT * FROM l JOIN r USING (a);
--! UNRESOLVED_USING_COLUMN_FOR_JOIN
-- Several tables.
SELECT count(*) FROM l CROSS JOIN r, dept;
--= bigint
--| 120
SELECT e.name, b.name, title FROM emp e, dept d, emp b WHERE e.boss = b.id AND b.dept = d.dept AND city = 'lima';
--= string | string | string
--| dee | cyd | tools
--| eve | cyd | tools
--| gus | cyd | tools
SELECT name, a, b FROM emp JOIN (l LEFT JOIN r ON l.k = r.k) ON id = l.k;
--= string | int | int
--| ann | 10 | 10
--| ann | 11 | 10
--| bob | 20 | 15
--| bob | 20 | 25
--| cyd | NULL | NULL
SELECT name, title, b FROM emp LEFT JOIN dept USING (dept) JOIN r ON id = k;
--= string | string | int
--| ann | sales | 10
--| bob | sales | 15
--| bob | sales | 25
--| dee | tools | 40
SELECT name, a, b FROM emp, l JOIN r ON l.k = r.k AND id = r.k;
--= string | int | int
--| ann | 10 | 10
--| ann | 11 | 10
--| bob | 20 | 15
--| bob | 20 | 25
SELECT name, a, b FROM emp, l RIGHT JOIN r ON l.k = r.k AND a > 10 WHERE id = 1 OR id IS NULL;
--= string | int | int
--| NULL | NULL | 40
--| NULL | NULL | 50
--| ann | 11 | 10
--| ann | 20 | 15
--| ann | 20 | 25
SELECT count(*), sum(t1.id + t13.id) FROM emp t1, emp t3, emp t5, emp t7, emp t9, emp t11, emp t13, emp t2, emp t4, emp t6, emp t8, emp t10, emp t12
WHERE t1.id = t2.id AND t2.id = t3.id AND t3.id = t4.id AND t4.id = t5.id AND t5.id = t6.id AND t6.id = t7.id AND t7.id = t8.id
  AND t8.id = t9.id AND t9.id = t10.id AND t10.id = t11.id AND t11.id = t12.id AND t12.boss = t13.id;
--= bigint | bigint
--| 6 | 40
-- Hints change no answer.
SELECT /*+ BROADCAST(l) */ * FROM l FULL JOIN r ON l.k = r.k;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | 4 | 40
--| NULL | NULL | NULL | 50
--| NULL | NULL | NULL | NULL
SELECT /*+ MERGE(l), SHUFFLE_HASH(x) */ * FROM l LEFT JOIN r x ON l.k = x.k;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
--| 3 | NULL | NULL | NULL
--| NULL | 50 | NULL | NULL
--| NULL | NULL | NULL | NULL
SELECT /*+ SHUFFLE_REPLICATE_NL(r) */ /*+ NO_SUCH_HINT(1) MAPJOIN(nobody) */ * FROM l JOIN r ON l.k = r.k;
--= int | int | int | int
--| 1 | 10 | 1 | 10
--| 1 | 11 | 1 | 10
--| 2 | 20 | 2 | 15
--| 2 | 20 | 2 | 25
-- A join salted by hand.
SELECT x.k, sum(a), sum(b) FROM (SELECT *, floor(rand() * 4) AS salt FROM l) x
JOIN (SELECT *, explode(sequence(0, 3)) AS salt FROM r) y ON x.k = y.k AND x.salt = y.salt GROUP BY x.k;
--= int | bigint | bigint
--| 1 | 21 | 20
--| 2 | 40 | 40
