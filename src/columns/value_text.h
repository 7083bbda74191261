// Single values as Spark spells them. Each function writes at `out`, which has room for kMaxValueText
// characters, and returns the end.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "columns/spark_types.h"

namespace croupier {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

// REQUIRES: 0 <= exponent <= 38
inline Int128 PowerOfTen(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, kMaxDecimalDigits + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  return kPowers[exponent];
}

inline constexpr int kMaxValueText = 64;

// At least `width` digits.
char* WritePadded(uint64_t value, int width, char* out);

// As Java 17 does, which now and then uses a digit more than it needs to.
char* WriteFloating(double value, char* out);
char* WriteFloating(float value, char* out);

// Never in scientific notation. REQUIRES: 0 <= scale <= 38
char* WriteDecimal(Int128 unscaled, int scale, char* out);

char* WriteDate(int64_t days, char* out);
// The fraction counts units of 1 / `per_second`, a power of ten, and loses its trailing zeros.
char* WriteTimeOfDay(int64_t seconds, int64_t fraction, int64_t per_second, char* out);

char* WriteYearMonthInterval(int32_t months, IntervalFields fields, char* out);
char* WriteDayTimeInterval(int64_t units, int64_t per_second, IntervalFields fields, char* out);

// "DAY", "YEAR TO MONTH".
std::string IntervalFieldsName(IntervalFields fields);

}  // namespace croupier
