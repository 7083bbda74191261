// The proleptic Gregorian calendar over the whole range of Spark's dates, which is wider than <chrono>'s.
#pragma once

#include <cstdint>

namespace croupier {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;

// REQUIRES: divisor > 0
constexpr int64_t FloorDiv(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr int64_t FloorMod(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

struct CivilDate {
  int64_t year = 1970;
  int month = 1;
  int day = 1;
};

constexpr bool IsLeapYear(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

constexpr int DaysInMonth(int64_t year, int month) {
  if (month == 2) return IsLeapYear(year) ? 29 : 28;
  return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

// Both conversions count in 400-year cycles whose years begin in March, which puts every leap day last.
inline constexpr int64_t kDaysPerCycle = 146'097;
inline constexpr int64_t kDaysFromCycleStartToEpoch = 719'468;

constexpr int64_t DaysFromCivil(const CivilDate& date) {
  const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
  const int64_t year_in_cycle = FloorMod(year, 400);
  const int day_in_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
  return FloorDiv(year, 400) * kDaysPerCycle + year_in_cycle * 365 + year_in_cycle / 4 - year_in_cycle / 100 +
         day_in_year - kDaysFromCycleStartToEpoch;
}

constexpr CivilDate CivilFromDays(int64_t days) {
  constexpr int64_t kCyclesToPositive = 10'000'000'000;
  // In quarter days, centuries and years have one length each.
  const uint64_t quarters = 4 * (days + kDaysFromCycleStartToEpoch + kCyclesToPositive * kDaysPerCycle) + 3;
  const auto century = static_cast<int64_t>(quarters / kDaysPerCycle) - 4 * kCyclesToPositive;
  const auto quarters_in_century = static_cast<uint32_t>(quarters % kDaysPerCycle) | 3;
  const uint32_t day_in_year = quarters_in_century % 1461 / 4;
  const uint32_t month_from_march = (5 * day_in_year + 2) / 153;
  const uint32_t next_year = (month_from_march + 6) / 16;  // 1 from January on, without a branch
  return {century * 100 + quarters_in_century / 1461 + next_year,
          static_cast<int>(month_from_march + 3 - 12 * next_year),
          static_cast<int>(day_in_year - (153 * month_from_march + 2) / 5 + 1)};
}

// Monday is 0.
constexpr int Weekday(int64_t days) { return static_cast<int>(FloorMod(days + 3, 7)); }

}  // namespace croupier
