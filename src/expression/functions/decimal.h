// Exact arithmetic on unscaled decimals, and Spark's rules for the types of its results.
#pragma once

#include <cmath>
#include <optional>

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

// Rounds doubles to a scale quickly, in the many cases where neither their spelling nor the rule for ties
// matters.
class QuickRounding {
 public:
  explicit QuickRounding(int scale)
      : factor_(scale >= 0 && scale <= 22 ? static_cast<double>(PowerOfTen(scale)) : NAN) {}

  double factor() const { return factor_; }
  std::optional<int64_t> Unscaled(double value) const {
    const double scaled = value * factor_;
    if (!(std::abs(scaled) < 1e12)) return std::nullopt;
    const auto nearest = static_cast<int64_t>(scaled + std::copysign(0.5, scaled));
    return std::abs(scaled - static_cast<double>(nearest)) < 0.499 ? std::optional(nearest) : std::nullopt;
  }

 private:
  double factor_;
};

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
