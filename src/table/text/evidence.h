// Infers a column's type from all of its values. A type is chosen only if it loses nothing: 007, +1 and a
// number too long for a double are not made into other numbers.
#pragma once

#include <cstdint>
#include <string>

#include "base/status.h"
#include "columns/batch.h"
#include "table/text/cell.h"

namespace croupier {

struct NumberText;

enum class DateOrder { kUnknown, kDayFirst, kMonthFirst };

// What is needed, beside a type, to read a column's cells.
struct Spelling {
  bool decimal_comma = false;
  DateOrder date_order = DateOrder::kUnknown;
};

// What the values seen so far have in common. The order of values does not change the outcome.
class Evidence {
 public:
  // `decimal_commas` admits 12,5 as a number.
  void Observe(const CellColumn& cells, bool decimal_commas);
  // A JSON value, whose quotes say that it is a string.
  void ObserveJson(const Cell& cell);
  void Merge(const Evidence& later);

  bool has_values() const { return (seen_ & ~kUnquoted) != 0; }

  // As Spark would infer it, where that is safe. `narrow` picks INT where it suffices, as for CSV.
  TypePtr InferType(bool narrow) const;
  // Fails if dates can be read in two ways and `order` does not say which.
  Result<Spelling> SpellingFor(const arrow::DataType& type, DateOrder order) const;
  // Why a column that looks like numbers or dates is inferred as text; empty if it does not look so.
  std::string WhyText() const;

 private:
  enum Seen : uint32_t {
    kText = 1 << 0,
    kEmptyText = 1 << 1,
    kUnquoted = 1 << 2,
    kBoolean = 1 << 3,
    kInt = 1 << 4,
    kLong = 1 << 5,
    kHugeInteger = 1 << 6,
    kFraction = 1 << 7,
    kExponent = 1 << 8,
    kBareExponent = 1 << 9,  // 12E3, which may be an id
    kSpecialFloat = 1 << 10,
    kQuotedSpecialFloat = 1 << 11,
    kNotDouble = 1 << 12,
    kPoint = 1 << 13,
    kComma = 1 << 14,
    kSureMark = 1 << 15,  // a decimal mark that cannot be a thousands mark
    kDate = 1 << 16,
    kLocalTime = 1 << 17,
    kInstant = 1 << 18,
    kNotDayFirst = 1 << 19,
    kNotMonthFirst = 1 << 20,
    kTwoReadings = 1 << 21,
  };
  static constexpr uint32_t kNumbers =
      kInt | kLong | kHugeInteger | kFraction | kExponent | kBareExponent | kSpecialFloat;
  static constexpr uint32_t kTimes = kDate | kLocalTime | kInstant;

  bool saw(uint32_t kinds) const { return (seen_ & kinds) != 0; }
  void ObserveValue(std::string_view text, bool decimal_commas);
  bool ObserveDigits(std::string_view text);
  bool ObserveNumber(std::string_view text, bool decimal_commas);
  bool ObserveDate(std::string_view text);
  TypePtr InferNumberType(bool narrow) const;

  uint32_t seen_ = 0;
  int32_t whole_digits_ = 0;
  int32_t scale_ = 0;
  int64_t typed_values_ = 0;
  int64_t other_values_ = 0;  // counted only while there are few
  std::string example_;       // the first value that is text, or else a date with two readings
};

}  // namespace croupier
