-- Enough rows for several tasks, and for every operator to spill under a small budget.
CREATE TABLE facts USING parquet LOCATION '${dir}/facts' AS
SELECT id, pmod(hash(id), 3000) AS k, CASE WHEN id % 2 = 0 THEN 7 WHEN id % 10 = 1 THEN NULL ELSE id % 1500 END AS hot,
  concat('text-', id % 997) AS s, CAST(id % 1000 / 8 AS DECIMAL(10, 2)) AS amount FROM range(0, 6000, 1, 3);
CREATE TABLE dims USING parquet LOCATION '${dir}/dims' AS SELECT id * 2 + 1 AS k, concat('name-', id) AS name, id % 5 AS kind FROM range(2000);
SELECT kind, count(*), sum(amount), max(s) FROM facts JOIN dims USING (k) GROUP BY kind;
--= bigint | bigint | decimal(20,2) | string
--| 0 | 645 | 41210.53 | text-996
--| 1 | 613 | 38614.84 | text-996
--| 2 | 609 | 36609.00 | text-996
--| 3 | 594 | 38320.55 | text-996
--| 4 | 638 | 39573.58 | text-996
SELECT count(*), count(id), count(name), sum(hash(id, name)) FROM facts FULL JOIN dims ON hot = dims.k;
--= bigint | bigint | bigint | bigint
--| 7400 | 6000 | 6800 | -68033189141
SELECT count(*), sum(hash(id, name)) FROM dims LEFT JOIN facts ON hot = dims.k AND amount > kind * 20;
--= bigint | bigint
--| 4436 | -120782607201
SELECT count(*), sum(id) FROM facts WHERE k NOT IN (SELECT k FROM dims) AND EXISTS (SELECT 1 FROM dims WHERE dims.k = hot);
--= bigint | bigint
--| 2608 | 7820941
SELECT count(*), sum(hash(k, n, total, m)) FROM (SELECT k, count(*) AS n, sum(amount) AS total, min(s) AS m FROM facts GROUP BY k);
--= bigint | bigint
--| 2628 | -40514235978
SELECT count(*), sum(hash(hot, a, b)) FROM (SELECT hot, count(DISTINCT s) AS a, count(DISTINCT k) AS b FROM facts GROUP BY hot);
--= bigint | bigint
--| 601 | 14950938858
SELECT sum(hash(id, n, running, before)) FROM (SELECT id, row_number() OVER w AS n, sum(amount) OVER w AS running, lag(s) OVER w AS before FROM facts WINDOW w AS (PARTITION BY hot ORDER BY k, id));
--= bigint
--| -92833318356
SELECT count(*), sum(id) FROM (SELECT id, rank() OVER (PARTITION BY hot ORDER BY amount DESC) AS n FROM facts) WHERE n <= 2;
--= bigint | bigint
--| 1210 | 3937120
SELECT count(*) FROM facts f WHERE amount > (SELECT avg(amount) FROM facts WHERE k = f.k);
--= bigint
--| 2604
SELECT count(*), sum(hash(s)) FROM (SELECT s FROM facts UNION SELECT name FROM dims);
--= bigint | bigint
--| 2997 | -51591421217
SELECT id, s FROM facts ORDER BY s DESC, id LIMIT 3 OFFSET 4000;
--= ordered: bigint | string
--| 4385 | text-397
--| 5382 | text-397
--| 396 | text-396
