-- Rows land in Spark's partitions.
SELECT name, spark_partition_id() FROM (SELECT /*+ REPARTITION(5, dept) */ * FROM emp);
--= string | int
--| ann | 2
--| bob | 2
--| cyd | 3
--| dee | 3
--| eve | 2
--| fay | 3
--| gus | 3
SELECT name, spark_partition_id() FROM (SELECT /*+ REPARTITION(4, n, hired) */ name, name AS n, hired FROM emp) WHERE name > 'b';
--= string | int
--| bob | 1
--| cyd | 0
--| dee | 1
--| eve | 1
--| fay | 0
--| gus | 3
SELECT count(DISTINCT p), count(*) FROM (SELECT spark_partition_id() AS p FROM (SELECT /*+ REPARTITION(3) */ * FROM range(100)));
--= bigint | bigint
--| 3 | 100
SELECT p, min(id), max(id) FROM (SELECT id, spark_partition_id() AS p FROM (SELECT /*+ COALESCE(2) */ * FROM range(0, 100, 1, 4))) GROUP BY p;
--= int | bigint | bigint
--| 0 | 0 | 49
--| 1 | 50 | 99
SELECT count(DISTINCT p) FROM (SELECT spark_partition_id() AS p FROM (SELECT /*+ REPARTITION(2), REPARTITION(7) */ * FROM range(100)));
--= bigint
--| 2
WITH parts AS (SELECT p, min(id) AS low, max(id) AS high FROM (SELECT id, spark_partition_id() AS p FROM (SELECT /*+ REPARTITION_BY_RANGE(4, id) */ * FROM range(1000))) GROUP BY p)
SELECT count(*), count_if(x.high < y.low) FROM parts x JOIN parts y ON x.p < y.p;
--= bigint | bigint
--| 6 | 6
SELECT /*+ REBALANCE */ id FROM emp;
--= int
--| 1
--| 2
--| 3
--| 4
--| 5
--| 6
--| 7
SELECT /*+ REBALANCE(3, dept) */ id, dept FROM emp;
--= int | int
--| 1 | 10
--| 2 | 10
--| 3 | 20
--| 4 | 20
--| 5 | NULL
--| 6 | 40
--| 7 | 20
SELECT /*+ COALESCE(1, id) */ id FROM emp;
--! _LEGACY_ERROR_TEMP_1048
SELECT /*+ REPARTITION(2, nope) */ id FROM emp;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT /*+ REPARTITION_BY_RANGE(2) */ id FROM emp;
--= int
--| 1
--| 2
--| 3
--| 4
--| 5
--| 6
--| 7
SELECT id FROM emp CLUSTER BY dept;
--= int
--| 1
--| 2
--| 3
--| 4
--| 5
--| 6
--| 7
SET spark.sql.adaptive.enabled=false;
SET spark.sql.shuffle.partitions=6;
SET spark.sql.shuffle.partitions;
--= string | string
--| spark.sql.shuffle.partitions | 6
SELECT name, spark_partition_id() FROM (SELECT * FROM emp DISTRIBUTE BY id % 4, boss);
--= string | int
--| ann | 1
--| bob | 1
--| cyd | 2
--| dee | 1
--| eve | 5
--| fay | 5
--| gus | 2
SELECT name, monotonically_increasing_id() FROM (SELECT * FROM emp DISTRIBUTE BY dept SORT BY id DESC);
--= string | bigint
--| ann | 2
--| bob | 1
--| cyd | 8589934595
--| dee | 8589934594
--| eve | 0
--| fay | 8589934593
--| gus | 8589934592
SELECT name, monotonically_increasing_id() FROM (SELECT * FROM emp CLUSTER BY name);
--= string | bigint
--| ann | 0
--| bob | 8589934592
--| cyd | 17179869184
--| dee | 1
--| eve | 25769803776
--| fay | 34359738368
--| gus | 25769803777
SET TIME ZONE 'Asia/Kolkata';
SELECT CAST(0 AS TIMESTAMP), hour(TIMESTAMP '2020-01-01 00:00:00Z');
--= timestamp | int
--| 1970-01-01 05:30:00 | 5
