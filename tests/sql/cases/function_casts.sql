-- Casts. A row that fails is masked here and asked for alone below.
SET TIME ZONE 'America/Los_Angeles';
SELECT id, if(id IN (3, 4, 5, 6, 7, 8, 10, 11), NULL, CAST(num AS TINYINT)),
  if(id IN (3, 4, 5, 6, 7, 8, 10, 11), NULL, CAST(num AS INT)),
  if(id IN (3, 4, 5, 6, 8, 10, 11), NULL, CAST(num AS BIGINT)),
  if(id IN (5, 6, 11), NULL, CAST(num AS FLOAT)), if(id IN (5, 6, 11), NULL, CAST(num AS DOUBLE)),
  if(id IN (5, 6, 7, 8, 11), NULL, CAST(num AS DECIMAL(4,0))),
  if(id IN (5, 6, 8, 11), NULL, CAST(num AS DECIMAL(30,3))),
  if(id IN (1, 3, 4, 5, 6, 7, 8, 9, 10), NULL, CAST(num AS BOOLEAN)) FROM edge;
--= int | tinyint | int | bigint | float | double | decimal(4,0) | decimal(30,3) | boolean
--| 0 | 0 | 0 | 0 | 0.0 | 0.0 | 0 | 0.000 | false
--| 1 | 12 | 12 | 12 | 12.0 | 12.0 | 12 | 12.000 | NULL
--| 10 | NULL | NULL | NULL | 0.5 | 0.5 | 1 | 0.500 | NULL
--| 11 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | true
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | NULL | NULL | NULL | -1.5 | -1.5 | -2 | -1.500 | NULL
--| 4 | NULL | NULL | NULL | 1000.0 | 1000.0 | 1000 | 1000.000 | NULL
--| 5 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 6 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 7 | NULL | NULL | 2147483648 | 2.14748365E9 | 2.147483648E9 | NULL | 2147483648.000 | NULL
--| 8 | NULL | NULL | NULL | NaN | NaN | NULL | NULL | NULL
--| 9 | 7 | 7 | 7 | 7.0 | 7.0 | 7 | 7.000 | NULL
SELECT id, TRY_CAST(num AS SMALLINT), TRY_CAST(num AS DOUBLE), TRY_CAST(num AS DECIMAL(3,1)),
  TRY_CAST(num AS BOOLEAN), TRY_CAST(day AS DATE), TRY_CAST(day AS TIMESTAMP),
  TRY_CAST(day AS TIMESTAMP_NTZ), if(id IN (4, 10), NULL, CAST(day AS DATE)) FROM edge;
--= int | smallint | double | decimal(3,1) | boolean | date | timestamp | timestamp_ntz | date
--| 0 | 0 | 0.0 | 0.0 | false | 2020-01-31 | 2020-01-31 00:00:00 | 2020-01-31 00:00:00 | 2020-01-31
--| 1 | 12 | 12.0 | 12.0 | NULL | 2020-01-05 | 2020-01-05 00:00:00 | 2020-01-05 00:00:00 | 2020-01-05
--| 10 | NULL | 0.5 | 0.5 | NULL | NULL | NULL | NULL | NULL
--| 11 | NULL | NULL | NULL | true | 2020-06-15 | 2020-06-14 21:50:30 | 2020-06-15 10:20:30 | 2020-06-15
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | NULL | -1.5 | -1.5 | NULL | 2020-01-01 | 2020-01-01 00:00:00 | 2020-01-01 00:00:00 | 2020-01-01
--| 4 | NULL | 1000.0 | NULL | NULL | NULL | NULL | NULL | NULL
--| 5 | NULL | NULL | NULL | NULL | 1999-12-31 | 1999-12-31 23:59:59.999999 | 1999-12-31 23:59:59.999999 | 1999-12-31
--| 6 | NULL | NULL | NULL | NULL | 2020-06-15 | 2020-06-15 03:20:30 | 2020-06-15 10:20:30 | 2020-06-15
--| 7 | NULL | 2.147483648E9 | NULL | NULL | 2021-03-14 | 2021-03-14 03:30:00 | 2021-03-14 02:30:00 | 2021-03-14
--| 8 | NULL | NaN | NULL | NULL | 2020-06-15 | 2020-06-15 01:20:30 | 2020-06-15 10:20:30 | 2020-06-15
--| 9 | 7 | 7.0 | 7.0 | NULL | -0044-03-15 | -0044-03-15 00:00:00 | -0044-03-15 00:00:00 | -0044-03-15
SELECT id, TRY_CAST(i AS TINYINT), TRY_CAST(l AS INT), TRY_CAST(d AS INT), TRY_CAST(f AS BIGINT),
  TRY_CAST(dw AS BIGINT), TRY_CAST(dc AS SMALLINT), TRY_CAST(dw AS DECIMAL(10,1)),
  TRY_CAST(d AS DECIMAL(10,2)), TRY_CAST(f AS DECIMAL(20,10)), TRY_CAST(i AS DECIMAL(5,2)),
  if(id IN (4, 5, 6), NULL, CAST(l AS INT)), if(id IN (5), NULL, CAST(d AS DECIMAL(10,2))) FROM edge;
--= int | tinyint | int | int | bigint | bigint | smallint | decimal(10,1) | decimal(10,2) | decimal(20,10) | decimal(5,2) | int | decimal(10,2)
--| 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0.0 | 0.00 | 0.0000000000 | 0.00 | 0 | 0.00
--| 1 | 1 | -1 | 0 | 0 | 3 | 1 | 3.0 | 0.00 | 0.0000000000 | 1.00 | -1 | 0.00
--| 10 | NULL | 999 | 0 | 0 | NULL | 0 | NULL | 0.00 | 0.0000100000 | NULL | 999 | 0.00
--| 11 | -35 | 15 | -123456 | NULL | 100 | NULL | 100.0 | -123456.79 | NULL | -35.00 | 15 | -123456.79
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | -1 | 1 | NULL | NULL | 0 | -1 | 0.0 | NULL | NULL | -1.00 | 1 | NULL
--| 4 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 5 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 6 | 42 | NULL | 2 | 1 | 0 | 2 | 0.5 | 2.50 | 1.5000000000 | 42.00 | NULL | 2.50
--| 7 | -17 | -45 | 0 | -2 | -1 | -3 | -1.3 | -0.50 | -2.5000000000 | -17.00 | -45 | -0.50
--| 8 | NULL | 1700000000 | 1 | 0 | 12345678901 | 0 | NULL | 1.01 | 0.1000000015 | NULL | 1700000000 | 1.01
--| 9 | 7 | NULL | 10000000 | 123456792 | 7 | 1250 | 7.0 | 10000000.00 | 123456792.0000000000 | 7.00 | NULL | 10000000.00
SELECT id, boolean(d), tinyint(b), smallint(i8), if(id IN (4), NULL, int(dl)), bigint(ts), float(dw),
  float(l), double(dw), double(f), double(ts), decimal(n), string(bin), binary(s), date(ts), timestamp(dt),
  timestamp(i), timestamp(dc), CAST(ts AS TIMESTAMP_NTZ), timestamp(ntz), CAST(dt AS TIMESTAMP_NTZ),
  date(ntz) FROM edge;
--= int | boolean | tinyint | smallint | int | bigint | float | float | double | double | double | decimal(10,0) | string | binary | date | timestamp | timestamp | timestamp | timestamp_ntz | timestamp | timestamp_ntz | date
--| 0 | false | 1 | 0 | 1 | 0 | 0.0 | 0.0 | 0.0 | 0.0 | 0.0 | 0 | '' | '' | 1969-12-31 | 1970-01-01 00:00:00 | 1969-12-31 16:00:00 | 1969-12-31 16:00:00 | 1969-12-31 16:00:00 | 1970-01-01 00:00:00 | 1970-01-01 00:00:00 | 1970-01-01
--| 1 | false | 0 | 1 | 0 | 1582979696 | 3.0 | -1.0 | 3.0 | -0.0 | 1.582979696789E9 | 1 | a | a | 2020-02-29 | 2020-02-29 00:00:00 | 1969-12-31 16:00:01 | 1969-12-31 16:00:01 | 2020-02-29 04:34:56.789 | 2021-03-14 03:30:00 | 2020-02-29 00:00:00 | 2021-03-14
--| 10 | true | 1 | 2 | 1000000 | 1612051200 | NULL | 999.0 | NULL | 9.999999747378752E-6 | 1.61205120000012E9 | 4 | NULL | abcabcabc | 2021-01-30 | 2021-03-14 00:00:00 | 1970-01-01 19:46:40 | 1969-12-31 16:00:00.45 | 2021-01-30 16:00:00.00012 | NULL | 2021-03-14 00:00:00 | NULL
--| 11 | true | 1 | 15 | 3 | 2540570400 | 100.0 | 15.0 | 100.0 | 3.3999999521443642E38 | 2.5405704E9 | 10 | xyz | xxhixx | 2050-07-04 | 2050-07-04 00:00:00 | 1969-12-31 15:59:25 | NULL | 2050-07-04 11:00:00 | 2100-03-28 13:00:00 | 2050-07-04 00:00:00 | 2100-03-28
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 2000-01-01 12:00:00 | NULL | 2000-01-01
--| 3 | true | 1 | -1 | 0 | -1 | -1.0E-10 | 1.0 | -1.0E-10 | NaN | -1.0E-6 | -1 | abc | Hello World | 1969-12-31 | 1969-12-31 00:00:00 | 1969-12-31 15:59:59 | 1969-12-31 15:59:59 | 1969-12-31 15:59:59.999999 | NULL | 1969-12-31 00:00:00 | NULL
--| 4 | true | 0 | 127 | NULL | 253402214399 | 1.0E28 | 9.223372E18 | 1.0E28 | Infinity | 2.53402214399E11 | 3 | é | \x20two  words\x20 | 9999-12-30 | 9999-12-31 00:00:00 | 2038-01-18 19:14:07 | 2286-11-20 09:46:39.99 | 9999-12-30 15:59:59 | 2021-11-07 01:30:00 | 9999-12-31 00:00:00 | 2021-11-07
--| 5 | true | 1 | -128 | -7 | -62135510400 | -1.2345678E21 | -9.223372E18 | -1.2345678901234568E21 | -Infinity | -6.21355104E10 | -2 | 0 | naïve café ÉCOLE | 0001-01-01 | 0001-01-01 00:00:00 | 1901-12-13 12:45:52 | 1653-02-09 22:20:22.01 | 0001-01-01 16:07:02 | 1900-02-28 23:59:59.5 | 0001-01-01 00:00:00 | 1900-02-28
--| 6 | true | 0 | 7 | 0 | 1615631400 | 0.5 | 3.0E9 | 0.5 | 1.5 | 1.6156314E9 | NULL | Spark | a,b,,c | 2021-03-13 | 2021-01-31 00:00:00 | 1969-12-31 16:00:42 | 1969-12-31 16:00:02.5 | 2021-03-13 02:30:00 | 2020-12-31 23:59:59 | 2021-01-31 00:00:00 | 2020-12-31
--| 7 | true | 1 | -7 | -2 | 1636273800 | -1.25 | -45.0 | -1.25 | -2.5 | 1.6362738E9 | 5 | \x20\x20 | 100%_x | 2021-11-07 | 2021-01-03 00:00:00 | 1969-12-31 15:59:43 | 1969-12-31 15:59:56.45 | 2021-11-07 01:30:00 | 2021-01-31 06:00:00 | 2021-01-03 00:00:00 | 2021-01-31
--| 8 | true | NULL | 100 | NULL | 1636277400 | 1.23456788E10 | 1.7E9 | 1.2345678901234568E10 | 0.10000000149011612 | 1.6362774E9 | 2 | b | straße ΟΔΟΣ İ | 2021-11-07 | 1582-10-10 00:00:00 | 1969-12-31 16:20:50 | 1969-12-31 16:00:00.01 | 2021-11-07 01:30:00 | 2019-05-05 05:05:05.05 | 1582-10-10 00:00:00 | 2019-05-05
--| 9 | true | 0 | NULL | 15 | -2745446399 | 7.0 | NULL | 7.0 | 1.23456792E8 | -2.745446399E9 | -7 | abd | 日本語😀テキスト | 1882-12-31 | 2024-12-30 00:00:00 | 1969-12-31 16:00:07 | 1969-12-31 16:20:50 | 1882-12-31 16:07:03 | 2024-02-29 00:00:00 | 2024-12-30 00:00:00 | 2024-02-29
SELECT id, string(f), string(d), string(dw), string(ts), string(dt), string(ints), string(st), string(m),
  string(array(st)), string(b) FROM edge;
--= int | string | string | string | string | string | string | string | string | string | string
--| 0 | 0.0 | -0.0 | 0.0000000000 | 1969-12-31 16:00:00 | 1970-01-01 | [] | {0, } | { -> 0} | [{0, }] | true
--| 1 | -0.0 | 0.0 | 3.0000000000 | 2020-02-29 04:34:56.789 | 2020-02-29 | [1] | {1, A} | {A -> 1, b -> 2} | [{1, A}] | false
--| 10 | 1.0E-5 | 1.2345E-4 | NULL | 2021-01-30 16:00:00.00012 | 2021-03-14 | [4, 0] | NULL | {b -> 1, bc -> 2} | [null] | true
--| 11 | 3.4E38 | -123456.785 | 100.0000000000 | 2050-07-04 11:00:00 | 2050-07-04 | [10, null, 9] | {10, x} | {x -> 9} | [{10, x}] | true
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | [null] | NULL
--| 3 | NaN | NaN | -0.0000000001 | 1969-12-31 15:59:59.999999 | 1969-12-31 | [3, 1, 2] | {null, o} | {o -> null} | [{null, o}] | true
--| 4 | Infinity | Infinity | 9999999999999999999999999999.9999999999 | 9999-12-30 15:59:59 | 9999-12-31 | [1, null, 1] | {3, null} | {a -> 1} | [{3, null}] | false
--| 5 | -Infinity | -1.0E300 | -1234567890123456789012.5000000000 | 0001-01-01 16:07:02 | 0001-01-01 | [null] | {null, null} | {é -> 5, a -> 6} | [{null, null}] | true
--| 6 | 1.5 | 2.5 | 0.5000000000 | 2021-03-13 02:30:00 | 2021-01-31 | [5, 5, -2, 5] | {1, b} | {k -> 1} | [{1, b}] | false
--| 7 | -2.5 | -0.5 | -1.2500000000 | 2021-11-07 01:30:00 | 2021-01-03 | [1, 2] | {5, %} | {% -> -1} | [{5, %}] | true
--| 8 | 0.1 | 1.005 | 12345678901.2345678901 | 2021-11-07 01:30:00 | 1582-10-10 | [1, 2, 3] | {2, c} | {a -> 2} | [{2, c}] | NULL
--| 9 | 1.23456792E8 | 1.0E7 | 7.0000000000 | 1882-12-31 16:07:03 | 2024-12-30 | [-7] | {-7, z} | NULL | [{-7, z}] | false
SELECT id, CAST(ints AS ARRAY<STRING>), CAST(ints AS ARRAY<DECIMAL(3,1)>), TRY_CAST(words AS ARRAY<INT>),
  if(id IN (0, 1, 2, 4, 6, 7, 8, 9, 10, 11), NULL, CAST(words AS ARRAY<INT>)),
  CAST(st AS STRUCT<x: DOUBLE, y: BINARY>), CAST(m AS MAP<STRING, STRING>) FROM edge;
--= int | array<string> | array<decimal(3,1)> | array<int> | array<int> | struct<x:double,y:binary> | map<string,string>
--| 0 | [] | [] | [null] | NULL | {0.0, } | { -> 0}
--| 1 | [1] | [1.0] | [null, null] | NULL | {1.0, A} | {A -> 1, b -> 2}
--| 10 | [4, 0] | [4.0, 0.0] | [null, null] | NULL | NULL | {b -> 1, bc -> 2}
--| 11 | [10, null, 9] | [10.0, null, 9.0] | [null, null] | NULL | {10.0, x} | {x -> 9}
--| 2 | NULL | NULL | [null] | NULL | NULL | NULL
--| 3 | [3, 1, 2] | [3.0, 1.0, 2.0] | NULL | NULL | {null, o} | {o -> null}
--| 4 | [1, null, 1] | [1.0, null, 1.0] | [null, null] | NULL | {3.0, null} | {a -> 1}
--| 5 | [null] | [null] | [] | [] | {null, null} | {é -> 5, a -> 6}
--| 6 | [5, 5, -2, 5] | [5.0, 5.0, -2.0, 5.0] | [null, null, null] | NULL | {1.0, b} | {k -> 1}
--| 7 | [1, 2] | [1.0, 2.0] | [null, null] | NULL | {5.0, %} | {% -> -1}
--| 8 | [1, 2, 3] | [1.0, 2.0, 3.0] | [null, null] | NULL | {2.0, c} | {a -> 2}
--| 9 | [-7] | [-7.0] | [null] | NULL | {-7.0, z} | NULL
SELECT double('1d'), double(' -inf '), double('0x1p3'), double('1e999'), double('-1e-999'),
  float('+Infinity'), CAST('1e-40' AS DECIMAL(5,2)), boolean(' YES '), bigint(9.223372036854775807e18);
--= double | double | double | double | double | float | decimal(5,2) | boolean | bigint
--| 1.0 | -Infinity | 8.0 | Infinity | -0.0 | Infinity | 0.00 | true | 9223372036854775807
SELECT date('2020-01-01Tx'), date('2020-01 '), date('+12345-01-01'), timestamp('2020-01-01 1'),
  timestamp('2020-01-01 1:2'), timestamp('2020-01-01 01:02:03.'), timestamp('2020-01-01 01:02:03 UTC+1'),
  timestamp('2020-01-01 01:02:03-0800'), timestamp('2020-01-01 01:02:03 PST'), hour(timestamp('12:30:00'));
--= date | date | date | timestamp | timestamp | timestamp | timestamp | timestamp | timestamp | int
--| 2020-01-01 | 2020-01-01 | +12345-01-01 | 2020-01-01 01:00:00 | 2020-01-01 01:02:00 | 2020-01-01 01:02:03 | 2019-12-31 16:02:03 | 2020-01-01 01:02:03 | 2020-01-01 01:02:03 | 12
-- Errors.
SELECT CAST(num AS TINYINT) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT CAST(num AS INT) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT CAST(num AS BIGINT) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT CAST(num AS FLOAT) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT CAST(num AS DOUBLE) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT CAST(num AS DECIMAL(4,0)) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT CAST(num AS DECIMAL(30,3)) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT CAST(num AS BOOLEAN) FROM edge WHERE id = 10;
--! CAST_INVALID_INPUT
SELECT CAST(day AS DATE) FROM edge WHERE id = 10;
--! CAST_INVALID_INPUT
SELECT CAST(l AS INT) FROM edge WHERE id = 6;
--! CAST_OVERFLOW
SELECT CAST(d AS DECIMAL(10,2)) FROM edge WHERE id = 5;
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT int(dl) FROM edge WHERE id = 4;
--! CAST_OVERFLOW
SELECT int(dt) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION
SELECT CAST(words AS ARRAY<INT>) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT CAST(ints AS INT) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
SELECT double('1e');
--! CAST_INVALID_INPUT
SELECT double('-nan');
--! CAST_INVALID_INPUT
SELECT int('1.');
--! CAST_INVALID_INPUT
SELECT int('+-1');
--! CAST_INVALID_INPUT
SELECT CAST('99.995' AS DECIMAL(4,2));
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT date('20-01-01');
--! CAST_INVALID_INPUT
SELECT date('2020-01-');
--! CAST_INVALID_INPUT
SELECT timestamp('2020-01-01 01:02Z');
--! CAST_INVALID_INPUT
SELECT timestamp('2020-01-01 24:00:00');
--! CAST_INVALID_INPUT
SELECT timestamp('2020-01-01T');
--! CAST_INVALID_INPUT
SELECT timestamp('2020-01-01 01:02:03 Nowhere');
--! CAST_INVALID_INPUT
