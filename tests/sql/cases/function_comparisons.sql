-- Comparisons, IN and BETWEEN. A row that fails is masked here and asked for alone below.
SET TIME ZONE 'America/Los_Angeles';
SELECT id, i = n, i == l, i != n, i <> i8, i < n, i <= l, i16 > i8, i >= n, i <=> n, equal_null(l, NULL),
  b = true, b < true FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | true | true | false | false | false | true | false | true | true | false | true | false
--| 1 | true | false | false | false | false | false | false | true | true | false | false | true
--| 10 | false | false | true | true | false | false | NULL | true | false | false | true | false
--| 11 | false | false | true | true | true | true | true | false | false | false | true | false
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | false | true | NULL | NULL
--| 3 | true | false | false | false | false | true | true | true | true | false | true | false
--| 4 | false | false | true | true | false | true | true | true | false | false | false | true
--| 5 | false | false | true | true | true | false | false | false | false | false | true | false
--| 6 | NULL | false | NULL | true | NULL | true | true | NULL | false | false | false | true
--| 7 | false | false | true | true | true | false | true | false | false | false | true | false
--| 8 | false | false | true | true | false | true | false | true | false | false | NULL | NULL
--| 9 | false | NULL | true | NULL | false | NULL | NULL | true | false | true | false | true
SELECT NULL = NULL, NULL <=> NULL;
--= boolean | boolean
--| NULL | true
SELECT id, d = f, d < f, d >= f, f = f, f > 0, d <=> d, d = 0.0, d > double('Infinity'), f = 0.1, f = 0.1F,
  l = 9223372036854775807D FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | true | false | true | true | false | true | true | false | false | false | false
--| 1 | true | false | true | true | false | true | true | false | false | false | false
--| 10 | false | false | true | true | true | true | false | false | false | false | false
--| 11 | false | true | false | true | true | true | false | false | false | false | false
--| 2 | NULL | NULL | NULL | NULL | NULL | true | NULL | NULL | NULL | NULL | NULL
--| 3 | true | false | true | true | true | true | false | true | false | false | false
--| 4 | true | false | true | true | true | true | false | false | false | false | true
--| 5 | false | false | true | true | false | true | false | false | false | false | false
--| 6 | false | false | true | true | true | true | false | false | false | false | false
--| 7 | false | false | true | true | false | true | false | false | false | false | false
--| 8 | false | false | true | true | true | true | false | false | false | true | false
--| 9 | false | true | false | true | true | true | false | false | false | false | NULL
SELECT id, dc = dl, dc < dw, dw >= l, dc > 1, dc = 2.5, dc < 2.505, i > 41.5, i = 42.0, i8 < 1000,
  i < 3000000000, 5 > n, dl <= d, dw > 0.00000000000000000000000000000000000001 FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | false | false | true | false | false | true | false | false | true | true | true | false | false
--| 1 | false | true | true | false | false | true | false | false | true | true | true | true | true
--| 10 | false | NULL | NULL | false | false | true | true | false | true | true | true | false | NULL
--| 11 | NULL | NULL | true | NULL | NULL | NULL | false | false | true | true | false | false | true
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | true | NULL | NULL
--| 3 | false | true | false | false | false | true | false | false | true | true | true | true | false
--| 4 | false | true | true | true | false | false | true | false | true | true | true | true | true
--| 5 | false | false | false | false | false | true | false | false | true | true | true | false | false
--| 6 | false | false | false | true | true | true | true | true | true | true | NULL | true | true
--| 7 | false | true | true | false | false | true | false | false | true | true | false | true | false
--| 8 | NULL | true | true | false | false | true | true | false | true | true | true | NULL | true
--| 9 | false | false | NULL | true | false | false | false | false | NULL | true | true | true | true
SELECT id, s = t, s < t, s >= 'a', s <=> t, t != 'x', bin < X'61', bin = s,
  if(id IN (3, 4, 5, 6, 8, 10, 11), NULL, num = 12), if(id IN (5, 6, 11), NULL, num > 0.5),
  if(id IN (4, 10), NULL, dt = day), dt < '2021-01-01', ts > dt, ts <= ntz, ntz < dt, ts > '2020-01-01',
  b = 'true' FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | true | false | false | true | true | true | true | false | false | false | true | false | true | false | false | true
--| 1 | false | false | true | false | true | false | true | true | true | false | true | true | true | false | true | false
--| 10 | false | true | true | false | true | NULL | NULL | NULL | false | NULL | false | false | NULL | NULL | true | true
--| 11 | false | false | true | false | false | false | false | NULL | NULL | false | false | true | true | false | true | true
--| 2 | NULL | NULL | NULL | false | false | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | false | true | false | false | true | false | false | NULL | false | false | true | true | NULL | NULL | false | true
--| 4 | false | false | false | false | true | false | false | NULL | true | NULL | false | false | false | true | true | false
--| 5 | false | true | true | false | true | true | false | NULL | NULL | false | true | true | true | false | false | true
--| 6 | false | false | true | false | true | true | false | NULL | NULL | false | false | true | false | true | true | false
--| 7 | false | false | false | false | true | true | false | false | true | false | false | true | false | false | true | true
--| 8 | NULL | NULL | true | false | NULL | false | false | NULL | true | false | true | true | false | false | true | NULL
--| 9 | false | true | true | false | true | false | false | false | true | false | false | false | true | true | false | false
SELECT id, ints = array(1, 2), ints < array(1, 2, 3), ints <=> ints, ints > array(l), words >= array(t),
  st = named_struct('a', n, 'b', t), st < struct(2, 'c'), struct(d) = struct(d + 0) FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | false | true | true | false | true | true | true | true
--| 1 | false | true | true | true | true | true | true | true
--| 10 | false | false | true | false | true | NULL | NULL | true
--| 11 | false | false | true | false | true | true | false | true
--| 2 | NULL | NULL | true | NULL | true | NULL | NULL | true
--| 3 | false | false | true | true | NULL | false | true | true
--| 4 | false | true | true | false | false | false | false | true
--| 5 | false | true | true | false | false | false | true | true
--| 6 | false | false | true | false | true | false | true | true
--| 7 | true | true | true | true | true | true | false | true
--| 8 | false | false | true | false | true | false | false | true
--| 9 | false | true | true | true | true | false | true | true
SELECT id, i BETWEEN -1 AND 42, dc NOT BETWEEN n AND 3, s BETWEEN 'a' AND t,
  dt BETWEEN '2020-01-01' AND DATE '2021-01-31' FROM edge;
--= int | boolean | boolean | boolean | boolean
--| 0 | true | false | false | false
--| 1 | true | false | false | true
--| 10 | false | true | true | false
--| 11 | false | NULL | false | false
--| 2 | NULL | NULL | NULL | NULL
--| 3 | true | false | false | false
--| 4 | false | true | false | false
--| 5 | false | true | true | false
--| 6 | true | NULL | false | true
--| 7 | false | true | false | true
--| 8 | false | true | NULL | false
--| 9 | true | true | true | false
SELECT id, i IN (0, 42), i IN (1, NULL), i NOT IN (1, NULL), i NOT IN (n, 7), s IN ('a', '', 'xxhixx'),
  t IN ('x'), d IN (0, double('NaN')), dc IN (1, 2.5),
  if(id IN (3, 4, 5, 6, 8, 10, 11), NULL, num IN (0, 12)), dt IN ('2020-02-29', DATE '1970-01-01'),
  ints IN (array(1), array(1, 2), array(NULL)), (n, t) IN ((1, 'A'), (3, ' ')) FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | true | NULL | NULL | false | true | false | true | false | true | true | false | false
--| 1 | false | true | false | false | true | false | true | true | true | true | true | true
--| 10 | false | NULL | NULL | true | false | false | false | false | NULL | false | false | false
--| 11 | false | NULL | NULL | true | true | true | false | NULL | NULL | false | false | false
--| 2 | NULL | NULL | NULL | NULL | NULL | true | NULL | NULL | NULL | NULL | NULL | false
--| 3 | false | NULL | NULL | false | false | false | true | false | NULL | false | false | false
--| 4 | false | NULL | NULL | true | false | false | false | false | NULL | false | false | true
--| 5 | false | NULL | NULL | true | false | false | false | false | NULL | false | true | false
--| 6 | true | NULL | NULL | NULL | false | false | false | true | NULL | false | false | false
--| 7 | false | NULL | NULL | true | false | false | false | false | false | false | true | false
--| 8 | false | NULL | NULL | true | false | NULL | false | false | NULL | false | false | false
--| 9 | false | NULL | NULL | false | false | false | false | false | false | false | false | false
SELECT NULL IN (1);
--= boolean
--| NULL
SELECT id, i16 IN (0S, 1S, 2S, 3S, 4S, 5S, 6S, 7S, 8S, 9S, 10S, 11S, 12S, 13S, 14S, 15S, 16S, -250S),
  l IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, -45, NULL),
  dw IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0.5, -1.25) FROM edge;
--= int | boolean | boolean | boolean
--| 0 | true | true | true
--| 1 | false | NULL | true
--| 10 | NULL | NULL | NULL
--| 11 | false | true | false
--| 2 | NULL | NULL | NULL
--| 3 | false | true | false
--| 4 | false | NULL | false
--| 5 | false | NULL | false
--| 6 | true | NULL | true
--| 7 | true | true | true
--| 8 | true | NULL | false
--| 9 | true | NULL | true
SELECT id, greatest(i, n, i8), least(d, f), greatest(d, f, NULL), least(s, t), greatest(dc, dl, 2),
  least(dt, ts), greatest(ints, array(2)) FROM edge;
--= int | int | double | double | string | decimal(18,6) | timestamp | array<int>
--| 0 | 0 | -0.0 | -0.0 | '' | 2.000000 | 1969-12-31 16:00:00 | [2]
--| 1 | 1 | 0.0 | 0.0 | A | 2.000000 | 2020-02-29 00:00:00 | [2]
--| 10 | 100000 | 9.999999747378752E-6 | 1.2345E-4 | abcabcabc | 1000000.000000 | 2021-01-30 16:00:00.00012 | [4, 0]
--| 11 | 15 | -123456.785 | 3.3999999521443642E38 | x | 3.000000 | 2050-07-04 00:00:00 | [10, null, 9]
--| 2 | 2 | NULL | NULL | x | 2.000000 | NULL | [2]
--| 3 | -1 | NaN | NaN | Hello World | 2.000000 | 1969-12-31 00:00:00 | [3, 1, 2]
--| 4 | 2147483647 | Infinity | Infinity | \x20 | 999999999999.999999 | 9999-12-30 15:59:59 | [2]
--| 5 | -2 | -Infinity | -1.0E300 | naïve café ÉCOLE | 2.000000 | 0001-01-01 00:00:00 | [2]
--| 6 | 42 | 1.5 | 2.5 | , | 2.500000 | 2021-01-31 00:00:00 | [5, 5, -2, 5]
--| 7 | 5 | -2.5 | -0.5 | % | 2.000000 | 2021-01-03 00:00:00 | [2]
--| 8 | 1250 | 0.10000000149011612 | 1.005 | straße ΟΔΟΣ İ | 2.000000 | 1582-10-10 00:00:00 | [2]
--| 9 | 7 | 1.0E7 | 1.23456792E8 | 日本語😀テキスト | 1250.000000 | 1882-12-31 16:07:03 | [2]
SELECT greatest(NULL, NULL);
--= void
--| NULL
-- Errors.
SELECT num = 12 FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT num > 0.5 FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT dt = day FROM edge WHERE id = 10;
--! CAST_INVALID_INPUT
SELECT b = 1 FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT dt > 5 FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT m = m FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
SELECT num IN (0, 12) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT least(i, s) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
