#include "expression/literals.h"

#include <arrow/util/string.h>

#include <cmath>

#include "columns/bytes_builder.h"
#include "columns/engine_types.h"
#include "columns/parse_value.h"
#include "columns/spark_text.h"
#include "expression/function.h"
#include "expression/interval_text.h"

namespace croupier {
namespace {

// The first bytes of `value`, as many as the type has.
ExprPtr FixedLiteral(const TypePtr& type, const void* value) {
  PoolArray<uint8_t> bytes;
  bytes.Append(value, type->byte_width());
  return Expr::Literal(MakeColumn(type, 1, {nullptr, bytes.Finish()}));
}

ExprPtr BytesLiteral(const TypePtr& type, std::string_view value) {
  BytesBuilder builder(1);
  builder.Append(value);
  builder.EndRow();
  return Expr::Literal(builder.Finish(type, nullptr));
}

Result<ExprPtr> DecimalLiteral(std::string_view text) {
  const std::optional<DecimalText> number = DecimalText::Split(text);
  if (!number) return Status::Invalid("'", text, "' is not a number");
  const int64_t scale = std::max<int64_t>(0, number->scale());
  const int64_t precision = std::max<int64_t>({1, scale, number->whole_digits() + scale});
  if (precision > kMaxDecimalDigits) {
    return Status::Invalid("the number ", text, " has more than ", kMaxDecimalDigits,
                           " digits; add D to make it a DOUBLE");
  }
  const DecimalDigits digits{static_cast<int>(precision), static_cast<int>(scale)};
  const Int128 unscaled = *number->Round(digits);
  return FixedLiteral(DecimalType(digits.precision, digits.scale), &unscaled);
}

template <typename T>
Result<ExprPtr> FloatingLiteral(const TypePtr& type, std::string_view text) {
  const std::optional<T> value = ParseFloating<T>(text);
  if (!value || !std::isfinite(*value))
    return Status::Invalid(text, " is out of range for ", SparkTypeName(*type));
  return FixedLiteral(type, &*value);
}

}  // namespace

ExprPtr NullLiteral() { return NullLiteral(arrow::null()); }
ExprPtr NullLiteral(const TypePtr& type) { return Expr::Literal(MakeNullColumn(type, 1)); }
ExprPtr BoolLiteral(bool value) { return Expr::Literal(BoolColumn(Bits(1, value))); }
ExprPtr IntLiteral(int32_t value) { return IntegerLiteral(arrow::int32(), value); }
ExprPtr LongLiteral(int64_t value) { return IntegerLiteral(arrow::int64(), value); }
ExprPtr DoubleLiteral(double value) { return FixedLiteral(arrow::float64(), &value); }
ExprPtr StringLiteral(std::string_view value) { return BytesLiteral(arrow::utf8(), value); }
ExprPtr BinaryLiteral(std::string_view value) { return BytesLiteral(arrow::binary(), value); }

ExprPtr IntegerLiteral(const TypePtr& type, int64_t value) {
  const Int128 wide = value;
  return FixedLiteral(type, &wide);
}

Result<ExprPtr> NumberLiteral(std::string_view text) {
  const std::string upper = arrow::internal::AsciiToUpper(text);
  if (upper.ends_with("BD")) return DecimalLiteral(text.substr(0, text.size() - 2));
  if (upper.ends_with('F')) return FloatingLiteral<float>(arrow::float32(), text);
  if (upper.ends_with('D') || upper.find('E') != std::string::npos)
    return FloatingLiteral<double>(arrow::float64(), text);
  for (const auto& [suffix, type] :
       {std::pair{'Y', arrow::int8()}, {'S', arrow::int16()}, {'L', arrow::int64()}}) {
    if (!upper.ends_with(suffix)) continue;
    const std::optional<int64_t> value = ParseInteger(text.substr(0, text.size() - 1));
    if (value && IntegerValue(*IntegerLiteral(type, *value)) == value) return IntegerLiteral(type, *value);
    return Status::Invalid(text, " is out of range for ", SparkTypeName(*type));
  }
  const std::optional<int64_t> value = ParseInteger(text);
  if (!value) return DecimalLiteral(text);
  return IntegerLiteral(*value == static_cast<int32_t>(*value) ? arrow::int32() : arrow::int64(), *value);
}

Result<ExprPtr> TypedLiteral(const TypePtr& type, std::string_view text, const std::string& time_zone) {
  ARROW_ASSIGN_OR_RAISE(const ExprPtr cast, TryCast(StringLiteral(text), type));
  ARROW_ASSIGN_OR_RAISE(const Column value, EvaluateConstant(cast, {.time_zone = time_zone}));
  if (value->GetNullCount() == 0) return Expr::Literal(value);
  return Status::Invalid(StringLiteral(text)->ToString(), " is not a valid ", SparkTypeName(*type));
}

Result<ExprPtr> IntervalLiteral(std::string_view text) {
  ARROW_ASSIGN_OR_RAISE(const IntervalValue interval, ParseInterval(text));
  return IntegerLiteral(IntervalType(interval.fields), interval.value);
}

bool IsNullLiteral(const Expr& expr) { return expr.is_literal() && expr.nullable(); }

std::optional<bool> BoolValue(const Expr& expr) {
  if (!expr.is_literal() || expr.nullable() || expr.type()->id() != arrow::Type::BOOL) return std::nullopt;
  return GetBit(expr.value()->buffers[1]->data(), expr.value()->offset);
}

std::optional<int64_t> IntegerValue(const Expr& expr) {
  if (!expr.is_literal() || expr.nullable() || !IsIntegral(*expr.type())) return std::nullopt;
  const int width = expr.type()->byte_width();
  int64_t value = 0;
  std::memcpy(&value, FixedValues(*expr.value()), width);
  const int unused_bits = 64 - 8 * width;
  return (value << unused_bits) >> unused_bits;
}

std::optional<std::string_view> StringValue(const Expr& expr) {
  if (!expr.is_literal() || expr.nullable() || expr.type()->id() != arrow::Type::STRING) return std::nullopt;
  return ByteValues(*expr.value())[0];
}

}  // namespace croupier
