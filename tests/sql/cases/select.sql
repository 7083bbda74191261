-- Literals and lexical forms.
SELECT 1, -2147483648, 2147483648, 1.50, .5, 1e2, 3L, 4S, 5Y, 1.5D, 2BD, TRUE, NULL, x'41';
--= int | int | bigint | decimal(3,2) | decimal(1,1) | double | bigint | smallint | tinyint | double | decimal(1,0) | boolean | void | binary
--| 1 | -2147483648 | 2147483648 | 1.50 | 0.5 | 100.0 | 3 | 4 | 5 | 1.5 | 2 | true | NULL | A
SELECT 'it''s', 'a' "b", 'tab\there', '\u00e9\101', r'\d', "say ""hi""", 'a\%b\q', '\uD83D\uDE00';
--= string | string | string | string | string | string | string | string
--| it's | ab | tab\x09here | éA | \x5cd | say "hi" | a\x5c%bq | 😀
SELECT /* a /* nested */ comment */ 1 -- and a line
  + 2 AS `a ``b`;
--= int
--| 3
SELECT DATE '2020-02-29' + INTERVAL 1 YEAR, TIMESTAMP '2020-01-01 10:00:00' - INTERVAL '90' MINUTE, INTERVAL 2 DAYS 3 HOURS;
--= date | timestamp | interval day to hour
--| 2021-02-28 | 2020-01-01 08:30:00 | INTERVAL '2 03' DAY TO HOUR
SELECT 1 + 2 * 3, (1 + 2) * 3, 7 DIV 2 % 2, - -1, 2 - 1 - 1, 1 | 6 & 3 ^ 1, 1 << 2 + 1, ~0, 'a' || 1 || 'b', 1 < 2 = TRUE;
--= int | int | bigint | int | int | int | int | int | string | boolean
--| 7 | 9 | 1 | 1 | 0 | 3 | 8 | -1 | a1b | true
SELECT NOT 1 = 2 AND FALSE OR TRUE, ! TRUE, 1 != 2, 1 <> 1, NULL <=> NULL, 2 BETWEEN 1 AND 3 AND FALSE, 1 == 1;
--= boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| true | false | true | false | true | false | true
SELECT '12'::INT + 1, CAST('1.5' AS DECIMAL(3, 1)), TRY_CAST('x' AS INT), CAST(NULL AS ARRAY<STRUCT<a: INT, b: MAP<STRING, INT>>>);
--= int | decimal(3,1) | int | array<struct<a:int,b:map<string,int>>>
--| 13 | 1.5 | NULL | NULL
SELECT EXTRACT(YEAR FROM hired), SUBSTRING(name FROM 2 FOR 1), SUBSTR(name, 2), POSITION('n' IN name), timestampadd(DAY, 1, hired), datediff(MONTH, hired, DATE '2024-01-01') FROM emp WHERE id < 3;
--= int | string | string | int | timestamp | bigint
--| 2020 | n | nn | 2 | 2020-01-16 00:00:00 | 47
--| 2021 | o | ob | 0 | 2021-06-02 00:00:00 | 31
SELECT TRIM(BOTH 'x' FROM 'xax'), TRIM(LEADING 'x' FROM 'xax'), TRIM(TRAILING FROM ' a '), TRIM('x' FROM 'xax'), trim(' a '), left('abc', 1), right('abc', 1);
--= string | string | string | string | string | string | string
--| a | ax | \x20a | a | a | a | c
SELECT current_date = current_date(), current_timestamp IS NOT NULL;
--= boolean | boolean
--| true | true
-- Predicates.
SELECT k, a, k IS NULL, a IS NOT NULL, k IS DISTINCT FROM a, k IS NOT DISTINCT FROM NULL, (k > 1) IS TRUE, (k > 1) IS NOT FALSE, (k > 1) IS UNKNOWN FROM l;
--= int | int | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 1 | 10 | false | true | true | false | false | false | false
--| 1 | 11 | false | true | true | false | false | false | false
--| 2 | 20 | false | true | true | false | true | true | false
--| 3 | NULL | false | false | true | false | true | true | false
--| NULL | 50 | true | true | true | true | false | true | true
--| NULL | NULL | true | false | false | true | false | true | true
SELECT id FROM emp WHERE dept NOT IN (10, 40) AND name NOT LIKE 'd%' AND pay NOT BETWEEN 0 AND 900;
--= int
--| 7
SELECT name, name LIKE ANY ('a%', '%e'), name LIKE ALL ('%e%', 'd%'), name NOT LIKE ANY ('a%', '%n'), name NOT LIKE ALL ('a%', '%e'), name ILIKE 'A%', name RLIKE '^[b-d]' FROM emp;
--= string | boolean | boolean | boolean | boolean | boolean | boolean
--| ann | true | false | false | false | true | false
--| bob | false | false | true | true | false | true
--| cyd | false | false | true | true | false | true
--| dee | true | true | true | false | false | true
--| eve | true | false | true | false | false | false
--| fay | false | false | true | true | false | false
--| gus | false | false | true | true | false | false
SELECT 'a%' LIKE 'a!%' ESCAPE '!', (1, 2) IN ((1, 2), (3, 4)), (1, 2) = (1, 3);
--= boolean | boolean | boolean
--| true | true | false
SELECT CASE dept WHEN 10 THEN 'x' WHEN 20 THEN 'y' END, CASE WHEN pay > 900 THEN 1 ELSE 0.5 END FROM emp;
--= string | decimal(11,1)
--| NULL | 0.5
--| NULL | 1.0
--| x | 0.5
--| x | 1.0
--| y | 0.5
--| y | 0.5
--| y | 1.0
SELECT id FROM emp WHERE dept <> 10 AND 100 / (dept - 10) > 5;
--= int
--| 3
--| 4
--| 7
SELECT id FROM emp WHERE id = NULL;
--= int
SELECT id FROM emp WHERE id;
--! DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN
SELECT 1 / (id - 3) FROM emp;
--! DIVIDE_BY_ZERO
-- Names.
SELECT E.ID, e.`Name`, DEPT FROM emp e WHERE e.id = 1;
--= int | string | int
--| 1 | ann | 10
SELECT `Aé` FROM (SELECT 1 AS `aé`);
--= int
--| 1
SELECT emp.* FROM emp WHERE id = 2;
--= int | string | int | decimal(6,2) | date | int
--| 2 | bob | 10 | 800.00 | 2021-06-01 | 1
SELECT * EXCEPT (hired, pay), id, id AS again FROM emp WHERE id = 2;
--= int | string | int | int | int | int
--| 2 | bob | 10 | 1 | 2 | 2
SELECT s.x, n.s.y, s.*, m['a'], m.b, struct(id, s.x, 1, id + 1 AS next) FROM nested n;
--= int | string | int | string | int | int | struct<id:int,x:int,col3:int,next:int>
--| 1 | p | 1 | p | 1 | 2 | {1, 1, 1, 2}
--| 1 | p | 1 | p | NULL | NULL | {4, 1, 1, 5}
--| 2 | NULL | 2 | NULL | NULL | NULL | {2, 2, 1, 3}
--| NULL | NULL | NULL | NULL | NULL | NULL | {3, null, 1, 4}
SELECT xs[0], named_struct('p', s).p.x FROM nested WHERE id IN (1, 4);
--= int | int
--| 1 | 1
--| NULL | 1
SELECT hash(*), struct(*) FROM l;
--= int | struct<k:int,a:int>
--| -1735993622 | {1, 10}
--| -1823081949 | {3, null}
--| 1179549259 | {1, 11}
--| 1269127524 | {null, 50}
--| 2014605499 | {2, 20}
--| 42 | {null, null}
SELECT id + 1 AS next, next * 2 AS twice, twice + id FROM emp WHERE id < 3;
--= int | int | int
--| 2 | 4 | 5
--| 3 | 6 | 8
SELECT id + 1 AS id, id * 2 FROM emp WHERE id < 3;
--= int | int
--| 2 | 2
--| 3 | 4
SELECT count(*) FROM (SELECT rand() AS x, x + 0 AS y FROM range(100)) WHERE x = y;
--= bigint
--| 100
SELECT count(*) FROM (SELECT x, x AS y FROM (SELECT rand() AS x FROM range(100))) WHERE x = y;
--= bigint
--| 100
SELECT end, order, count, date, year, first FROM VALUES (1, 2, 3, 4, 5, 6) t(end, order, count, date, year, first);
--= int | int | int | int | int | int
--| 1 | 2 | 3 | 4 | 5 | 6
SELECT y FROM (SELECT k, a FROM l) t(x, y) WHERE x = 1;
--= int
--| 10
--| 11
SELECT nope FROM emp;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT emp.id FROM emp e;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT k FROM l, r;
--! AMBIGUOUS_REFERENCE
SELECT a FROM (SELECT 1 AS a, 2 AS a);
--! AMBIGUOUS_REFERENCE
SELECT * FROM (SELECT 1, 2) t(a);
--! ASSIGNMENT_ARITY_MISMATCH
SELECT id AS x FROM emp WHERE x = 1;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT * FROM missing;
--! TABLE_OR_VIEW_NOT_FOUND
-- Order and limit.
SELECT name, dept FROM emp ORDER BY dept, name DESC;
--= ordered: string | int
--| eve | NULL
--| bob | 10
--| ann | 10
--| gus | 20
--| dee | 20
--| cyd | 20
--| fay | 40
SELECT name, dept FROM emp ORDER BY 2 DESC, 1;
--= ordered: string | int
--| fay | 40
--| cyd | 20
--| dee | 20
--| gus | 20
--| ann | 10
--| bob | 10
--| eve | NULL
SELECT name FROM emp ORDER BY dept NULLS LAST, pay DESC NULLS FIRST, id;
--= ordered: string
--| ann
--| bob
--| dee
--| gus
--| cyd
--| fay
--| eve
SELECT -id AS id FROM emp ORDER BY id;
--= ordered: int
--| -7
--| -6
--| -5
--| -4
--| -3
--| -2
--| -1
SELECT -id AS id FROM emp e ORDER BY e.id LIMIT 3;
--= ordered: int
--| -1
--| -2
--| -3
SELECT name AS n FROM emp ORDER BY length(n) + id % 3, n LIMIT 2 + 1 OFFSET 2;
--= ordered: string
--| ann
--| dee
--| gus
SELECT dept, name FROM emp ORDER BY ALL DESC;
--= ordered: int | string
--| 40 | fay
--| 20 | gus
--| 20 | dee
--| 20 | cyd
--| 10 | bob
--| 10 | ann
--| NULL | eve
SELECT id FROM emp ORDER BY id OFFSET 5;
--= ordered: int
--| 6
--| 7
SELECT id FROM emp ORDER BY id LIMIT ALL;
--= ordered: int
--| 1
--| 2
--| 3
--| 4
--| 5
--| 6
--| 7
SELECT id FROM emp LIMIT 0;
--= int
SELECT id FROM floats ORDER BY f DESC, id;
--= ordered: int
--| 3
--| 4
--| 5
--| 1
--| 2
--| 6
--| 7
SELECT id FROM nested ORDER BY xs, s, id;
--= ordered: int
--| 3
--| 2
--| 4
--| 1
SELECT * FROM (SELECT id FROM emp ORDER BY pay DESC, id LIMIT 3) WHERE id > 1;
--= int
--| 5
--| 7
SELECT * FROM (SELECT name FROM emp ORDER BY id DESC) LIMIT 2;
--= string
--| fay
--| gus
SELECT count(*) FROM (SELECT * FROM emp LIMIT 4);
--= bigint
--| 4
SELECT DISTINCT dept + 1 AS d FROM emp ORDER BY d DESC;
--= ordered: int
--| 41
--| 21
--| 11
--| NULL
SELECT DISTINCT e.dept FROM emp e ORDER BY e.dept;
--= ordered: int
--| NULL
--| 10
--| 20
--| 40
SELECT DISTINCT f FROM floats;
--= double
--| -1.5
--| 0.0
--| Infinity
--| NULL
--| NaN
SELECT DISTINCT dept FROM emp ORDER BY id;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT id FROM emp ORDER BY 2;
--! ORDER_BY_POS_OUT_OF_RANGE
SELECT id FROM nested ORDER BY m;
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
SELECT id FROM emp LIMIT -1;
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE
SELECT id FROM emp LIMIT id;
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE
-- Tables that are made on the spot.
VALUES (1, 'a'), (2.5, NULL);
--= decimal(11,1) | string
--| 1.0 | a
--| 2.5 | NULL
SELECT col1 FROM VALUES 1, 2 + 3;
--= int
--| 1
--| 5
SELECT * FROM (VALUES (1, 2)) AS t(a, b);
--= int | int
--| 1 | 2
VALUES (1, 2), (3);
--! INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH
TABLE r;
--= int | int
--| 1 | 10
--| 2 | 15
--| 2 | 25
--| 4 | 40
--| NULL | 50
SELECT * FROM range(3);
--= bigint
--| 0
--| 1
--| 2
SELECT t.n FROM range(10, -3, -4) t(n);
--= bigint
--| -2
--| 10
--| 2
--| 6
SELECT count(*) FROM range(5, 5);
--= bigint
--| 0
SELECT * FROM range(9223372036854775805, 9223372036854775807);
--= bigint
--| 9223372036854775805
--| 9223372036854775806
SELECT id, spark_partition_id() FROM range(0, 7, 1, 3);
--= bigint | int
--| 0 | 0
--| 1 | 0
--| 2 | 1
--| 3 | 1
--| 4 | 2
--| 5 | 2
--| 6 | 2
-- Generators.
SELECT id, explode(xs) FROM nested;
--= int | int
--| 1 | 1
--| 1 | 2
--| 1 | 2
--| 4 | 5
--| 4 | NULL
SELECT id, posexplode_outer(xs) AS (p, x) FROM nested;
--= int | int | int
--| 1 | 0 | 1
--| 1 | 1 | 2
--| 1 | 2 | 2
--| 2 | NULL | NULL
--| 3 | NULL | NULL
--| 4 | 0 | NULL
--| 4 | 1 | 5
SELECT explode(m), id FROM nested;
--= string | int | int
--| a | 1 | 1
--| b | 2 | 1
--| c | NULL | 4
SELECT id, t.k, v FROM nested LATERAL VIEW OUTER explode(m) t AS k, v;
--= int | string | int
--| 1 | a | 1
--| 1 | b | 2
--| 2 | NULL | NULL
--| 3 | NULL | NULL
--| 4 | c | NULL
SELECT x, y FROM nested LATERAL VIEW explode(xs) a AS x LATERAL VIEW explode(sequence(1, id)) b AS y WHERE x > 1 AND id > 0;
--= int | int
--| 2 | 1
--| 2 | 1
--| 5 | 1
--| 5 | 2
--| 5 | 3
--| 5 | 4
SELECT * FROM explode(array('a', 'b'));
--= string
--| a
--| b
SELECT dept, explode(array(min(id), max(id))) AS edge FROM emp GROUP BY dept ORDER BY edge, dept;
--= ordered: int | int
--| 10 | 1
--| 10 | 2
--| 20 | 3
--| NULL | 5
--| NULL | 5
--| 40 | 6
--| 40 | 6
--| 20 | 7
SELECT explode(id) FROM nested;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT 1 + explode(xs) FROM nested;
--! UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS
