// Dates and timestamps as programs and people spell them: 2024-01-31, 2024/01/31, 31.01.2024, 31/01/2024,
// 1/31/2024, 31 Jan 2024 or January 31, 2024, each perhaps with a time of day and an offset. Years have four
// digits, since two would leave the century to a guess.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace croupier {

struct DateText {
  // The day since 1970 under each reading. They differ only for a date such as 01/02/2024; at least one is
  // set.
  std::optional<int32_t> day_first;
  std::optional<int32_t> month_first;
  std::optional<int64_t> micros_of_day;
  std::optional<int32_t> offset_seconds;
};

// Fails also for a fraction finer than microseconds.
bool SplitDate(std::string_view text, DateText& date);

}  // namespace croupier
