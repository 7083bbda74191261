-- Small tables with nulls, repeated keys and keys that match nothing. Every other file can use them.
CREATE TEMPORARY VIEW emp AS SELECT * FROM VALUES
  (1, 'ann', 10, 1000.50, DATE '2020-01-15', NULL), (2, 'bob', 10, 800.00, DATE '2021-06-01', 1),
  (3, 'cyd', 20, 800.00, DATE '2019-03-09', 1), (4, 'dee', 20, NULL, DATE '2022-11-30', 3),
  (5, 'eve', NULL, 1200.25, NULL, 3), (6, 'fay', 40, 650.75, DATE '2020-01-15', 2),
  (7, 'gus', 20, 990.10, DATE '2023-02-28', 3) AS t(id, name, dept, pay, hired, boss);
CREATE TEMPORARY VIEW dept AS SELECT * FROM VALUES
  (10, 'sales', 'oslo'), (20, 'tools', 'lima'), (30, 'legal', 'oslo'), (NULL, 'limbo', NULL) AS t(dept, title, city);
CREATE TEMPORARY VIEW l AS SELECT * FROM VALUES (1, 10), (1, 11), (2, 20), (3, NULL), (NULL, 50), (NULL, NULL) AS t(k, a);
CREATE TEMPORARY VIEW r AS SELECT * FROM VALUES (1, 10), (2, 25), (2, 15), (4, 40), (NULL, 50) AS t(k, b);
CREATE TEMPORARY VIEW nothing AS SELECT k, b FROM r WHERE b < 0;
CREATE TEMPORARY VIEW nested AS SELECT * FROM VALUES
  (1, array(1, 2, 2), map('a', 1, 'b', 2), named_struct('x', 1, 'y', 'p')),
  (2, array(), map(), named_struct('x', 2, 'y', NULL)), (3, NULL, NULL, NULL),
  (4, array(NULL, 5), map('c', NULL), named_struct('x', 1, 'y', 'p')) AS t(id, xs, m, s);
CREATE TEMPORARY VIEW floats AS SELECT * FROM VALUES
  (1, 0.0D), (2, -0.0D), (3, double('NaN')), (4, double('NaN')), (5, double('Infinity')), (6, -1.5D), (7, NULL) AS t(id, f);
-- Edge values of every type, for the function_*.sql files and tests/expression.
CREATE TEMPORARY VIEW edge AS SELECT id,
  CAST(b AS BOOLEAN) AS b, CAST(i8 AS TINYINT) AS i8, CAST(i16 AS SMALLINT) AS i16, CAST(i AS INT) AS i,
  CAST(n AS INT) AS n, CAST(l AS BIGINT) AS l, CAST(f AS FLOAT) AS f, CAST(d AS DOUBLE) AS d,
  CAST(dc AS DECIMAL(12,2)) AS dc, CAST(dl AS DECIMAL(18,6)) AS dl, CAST(dw AS DECIMAL(38,10)) AS dw,
  CAST(s AS STRING) AS s, CAST(t AS STRING) AS t, CAST(num AS STRING) AS num, CAST(day AS STRING) AS day,
  CAST(bin AS BINARY) AS bin, CAST(dt AS DATE) AS dt, CAST(ts AS TIMESTAMP) AS ts,
  CAST(ntz AS TIMESTAMP_NTZ) AS ntz, CAST(ints AS ARRAY<INT>) AS ints,
  CAST(words AS ARRAY<STRING>) AS words, CAST(st AS STRUCT<a: INT, b: STRING>) AS st,
  CAST(m AS MAP<STRING, INT>) AS m
FROM VALUES
  (0, 'true', '0', '0', '0', '0', '0', '0.0', '-0.0', '0', '1', '0', '', '', '0', '2020-01-31', '',
   '1970-01-01', '1970-01-01 00:00:00Z', '1970-01-01 00:00:00', array(), array(''), struct(0, ''),
   map('', 0)),
  (1, 'false', '1', '-1', '1', '1', '-1', '-0.0', '0.0', '1', '0', '3', 'a', 'A', ' 12 ', '2020-1-5', 'a',
   '2020-02-29', '2020-02-29 12:34:56.789Z', '2021-03-14 02:30:00', array(1), array('b', 'A'),
   struct(1, 'A'), map('A', 1, 'b', 2)),
  (2, NULL, NULL, NULL, NULL, '2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'x', NULL, NULL, NULL, NULL,
   NULL, '2000-01-01 12:00:00', NULL, array('x'), NULL, NULL),
  (3, 'true', '-1', '300', '-1', '-1', '1', 'NaN', 'NaN', '-1', '0.000001', '-0.0000000001', 'Hello World',
   'o', '-1.5', '2020', 'abc', '1969-12-31', '1969-12-31 23:59:59.999999Z', NULL, array(3, 1, 2), NULL,
   struct(NULL, 'o'), map('o', NULL)),
  (4, 'false', '127', '32767', '2147483647', '3', '9223372036854775807', 'Infinity', 'Infinity',
   '9999999999.99', '999999999999.999999', '9999999999999999999999999999.9999999999', ' two  words ', ' ',
   '1e3', '2021-02-29', 'é', '9999-12-31', '9999-12-30 23:59:59Z', '2021-11-07 01:30:00', array(1, NULL, 1),
   array(NULL, ' '), struct(3, NULL), map('a', 1)),
  (5, 'true', '-128', '-32768', '-2147483648', '-2', '-9223372036854775808', '-Infinity', '-1e300',
   '-9999999999.99', '-7', '-1234567890123456789012.5', 'naïve café ÉCOLE', 'é', 'abc',
   ' 1999-12-31 23:59:59.9999999 ', '0', '0001-01-01', '0001-01-02 00:00:00Z', '1900-02-28 23:59:59.5',
   array(NULL), array(), struct(NULL, NULL), map('é', 5, 'a', 6)),
  (6, 'false', '7', '12', '42', NULL, '3000000000', '1.5', '2.5', '2.5', '0.333333', '0.5', 'a,b,,c', ',',
   '', '2020-06-15T10:20:30Z', 'Spark', '2021-01-31', '2021-03-13 10:30:00Z', '2020-12-31 23:59:59',
   array(5, 5, -2, 5), array('a', NULL, 'c'), struct(1, 'b'), map('k', 1)),
  (7, 'true', '-7', '5', '-17', '5', '-45', '-2.5', '-0.5', '-3.55', '-2.5', '-1.25', '100%_x', '%',
   '2147483648', '2021-03-14 02:30:00', '  ', '2021-01-03', '2021-11-07 08:30:00Z', '2021-01-31 06:00:00',
   array(1, 2), array('%', '%'), struct(5, '%'), map('%', -1)),
  (8, NULL, '100', '-250', '1250', '2', '1700000000', '0.1', '1.005', '0.01', NULL,
   '12345678901.2345678901', 'straße ΟΔΟΣ İ', NULL, 'NaN', '2020-06-15 10:20:30 Europe/Paris', 'b',
   '1582-10-10', '2021-11-07 09:30:00Z', '2019-05-05 05:05:05.05', array(1, 2, 3), array('é', 'z'),
   struct(2, 'c'), map('a', 2)),
  (9, 'false', NULL, '3', '7', '-7', NULL, '123456792', '1e7', '1250', '15.5', '7', '日本語😀テキスト', '😀', '+7',
   '-0044-03-15', 'abd', '2024-12-30', '1883-01-01 00:00:01Z', '2024-02-29 00:00:00', array(-7), array('😀'),
   struct(-7, 'z'), NULL),
  (10, 'true', '2', NULL, '100000', '4', '999', '1e-5', '0.00012345', '0.45', '1000000', NULL, 'abcabcabc',
   'bc', '.5', '15/06/2020', NULL, '2021-03-14', '2021-01-31 00:00:00.00012Z', NULL, array(4, 0),
   array('bc', 'b'), NULL, map('b', 1, 'bc', 2)),
  (11, 'true', '15', '25', '-35', '10', '15', '3.4e38', '-123456.785', NULL, '3', '100', 'xxhixx', 'x',
   'true', '2020-06-15 10:20:30+05:30', 'xyz', '2050-07-04', '2050-07-04 18:00:00Z', '2100-03-28 13:00:00',
   array(10, NULL, 9), array('y', 'x'), struct(10, 'x'), map('x', 9))
  AS v(id, b, i8, i16, i, n, l, f, d, dc, dl, dw, s, t, num, day, bin, dt, ts, ntz, ints, words, st, m);
