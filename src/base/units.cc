#include "base/units.h"

#include <arrow/util/string.h>
#include <fmt/format.h>

#include <array>
#include <charconv>

namespace croupier {

Result<int64_t> ParseSize(std::string_view text) {
  const std::string lower = arrow::internal::AsciiToLower(arrow::internal::TrimString(std::string(text)));
  int64_t number = 0;
  const auto [rest, error] = std::from_chars(lower.data(), lower.data() + lower.size(), number);
  const std::string_view unit(rest, lower.data() + lower.size());
  const std::array<std::string, 6> prefixes = {"", "k", "m", "g", "t", "p"};
  for (size_t power = 0; error == std::errc() && number >= 0 && power < prefixes.size(); ++power) {
    const std::string& prefix = prefixes[power];
    const bool matches = unit == prefix || unit == prefix + "b" || (power > 0 && unit == prefix + "ib");
    if (matches && number <= (INT64_MAX >> (10 * power + 2))) return number << (10 * power);
  }
  return UsageError(
      fmt::format("'{}' is not a size; write a whole number and a unit, such as 512m or 2g", text));
}

Result<int64_t> ParseInteger(std::string_view text, int64_t least, int64_t most) {
  int64_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && rest == text.data() + text.size() && number >= least && number <= most) {
    return number;
  }
  const std::string upper = most == INT64_MAX ? "up" : "to " + FormatCount(most);
  return UsageError(fmt::format("'{}' is not a whole number from {} {}", text, least, upper));
}

std::string FormatSize(int64_t bytes) {
  if (bytes < kKiB) return fmt::format("{} B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB"};
  double value = static_cast<double>(bytes) / kKiB;
  size_t unit = 0;
  for (; value >= kKiB && unit + 1 < kUnits.size(); ++unit) value /= kKiB;
  return fmt::format("{:.1f} {}", value, kUnits[unit]);
}

std::string FormatCount(int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string FormatCount(int64_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", FormatCount(count), plural);
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

}  // namespace croupier
