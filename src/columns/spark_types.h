// Spark's types as engine types. The rest are Arrow's own: int8() ... int64(), float32(), float64(),
// boolean(), utf8(), binary(), date32(), null(), list(), struct_(), map(), and DecimalType().
#pragma once

#include "columns/batch.h"

namespace croupier {

inline constexpr int kMaxDecimalDigits = 38;

const TypePtr& TimestampType();     // microseconds, an instant
const TypePtr& TimestampNtzType();  // microseconds, a wall clock

enum class IntervalField { kYear, kMonth, kDay, kHour, kMinute, kSecond };
struct IntervalFields {
  IntervalField first;
  IntervalField last;

  bool operator==(const IntervalFields&) const = default;
};

// Arrow's month interval or microsecond duration. Arrow takes no notice of the fields, which decide how a
// value is spelled and whether a date plus the interval is still a date.
TypePtr IntervalType(IntervalFields fields);
// REQUIRES: IsInterval(type)
IntervalFields FieldsOf(const arrow::DataType& type);

// The type that Spark reads `type` as, at every depth: a wider one for unsigned integers and half floats,
// microseconds for other time units, BINARY for fixed-size binary. It is `type` itself if Spark has that.
TypePtr SparkTypeOf(const TypePtr& type);

// Equal but for what Spark ignores: the nullability of nested fields and the names of list and map parts.
bool SameType(const arrow::DataType& a, const arrow::DataType& b);

bool IsIntegral(const arrow::DataType& type);  // TINYINT to BIGINT
bool IsFloating(const arrow::DataType& type);  // FLOAT or DOUBLE
bool IsDecimal(const arrow::DataType& type);   // of at most 38 digits
bool IsNumeric(const arrow::DataType& type);   // any of the three
bool IsInstant(const arrow::DataType& type);   // a timestamp with a time zone
bool IsDateOrTimestamp(const arrow::DataType& type);
bool IsInterval(const arrow::DataType& type);

struct DecimalDigits {
  int precision = 0;
  int scale = 0;
};
// For an integral type, those of the decimal that Spark turns it into. REQUIRES: integral or decimal.
DecimalDigits DigitsOf(const arrow::DataType& type);
// At most 38 of each, as Spark bounds the results of sum and avg.
TypePtr BoundedDecimalType(int precision, int scale);

}  // namespace croupier
