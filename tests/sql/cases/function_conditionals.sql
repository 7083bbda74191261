-- Logic, CASE and nulls. A row that fails is masked here and asked for alone below.
SET TIME ZONE 'America/Los_Angeles';
SELECT id, b AND i > 0, b OR i > 0, NOT b, !b, b AND NULL, b OR NULL, NOT (b AND n < 3 OR d > 0), b AND true,
  false OR b, if(id IN (1, 3, 4, 5, 6, 7, 8, 9, 10), NULL, NOT num) FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | false | true | false | false | NULL | true | false | true | true | true
--| 1 | false | true | true | true | false | NULL | true | false | false | NULL
--| 10 | true | true | false | false | NULL | true | false | true | true | NULL
--| 11 | false | true | false | false | NULL | true | true | true | true | false
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | false | true | false | false | NULL | true | false | true | true | NULL
--| 4 | false | true | true | true | false | NULL | false | false | false | NULL
--| 5 | false | true | false | false | NULL | true | false | true | true | NULL
--| 6 | false | true | true | true | false | NULL | false | false | false | NULL
--| 7 | false | true | false | false | NULL | true | true | true | true | NULL
--| 8 | NULL | true | NULL | NULL | NULL | NULL | false | NULL | NULL | NULL
--| 9 | false | true | true | true | false | NULL | false | false | false | NULL
SELECT id, n <> 0 AND i div n > 1, n = 0 OR 10 / n > 2, CASE WHEN n <> 0 THEN 10 / n END,
  if(n = 0, NULL, 7 % n), coalesce(i, 1 div (id - 3)), CASE WHEN id > 99 THEN 1 / 0 ELSE 1 END,
  if(id < 99, s, raise_error('no')), if(id IN (9, 10, 11), NULL, if(id < 9, s, raise_error('no'))) FROM edge;
--= int | boolean | boolean | double | int | bigint | double | string | string
--| 0 | false | true | NULL | NULL | 0 | 1.0 | '' | ''
--| 1 | false | true | 10.0 | 0 | 1 | 1.0 | a | a
--| 10 | true | true | 2.5 | 3 | 100000 | 1.0 | abcabcabc | NULL
--| 11 | false | false | 1.0 | 7 | -35 | 1.0 | xxhixx | NULL
--| 2 | NULL | true | 5.0 | 1 | -1 | 1.0 | NULL | NULL
--| 3 | false | false | -10.0 | 0 | -1 | 1.0 | Hello World | Hello World
--| 4 | true | true | 3.3333333333333335 | 1 | 2147483647 | 1.0 | \x20two  words\x20 | \x20two  words\x20
--| 5 | true | false | -5.0 | 1 | -2147483648 | 1.0 | naïve café ÉCOLE | naïve café ÉCOLE
--| 6 | NULL | NULL | NULL | NULL | 42 | 1.0 | a,b,,c | a,b,,c
--| 7 | false | false | 2.0 | 2 | -17 | 1.0 | 100%_x | 100%_x
--| 8 | true | true | 5.0 | 1 | 1250 | 1.0 | straße ΟΔΟΣ İ | straße ΟΔΟΣ İ
--| 9 | false | false | -1.4285714285714286 | 0 | 7 | 1.0 | 日本語😀テキスト | NULL
SELECT id, CASE WHEN b THEN i WHEN n > 2 THEN dc ELSE 0.5 END,
  CASE n WHEN 1 THEN 'one' WHEN 2 THEN 'two' ELSE 'many' END, CASE t WHEN 'x' THEN ints END,
  CASE WHEN t = 'x' THEN 'hit' WHEN t IS NULL THEN 'none' END, if(b, st, NULL), if(b, m, map('z', 0)),
  if(b, dt, ts), if(b, i, f), if(b, dw, 0.00000000000000000005), if(b, i, '7'), if(b, NULL, NULL) FROM edge;
--= int | decimal(12,2) | string | array<int> | string | struct<a:int,b:string> | map<string,int> | timestamp | double | decimal(38,10) | bigint | void
--| 0 | 0.00 | many | NULL | NULL | {0, } | { -> 0} | 1970-01-01 00:00:00 | 0.0 | 0.0000000000 | 0 | NULL
--| 1 | 0.50 | one | NULL | NULL | NULL | {z -> 0} | 2020-02-29 04:34:56.789 | -0.0 | 0.0000000000 | 7 | NULL
--| 10 | 100000.00 | many | NULL | NULL | NULL | {b -> 1, bc -> 2} | 2021-03-14 00:00:00 | 100000.0 | NULL | 100000 | NULL
--| 11 | -35.00 | many | [10, null, 9] | hit | {10, x} | {x -> 9} | 2050-07-04 00:00:00 | -35.0 | 100.0000000000 | -35 | NULL
--| 2 | 0.50 | two | NULL | hit | NULL | {z -> 0} | NULL | NULL | 0.0000000000 | 7 | NULL
--| 3 | -1.00 | many | NULL | NULL | {null, o} | {o -> null} | 1969-12-31 00:00:00 | -1.0 | -0.0000000001 | -1 | NULL
--| 4 | 9999999999.99 | many | NULL | NULL | NULL | {z -> 0} | 9999-12-30 15:59:59 | Infinity | 0.0000000000 | 7 | NULL
--| 5 | -2147483648.00 | many | NULL | NULL | {null, null} | {é -> 5, a -> 6} | 0001-01-01 00:00:00 | -2.147483648E9 | -1234567890123456789012.5000000000 | -2147483648 | NULL
--| 6 | 0.50 | many | NULL | NULL | NULL | {z -> 0} | 2021-03-13 02:30:00 | 1.5 | 0.0000000000 | 7 | NULL
--| 7 | -17.00 | many | NULL | NULL | {5, %} | {% -> -1} | 2021-01-03 00:00:00 | -17.0 | -1.2500000000 | -17 | NULL
--| 8 | 0.50 | two | NULL | none | NULL | {z -> 0} | 2021-11-07 01:30:00 | 0.10000000149011612 | 0.0000000000 | 7 | NULL
--| 9 | 0.50 | many | NULL | NULL | NULL | {z -> 0} | 1882-12-31 16:07:03 | 1.23456792E8 | 0.0000000000 | 7 | NULL
SELECT id, isnull(s), isnotnull(st), d IS NULL, b IS TRUE, b IS NOT FALSE, i IS DISTINCT FROM n,
  coalesce(i, l, n), coalesce(s, t), coalesce(NULL, t, 'z'), coalesce(ints, array(0)), nvl(dc, 0),
  ifnull(b, false), nvl2(i, s, t), nullif(i, n), nullif(t, 'x'), nullif(dc, 1), nullifzero(d),
  zeroifnull(l) FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | bigint | string | string | array<int> | decimal(12,2) | boolean | string | int | string | decimal(12,2) | double | bigint
--| 0 | false | true | false | true | true | false | 0 | '' | '' | [] | 0.00 | true | '' | NULL | '' | 0.00 | NULL | 0
--| 1 | false | true | false | false | false | false | 1 | a | A | [1] | 1.00 | false | a | NULL | A | NULL | NULL | -1
--| 10 | false | false | false | true | true | true | 100000 | abcabcabc | bc | [4, 0] | 0.45 | true | abcabcabc | 100000 | bc | 0.45 | 1.2345E-4 | 999
--| 11 | false | true | false | true | true | true | -35 | xxhixx | x | [10, null, 9] | 0.00 | true | xxhixx | -35 | NULL | NULL | -123456.785 | 15
--| 2 | true | false | true | false | true | true | 2 | x | x | [0] | 0.00 | false | x | NULL | NULL | NULL | NULL | 0
--| 3 | false | true | false | true | true | false | -1 | Hello World | o | [3, 1, 2] | -1.00 | true | Hello World | NULL | o | -1.00 | NaN | 1
--| 4 | false | true | false | false | false | true | 2147483647 | \x20two  words\x20 | \x20 | [1, null, 1] | 9999999999.99 | false | \x20two  words\x20 | 2147483647 | \x20 | 9999999999.99 | Infinity | 9223372036854775807
--| 5 | false | true | false | true | true | true | -2147483648 | naïve café ÉCOLE | é | [null] | -9999999999.99 | true | naïve café ÉCOLE | -2147483648 | é | -9999999999.99 | -1.0E300 | -9223372036854775808
--| 6 | false | true | false | false | false | true | 42 | a,b,,c | , | [5, 5, -2, 5] | 2.50 | false | a,b,,c | 42 | , | 2.50 | 2.5 | 3000000000
--| 7 | false | true | false | true | true | true | -17 | 100%_x | % | [1, 2] | -3.55 | true | 100%_x | -17 | % | -3.55 | -0.5 | -45
--| 8 | false | true | false | false | true | true | 1250 | straße ΟΔΟΣ İ | z | [1, 2, 3] | 0.01 | false | straße ΟΔΟΣ İ | 1250 | NULL | 0.01 | 1.005 | 1700000000
--| 9 | false | true | false | false | false | true | 7 | 日本語😀テキスト | 😀 | [-7] | 1250.00 | false | 日本語😀テキスト | 7 | 😀 | 1250.00 | 1.0E7 | 0
SELECT NULL IS NOT NULL, coalesce(NULL, NULL);
--= boolean | void
--| false | NULL
SELECT id, typeof(dc * dl), typeof(st), typeof(m), typeof(ints), typeof(ts - ts) FROM edge;
--= int | string | string | string | string | string
--| 0 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 1 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 10 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 11 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 2 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 3 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 4 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 5 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 6 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 7 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 8 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
--| 9 | decimal(31,8) | struct<a:int,b:string> | map<string,int> | array<int> | interval day to second
SELECT typeof(NULL);
--= string
--| void
-- Errors.
SELECT b AND 1 FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT NOT num FROM edge WHERE id = 10;
--! CAST_INVALID_INPUT
SELECT if(id < 9, s, raise_error('no')) FROM edge WHERE id = 11;
--! USER_RAISED_EXCEPTION
SELECT if(b, b, i) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SELECT if(i, 1, 2) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT if('true', 1, 2);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
