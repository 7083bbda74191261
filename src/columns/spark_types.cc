#include "columns/spark_types.h"

#include <algorithm>

#include "columns/engine_types.h"

namespace croupier {
namespace {

using arrow::Type;

struct WithFields {
  IntervalFields interval_fields;
};
struct YearMonthInterval : arrow::MonthIntervalType, WithFields {
  explicit YearMonthInterval(IntervalFields fields) : WithFields{fields} {}
};
struct DayTimeInterval : arrow::DurationType, WithFields {
  explicit DayTimeInterval(IntervalFields fields)
      : DurationType(arrow::TimeUnit::MICRO), WithFields{fields} {}
};

TypePtr SparkTypeOfNested(const TypePtr& type) {
  arrow::FieldVector fields = type->fields();
  bool changed = false;
  for (auto& field : fields) {
    const TypePtr spark_type = SparkTypeOf(field->type());
    if (spark_type == field->type()) continue;
    field = field->WithType(spark_type);
    changed = true;
  }
  if (!changed) return type;
  if (type->id() == Type::STRUCT) return arrow::struct_(fields);
  if (type->id() == Type::LIST) return arrow::list(fields[0]);
  return std::make_shared<arrow::MapType>(fields[0]);
}

}  // namespace

const TypePtr& TimestampType() {
  static const TypePtr type = arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
  return type;
}

const TypePtr& TimestampNtzType() {
  static const TypePtr type = arrow::timestamp(arrow::TimeUnit::MICRO);
  return type;
}

TypePtr IntervalType(IntervalFields fields) {
  if (fields.last <= IntervalField::kMonth) return std::make_shared<YearMonthInterval>(fields);
  return std::make_shared<DayTimeInterval>(fields);
}

IntervalFields FieldsOf(const arrow::DataType& type) {
  if (const auto* known = dynamic_cast<const WithFields*>(&type)) return known->interval_fields;
  if (type.id() == Type::INTERVAL_MONTHS) return {IntervalField::kYear, IntervalField::kMonth};
  return {IntervalField::kDay, IntervalField::kSecond};
}

TypePtr SparkTypeOf(const TypePtr& type) {
  switch (type->id()) {
    case Type::UINT8:
      return arrow::int16();
    case Type::UINT16:
      return arrow::int32();
    case Type::UINT32:
      return arrow::int64();
    case Type::UINT64:
      return DecimalType(20, 0);
    case Type::HALF_FLOAT:
      return arrow::float32();
    case Type::FIXED_SIZE_BINARY:
      return arrow::binary();
    case Type::DATE64:
      return arrow::date32();
    case Type::TIMESTAMP: {
      const TypePtr& micros = IsInstant(*type) ? TimestampType() : TimestampNtzType();
      return type->Equals(*micros) ? type : micros;
    }
    case Type::DURATION:
      if (static_cast<const arrow::DurationType&>(*type).unit() == arrow::TimeUnit::MICRO) return type;
      return IntervalType(FieldsOf(*type));
    case Type::LIST:
    case Type::MAP:
    case Type::STRUCT:
      return SparkTypeOfNested(type);
    default:
      return type;
  }
}

bool SameType(const arrow::DataType& a, const arrow::DataType& b) {
  if (&a == &b) return true;
  if (a.id() != b.id() || a.num_fields() != b.num_fields()) return false;
  if (IsInterval(a) && FieldsOf(a) != FieldsOf(b)) return false;
  if (a.num_fields() == 0) return a.Equals(b);
  const bool is_map = a.id() == Type::MAP;
  const arrow::FieldVector& left = is_map ? a.field(0)->type()->fields() : a.fields();
  const arrow::FieldVector& right = is_map ? b.field(0)->type()->fields() : b.fields();
  return std::ranges::equal(left, right, [&](const auto& x, const auto& y) {
    return (a.id() != Type::STRUCT || x->name() == y->name()) && SameType(*x->type(), *y->type());
  });
}

bool IsIntegral(const arrow::DataType& type) {
  const Type::type id = type.id();
  return id == Type::INT8 || id == Type::INT16 || id == Type::INT32 || id == Type::INT64;
}

bool IsFloating(const arrow::DataType& type) { return type.id() == Type::FLOAT || type.id() == Type::DOUBLE; }

bool IsDecimal(const arrow::DataType& type) {
  return type.id() == Type::DECIMAL64 || type.id() == Type::DECIMAL128;
}

bool IsNumeric(const arrow::DataType& type) {
  return IsIntegral(type) || IsFloating(type) || IsDecimal(type);
}

bool IsInstant(const arrow::DataType& type) {
  return type.id() == Type::TIMESTAMP && !static_cast<const arrow::TimestampType&>(type).timezone().empty();
}

bool IsDateOrTimestamp(const arrow::DataType& type) {
  return type.id() == Type::DATE32 || type.id() == Type::TIMESTAMP;
}

bool IsInterval(const arrow::DataType& type) {
  return type.id() == Type::INTERVAL_MONTHS || type.id() == Type::DURATION;
}

DecimalDigits DigitsOf(const arrow::DataType& type) {
  switch (type.id()) {
    case Type::INT8:
      return {3, 0};
    case Type::INT16:
      return {5, 0};
    case Type::INT32:
      return {10, 0};
    case Type::INT64:
      return {20, 0};
    default: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      return {decimal.precision(), decimal.scale()};
    }
  }
}

TypePtr BoundedDecimalType(int precision, int scale) {
  return DecimalType(std::min(precision, kMaxDecimalDigits), std::min(scale, kMaxDecimalDigits));
}

}  // namespace croupier
