// round, bround, ceil and floor.
#include <cmath>

#include "columns/engine_types.h"
#include "columns/parse_value.h"
#include "expression/functions/decimal.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using arrow::Type;

// No double has a digit this far from the point.
constexpr int kMaxScale = 400;

// Spark rounds the number that a double is spelled as, so 1.005 is a tie although the double lies below it.
double RoundSpelling(double value, int scale, Rounding rounding) {
  char text[kMaxValueText];
  const DecimalText number = *DecimalText::Split({text, WriteFloating(value, text)});
  const auto written = static_cast<int>(number.scale());
  if (written <= scale) return value;
  if (written - scale > kMaxDecimalDigits) return 0;
  const Int128 digits = *number.Round({kMaxDecimalDigits, written});
  const auto rounded = static_cast<int64_t>(DivideRounded(digits, PowerOfTen(written - scale), rounding));
  return *ParseFloating<double>(std::to_string(rounded) + "e" + std::to_string(-scale));
}

template <typename T>
Kernel RoundFloatingKernel(int scale, Rounding rounding) {
  return ValueKernel([=, quick = QuickRounding(scale)](T value) -> T {
    if (const auto unscaled = quick.Unscaled(value)) return static_cast<double>(*unscaled) / quick.factor();
    return std::isfinite(value) ? RoundSpelling(value + 0.0, scale, rounding) : value;
  });
}

TypePtr RoundedDecimalType(DecimalDigits digits, int scale) {
  const int whole = digits.precision - digits.scale + 1;
  if (scale < 0) return BoundedDecimalType(std::max(whole, 1 - scale), 0);
  return BoundedDecimalType(whole + std::min(digits.scale, scale), std::min(digits.scale, scale));
}

Result<ExprPtr> BindToScale(const Function& function, Args args) {
  if (!IsNumeric(*args[0]->type())) ARROW_RETURN_NOT_OK(CastEach(args, {arrow::float64()}));
  ARROW_ASSIGN_OR_RAISE(const ExprPtr given, ConstantArgument(args.size() > 1 ? args[1] : IntLiteral(0),
                                                              arrow::int32(), "the scale"));
  const auto scale =
      static_cast<int>(std::clamp<int64_t>(IntegerValue(*given).value_or(0), -kMaxScale, kMaxScale));
  TypePtr type = args[0]->type();
  if (IsDecimal(*type)) type = RoundedDecimalType(DigitsOf(*type), scale);
  return IsNullLiteral(*given) ? NullLiteral(type) : function.Of({args[0], IntLiteral(scale)}, type);
}

Result<ExprPtr> BindDirected(const Function& function, Args args) {
  const TypePtr type = args[0]->type();
  if (args.size() == 2) {
    const DecimalDigits digits = type->id() == Type::FLOAT               ? DecimalDigits{14, 7}
                                 : type->id() == Type::DOUBLE            ? DecimalDigits{30, 15}
                                 : IsIntegral(*type) || IsDecimal(*type) ? DigitsOf(*type)
                                                                         : DecimalDigits{38, 18};
    ARROW_RETURN_NOT_OK(CastEach(args, {DecimalType(digits.precision, digits.scale)}));
    return BindToScale(function, std::move(args));
  }
  if (IsIntegral(*type)) return Cast(args[0], arrow::int64());
  if (IsDecimal(*type)) return DigitsOf(*type).scale == 0 ? args[0] : BindToScale(function, std::move(args));
  ARROW_RETURN_NOT_OK(CastEach(args, {arrow::float64()}));
  return function.Of(std::move(args), arrow::int64());
}

KernelMaker RoundingKernel(Rounding rounding) {
  return [rounding](const Expr& call, const EvalContext&) -> Result<Kernel> {
    if (call.args().size() == 1) {
      return ValueKernel([rounding](double value) {
        return SaturatingLong(rounding == Rounding::kCeiling ? std::ceil(value) : std::floor(value));
      });
    }
    const auto scale = static_cast<int>(*IntegerValue(*call.args()[1]));
    if (call.type()->id() == Type::DOUBLE) return RoundFloatingKernel<double>(scale, rounding);
    if (call.type()->id() == Type::FLOAT) return RoundFloatingKernel<float>(scale, rounding);
    return RescaleKernel(*call.args()[0]->type(), *call.type(), scale, rounding);
  };
}

}  // namespace

void AddRounding(FunctionCatalog& catalog) {
  catalog.Add("round", {1, 2, BindToScale}, RoundingKernel(Rounding::kHalfUp), kMayFail);
  catalog.Add("bround", {1, 2, BindToScale}, RoundingKernel(Rounding::kHalfEven), kMayFail);
  catalog.Add("ceil ceiling", {1, 2, BindDirected}, RoundingKernel(Rounding::kCeiling), kMayFail);
  catalog.Add("floor", {1, 2, BindDirected}, RoundingKernel(Rounding::kFloor), kMayFail);
}

}  // namespace croupier
