-- Arithmetic and bitwise operators. A row that fails is masked here and asked for alone below.
SELECT id, if(id IN (4, 5), NULL, i + n), i - n, if(id IN (4, 5), NULL, i * n), if(id IN (0), NULL, i / n),
  if(id IN (0), NULL, i % n), if(id IN (0), NULL, i div n), if(id IN (0), NULL, pmod(i, n)),
  if(id IN (0), NULL, mod(l, n)), if(id IN (4, 5), NULL, l + i), if(id IN (4, 5), NULL, l * l),
  if(id IN (0), NULL, l div n), pmod(l, -7), pmod(i, -2147483648) FROM edge;
--= int | int | int | int | double | int | bigint | int | bigint | bigint | bigint | bigint | bigint | int
--| 0 | 0 | 0 | 0 | NULL | NULL | NULL | NULL | NULL | 0 | 0 | NULL | 0 | 0
--| 1 | 2 | 0 | 1 | 1.0 | 0 | 1 | 0 | 0 | 0 | 1 | -1 | -1 | 1
--| 10 | 100004 | 99996 | 400000 | 25000.0 | 0 | 25000 | 0 | 3 | 100999 | 998001 | 249 | 5 | 100000
--| 11 | -25 | -45 | -350 | -3.5 | -5 | -3 | 5 | 5 | -20 | 225 | 1 | 1 | 2147483613
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | -2 | 0 | 1 | 1.0 | 0 | 1 | 0 | 0 | 0 | 1 | -1 | 1 | 2147483647
--| 4 | NULL | 2147483644 | NULL | 7.158278823333334E8 | 1 | 715827882 | 1 | 1 | NULL | NULL | 3074457345618258602 | 0 | 2147483647
--| 5 | NULL | -2147483646 | NULL | 1.073741824E9 | 0 | 1073741824 | 0 | 0 | NULL | NULL | 4611686018427387904 | -1 | 0
--| 6 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 3000000042 | 9000000000000000000 | NULL | 4 | 42
--| 7 | -12 | -22 | -85 | -3.4 | -2 | -3 | 3 | 0 | -62 | 2025 | -9 | -3 | 2147483631
--| 8 | 1252 | 1248 | 2500 | 625.0 | 0 | 625 | 0 | 0 | 1700001250 | 2890000000000000000 | 850000000 | 6 | 1250
--| 9 | 0 | 14 | -49 | -1.0 | 0 | -1 | 0 | NULL | NULL | NULL | NULL | NULL | 7
SELECT id, if(id IN (4, 5, 8), NULL, i8 + i8), if(id IN (4, 5), NULL, i8 * i16), i16 - i16,
  if(id IN (0), NULL, i8 % i8), pmod(i8, -100Y), i8 div -1Y, if(id IN (5), NULL, -i8),
  if(id IN (5), NULL, -i), if(id IN (5), NULL, -l), +i, if(id IN (5), NULL, abs(i)),
  if(id IN (5), NULL, abs(i8)), if(id IN (5), NULL, abs(l)), negative(dc),
  if(id IN (5, 6, 11), NULL, positive(num)) FROM edge;
--= int | tinyint | smallint | smallint | tinyint | tinyint | bigint | tinyint | int | bigint | int | int | tinyint | bigint | decimal(12,2) | double
--| 0 | 0 | 0 | 0 | NULL | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0.00 | 0.0
--| 1 | 2 | -1 | 0 | 0 | 1 | -1 | -1 | -1 | 1 | 1 | 1 | 1 | 1 | -1.00 | 12.0
--| 10 | 4 | NULL | NULL | 0 | 2 | -2 | -2 | -100000 | -999 | 100000 | 100000 | 2 | 999 | -0.45 | 0.5
--| 11 | 30 | 375 | 0 | 0 | 15 | -15 | -15 | 35 | -15 | -35 | 35 | 15 | 15 | NULL | NULL
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | -2 | -300 | 0 | 0 | -1 | 1 | 1 | 1 | -1 | -1 | 1 | 1 | 1 | 1.00 | -1.5
--| 4 | NULL | NULL | 0 | 0 | 27 | -127 | -127 | -2147483647 | -9223372036854775807 | 2147483647 | 2147483647 | 127 | 9223372036854775807 | -9999999999.99 | 1000.0
--| 5 | NULL | NULL | 0 | 0 | -28 | 128 | NULL | NULL | NULL | -2147483648 | NULL | NULL | NULL | 9999999999.99 | NULL
--| 6 | 14 | 84 | 0 | 0 | 7 | -7 | -7 | -42 | -3000000000 | 42 | 42 | 7 | 3000000000 | -2.50 | NULL
--| 7 | -14 | -35 | 0 | 0 | -7 | 7 | 7 | 17 | 45 | -17 | 17 | 7 | 45 | 3.55 | 2.147483648E9
--| 8 | NULL | -25000 | 0 | 0 | 0 | -100 | -100 | -1250 | -1700000000 | 1250 | 1250 | 100 | 1700000000 | -0.01 | NaN
--| 9 | NULL | NULL | 0 | NULL | NULL | NULL | NULL | -7 | NULL | 7 | 7 | NULL | NULL | -1250.00 | 7.0
SELECT id, d + f, f + f, f * i, d - l, d * d, if(id IN (0), NULL, d / n), if(id IN (0, 1), NULL, f / f),
  d % 2, pmod(d, 2), pmod(f, -2F), -d, abs(f), abs(d), -f, if(id IN (0, 1), NULL, n / d) FROM edge;
--= int | double | float | double | double | double | double | double | double | double | float | double | float | double | float | double
--| 0 | 0.0 | 0.0 | 0.0 | -0.0 | 0.0 | NULL | NULL | -0.0 | -0.0 | 0.0 | 0.0 | 0.0 | 0.0 | -0.0 | NULL
--| 1 | 0.0 | -0.0 | -0.0 | 1.0 | 0.0 | 0.0 | NULL | 0.0 | 0.0 | -0.0 | -0.0 | 0.0 | 0.0 | 0.0 | NULL
--| 10 | 1.3344999974737874E-4 | 2.0E-5 | 0.9999999747378752 | -998.99987655 | 1.5239902499999997E-8 | 3.08625E-5 | 1.0 | 1.2345E-4 | 1.2345E-4 | 1.0E-5 | -1.2345E-4 | 1.0E-5 | 1.2345E-4 | -1.0E-5 | 32401.782098015392
--| 11 | 3.3999999521443642E38 | Infinity | -1.1899999832505275E40 | -123471.785 | 1.5241577762536226E10 | -12345.6785 | 1.0 | -0.7850000000034925 | 1.2149999999965075 | 0.0 | 123456.785 | 3.4E38 | 123456.785 | -3.4E38 | -8.100000336150014E-5
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN
--| 4 | Infinity | Infinity | Infinity | Infinity | Infinity | Infinity | NaN | NaN | NaN | NaN | -Infinity | Infinity | Infinity | -Infinity | 0.0
--| 5 | -Infinity | -Infinity | Infinity | -1.0E300 | Infinity | 5.0E299 | NaN | -0.0 | -0.0 | NaN | 1.0E300 | Infinity | 1.0E300 | Infinity | 2.0E-300
--| 6 | 4.0 | 3.0 | 63.0 | -2.9999999975E9 | 6.25 | NULL | 1.0 | 0.5 | 0.5 | 1.5 | -2.5 | 1.5 | 2.5 | -1.5 | NULL
--| 7 | -3.0 | -5.0 | 42.5 | 44.5 | 0.25 | -0.1 | 1.0 | -0.5 | 1.5 | -0.5 | 0.5 | 2.5 | 0.5 | 2.5 | -10.0
--| 8 | 1.105000001490116 | 0.2 | 125.00000186264515 | -1.699999998995E9 | 1.0100249999999997 | 0.5025 | 1.0 | 1.005 | 1.005 | 0.1 | -1.005 | 0.1 | 1.005 | -0.1 | 1.9900497512437814
--| 9 | 1.33456792E8 | 2.46913584E8 | 8.64197544E8 | NULL | 1.0E14 | -1428571.4285714286 | 1.0 | 0.0 | 0.0 | 0.0 | -1.0E7 | 1.23456792E8 | 1.0E7 | -1.23456792E8 | -7.0E-7
SELECT id, try_add(i, n), try_subtract(l, n), try_multiply(i, i), try_divide(i, n), try_mod(l, n),
  try_add(i8, i8), try_multiply(dw, dw), try_divide(dc, dl) FROM edge;
--= int | int | bigint | int | double | bigint | tinyint | decimal(38,6) | decimal(37,21)
--| 0 | 0 | 0 | 0 | NULL | NULL | 0 | 0.000000 | 0.000000000000000000000
--| 1 | 2 | -2 | 1 | 1.0 | 0 | 2 | 9.000000 | NULL
--| 10 | 100004 | 995 | NULL | 25000.0 | 3 | 4 | NULL | 0.000000450000000000000
--| 11 | -25 | 5 | 1225 | -3.5 | 5 | 30 | 10000.000000 | NULL
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | -2 | 2 | 1 | 1.0 | 0 | -2 | 0.000000 | -1000000.000000000000000000000
--| 4 | NULL | 9223372036854775804 | NULL | 7.158278823333334E8 | 1 | NULL | NULL | 0.009999999999990000010
--| 5 | NULL | -9223372036854775806 | NULL | 1.073741824E9 | 0 | NULL | NULL | 1428571428.570000000000000000000
--| 6 | NULL | NULL | 1764 | NULL | NULL | 14 | 0.250000 | 7.500007500007500007500
--| 7 | -12 | -50 | 289 | -3.4 | 0 | -14 | 1.562500 | 1.420000000000000000000
--| 8 | 1252 | 1699999998 | 1562500 | 625.0 | 0 | NULL | 152415787532388367504.374336 | NULL
--| 9 | 0 | NULL | 49 | -1.0 | NULL | NULL | 49.000000 | 80.645161290322580645161
SELECT id, if(id IN (3, 4, 5, 6, 8, 10, 11), NULL, num + 1), if(id IN (5, 6, 11), NULL, num * 1.5),
  if(id IN (0, 3, 4, 5, 6, 8, 10, 11), NULL, 2 / num), if(id IN (5, 6, 11), NULL, num - d),
  if(id IN (5, 6, 11), NULL, -num), if(id IN (5, 6, 11), NULL, abs(num)), i + NULL, dc * NULL,
  if(id IN (3, 4, 5, 6, 8, 10, 11), NULL, num div 2) FROM edge;
--= int | bigint | double | double | double | double | double | int | decimal(25,4) | bigint
--| 0 | 1 | 0.0 | NULL | 0.0 | -0.0 | 0.0 | NULL | NULL | 0
--| 1 | 13 | 18.0 | 0.16666666666666666 | 12.0 | -12.0 | 12.0 | NULL | NULL | 6
--| 10 | NULL | 0.75 | NULL | 0.49987655 | -0.5 | 0.5 | NULL | NULL | NULL
--| 11 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | NULL | -2.25 | NULL | NaN | 1.5 | 1.5 | NULL | NULL | NULL
--| 4 | NULL | 1500.0 | NULL | -Infinity | -1000.0 | 1000.0 | NULL | NULL | NULL
--| 5 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 6 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 7 | 2147483649 | 3.221225472E9 | 9.313225746154785E-10 | 2.1474836485E9 | -2.147483648E9 | 2.147483648E9 | NULL | NULL | 1073741824
--| 8 | NULL | NaN | NULL | NaN | NaN | NaN | NULL | NULL | NULL
--| 9 | 8 | 10.5 | 0.2857142857142857 | -9999993.0 | -7.0 | 7.0 | NULL | NULL | 3
SELECT NULL + NULL, NULL / NULL;
--= double | double
--| NULL | NULL
SELECT id, n + 1 / (id - 6), if(id IN (0), NULL, (1 / (id - 6)) / n) FROM edge;
--= int | double | double
--| 0 | -0.16666666666666666 | NULL
--| 1 | 0.8 | -0.2
--| 10 | 4.25 | 0.0625
--| 11 | 10.2 | 0.02
--| 2 | 1.75 | -0.125
--| 3 | -1.3333333333333333 | 0.3333333333333333
--| 4 | 2.5 | -0.16666666666666666
--| 5 | -3.0 | 0.5
--| 6 | NULL | NULL
--| 7 | 6.0 | 0.2
--| 8 | 2.5 | 0.25
--| 9 | -6.666666666666667 | -0.047619047619047616
SELECT id, i & n, l | n, i8 ^ i16, ~i8, ~l, bit_count(i), bit_count(l), bit_count(i8), i << n, l >> n,
  i >>> n, shiftleft(i8, 33), shiftright(i, 1), shiftrightunsigned(l, 65) FROM edge;
--= int | int | bigint | smallint | tinyint | bigint | int | int | int | int | bigint | int | int | int | bigint
--| 0 | 0 | 0 | 0 | -1 | -1 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0
--| 1 | 1 | -1 | -2 | -2 | 0 | 1 | 64 | 1 | 2 | -1 | 0 | 2 | 0 | 9223372036854775807
--| 10 | 0 | 999 | NULL | -3 | -1000 | 6 | 8 | 1 | 1600000 | 62 | 6250 | 4 | 50000 | 499
--| 11 | 8 | 15 | 22 | -16 | -16 | 62 | 4 | 4 | -35840 | 0 | 4194303 | 30 | -18 | 7
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | -1 | -1 | -301 | 0 | -2 | 64 | 1 | 64 | -2147483648 | 0 | 1 | -2 | -1 | 0
--| 4 | 3 | 9223372036854775807 | 32640 | -128 | -9223372036854775808 | 31 | 63 | 7 | -8 | 1152921504606846975 | 268435455 | 254 | 1073741823 | 4611686018427387903
--| 5 | -2147483648 | -2 | 32640 | 127 | 9223372036854775807 | 33 | 1 | 57 | 0 | -2 | 2 | -256 | -1073741824 | 4611686018427387904
--| 6 | NULL | NULL | 11 | -8 | -3000000001 | 3 | 12 | 3 | NULL | NULL | NULL | 14 | 21 | 1500000000
--| 7 | 5 | -41 | -4 | 6 | 44 | 63 | 61 | 62 | -544 | -2 | 134217727 | -14 | -9 | 9223372036854775785
--| 8 | 2 | 1700000002 | -158 | -101 | -1700000001 | 5 | 13 | 3 | 5000 | 425000000 | 312 | 200 | 625 | 850000000
--| 9 | 1 | NULL | NULL | NULL | NULL | 3 | NULL | NULL | 234881024 | NULL | 0 | NULL | 3 | NULL
-- Errors.
SELECT i + n FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT i * n FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT i / n FROM edge WHERE id = 0;
--! DIVIDE_BY_ZERO
SELECT i % n FROM edge WHERE id = 0;
--! REMAINDER_BY_ZERO
SELECT i div n FROM edge WHERE id = 0;
--! DIVIDE_BY_ZERO
SELECT pmod(i, n) FROM edge WHERE id = 0;
--! REMAINDER_BY_ZERO
SELECT mod(l, n) FROM edge WHERE id = 0;
--! REMAINDER_BY_ZERO
SELECT l + i FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT l * l FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT l div n FROM edge WHERE id = 0;
--! DIVIDE_BY_ZERO
SELECT i8 + i8 FROM edge WHERE id = 8;
--! BINARY_ARITHMETIC_OVERFLOW
SELECT i8 * i16 FROM edge WHERE id = 5;
--! BINARY_ARITHMETIC_OVERFLOW
SELECT i8 % i8 FROM edge WHERE id = 0;
--! REMAINDER_BY_ZERO
SELECT -i8 FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT -i FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT -l FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT abs(i) FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT abs(i8) FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT abs(l) FROM edge WHERE id = 5;
--! ARITHMETIC_OVERFLOW
SELECT positive(num) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT d / n FROM edge WHERE id = 0;
--! DIVIDE_BY_ZERO
SELECT f / f FROM edge WHERE id = 1;
--! DIVIDE_BY_ZERO
SELECT n / d FROM edge WHERE id = 1;
--! DIVIDE_BY_ZERO
SELECT num + 1 FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT num * 1.5 FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT 2 / num FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT num - d FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT -num FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT abs(num) FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT num + num FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE
SELECT b + 1 FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT d div 2 FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
SELECT num div 2 FROM edge WHERE id = 11;
--! CAST_INVALID_INPUT
SELECT (1 / (id - 6)) / n FROM edge WHERE id = 0;
--! DIVIDE_BY_ZERO
SELECT d & 1 FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
