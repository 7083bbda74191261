// Exact arithmetic on unscaled decimals, and Spark's rules for the types of its results.
#pragma once

#include "columns/value_text.h"
#include "expression/function.h"

namespace croupier {

enum class Arithmetic {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kPositiveRemainder,
  kIntegralDivide
};
enum class Rounding { kHalfUp, kHalfEven, kDown, kCeiling, kFloor };

// REQUIRES: divisor > 0
Int128 DivideRounded(Int128 value, Int128 divisor, Rounding rounding);

// Java's cast from double to long.
inline int64_t SaturatingLong(double value) {
  if (value >= 0x1p63) return INT64_MAX;
  return value > -0x1p63 ? static_cast<int64_t>(value) : value < 0 ? INT64_MIN : 0;
}

// Whether the operands are decimals and integers, and not integers alone.
bool IsDecimalPair(const Args& args);
// Makes an integer operand beside a decimal one a decimal: a literal gets only the digits that it has.
Status PromoteToDecimals(Args& args);

TypePtr DecimalResultType(Arithmetic op, DecimalDigits a, DecimalDigits b);
// The operands may have any digits, and the result is rounded half up to those of `call`.
Kernel DecimalKernel(Arithmetic op, const Expr& call);

// From one decimal or integral type to another. Digits past `kept_scale`, which may be negative, are rounded
// off.
Kernel RescaleKernel(const arrow::DataType& from, const arrow::DataType& to, int kept_scale,
                     Rounding rounding);

}  // namespace croupier
