-- Arrays, structs and maps. A row that fails is masked here and asked for alone below.
SET TIME ZONE 'America/Los_Angeles';
SELECT id, array(i, n, NULL), array(s, t), array(dc, i), array(ints, array(n)), array(st),
  array_repeat(t, n), array_repeat(ints, 2), concat(ints, array(l), ints), flatten(array(ints, array(n))),
  reverse(words), if(id IN (0), NULL, slice(ints, n, 2)), slice(ints, -2, 5), sort_array(ints),
  sort_array(words, false), sort_array(array(d, f, 1)), array_distinct(ints),
  array_distinct(array(t, 'x', NULL, NULL)) FROM edge;
--= int | array<int> | array<string> | array<decimal(12,2)> | array<array<int>> | array<struct<a:int,b:string>> | array<string> | array<array<int>> | array<bigint> | array<int> | array<string> | array<int> | array<int> | array<int> | array<string> | array<double> | array<int> | array<string>
--| 0 | [0, 0, null] | [, ] | [0.00, 0.00] | [[], [0]] | [{0, }] | [] | [[], []] | [0] | [0] | [] | NULL | [] | [] | [] | [-0.0, 0.0, 1.0] | [] | [, x, null]
--| 1 | [1, 1, null] | [a, A] | [1.00, 1.00] | [[1], [1]] | [{1, A}] | [A] | [[1], [1]] | [1, -1, 1] | [1, 1] | [A, b] | [1] | [] | [1] | [b, A] | [0.0, -0.0, 1.0] | [1] | [A, x, null]
--| 10 | [100000, 4, null] | [abcabcabc, bc] | [0.45, 100000.00] | [[4, 0], [4]] | [null] | [bc, bc, bc, bc] | [[4, 0], [4, 0]] | [4, 0, 999, 4, 0] | [4, 0, 4] | [b, bc] | [] | [4, 0] | [0, 4] | [bc, b] | [9.999999747378752E-6, 1.2345E-4, 1.0] | [4, 0] | [bc, x, null]
--| 11 | [-35, 10, null] | [xxhixx, x] | [null, -35.00] | [[10, null, 9], [10]] | [{10, x}] | [x, x, x, x, x, x, x, x, x, x] | [[10, null, 9], [10, null, 9]] | [10, null, 9, 15, 10, null, 9] | [10, null, 9, 10] | [x, y] | [] | [null, 9] | [null, 9, 10] | [y, x] | [-123456.785, 1.0, 3.3999999521443642E38] | [10, null, 9] | [x, null]
--| 2 | [null, 2, null] | [null, x] | [null, null] | [null, [2]] | [null] | [x, x] | [null, null] | NULL | NULL | [x] | NULL | NULL | NULL | [x] | [null, null, 1.0] | NULL | [x, null]
--| 3 | [-1, -1, null] | [Hello World, o] | [-1.00, -1.00] | [[3, 1, 2], [-1]] | [{null, o}] | [] | [[3, 1, 2], [3, 1, 2]] | [3, 1, 2, 1, 3, 1, 2] | [3, 1, 2, -1] | NULL | [2] | [1, 2] | [1, 2, 3] | NULL | [1.0, NaN, NaN] | [3, 1, 2] | [o, x, null]
--| 4 | [2147483647, 3, null] | [ two  words ,  ] | [9999999999.99, 2147483647.00] | [[1, null, 1], [3]] | [{3, null}] | [ ,  ,  ] | [[1, null, 1], [1, null, 1]] | [1, null, 1, 9223372036854775807, 1, null, 1] | [1, null, 1, 3] | [ , null] | [1] | [null, 1] | [null, 1, 1] | [ , null] | [1.0, Infinity, Infinity] | [1, null] | [ , x, null]
--| 5 | [-2147483648, -2, null] | [naïve café ÉCOLE, é] | [-9999999999.99, -2147483648.00] | [[null], [-2]] | [{null, null}] | [] | [[null], [null]] | [null, -9223372036854775808, null] | [null, -2] | [] | [] | [] | [null] | [] | [-Infinity, -1.0E300, 1.0] | [null] | [é, x, null]
--| 6 | [42, null, null] | [a,b,,c, ,] | [2.50, 42.00] | [[5, 5, -2, 5], [null]] | [{1, b}] | NULL | [[5, 5, -2, 5], [5, 5, -2, 5]] | [5, 5, -2, 5, 3000000000, 5, 5, -2, 5] | [5, 5, -2, 5, null] | [c, null, a] | NULL | [-2, 5] | [-2, 5, 5, 5] | [c, a, null] | [1.0, 1.5, 2.5] | [5, -2] | [,, x, null]
--| 7 | [-17, 5, null] | [100%_x, %] | [-3.55, -17.00] | [[1, 2], [5]] | [{5, %}] | [%, %, %, %, %] | [[1, 2], [1, 2]] | [1, 2, -45, 1, 2] | [1, 2, 5] | [%, %] | [] | [1, 2] | [1, 2] | [%, %] | [-2.5, -0.5, 1.0] | [1, 2] | [%, x, null]
--| 8 | [1250, 2, null] | [straße ΟΔΟΣ İ, null] | [0.01, 1250.00] | [[1, 2, 3], [2]] | [{2, c}] | [null, null] | [[1, 2, 3], [1, 2, 3]] | [1, 2, 3, 1700000000, 1, 2, 3] | [1, 2, 3, 2] | [z, é] | [2, 3] | [2, 3] | [1, 2, 3] | [é, z] | [0.10000000149011612, 1.0, 1.005] | [1, 2, 3] | [null, x]
--| 9 | [7, -7, null] | [日本語😀テキスト, 😀] | [1250.00, 7.00] | [[-7], [-7]] | [{-7, z}] | [] | [[-7], [-7]] | [-7, null, -7] | [-7, -7] | [😀] | [] | [] | [-7] | [😀] | [1.0, 1.0E7, 1.23456792E8] | [-7] | [😀, x, null]
SELECT array(), array(NULL);
--= array<void> | array<void>
--| [] | [null]
SELECT id, if(id IN (0), NULL, ints[0]), if(id IN (0, 1, 3, 4, 5, 7, 9, 10, 11), NULL, ints[n]),
  get(ints, n), if(id IN (0, 5, 7, 9, 10, 11), NULL, element_at(ints, n)), try_element_at(words, -1),
  if(id IN (0), NULL, try_element_at(ints, n)), element_at(array(10, 20, 30), pmod(id, 3) + 1), size(ints),
  cardinality(m), array_size(words), array_contains(ints, n), array_contains(words, t),
  array_contains(ints, 1.0), array_position(ints, n), array_min(ints), array_max(words),
  array_max(array(d, f)), array_join(words, t), array_join(words, '|', '?') FROM edge;
--= int | int | int | int | int | string | int | int | int | int | int | boolean | boolean | boolean | bigint | int | string | double | string | string
--| 0 | NULL | NULL | NULL | NULL | '' | NULL | 10 | 0 | 1 | 1 | false | true | false | 0 | NULL | '' | -0.0 | '' | ''
--| 1 | 1 | NULL | NULL | 1 | A | 1 | 20 | 1 | 2 | 2 | true | true | true | 1 | 1 | b | 0.0 | bAA | b\x7cA
--| 10 | 4 | NULL | NULL | NULL | b | NULL | 20 | 2 | 2 | 2 | true | true | false | 1 | 0 | bc | 1.2345E-4 | bcbcb | bc\x7cb
--| 11 | 10 | NULL | NULL | NULL | x | NULL | 30 | 3 | 1 | 2 | true | true | NULL | 1 | 9 | y | 3.3999999521443642E38 | yxx | y\x7cx
--| 2 | NULL | NULL | NULL | NULL | x | NULL | 30 | NULL | NULL | 1 | NULL | true | NULL | NULL | NULL | x | NULL | x | x
--| 3 | 3 | NULL | NULL | 2 | NULL | 2 | 10 | 3 | 1 | NULL | false | NULL | true | 0 | 1 | NULL | NaN | NULL | NULL
--| 4 | 1 | NULL | NULL | 1 | \x20 | 1 | 20 | 3 | 1 | 2 | NULL | true | true | 0 | 1 | \x20 | Infinity | \x20 | ?\x7c\x20
--| 5 | NULL | NULL | NULL | NULL | NULL | NULL | 30 | 1 | 2 | 0 | NULL | false | NULL | 0 | NULL | NULL | -1.0E300 | '' | ''
--| 6 | 5 | NULL | NULL | NULL | c | NULL | 10 | 4 | 1 | 3 | NULL | NULL | false | NULL | -2 | c | 2.5 | a,c | a\x7c?\x7cc
--| 7 | 1 | NULL | NULL | NULL | % | NULL | 20 | 2 | 1 | 2 | false | true | true | 0 | 1 | % | -0.5 | %%% | %\x7c%
--| 8 | 1 | 3 | 3 | 2 | z | 2 | 30 | 3 | 1 | 2 | true | NULL | true | 2 | 1 | é | 1.005 | NULL | é\x7cz
--| 9 | -7 | NULL | NULL | NULL | 😀 | NULL | 10 | 1 | NULL | 1 | true | true | false | 1 | -7 | 😀 | 1.23456792E8 | 😀 | 😀
SELECT size(NULL);
--= int
--| NULL
SELECT id, sequence(1, n), sequence(n, 10, 4), if(id IN (0, 3, 5, 9), NULL, sequence(0, 6, n)),
  sequence(i8, i8), sequence(l, l - int(sign(l))), sequence(dt, dt + n),
  sequence(dt, dt + 70, INTERVAL 1 MONTH), sequence(ts, ts + INTERVAL 2 DAYS),
  sequence(ts, ts + INTERVAL 2 DAYS, INTERVAL 13 HOURS),
  sequence(ntz, ntz + INTERVAL 1 YEAR, INTERVAL 6 MONTHS) FROM edge;
--= int | array<int> | array<int> | array<int> | array<tinyint> | array<bigint> | array<date> | array<date> | array<timestamp> | array<timestamp> | array<timestamp_ntz>
--| 0 | [1, 0] | [0, 4, 8] | NULL | [0] | [0] | [1970-01-01] | [1970-01-01, 1970-02-01, 1970-03-01] | [1969-12-31 16:00:00, 1970-01-01 16:00:00, 1970-01-02 16:00:00] | [1969-12-31 16:00:00, 1970-01-01 05:00:00, 1970-01-01 18:00:00, 1970-01-02 07:00:00] | [1970-01-01 00:00:00, 1970-07-01 00:00:00, 1971-01-01 00:00:00]
--| 1 | [1] | [1, 5, 9] | [0, 1, 2, 3, 4, 5, 6] | [1] | [-1, 0] | [2020-02-29, 2020-03-01] | [2020-02-29, 2020-03-29, 2020-04-29] | [2020-02-29 04:34:56.789, 2020-03-01 04:34:56.789, 2020-03-02 04:34:56.789] | [2020-02-29 04:34:56.789, 2020-02-29 17:34:56.789, 2020-03-01 06:34:56.789, 2020-03-01 19:34:56.789] | [2021-03-14 02:30:00, 2021-09-14 02:30:00, 2022-03-14 02:30:00]
--| 10 | [1, 2, 3, 4] | [4, 8] | [0, 4] | [2] | [999, 998] | [2021-03-14, 2021-03-15, 2021-03-16, 2021-03-17, 2021-03-18] | [2021-03-14, 2021-04-14, 2021-05-14] | [2021-01-30 16:00:00.00012, 2021-01-31 16:00:00.00012, 2021-02-01 16:00:00.00012] | [2021-01-30 16:00:00.00012, 2021-01-31 05:00:00.00012, 2021-01-31 18:00:00.00012, 2021-02-01 07:00:00.00012] | NULL
--| 11 | [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] | [10] | [0] | [15] | [15, 14] | [2050-07-04, 2050-07-05, 2050-07-06, 2050-07-07, 2050-07-08, 2050-07-09, 2050-07-10, 2050-07-11, 2050-07-12, 2050-07-13, 2050-07-14] | [2050-07-04, 2050-08-04, 2050-09-04] | [2050-07-04 11:00:00, 2050-07-05 11:00:00, 2050-07-06 11:00:00] | [2050-07-04 11:00:00, 2050-07-05 00:00:00, 2050-07-05 13:00:00, 2050-07-06 02:00:00] | [2100-03-28 13:00:00, 2100-09-28 13:00:00, 2101-03-28 13:00:00]
--| 2 | [1, 2] | [2, 6, 10] | [0, 2, 4, 6] | NULL | NULL | NULL | NULL | NULL | NULL | [2000-01-01 12:00:00, 2000-07-01 12:00:00, 2001-01-01 12:00:00]
--| 3 | [1, 0, -1] | [-1, 3, 7] | NULL | [-1] | [1, 0] | [1969-12-31, 1969-12-30] | [1969-12-31, 1970-01-31, 1970-02-28] | [1969-12-31 15:59:59.999999, 1970-01-01 15:59:59.999999, 1970-01-02 15:59:59.999999] | [1969-12-31 15:59:59.999999, 1970-01-01 04:59:59.999999, 1970-01-01 17:59:59.999999, 1970-01-02 06:59:59.999999] | NULL
--| 4 | [1, 2, 3] | [3, 7] | [0, 3, 6] | [127] | [9223372036854775807, 9223372036854775806] | [9999-12-31, +10000-01-01, +10000-01-02, +10000-01-03] | [9999-12-31, +10000-01-31, +10000-02-29] | [9999-12-30 15:59:59, 9999-12-31 15:59:59, +10000-01-01 15:59:59] | [9999-12-30 15:59:59, 9999-12-31 04:59:59, 9999-12-31 17:59:59, +10000-01-01 06:59:59] | [2021-11-07 01:30:00, 2022-05-07 01:30:00, 2022-11-07 01:30:00]
--| 5 | [1, 0, -1, -2] | [-2, 2, 6, 10] | NULL | [-128] | [-9223372036854775808, -9223372036854775807] | [0001-01-01, 0000-12-31, 0000-12-30] | [0001-01-01, 0001-02-01, 0001-03-01] | [0001-01-01 16:07:02, 0001-01-02 16:07:02, 0001-01-03 16:07:02] | [0001-01-01 16:07:02, 0001-01-02 05:07:02, 0001-01-02 18:07:02, 0001-01-03 07:07:02] | [1900-02-28 23:59:59.5, 1900-08-28 23:59:59.5, 1901-02-28 23:59:59.5]
--| 6 | NULL | NULL | NULL | [7] | [3000000000, 2999999999] | NULL | [2021-01-31, 2021-02-28, 2021-03-31] | [2021-03-13 02:30:00, 2021-03-14 03:30:00, 2021-03-15 02:30:00] | [2021-03-13 02:30:00, 2021-03-13 15:30:00, 2021-03-14 05:30:00, 2021-03-14 18:30:00] | [2020-12-31 23:59:59, 2021-06-30 23:59:59, 2021-12-31 23:59:59]
--| 7 | [1, 2, 3, 4, 5] | [5, 9] | [0, 5] | [-7] | [-45, -44] | [2021-01-03, 2021-01-04, 2021-01-05, 2021-01-06, 2021-01-07, 2021-01-08] | [2021-01-03, 2021-02-03, 2021-03-03] | [2021-11-07 01:30:00, 2021-11-08 01:30:00, 2021-11-09 01:30:00] | [2021-11-07 01:30:00, 2021-11-07 13:30:00, 2021-11-08 02:30:00, 2021-11-08 15:30:00] | [2021-01-31 06:00:00, 2021-07-31 06:00:00, 2022-01-31 06:00:00]
--| 8 | [1, 2] | [2, 6, 10] | [0, 2, 4, 6] | [100] | [1700000000, 1699999999] | [1582-10-10, 1582-10-11, 1582-10-12] | [1582-10-10, 1582-11-10, 1582-12-10] | [2021-11-07 01:30:00, 2021-11-08 01:30:00, 2021-11-09 01:30:00] | [2021-11-07 01:30:00, 2021-11-07 14:30:00, 2021-11-08 03:30:00, 2021-11-08 16:30:00] | [2019-05-05 05:05:05.05, 2019-11-05 05:05:05.05, 2020-05-05 05:05:05.05]
--| 9 | [1, 0, -1, -2, -3, -4, -5, -6, -7] | [-7, -3, 1, 5, 9] | NULL | NULL | NULL | [2024-12-30, 2024-12-29, 2024-12-28, 2024-12-27, 2024-12-26, 2024-12-25, 2024-12-24, 2024-12-23] | [2024-12-30, 2025-01-30, 2025-02-28] | [1882-12-31 16:07:03, 1883-01-01 16:07:03, 1883-01-02 16:07:03] | [1882-12-31 16:07:03, 1883-01-01 05:07:03, 1883-01-01 18:07:03, 1883-01-02 07:07:03] | [2024-02-29 00:00:00, 2024-08-29 00:00:00, 2025-02-28 00:00:00]
SELECT sequence(9223372036854775805, 9223372036854775807, 2);
--= array<bigint>
--| [9223372036854775805, 9223372036854775807]
SELECT id, struct(i, s), struct(i + 1L, 'x'), named_struct('p', ints, 'q', st), st.a, st.B, st['a'],
  named_struct('p', st).p.b, array(st, st).a FROM edge;
--= int | struct<i:int,s:string> | struct<col1:bigint,col2:string> | struct<p:array<int>,q:struct<a:int,b:string>> | int | string | int | string | array<int>
--| 0 | {0, } | {1, x} | {[], {0, }} | 0 | '' | 0 | '' | [0, 0]
--| 1 | {1, a} | {2, x} | {[1], {1, A}} | 1 | A | 1 | A | [1, 1]
--| 10 | {100000, abcabcabc} | {100001, x} | {[4, 0], null} | NULL | NULL | NULL | NULL | [null, null]
--| 11 | {-35, xxhixx} | {-34, x} | {[10, null, 9], {10, x}} | 10 | x | 10 | x | [10, 10]
--| 2 | {null, null} | {null, x} | {null, null} | NULL | NULL | NULL | NULL | [null, null]
--| 3 | {-1, Hello World} | {0, x} | {[3, 1, 2], {null, o}} | NULL | o | NULL | o | [null, null]
--| 4 | {2147483647,  two  words } | {2147483648, x} | {[1, null, 1], {3, null}} | 3 | NULL | 3 | NULL | [3, 3]
--| 5 | {-2147483648, naïve café ÉCOLE} | {-2147483647, x} | {[null], {null, null}} | NULL | NULL | NULL | NULL | [null, null]
--| 6 | {42, a,b,,c} | {43, x} | {[5, 5, -2, 5], {1, b}} | 1 | b | 1 | b | [1, 1]
--| 7 | {-17, 100%_x} | {-16, x} | {[1, 2], {5, %}} | 5 | % | 5 | % | [5, 5]
--| 8 | {1250, straße ΟΔΟΣ İ} | {1251, x} | {[1, 2, 3], {2, c}} | 2 | c | 2 | c | [2, 2]
--| 9 | {7, 日本語😀テキスト} | {8, x} | {[-7], {-7, z}} | -7 | z | -7 | z | [-7, -7]
SELECT id, if(id IN (8), NULL, map(t, i)), if(id IN (8), NULL, map('a', i, t, l)),
  if(id IN (6), NULL, map(n, ints, 99, NULL)), map_from_arrays(array(1, 2), array(s, t)),
  if(id IN (4, 5, 6, 11), NULL, map_from_arrays(ints, ints)), m['a'], m[t], m.a, element_at(m, t),
  try_element_at(m, 'b'), map_keys(m), map_values(m), map_contains_key(m, t),
  map(1, 'one', 2, 'two')[n] FROM edge;
--= int | map<string,int> | map<string,bigint> | map<int,array<int>> | map<int,string> | map<int,int> | int | int | int | int | int | array<string> | array<int> | boolean | string
--| 0 | { -> 0} | {a -> 0,  -> 0} | {0 -> [], 99 -> null} | {1 -> , 2 -> } | {} | NULL | 0 | NULL | 0 | NULL | [] | [0] | true | NULL
--| 1 | {A -> 1} | {a -> 1, A -> -1} | {1 -> [1], 99 -> null} | {1 -> a, 2 -> A} | {1 -> 1} | NULL | 1 | NULL | 1 | 2 | [A, b] | [1, 2] | true | one
--| 10 | {bc -> 100000} | {a -> 100000, bc -> 999} | {4 -> [4, 0], 99 -> null} | {1 -> abcabcabc, 2 -> bc} | {4 -> 4, 0 -> 0} | NULL | 2 | NULL | 2 | 1 | [b, bc] | [1, 2] | true | NULL
--| 11 | {x -> -35} | {a -> -35, x -> 15} | {10 -> [10, null, 9], 99 -> null} | {1 -> xxhixx, 2 -> x} | NULL | NULL | 9 | NULL | 9 | NULL | [x] | [9] | true | NULL
--| 2 | {x -> null} | {a -> null, x -> null} | {2 -> null, 99 -> null} | {1 -> null, 2 -> x} | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | two
--| 3 | {o -> -1} | {a -> -1, o -> 1} | {-1 -> [3, 1, 2], 99 -> null} | {1 -> Hello World, 2 -> o} | {3 -> 3, 1 -> 1, 2 -> 2} | NULL | NULL | NULL | NULL | NULL | [o] | [null] | true | NULL
--| 4 | {  -> 2147483647} | {a -> 2147483647,   -> 9223372036854775807} | {3 -> [1, null, 1], 99 -> null} | {1 ->  two  words , 2 ->  } | NULL | 1 | NULL | 1 | NULL | NULL | [a] | [1] | false | NULL
--| 5 | {é -> -2147483648} | {a -> -2147483648, é -> -9223372036854775808} | {-2 -> [null], 99 -> null} | {1 -> naïve café ÉCOLE, 2 -> é} | NULL | 6 | 5 | 6 | 5 | NULL | [é, a] | [5, 6] | true | NULL
--| 6 | {, -> 42} | {a -> 42, , -> 3000000000} | NULL | {1 -> a,b,,c, 2 -> ,} | NULL | NULL | NULL | NULL | NULL | NULL | [k] | [1] | false | NULL
--| 7 | {% -> -17} | {a -> -17, % -> -45} | {5 -> [1, 2], 99 -> null} | {1 -> 100%_x, 2 -> %} | {1 -> 1, 2 -> 2} | NULL | -1 | NULL | -1 | NULL | [%] | [-1] | true | NULL
--| 8 | NULL | NULL | {2 -> [1, 2, 3], 99 -> null} | {1 -> straße ΟΔΟΣ İ, 2 -> null} | {1 -> 1, 2 -> 2, 3 -> 3} | 2 | NULL | 2 | NULL | NULL | [a] | [2] | NULL | two
--| 9 | {😀 -> 7} | {a -> 7, 😀 -> null} | {-7 -> [-7], 99 -> null} | {1 -> 日本語😀テキスト, 2 -> 😀} | {-7 -> -7} | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT map();
--= map<void,void>
--| {}
-- Errors.
SELECT array(i, b) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
SELECT slice(ints, n, 2) FROM edge WHERE id = 0;
--! INVALID_PARAMETER_VALUE.START
SELECT ints[0] FROM edge WHERE id = 0;
--! INVALID_ARRAY_INDEX
SELECT ints[n] FROM edge WHERE id = 11;
--! INVALID_ARRAY_INDEX
SELECT element_at(ints, n) FROM edge WHERE id = 11;
--! INVALID_ARRAY_INDEX_IN_ELEMENT_AT
SELECT try_element_at(ints, n) FROM edge WHERE id = 0;
--! INVALID_INDEX_OF_ZERO
SELECT size(i) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT sequence(0, 6, n) FROM edge WHERE id = 9;
--! None
SELECT st.c FROM edge WHERE id = 11;
--! FIELD_NOT_FOUND
SELECT map(t, i) FROM edge WHERE id = 8;
--! NULL_MAP_KEY
SELECT map('a', i, t, l) FROM edge WHERE id = 8;
--! NULL_MAP_KEY
SELECT map(n, ints, 99, NULL) FROM edge WHERE id = 6;
--! NULL_MAP_KEY
SELECT map_from_arrays(ints, ints) FROM edge WHERE id = 11;
--! NULL_MAP_KEY
