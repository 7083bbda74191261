#include "expression/coercion.h"

#include <algorithm>

#include "columns/engine_types.h"
#include "columns/spark_text.h"

namespace croupier {
namespace {

using arrow::Type;

bool IsNested(const arrow::DataType& type) {
  return type.id() == Type::LIST || type.id() == Type::MAP || type.id() == Type::STRUCT;
}

// The element of an array, the key and value of a map, or the fields of a struct.
const arrow::FieldVector& PartsOf(const arrow::DataType& type) {
  return type.id() == Type::MAP ? type.field(0)->type()->fields() : type.fields();
}

bool AllParts(const arrow::DataType& from, const arrow::DataType& to,
              bool (*allowed)(const TypePtr&, const TypePtr&)) {
  return from.id() == to.id() &&
         std::ranges::equal(PartsOf(from), PartsOf(to),
                            [&](const auto& a, const auto& b) { return allowed(a->type(), b->type()); });
}

// Where both do not fit, the digits before the point are kept.
TypePtr WiderDecimal(DecimalDigits a, DecimalDigits b) {
  const int whole = std::max(a.precision - a.scale, b.precision - b.scale);
  const int scale = std::max(0, std::min(std::max(a.scale, b.scale), kMaxDecimalDigits - whole));
  return BoundedDecimalType(whole + scale, scale);
}

TypePtr WiderNumber(const TypePtr& a, const TypePtr& b) {
  if (IsFloating(*a) || IsFloating(*b)) return arrow::float64();
  if (IsDecimal(*a) || IsDecimal(*b)) return WiderDecimal(DigitsOf(*a), DigitsOf(*b));
  return a->byte_width() > b->byte_width() ? a : b;
}

TypePtr WiderThanString(const TypePtr& other) {
  if (IsIntegral(*other)) return arrow::int64();
  if (IsNumeric(*other)) return arrow::float64();
  return CanCast(arrow::utf8(), other) && !IsInterval(*other) ? other : nullptr;
}

TypePtr Wider(const TypePtr& a, const TypePtr& b);

TypePtr WiderNested(const arrow::DataType& a, const arrow::DataType& b) {
  if (PartsOf(a).size() != PartsOf(b).size()) return nullptr;
  arrow::FieldVector parts;
  for (size_t i = 0; i < PartsOf(a).size(); ++i) {
    const arrow::Field& left = *PartsOf(a)[i];
    const arrow::Field& right = *PartsOf(b)[i];
    const TypePtr type = Wider(left.type(), right.type());
    const bool same_name = std::ranges::equal(
        left.name(), right.name(),
        [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
    if (type == nullptr || (a.id() == Type::STRUCT && !same_name)) return nullptr;
    parts.push_back(arrow::field(left.name(), type));
  }
  if (a.id() == Type::LIST) return arrow::list(parts[0]->type());
  return a.id() == Type::MAP ? arrow::map(parts[0]->type(), parts[1]->type()) : arrow::struct_(parts);
}

// Null if there is none.
TypePtr Wider(const TypePtr& a, const TypePtr& b) {
  if (IsNested(*a) && a->id() == b->id()) return a->Equals(*b) && SameType(*a, *b) ? a : WiderNested(*a, *b);
  if (SameType(*a, *b) || b->id() == Type::NA) return a;
  if (a->id() == Type::NA) return b;
  if (SparkTypeOf(a) != a || SparkTypeOf(b) != b) return Wider(SparkTypeOf(a), SparkTypeOf(b));
  if (IsNumeric(*a) && IsNumeric(*b)) return WiderNumber(a, b);
  if (IsDateOrTimestamp(*a) && IsDateOrTimestamp(*b)) {
    return IsInstant(*a) || IsInstant(*b) ? TimestampType() : TimestampNtzType();
  }
  if (IsInterval(*a) && a->id() == b->id()) {
    return IntervalType(
        {std::min(FieldsOf(*a).first, FieldsOf(*b).first), std::max(FieldsOf(*a).last, FieldsOf(*b).last)});
  }
  if (a->id() == Type::STRING) return WiderThanString(b);
  return b->id() == Type::STRING ? WiderThanString(a) : nullptr;
}

}  // namespace

Result<TypePtr> CommonType(const TypePtr& a, const TypePtr& b) {
  if (TypePtr wider = Wider(a, b)) return wider;
  return Status::TypeError(SparkTypeName(*a), " and ", SparkTypeName(*b),
                           " have no common type; cast one of them");
}

Result<TypePtr> CommonType(std::span<const TypePtr> types) {
  TypePtr common = arrow::null();
  for (const TypePtr& type : types) {
    ARROW_ASSIGN_OR_RAISE(common, CommonType(common, type));
  }
  return common;
}

bool CanAssign(const TypePtr& from, const TypePtr& to) {
  if (from->id() == Type::NA || SameType(*from, *to)) return true;
  if (IsNested(*from)) return AllParts(*from, *to, CanAssign);
  const TypePtr source = SparkTypeOf(from);
  const TypePtr target = SparkTypeOf(to);
  return target->id() == Type::STRING || SameType(*source, *target) ||
         (IsNumeric(*source) && IsNumeric(*target)) ||
         (IsDateOrTimestamp(*source) && IsDateOrTimestamp(*target)) ||
         (IsInterval(*source) && source->id() == target->id());
}

bool CanCastImplicitly(const TypePtr& from, const TypePtr& to) {
  return from->id() == Type::STRING ? CanCast(from, to) : CanAssign(from, to);
}

bool CanCast(const TypePtr& from, const TypePtr& to) {
  if (to->id() == Type::STRING || CanAssign(from, to)) return true;
  if (IsNested(*from)) return AllParts(*from, *to, CanCast);
  const TypePtr source = SparkTypeOf(from);
  const TypePtr target = SparkTypeOf(to);
  if (source->id() == Type::STRING) {
    return IsNumeric(*target) || IsDateOrTimestamp(*target) || IsInterval(*target) ||
           target->id() == Type::BOOL || target->id() == Type::BINARY;
  }
  const auto pairs_with = [](const arrow::DataType& number, const arrow::DataType& other) {
    return (IsNumeric(number) && (other.id() == Type::BOOL || IsInstant(other))) ||
           (IsIntegral(number) && IsInterval(other));
  };
  return pairs_with(*source, *target) || pairs_with(*target, *source) ||
         (IsInterval(*source) && IsDecimal(*target));
}

bool IsLosslessCast(const TypePtr& from, const TypePtr& to) {
  if (SameType(*from, *to)) return true;
  if (IsIntegral(*from) && IsIntegral(*to)) return from->byte_width() <= to->byte_width();
  if (to->id() == Type::DOUBLE)
    return from->id() == Type::FLOAT || (IsIntegral(*from) && from->byte_width() <= 4);
  if (!IsDecimal(*to) || !(IsIntegral(*from) || IsDecimal(*from))) return false;
  const DecimalDigits source = DigitsOf(*from);
  const DecimalDigits target = DigitsOf(*to);
  return target.scale >= source.scale && target.precision - target.scale >= source.precision - source.scale;
}

}  // namespace croupier
