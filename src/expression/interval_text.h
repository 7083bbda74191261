// Reads intervals.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/status.h"
#include "columns/spark_types.h"

namespace croupier {

struct IntervalValue {
  IntervalFields fields;
  int64_t value = 0;  // months or microseconds
};

// In the forms that IntervalLiteral lists.
Result<IntervalValue> ParseInterval(std::string_view text);

// Only the numbers: "1-2" for YEAR TO MONTH, "1 02:03" for DAY TO MINUTE.
std::optional<int64_t> ParseIntervalNumbers(std::string_view text, IntervalFields fields);

// In months or microseconds.
int64_t LengthOf(IntervalField field);

}  // namespace croupier
