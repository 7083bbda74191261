-- Functions of doubles, compared as floats where the last digit depends on the library. A row that fails is masked here and asked for alone below.
SELECT id, sqrt(d), sqrt(dc), rint(d), sign(d), signum(i), degrees(d), radians(dc), factorial(n),
  factorial(i), isnan(d), isnan(f), isnan(i), nanvl(d, f), nanvl(f, f), nanvl(d, NULL) FROM edge;
--= int | double | double | double | double | double | double | double | bigint | bigint | boolean | boolean | boolean | double | float | double
--| 0 | -0.0 | 0.0 | -0.0 | -0.0 | 0.0 | -0.0 | 0.0 | 1 | 1 | false | false | false | -0.0 | 0.0 | -0.0
--| 1 | 0.0 | 1.0 | 0.0 | 0.0 | 1.0 | 0.0 | 0.017453292519943295 | 1 | 1 | false | false | false | 0.0 | -0.0 | 0.0
--| 10 | 0.01111080555135405 | 0.6708203932499369 | 0.0 | 1.0 | 1.0 | 0.007073163980890012 | 0.007853981633974483 | 24 | NULL | false | false | false | 1.2345E-4 | 1.0E-5 | 1.2345E-4
--| 11 | NaN | NULL | -123457.0 | -1.0 | -1.0 | -7073552.732754009 | NULL | 3628800 | NULL | false | false | false | -123456.785 | 3.4E38 | -123456.785
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 2 | NULL | false | false | false | NULL | NULL | NULL
--| 3 | NaN | NaN | NaN | NaN | -1.0 | NaN | -0.017453292519943295 | NULL | NULL | true | true | false | NaN | NaN | NULL
--| 4 | Infinity | 99999.99999995 | Infinity | 1.0 | 1.0 | Infinity | 1.7453292519925842E8 | 6 | NULL | false | false | false | Infinity | Infinity | Infinity
--| 5 | NaN | NaN | -1.0E300 | -1.0 | -1.0 | -5.729577951308233E301 | -1.7453292519925842E8 | NULL | NULL | false | false | false | -1.0E300 | -Infinity | -1.0E300
--| 6 | 1.5811388300841898 | 1.5811388300841898 | 2.0 | 1.0 | 1.0 | 143.2394487827058 | 0.04363323129985824 | NULL | NULL | false | false | false | 2.5 | 1.5 | 2.5
--| 7 | NaN | NaN | -0.0 | -1.0 | -1.0 | -28.64788975654116 | -0.061959188445798695 | 120 | NULL | false | false | false | -0.5 | -2.5 | -0.5
--| 8 | 1.002496882788171 | 0.1 | 1.0 | 1.0 | 1.0 | 57.582258410647725 | 1.7453292519943296E-4 | 2 | NULL | false | false | false | 1.005 | 0.1 | 1.005
--| 9 | 3162.2776601683795 | 35.35533905932738 | 1.0E7 | 1.0 | 1.0 | 5.729577951308233E8 | 21.81661564992912 | NULL | 5040 | false | false | false | 1.0E7 | 1.23456792E8 | 1.0E7
SELECT pi(), e();
--= double | double
--| 3.141592653589793 | 2.718281828459045
SELECT id, float(cbrt(d)), float(exp(d)), float(expm1(d)), float(ln(d)), float(log(d)), float(log(n, dc)),
  float(log2(i)), float(log10(dl)), float(log1p(n)), float(power(d, n)), float(pow(n, d)),
  float(hypot(d, n)) FROM edge;
--= int | float | float | float | float | float | float | float | float | float | float | float | float
--| 0 | -0.0 | 1.0 | -0.0 | NULL | NULL | NULL | NULL | 0.0 | 0.0 | 1.0 | 1.0 | 0.0
--| 1 | 0.0 | 1.0 | 0.0 | NULL | NULL | NaN | 0.0 | NULL | 0.6931472 | 0.0 | 1.0 | 1.0
--| 10 | 0.049792472 | 1.0001235 | 1.2345762E-4 | -8.999675 | -8.999675 | -0.5760015 | 16.60964 | 6.0 | 1.609438 | 2.3225463E-16 | 1.0001712 | 4.0
--| 11 | -49.793385 | 0.0 | -1.0 | NULL | NULL | NULL | NULL | 0.47712126 | 2.3978953 | Infinity | 0.0 | 123456.79
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 1.0986123 | NULL | NULL | NULL
--| 3 | NaN | NaN | NaN | NaN | NaN | NULL | NULL | -6.0 | NULL | NaN | NaN | NaN
--| 4 | Infinity | Infinity | Infinity | Infinity | Infinity | 20.959032 | 31.0 | 12.0 | 1.3862944 | Infinity | Infinity | Infinity
--| 5 | -Infinity | 0.0 | -1.0 | NULL | NULL | NULL | NULL | NULL | NULL | 0.0 | 0.0 | Infinity
--| 6 | 1.3572088 | 12.182494 | 11.182494 | 0.91629076 | 0.91629076 | NULL | 5.3923173 | -0.47712168 | NULL | NULL | NULL | NULL
--| 7 | -0.7937005 | 0.60653067 | -0.39346933 | NULL | NULL | NULL | NULL | NULL | 1.7917595 | -0.03125 | 0.4472136 | 5.0249376
--| 8 | 1.0016639 | 2.7319074 | 1.7319072 | 0.0049875416 | 0.0049875416 | -6.643856 | 10.287712 | NULL | 1.0986123 | 1.010025 | 2.0069435 | 2.2383084
--| 9 | 215.44347 | Infinity | Infinity | 16.118095 | 16.118095 | NULL | 2.807355 | 1.1903317 | NULL | 0.0 | Infinity | 1.0E7
SELECT id, float(sin(d)), float(cos(d)), float(tan(d)), float(cot(d)), float(asin(d)), float(acos(d)),
  float(atan(d)), float(atan2(d, f)), float(sinh(d)), float(cosh(d)), float(tanh(d)), float(asinh(dc)),
  float(acosh(dc)), float(atanh(d)) FROM edge;
--= int | float | float | float | float | float | float | float | float | float | float | float | float | float | float
--| 0 | -0.0 | 1.0 | -0.0 | -Infinity | -0.0 | 1.5707964 | -0.0 | 0.0 | -0.0 | 1.0 | -0.0 | 0.0 | NaN | -0.0
--| 1 | 0.0 | 1.0 | 0.0 | Infinity | 0.0 | 1.5707964 | 0.0 | 0.0 | 0.0 | 1.0 | 0.0 | 0.8813736 | 0.0 | 0.0
--| 10 | 1.2345E-4 | 1.0 | 1.2345E-4 | 8100.4453 | 1.2345E-4 | 1.5706729 | 1.2345E-4 | 1.4899683 | 1.2345E-4 | 1.0 | 1.2345E-4 | 0.43604967 | NaN | 1.2345E-4
--| 11 | 0.9988628 | 0.047677472 | 20.950413 | 0.047731753 | NaN | NaN | -1.5707883 | -3.631082E-34 | -Infinity | Infinity | -1.0 | NULL | NULL | NaN
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | NaN | -0.8813736 | NaN | NaN
--| 4 | NaN | NaN | NaN | NaN | NaN | NaN | 1.5707964 | 0.7853982 | Infinity | Infinity | 1.0 | 23.718998 | 23.718998 | NaN
--| 5 | 0.81788194 | -0.5753861 | -1.4214488 | -0.70350754 | NaN | NaN | -1.5707964 | -3.1415927 | -Infinity | Infinity | -1.0 | -Infinity | NaN | NaN
--| 6 | 0.5984721 | -0.8011436 | -0.7470223 | -1.3386481 | NaN | NaN | 1.19029 | 1.0303768 | 6.0502043 | 6.1322894 | 0.9866143 | 1.6472311 | 1.5667993 | NaN
--| 7 | -0.47942555 | 0.87758255 | -0.5463025 | -1.8304877 | -0.5235988 | 2.0943952 | -0.4636476 | -2.9441972 | -0.5210953 | 1.127626 | -0.46211717 | -1.9793665 | NaN | -0.54930615
--| 8 | 0.844162 | 0.5360882 | 1.5746698 | 0.63505375 | NaN | NaN | 0.7878919 | 1.4716203 | 1.1829313 | 1.548976 | 0.76368606 | 0.009999833 | NaN | NaN
--| 9 | 0.42054778 | -0.9072704 | -0.46353084 | -2.1573539 | NaN | NaN | 1.5707963 | 0.08082355 | Infinity | Infinity | 1.0 | 7.824046 | 7.8240457 | NaN
-- Errors.
SELECT sqrt(b) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
