#include "expression/functions/decimal.h"

#include <arrow/util/basic_decimal.h>

#include "columns/engine_types.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using Wide = arrow::BasicDecimal256;

constexpr int kMaxWideDigits = 76;
constexpr int kMaxDigitsIn64Bits = 18;
constexpr int kMinAdjustedScale = 6;

bool Fits64(Int128 value) { return value == static_cast<int64_t>(value); }
UInt128 Magnitude(Int128 value) { return value < 0 ? 0 - static_cast<UInt128>(value) : value; }
Checked<Int128> Below(Int128 limit, Int128 value) {
  return OverflowIf(Magnitude(value) >= UInt128(limit), value);
}

// The values in null rows are arbitrary, so even what cannot overflow must wrap.
int64_t WrappingProduct(int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) * b); }
Int128 WrappingProduct(Int128 a, Int128 b) { return static_cast<Int128>(static_cast<UInt128>(a) * b); }

Wide Widen(Int128 value, int exponent = 0) {
  const Wide wide(arrow::BasicDecimal128(static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)));
  return exponent == 0 ? wide : wide * Wide::GetScaleMultiplier(exponent);
}

Checked<Int128> Below(Int128 limit, const Wide& value) {
  if (Wide::Abs(value) >= Widen(limit)) return Fault::kOverflow;
  const auto words = value.little_endian_array();
  return static_cast<Int128>(UInt128{words[1]} << 64 | words[0]);
}

Wide DivideHalfUp(const Wide& value, const Wide& divisor) {
  Wide quotient;
  Wide remainder;
  value.Divide(divisor, &quotient, &remainder);
  remainder.Abs();
  if (remainder + remainder >= Wide::Abs(divisor))
    quotient += Wide(value.IsNegative() == divisor.IsNegative() ? 1 : -1);
  return quotient;
}

Checked<Int128> DropDigits(const Wide& value, int digits, Int128 limit) {
  return Below(limit, digits == 0 ? value : DivideHalfUp(value, Wide::GetScaleMultiplier(digits)));
}

template <typename T>
Kernel UncheckedSum(T a_factor, T b_factor) {
  using Unsigned = std::conditional_t<sizeof(T) == 8, uint64_t, UInt128>;
  if (a_factor == 1 && b_factor == 1)
    return VectorKernel([](T a, T b) { return T(Unsigned(a) + Unsigned(b)); });
  if (a_factor == 1 && b_factor == -1)
    return VectorKernel([](T a, T b) { return T(Unsigned(a) - Unsigned(b)); });
  return ValueKernel([=](T a, T b) { return T(Unsigned(a) * a_factor + Unsigned(b) * b_factor); });
}

Kernel SumKernel(DecimalDigits a, DecimalDigits b, DecimalDigits result, int sign) {
  const int scale = std::max(a.scale, b.scale);
  const int a_shift = scale - a.scale;
  const int b_shift = scale - b.scale;
  const Int128 a_factor = PowerOfTen(a_shift);
  const Int128 b_factor = sign * PowerOfTen(b_shift);
  const int digits = std::max(a.precision + a_shift, b.precision + b_shift) + 1;
  if (digits <= kMaxDigitsIn64Bits) return UncheckedSum<int64_t>(a_factor, b_factor);
  if (digits <= kMaxDecimalDigits) return UncheckedSum<Int128>(a_factor, b_factor);
  const int dropped = scale - result.scale;
  const Int128 limit = PowerOfTen(result.precision);
  return ValueKernel([=](Int128 x, Int128 y) {
    Int128 left = 0;
    Int128 right = 0;
    if (__builtin_mul_overflow(x, a_factor, &left) || __builtin_mul_overflow(y, b_factor, &right) ||
        __builtin_add_overflow(left, right, &left)) {
      return DropDigits(Widen(x, a_shift) + Widen(y, b_shift) * Wide(sign), dropped, limit);
    }
    return Below(limit, dropped == 0 ? left : DivideRounded(left, PowerOfTen(dropped), Rounding::kHalfUp));
  });
}

Kernel ProductKernel(DecimalDigits a, DecimalDigits b, DecimalDigits result) {
  if (result.precision <= kMaxDigitsIn64Bits) {
    return ValueKernel([](int64_t x, int64_t y) { return WrappingProduct(x, y); });
  }
  const int dropped = a.scale + b.scale - result.scale;
  if (dropped == 0 && std::max(a.precision, b.precision) <= kMaxDigitsIn64Bits) {
    return ValueKernel([](int64_t x, int64_t y) { return Int128{x} * y; });
  }
  const Int128 limit = PowerOfTen(result.precision);
  const auto multiply = [=](Int128 x, Int128 y) -> Checked<Int128> {
    if (!Fits64(x) || !Fits64(y) || dropped > kMaxDecimalDigits) [[unlikely]] {
      return DropDigits(Widen(x) * Widen(y), dropped, limit);
    }
    // Below 10^38, and a result of fewer digits has room for every product.
    const Int128 product = Int128{static_cast<int64_t>(x)} * static_cast<int64_t>(y);
    return dropped == 0 ? product : DivideRounded(product, PowerOfTen(dropped), Rounding::kHalfUp);
  };
  if (b.precision > kMaxDigitsIn64Bits) return ValueKernel(multiply);
  return ValueKernel([=](Int128 x, int64_t y) { return multiply(x, y); });
}

// Without a branch on the sign. REQUIRES: divisor > 0
int64_t DivideHalfUp(int64_t value, uint64_t divisor) {
  const auto sign = static_cast<uint64_t>(value >> 63);
  const uint64_t rounded = ((value ^ sign) - sign + divisor / 2) / divisor;
  return static_cast<int64_t>((rounded ^ sign) - sign);
}

Kernel QuotientKernel(DecimalDigits a, DecimalDigits b, DecimalDigits result) {
  const int shift = result.scale - a.scale + b.scale;
  const Int128 limit = PowerOfTen(result.precision);
  const bool can_scale = shift >= 0 && shift <= kMaxDecimalDigits;
  const UInt128 factor = can_scale ? PowerOfTen(shift) : 0;
  const UInt128 scalable_below = can_scale ? PowerOfTen(kMaxDecimalDigits - shift) : 0;
  return ValueKernel([=](Int128 x, Int128 y) -> Checked<Int128> {
    if (y == 0) return Fault::kDivideByZero;
    if (Magnitude(x) < scalable_below) [[likely]] {
      const UInt128 rounded = (Magnitude(x) * factor + Magnitude(y) / 2) / Magnitude(y);
      return OverflowIf(rounded >= UInt128(limit), static_cast<Int128>((x ^ y) < 0 ? 0 - rounded : rounded));
    }
    // A dividend too long even for the wide type gives a quotient too long for any decimal.
    if (shift > kMaxDecimalDigits && Magnitude(x) >= UInt128(PowerOfTen(kMaxWideDigits - shift)))
      return Fault::kOverflow;
    return Below(limit, DivideHalfUp(Widen(x, std::max(shift, 0)), Widen(y, std::max(-shift, 0))));
  });
}

Kernel WholeQuotientKernel(Arithmetic op, DecimalDigits a, DecimalDigits b, DecimalDigits result) {
  const int scale = std::max(a.scale, b.scale);
  return ValueKernel([=](Int128 x, Int128 y) -> Checked<Int128> {
    if (y == 0) return Fault::kDivideByZero;
    const Wide divisor = Widen(y, scale - b.scale);
    Wide quotient;
    Wide remainder;
    Widen(x, scale - a.scale).Divide(divisor, &quotient, &remainder);
    if (op == Arithmetic::kPositiveRemainder && remainder.IsNegative() && y > 0) remainder += divisor;
    return Below(PowerOfTen(result.precision), op == Arithmetic::kIntegralDivide ? quotient : remainder);
  });
}

// Past 38 digits, the fraction gives way down to six.
TypePtr AdjustedType(int precision, int scale) {
  const int spare = kMaxDecimalDigits - (precision - scale);
  return BoundedDecimalType(precision, std::min(scale, std::max(spare, kMinAdjustedScale)));
}

}  // namespace

Int128 DivideRounded(Int128 value, Int128 divisor, Rounding rounding) {
  const UInt128 magnitude = Magnitude(value);
  const UInt128 quotient =
      (magnitude | divisor) >> 64 == 0 ? uint64_t(magnitude) / uint64_t(divisor) : magnitude / divisor;
  const UInt128 twice_rest = 2 * (magnitude - quotient * divisor);
  bool away = false;
  switch (rounding) {
    case Rounding::kHalfUp:
      away = twice_rest >= UInt128(divisor);
      break;
    case Rounding::kHalfEven:
      away = twice_rest + (quotient & 1) > UInt128(divisor);
      break;
    case Rounding::kCeiling:
    case Rounding::kFloor:
      away = twice_rest > 0 && (value < 0) == (rounding == Rounding::kFloor);
      break;
    case Rounding::kDown:
      break;
  }
  const UInt128 rounded = quotient + (away ? 1 : 0);
  return static_cast<Int128>(value < 0 ? 0 - rounded : rounded);
}

bool IsDecimalPair(const Args& args) {
  const arrow::DataType& a = *args[0]->type();
  const arrow::DataType& b = *args[1]->type();
  return (IsDecimal(a) && (IsDecimal(b) || IsIntegral(b))) || (IsIntegral(a) && IsDecimal(b));
}

Status PromoteToDecimals(Args& args) {
  for (ExprPtr& arg : args) {
    if (!IsIntegral(*arg->type())) continue;
    int digits = DigitsOf(*arg->type()).precision;
    if (const auto value = IntegerValue(*arg); value && TypeId(arg) != arrow::Type::INT8) {
      while (digits > 1 && Magnitude(*value) < UInt128(PowerOfTen(digits - 1))) --digits;
      arg = IntegerLiteral(DecimalType(digits, 0), *value);
    }
    ARROW_ASSIGN_OR_RAISE(arg, Cast(arg, DecimalType(digits, 0)));
  }
  return Status::OK();
}

TypePtr DecimalResultType(Arithmetic op, DecimalDigits a, DecimalDigits b) {
  const int a_whole = a.precision - a.scale;
  const int b_whole = b.precision - b.scale;
  const int scale = std::max(a.scale, b.scale);
  switch (op) {
    case Arithmetic::kAdd:
    case Arithmetic::kSubtract:
      return AdjustedType(std::max(a_whole, b_whole) + scale + 1, scale);
    case Arithmetic::kMultiply:
      return AdjustedType(a.precision + b.precision + 1, a.scale + b.scale);
    case Arithmetic::kDivide: {
      const int quotient_scale = std::max(kMinAdjustedScale, a.scale + b.precision + 1);
      return AdjustedType(a_whole + b.scale + quotient_scale, quotient_scale);
    }
    case Arithmetic::kIntegralDivide:
      return arrow::int64();
    default:
      return AdjustedType(std::min(a_whole, b_whole) + scale, scale);
  }
}

Kernel DecimalKernel(Arithmetic op, const Expr& call) {
  const DecimalDigits a = DigitsOf(*call.args()[0]->type());
  const DecimalDigits b = DigitsOf(*call.args()[1]->type());
  const DecimalDigits result = DigitsOf(*call.type());
  switch (op) {
    case Arithmetic::kAdd:
    case Arithmetic::kSubtract:
      return SumKernel(a, b, result, op == Arithmetic::kAdd ? 1 : -1);
    case Arithmetic::kMultiply:
      return ProductKernel(a, b, result);
    case Arithmetic::kDivide:
      return QuotientKernel(a, b, result);
    default:
      return WholeQuotientKernel(op, a, b, result);
  }
}

Kernel RescaleKernel(const arrow::DataType& from, const arrow::DataType& to, int kept_scale,
                     Rounding rounding) {
  const DecimalDigits source = DigitsOf(from);
  const DecimalDigits target = DigitsOf(to);
  kept_scale = std::clamp(kept_scale, -2 * kMaxDecimalDigits, source.scale);
  const int dropped = source.scale - kept_scale;
  const int added = target.scale - kept_scale;
  if (dropped == 0 && IsDecimal(to) && source.precision + added <= target.precision) {
    if (added == 0 && from.byte_width() == to.byte_width()) return RetypeKernel;
    const Int128 factor = PowerOfTen(added);
    if (to.byte_width() > 8) return ValueKernel([=](Int128 value) { return WrappingProduct(value, factor); });
    return ValueKernel([=](int64_t value) { return WrappingProduct(value, static_cast<int64_t>(factor)); });
  }
  const Int128 divisor = dropped > kMaxDecimalDigits ? 0 : PowerOfTen(dropped);
  const Int128 factor = PowerOfTen(std::min(added, kMaxDecimalDigits));
  const Int128 limit = PowerOfTen(std::max(0, target.precision - added));
  if (rounding == Rounding::kHalfUp && from.byte_width() <= 8 && dropped <= kMaxDigitsIn64Bits &&
      target.precision <= kMaxDigitsIn64Bits) {
    return ValueKernel(
        [divisor = uint64_t(divisor), factor = int64_t(factor), limit = int64_t(limit)](int64_t value) {
          const int64_t rounded = DivideHalfUp(value, divisor);
          return OverflowIf(rounded >= limit || rounded <= -limit, WrappingProduct(rounded, factor));
        });
  }
  return ValueKernel([=](Int128 value) {
    // When all digits go, only the sign matters.
    if (divisor == 0) value = DivideRounded(value < 0 ? -1 : Int128{value > 0}, 10, rounding);
    if (divisor > 1) value = DivideRounded(value, divisor, rounding);
    return Checked(WrappingProduct(value, factor), Below(limit, value).fault);
  });
}

}  // namespace croupier
