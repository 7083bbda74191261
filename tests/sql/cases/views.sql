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
