#include "table/text/evidence.h"

#include <algorithm>
#include <cstring>

#include "columns/engine_types.h"
#include "columns/spark_types.h"
#include "table/text/date_text.h"
#include "table/text/number_text.h"

namespace croupier {
namespace {

// After this many values that are text, nothing more can be learned of a column.
constexpr int64_t kEnoughText = 16;

}  // namespace

void Evidence::Observe(const CellColumn& cells, bool decimal_commas) {
  for (int64_t row = 0; row < cells.length; ++row) {
    const Cell& cell = cells[row];
    if (decimal_commas && std::memchr(cell.data, ',', cell.size) != nullptr) seen_ |= kComma;
    if (other_values_ >= kEnoughText) {
      if (decimal_commas && !saw(kComma)) continue;
      return;
    }
    if (!cell.quoted) seen_ |= kUnquoted;
    if (cell.size == 0) {
      if (cell.quoted) seen_ |= kEmptyText;
    } else if (!ObserveDigits(cell.text())) {
      ObserveValue(cell.quoted ? cell.text() : TrimSpaces(cell.text()), decimal_commas);
    }
  }
}

void Evidence::ObserveJson(const Cell& cell) {
  if (cell.is_null() || other_values_ >= kEnoughText) return;
  if (!cell.quoted) {
    if (!ObserveDigits(cell.text())) ObserveValue(cell.text(), false);
  } else if (SpecialFloat(cell.text())) {
    seen_ |= kQuotedSpecialFloat;
  } else {
    if (!saw(kText)) example_ = ShowValue(cell.text());
    seen_ |= kText;
    ++other_values_;
  }
}

inline bool Evidence::ObserveDigits(std::string_view text) {
  uint64_t value = 0;
  if (text.size() > 15 || !ReadDigits(text, value) || (text[0] == '0' && text.size() > 1)) return false;
  seen_ |= value <= INT32_MAX ? kInt : kLong;
  whole_digits_ = std::max<int32_t>(whole_digits_, text.size());
  ++typed_values_;
  return true;
}

void Evidence::ObserveValue(std::string_view text, bool decimal_commas) {
  if (saw(kTimes) ? ObserveDate(text) || ObserveNumber(text, decimal_commas)
                  : ObserveNumber(text, decimal_commas) || ObserveDate(text)) {
    ++typed_values_;
  } else if (const bool is_boolean = BooleanOf(text).has_value(); is_boolean || SpecialFloat(text)) {
    seen_ |= is_boolean ? kBoolean : kSpecialFloat;
    ++typed_values_;
  } else {
    if (!saw(kText)) example_ = ShowValue(text);
    seen_ |= kText;
    ++other_values_;
  }
}

bool Evidence::ObserveNumber(std::string_view text, bool decimal_commas) {
  NumberText number;
  if (!SplitNumber(text, number) || number.sign == '+' ||
      (number.whole.size() > 1 && number.whole[0] == '0') || (number.mark != 0 && number.fraction.empty()) ||
      (number.mark == ',' && !decimal_commas)) {
    return false;
  }
  if (!SurvivesAsDouble(number)) seen_ |= kNotDouble;
  whole_digits_ = std::max<int32_t>(whole_digits_, number.whole == "0" ? 0 : number.whole.size());
  scale_ = std::max<int32_t>(scale_, number.fraction.size());
  if (number.mark != 0) {
    const bool may_group = decimal_commas && number.fraction.size() == 3 && number.whole.size() - 1 < 3 &&
                           number.whole != "0" && number.exponent.empty();
    seen_ |= kFraction | (number.mark == '.' ? kPoint : kComma) | (may_group ? 0U : kSureMark);
  }
  if (!number.exponent.empty()) {
    seen_ |= number.mark != 0 || number.exponent[0] < '0' ? kExponent : kBareExponent;
  } else if (text == "-0") {
    seen_ |= kFraction;
  } else if (number.mark == 0) {
    const Int128 value = ToUnscaled(number, kMaxDecimalDigits, 0).value_or(Int128{1} << 64);
    seen_ |= value == static_cast<int32_t>(value)   ? kInt
             : value == static_cast<int64_t>(value) ? kLong
                                                    : kHugeInteger;
  }
  return true;
}

bool Evidence::ObserveDate(std::string_view text) {
  DateText date;
  if (!SplitDate(text, date)) return false;
  seen_ |= date.offset_seconds ? kInstant : date.micros_of_day ? kLocalTime : kDate;
  if (date.day_first == date.month_first) return true;
  if (example_.empty()) example_ = ShowValue(text);
  seen_ |= !date.day_first ? kNotDayFirst : !date.month_first ? kNotMonthFirst : kTwoReadings;
  return true;
}

void Evidence::Merge(const Evidence& later) {
  if (example_.empty() || (later.saw(kText) && !saw(kText))) example_ = later.example_;
  seen_ |= later.seen_;
  whole_digits_ = std::max(whole_digits_, later.whole_digits_);
  scale_ = std::max(scale_, later.scale_);
  typed_values_ += later.typed_values_;
  other_values_ += later.other_values_;
}

TypePtr Evidence::InferNumberType(bool narrow) const {
  if ((saw(kPoint) && saw(kComma)) || (saw(kPoint | kComma) && !saw(kSureMark)) ||
      (saw(kBareExponent) && !saw(kFraction | kExponent))) {
    return arrow::utf8();
  }
  const bool needs_double = saw(kExponent | kBareExponent | kSpecialFloat | kQuotedSpecialFloat);
  if (!needs_double && !saw(kFraction | kHugeInteger))
    return narrow && !saw(kLong) ? arrow::int32() : arrow::int64();
  if ((needs_double || saw(kFraction)) && !saw(kNotDouble)) return arrow::float64();
  if (needs_double || whole_digits_ + scale_ > kMaxDecimalDigits) return arrow::utf8();
  return DecimalType(whole_digits_ + scale_, scale_);
}

TypePtr Evidence::InferType(bool narrow) const {
  // Where every value is in quotes, "" is the only way to leave one out. Elsewhere it differs from null.
  if (saw(kText) || (saw(kEmptyText) && saw(kUnquoted))) return arrow::utf8();
  if (saw(kNumbers)) return saw(kBoolean | kTimes) ? arrow::utf8() : InferNumberType(narrow);
  if (saw(kQuotedSpecialFloat)) return arrow::utf8();
  if (saw(kBoolean)) return saw(kTimes) ? arrow::utf8() : arrow::boolean();
  if (!saw(kTimes) || (saw(kNotDayFirst) && saw(kNotMonthFirst))) return arrow::utf8();
  if (saw(kInstant)) return saw(kDate | kLocalTime) ? arrow::utf8() : TimestampType();
  return saw(kLocalTime) ? TimestampNtzType() : arrow::date32();
}

Result<Spelling> Evidence::SpellingFor(const arrow::DataType& type, DateOrder order) const {
  if (IsDateOrTimestamp(type) && order == DateOrder::kUnknown && saw(kTwoReadings) &&
      saw(kNotDayFirst) == saw(kNotMonthFirst)) {
    return Status::Invalid(
        "its dates", saw(kText) ? "" : ", such as " + example_ + ",",
        " may have the day or the month first; pass --date-order dmy or --date-order mdy, or keep "
        "them as text with --schema");
  }
  if (order == DateOrder::kUnknown && saw(kNotDayFirst) != saw(kNotMonthFirst)) {
    order = saw(kNotDayFirst) ? DateOrder::kMonthFirst : DateOrder::kDayFirst;
  }
  return Spelling{.decimal_comma = saw(kComma), .date_order = order};
}

std::string Evidence::WhyText() const {
  if (typed_values_ == 0 || typed_values_ < other_values_ || InferType(false)->id() != arrow::Type::STRING)
    return "";
  if (saw(kText)) return "it holds " + example_;
  if (saw(kEmptyText) && saw(kUnquoted)) return "it holds empty strings";
  if (saw(kPoint | kComma) && !saw(kSureMark)) return "its marks may set off decimals or thousands";
  return "no one type holds all its values";
}

}  // namespace croupier
