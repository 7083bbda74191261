// Single values from text, as Spark's casts read them. Blanks around a value are ignored, and an empty
// result means that the text is malformed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "columns/spark_types.h"
#include "columns/value_text.h"

namespace croupier {

// Without spaces and ASCII control characters at its ends.
std::string_view TrimBlanks(std::string_view text);

std::optional<bool> ParseBoolean(std::string_view text);
std::optional<int64_t> ParseInteger(std::string_view text);
template <typename T>
std::optional<T> ParseFloating(std::string_view text);

// "-12.50", "1e-3". It borrows the text.
class DecimalText {
 public:
  static std::optional<DecimalText> Split(std::string_view text);

  // How many digits lie after and before the point once the exponent is applied. Either may be negative.
  int64_t scale() const { return std::ssize(fraction_) - exponent_; }
  int64_t whole_digits() const;

  // The unscaled value, rounded half up. Empty if it does not fit.
  std::optional<Int128> Round(DecimalDigits digits) const;

 private:
  bool negative_ = false;
  std::string_view whole_;  // without leading zeros
  std::string_view fraction_;
  int64_t exponent_ = 0;
};

// Days since 1970.
std::optional<int32_t> ParseDate(std::string_view text);

struct TimestampText {
  int64_t local_seconds = 0;
  int64_t micros = 0;
  std::string_view zone;  // what follows the time, if anything does
};
std::optional<TimestampText> ParseTimestamp(std::string_view text);

// Removes a point and its digits from the front of `text`, if they are there, and returns them as millionths.
int64_t TakeFraction(std::string_view& text);

}  // namespace croupier
