CREATE TABLE plain USING parquet LOCATION '${dir}/plain' AS SELECT * FROM emp;
SELECT name, pay FROM plain WHERE hired > DATE '2021-01-01';
--= string | decimal(6,2)
--| bob | 800.00
--| dee | NULL
--| gus | 990.10
SELECT count(*) FROM parquet.`${dir}/plain`;
--= bigint
--| 7
INSERT INTO plain VALUES (8, 'hal', 30, 1, NULL, NULL);
INSERT INTO plain (name, id) SELECT 'ida', 9;
INSERT INTO TABLE plain BY NAME SELECT 'jo' AS name, 10 AS id;
SELECT * FROM default.plain WHERE id > 7;
--= int | string | int | decimal(6,2) | date | int
--| 10 | jo | NULL | NULL | NULL | NULL
--| 8 | hal | 30 | 1.00 | NULL | NULL
--| 9 | ida | NULL | NULL | NULL | NULL
INSERT INTO plain VALUES (1, 'short');
--! INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS
INSERT INTO plain (id) VALUES ('text');
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST
INSERT INTO plain (id) VALUES (3000000000);
--! CAST_OVERFLOW_IN_TABLE_INSERT
INSERT INTO plain (id, id) VALUES (1, 2);
--! COLUMN_ALREADY_EXISTS
INSERT INTO plain (nope) VALUES (1);
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
INSERT INTO emp SELECT * FROM emp;
--! EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE
SELECT count(*) FROM plain;
--= bigint
--| 10
WITH few AS (SELECT * FROM emp WHERE id < 3) INSERT OVERWRITE plain SELECT * FROM few;
SELECT id FROM plain;
--= int
--| 1
--| 2
CREATE TABLE plain (id INT) USING parquet LOCATION '${dir}/other';
--! TABLE_OR_VIEW_ALREADY_EXISTS
CREATE TABLE IF NOT EXISTS plain (id INT) USING parquet LOCATION '${dir}/other';
CREATE TABLE taken USING parquet LOCATION '${dir}/plain' AS SELECT 1 AS x;
--! _LEGACY_ERROR_TEMP_1241
CREATE TABLE twice USING parquet LOCATION '${dir}/twice' AS SELECT 1 AS x, 2 AS X;
--! COLUMN_ALREADY_EXISTS
DROP TABLE plain;
DROP TABLE IF EXISTS plain;
SELECT * FROM plain;
--! TABLE_OR_VIEW_NOT_FOUND
CREATE TABLE again USING parquet LOCATION '${dir}/plain';
DESCRIBE again;
--= string | string | string
--| boss | int | NULL
--| dept | int | NULL
--| hired | date | NULL
--| id | int | NULL
--| name | string | NULL
--| pay | decimal(6,2) | NULL
CREATE TABLE narrow (NAME STRING, id INT) USING parquet OPTIONS (path '${dir}/plain');
SELECT * FROM narrow;
--= string | int
--| ann | 1
--| bob | 2
-- Partitions, static and dynamic.
CREATE TABLE parts (day STRING, v INT, hour INT) USING parquet PARTITIONED BY (day, hour) LOCATION '${dir}/parts';
SELECT * FROM parts;
--= int | string | int
INSERT INTO parts VALUES (1, '01', 1), (2, '01', 2), (3, '02', 1), (4, NULL, 1), (5, 'a/b', NULL);
INSERT INTO parts PARTITION (day = '02', hour = 2) VALUES (6);
INSERT INTO parts PARTITION (day = '03', hour) VALUES (7, 1), (8, 2);
SELECT * FROM parts;
--= int | string | int
--| 1 | 01 | 1
--| 2 | 01 | 2
--| 3 | 02 | 1
--| 4 | NULL | 1
--| 5 | a/b | NULL
--| 6 | 02 | 2
--| 7 | 03 | 1
--| 8 | 03 | 2
SELECT v FROM parts WHERE day = '01' AND hour > 1 OR day IS NULL;
--= int
--| 2
--| 4
INSERT OVERWRITE parts PARTITION (day = '01', hour) VALUES (9, 3);
INSERT OVERWRITE TABLE parts PARTITION (day = '02', hour = 1) SELECT b FROM nothing;
SELECT * FROM parts;
--= int | string | int
--| 4 | NULL | 1
--| 5 | a/b | NULL
--| 6 | 02 | 2
--| 7 | 03 | 1
--| 8 | 03 | 2
--| 9 | 01 | 3
SET spark.sql.sources.partitionOverwriteMode=dynamic;
INSERT OVERWRITE parts PARTITION (day = '03', hour) VALUES (10, 2);
INSERT OVERWRITE parts VALUES (11, 'a/b', NULL), (12, '04', 1);
INSERT OVERWRITE parts SELECT b, 'x', k FROM nothing;
SELECT * FROM parts;
--= int | string | int
--| 10 | 03 | 2
--| 11 | a/b | NULL
--| 12 | 04 | 1
--| 4 | NULL | 1
--| 6 | 02 | 2
--| 7 | 03 | 1
--| 9 | 01 | 3
RESET spark.sql.sources.partitionOverwriteMode;
INSERT OVERWRITE parts PARTITION (day, hour) VALUES (13, '05', 1);
SELECT * FROM parts;
--= int | string | int
--| 13 | 05 | 1
INSERT INTO parts PARTITION (v = 1) VALUES ('01', 1);
--! PARTITIONS_NOT_FOUND
INSERT INTO parts PARTITION (day = '01') VALUES (1, 1);
--! _LEGACY_ERROR_TEMP_1169
INSERT INTO parts PARTITION (day, hour = 1) VALUES (1, '01');
--! _LEGACY_ERROR_TEMP_1147
INSERT INTO parts PARTITION (day = '01', hour = 'noon') VALUES (1);
--! CAST_INVALID_INPUT
INSERT OVERWRITE parts SELECT b, 'x', k FROM nothing;
SELECT count(*) FROM parts;
--= bigint
--| 0
CREATE TABLE by_dept USING parquet PARTITIONED BY (dept) LOCATION '${dir}/by_dept' AS SELECT id, dept, name FROM emp;
SELECT * FROM by_dept JOIN dept USING (dept) WHERE city = 'lima';
--= int | int | string | string | string
--| 20 | 3 | cyd | tools | lima
--| 20 | 4 | dee | tools | lima
--| 20 | 7 | gus | tools | lima
SELECT * FROM by_dept WHERE id = 5;
--= int | string | int
--| 5 | eve | NULL
-- Buckets.
CREATE TABLE bl USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS LOCATION '${dir}/bl' AS SELECT * FROM l;
CREATE TABLE br (k INT, b INT) USING parquet CLUSTERED BY (k) INTO 4 BUCKETS LOCATION '${dir}/br';
INSERT INTO br SELECT * FROM r;
INSERT INTO br SELECT k + 1, b FROM r;
SELECT * FROM bl FULL JOIN br USING (k);
--= int | int | int
--| 1 | 10 | 10
--| 1 | 11 | 10
--| 2 | 20 | 10
--| 2 | 20 | 15
--| 2 | 20 | 25
--| 3 | NULL | 15
--| 3 | NULL | 25
--| 4 | NULL | 40
--| 5 | NULL | 40
--| NULL | 50 | NULL
--| NULL | NULL | 50
--| NULL | NULL | 50
--| NULL | NULL | NULL
SELECT k, sum(b) FROM br GROUP BY k;
--= int | bigint
--| 1 | 10
--| 2 | 50
--| 3 | 40
--| 4 | 40
--| 5 | 40
--| NULL | 100
CREATE TABLE bad (k INT) USING parquet CLUSTERED BY (nope) INTO 4 BUCKETS LOCATION '${dir}/bad';
--! COLUMN_NOT_DEFINED_IN_TABLE
ANALYZE TABLE br COMPUTE STATISTICS FOR ALL COLUMNS;
ANALYZE TABLE br COMPUTE STATISTICS FOR COLUMNS nope;
--! COLUMN_NOT_FOUND
SELECT count(*) FROM bl JOIN br USING (k);
--= bigint
--| 7
-- Other formats.
CREATE TABLE as_csv USING csv OPTIONS (header 'true') PARTITIONED BY (city) LOCATION '${dir}/csv' AS SELECT * FROM dept;
INSERT INTO as_csv VALUES (50, '007', 'rome');
SELECT * FROM as_csv;
--= int | string | string
--| 10 | sales | oslo
--| 20 | tools | lima
--| 30 | legal | oslo
--| 50 | 007 | rome
--| NULL | limbo | NULL
CREATE TABLE as_json (id INT, xs ARRAY<INT>) USING json LOCATION '${dir}/json';
INSERT INTO as_json SELECT id, xs FROM nested;
SELECT * FROM as_json;
--= int | array<int>
--| 1 | [1, 2, 2]
--| 2 | []
--| 3 | NULL
--| 4 | [null, 5]
INSERT OVERWRITE DIRECTORY '${dir}/orc' USING orc SELECT id, pay FROM emp;
CREATE TEMPORARY VIEW as_orc USING orc OPTIONS (path '${dir}/orc');
SELECT sum(pay) FROM as_orc;
--= decimal(16,2)
--| 5441.60
-- Views and the cache.
CREATE TEMP VIEW counted (n) AS SELECT count(*) FROM br;
CREATE TEMP VIEW counted AS SELECT 1;
--! TEMP_TABLE_OR_VIEW_ALREADY_EXISTS
CREATE TEMP VIEW doubled AS SELECT n * 2 AS n FROM counted;
CREATE OR REPLACE TEMP VIEW counted AS SELECT * FROM doubled;
--! RECURSIVE_VIEW
CACHE TABLE doubled;
CACHE TABLE drawn AS SELECT id, rand(7) AS x FROM range(50);
CREATE TABLE kept USING parquet LOCATION '${dir}/kept' AS SELECT * FROM drawn;
INSERT INTO br VALUES (9, 9);
SELECT * FROM doubled;
--= bigint
--| 22
SELECT count(*) FROM drawn JOIN kept USING (id, x);
--= bigint
--| 50
UNCACHE TABLE doubled;
UNCACHE TABLE IF EXISTS nobody;
UNCACHE TABLE nobody;
--! TABLE_OR_VIEW_NOT_FOUND
CACHE LAZY TABLE br;
SELECT count(*) FROM br x JOIN br y USING (k);
--= bigint
--| 17
CLEAR CACHE;
CREATE OR REPLACE TEMP VIEW counted AS SELECT 21L AS n;
WITH counted AS (SELECT 0 AS n) SELECT * FROM doubled;
--= bigint
--| 42
DROP VIEW counted;
SELECT * FROM doubled;
--! TABLE_OR_VIEW_NOT_FOUND
DESCRIBE QUERY SELECT count(*), sum(pay) + 1, -max(id), count(DISTINCT name), 'x', CAST(1 AS STRING), CASE WHEN TRUE THEN 1 END FROM emp;
--= string | string | string
--| (- max(id)) | int | NULL
--| (sum(pay) + 1) | decimal(17,2) | NULL
--| CASE WHEN true THEN 1 END | int | NULL
--| CAST(1 AS STRING) | string | NULL
--| count(1) | bigint | NULL
--| count(DISTINCT name) | bigint | NULL
--| x | string | NULL
DESCRIBE QUERY SELECT ID, s.x, CAST(id AS STRING), id > 1 AND NOT id = 2, abs(id), -1, NULL FROM nested;
--= string | string | string
--| ((id > 1) AND (NOT (id = 2))) | boolean | NULL
--| -1 | int | NULL
--| ID | int | NULL
--| \x4eULL | void | NULL
--| abs(id) | int | NULL
--| id | string | NULL
--| x | int | NULL
