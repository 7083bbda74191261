#include "expression/functions/date_pattern.h"

#include <arrow/util/string.h>

#include <algorithm>
#include <array>

#include "columns/calendar.h"
#include "columns/parse_value.h"

namespace croupier {
namespace {

using Text = std::string_view;

constexpr Text kMonths[] = {"January", "February", "March",     "April",   "May",      "June",
                            "July",    "August",   "September", "October", "November", "December"};
constexpr Text kWeekdays[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr Text kHalves[] = {"AM", "PM"};

// How often each letter may be repeated.
int MaxCount(char letter, bool for_parsing) {
  constexpr std::pair<Text, int> kLimits[] = {{"S", 9},    {"y", 6},       {"ML", 4},
                                              {"DXxZ", 3}, {"dHhKkms", 2}, {"a", 1}};
  if (letter == 'E' || letter == 'Q' || letter == 'q') return for_parsing ? 0 : letter == 'E' ? 4 : 3;
  for (const auto& [letters, limit] : kLimits) {
    if (letters.find(letter) != Text::npos) return limit;
  }
  return 0;
}

bool IsNumber(char letter, int count) {
  return Text("yDdHhKkmsS").find(letter) != Text::npos || (letter == 'M' && count <= 2);
}

Text Name(Text full, int count) { return count == 4 ? full : full.substr(0, 3); }

char* WriteOffset(char letter, int count, int64_t offset, char* out) {
  const int64_t minutes = std::abs(offset) / 60;
  if (letter == 'X' && minutes == 0) return std::fill_n(out, 1, 'Z');
  *out++ = offset < 0 && minutes > 0 ? '-' : '+';
  out = WritePadded(minutes / 60, 2, out);
  if (letter != 'Z' && count == 1 && minutes % 60 == 0) return out;
  if (letter != 'Z' && count == 3) *out++ = ':';
  return WritePadded(minutes % 60, 2, out);
}

char* WriteYear(int64_t year, int count, char* out) {
  if (count == 2) return WritePadded(std::abs(year) % 100, 2, out);
  if (year < 0) *out++ = '-';
  if (count >= 4 && year >= PowerOfTen(count)) *out++ = '+';
  return WritePadded(std::abs(year), count, out);
}

std::optional<int64_t> ReadDigits(Text& text, size_t min_digits, size_t max_digits, size_t reserved = 0) {
  const size_t run = std::min(text.find_first_not_of("0123456789"), text.size());
  const size_t digits = std::clamp(run - std::min(run, reserved), min_digits, max_digits);
  if (digits > run) return std::nullopt;
  const Text number = text.substr(0, digits);
  text.remove_prefix(digits);
  return ParseInteger(number);
}

bool Skip(Text& text, Text word) {
  if (!arrow::internal::AsciiEqualsCaseInsensitive(text.substr(0, word.size()), word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::optional<int64_t> ReadName(Text& text, std::span<const Text> names, int count) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (Skip(text, Name(names[i], count))) return i;
  }
  return std::nullopt;
}

std::optional<int64_t> ReadOffset(Text& text, char letter, int count) {
  if (letter == 'X' && Skip(text, "Z")) return 0;
  const bool negative = Skip(text, "-");
  if (!negative && !Skip(text, "+")) return std::nullopt;
  const std::optional<int64_t> hours = ReadDigits(text, 2, 2);
  if (letter != 'Z' && count == 3 && !Skip(text, ":")) return std::nullopt;
  std::optional<int64_t> minutes = ReadDigits(text, 2, 2);
  if (!minutes && letter != 'Z' && count == 1) minutes = 0;
  if (!hours || !minutes || *minutes > 59 || *hours * 60 + *minutes > 18 * 60) return std::nullopt;
  return (*hours * 60 + *minutes) * (negative ? -60 : 60);
}

std::optional<int64_t> ReadYear(Text& text, int count, size_t reserved) {
  if (count == 2) {
    const std::optional<int64_t> year = ReadDigits(text, 2, 2);
    return year ? std::optional(2000 + *year) : std::nullopt;
  }
  // Past the width of the pattern, and only there, a year has a plus sign.
  const bool negative = Skip(text, "-");
  const bool positive = !negative && count >= 4 && Skip(text, "+");
  const std::optional<int64_t> year = ReadDigits(text, count + (positive ? 1 : 0),
                                                 count >= 4 && !negative && !positive ? count : 9, reserved);
  return year && negative ? std::optional(-*year) : year;
}

}  // namespace

// What the text gave for each letter.
struct DatePattern::Fields {
  std::optional<int64_t>& operator[](char letter) { return values[letter - 'A']; }

  std::array<std::optional<int64_t>, 'z' - 'A' + 1> values;
};

Result<DatePattern> DatePattern::Compile(std::string_view pattern, bool for_parsing) {
  DatePattern compiled;
  bool quoted = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    const bool special =
        std::isalpha(static_cast<unsigned char>(c)) != 0 || Text("[]{}#").find(c) != Text::npos;
    if (c == '\'' && !pattern.substr(i + 1).starts_with('\'')) {
      quoted = !quoted;
    } else if (quoted || !special) {
      compiled.tokens_.push_back({.literal = c});
      if (c == '\'') ++i;
    } else {
      const Text run = pattern.substr(i, pattern.find_first_not_of(c, i) - i);
      if (std::ssize(run) > MaxCount(c, for_parsing)) {
        return Status::Invalid("'", run, "' in the datetime pattern '", pattern, "' is not supported",
                               for_parsing ? " for parsing" : "");
      }
      compiled.tokens_.push_back({c == 'L' ? 'M' : c == 'q' ? 'Q' : c, static_cast<int>(run.size())});
      i += run.size() - 1;
    }
  }
  if (quoted) return Status::Invalid("the datetime pattern '", pattern, "' has an unclosed quote");
  return compiled;
}

void DatePattern::Format(int64_t local_micros, int64_t offset_seconds, BytesBuilder& out) const {
  const int64_t days = FloorDiv(local_micros, kMicrosPerDay);
  const int64_t micros = FloorMod(local_micros, kMicrosPerDay);
  const int64_t hour = micros / kMicrosPerHour;
  const CivilDate date = CivilFromDays(days);
  char* end = out.Reserve(tokens_.size() * 12 + kMaxValueText);
  for (const auto& [letter, repeats, literal] : tokens_) {
    const int count = repeats;
    const auto number = [&](int64_t value) { end = WritePadded(value, count, end); };
    const auto word = [&](Text text) { end = std::ranges::copy(text, end).out; };
    // clang-format off
    switch (letter) {
      case 0: *end++ = literal; break;
      case 'y': end = WriteYear(date.year, count, end); break;
      case 'M': count <= 2 ? number(date.month) : word(Name(kMonths[date.month - 1], count)); break;
      case 'Q': end = WritePadded((date.month + 2) / 3, count % 3, std::fill_n(end, count / 3, 'Q')); break;
      case 'd': number(date.day); break;
      case 'D': number(days - DaysFromCivil({date.year, 1, 1}) + 1); break;
      case 'E': word(Name(kWeekdays[Weekday(days)], count)); break;
      case 'a': word(kHalves[hour / 12]); break;
      case 'H': number(hour); break;
      case 'k': number((hour + 23) % 24 + 1); break;
      case 'K': number(hour % 12); break;
      case 'h': number((hour + 11) % 12 + 1); break;
      case 'm': number(micros / kMicrosPerMinute % 60); break;
      case 's': number(micros / kMicrosPerSecond % 60); break;
      case 'S': number(micros % kMicrosPerSecond * 1000 / static_cast<int64_t>(PowerOfTen(9 - count))); break;
      default: end = WriteOffset(letter, count, offset_seconds, end);
    }
    // clang-format on
  }
  out.Commit(end);
}

bool DatePattern::ReadToken(const Token& token, size_t reserved, std::string_view& text, Fields& fields) {
  const auto [letter, count, literal] = token;
  if (letter == 0) return Skip(text, {&token.literal, 1});
  std::optional<int64_t> value;
  if (letter == 'y') {
    value = ReadYear(text, count, reserved);
  } else if (letter == 'S') {
    const size_t before = text.size();
    value = ReadDigits(text, 1, count);
    if (value)
      *value = *value * static_cast<int64_t>(PowerOfTen(9 - static_cast<int>(before - text.size()))) / 1000;
  } else if (IsNumber(letter, count)) {
    value = ReadDigits(text, count, count == 1 ? 18 : letter == 'D' ? 3 : count, reserved);
  } else if (letter == 'M') {
    value = ReadName(text, kMonths, count);
    if (value) ++*value;
  } else {
    value = letter == 'a' ? ReadName(text, kHalves, 0) : ReadOffset(text, letter, count);
  }
  std::optional<int64_t>& field = fields[letter == 'x' || letter == 'Z' ? 'X' : letter];
  if (!value || (field && field != value)) return false;
  field = value;
  return true;
}

std::optional<DatePattern::Parsed> DatePattern::Parse(std::string_view text) const {
  Fields fields;
  for (auto token = tokens_.begin(); token != tokens_.end(); ++token) {
    size_t reserved = 0;
    for (auto next = token + 1;
         next != tokens_.end() && IsNumber(next->letter, next->count) && next->count == 2; ++next)
      reserved += 2;
    if (!ReadToken(*token, reserved, text, fields)) return std::nullopt;
  }
  bool valid = text.empty();
  const auto within = [&](char letter, int64_t low, int64_t high) {
    const int64_t value = fields[letter].value_or(low);
    valid &= value >= low && value <= high;
    return valid ? value : low;
  };
  const auto agrees = [&](char letter, int64_t value) { valid &= fields[letter].value_or(value) == value; };

  const int64_t year = fields['y'].value_or(1970);
  const auto month = static_cast<int>(within('M', 1, 12));
  int64_t days = DaysFromCivil({year, month, static_cast<int>(within('d', 1, DaysInMonth(year, month)))});
  if (fields['D']) {
    days = DaysFromCivil({year, 1, 1}) + within('D', 1, IsLeapYear(year) ? 366 : 365) - 1;
    agrees('M', CivilFromDays(days).month);
    agrees('d', CivilFromDays(days).day);
  }
  int64_t hour = (fields['h'] ? within('h', 1, 12) % 12 : within('K', 0, 11)) + 12 * within('a', 0, 1);
  if (fields['H'] || fields['k']) {
    hour = fields['H'] ? within('H', 0, 23) : within('k', 1, 24) % 24;
    agrees('a', hour / 12);
  }
  const int64_t micros = hour * kMicrosPerHour + within('m', 0, 59) * kMicrosPerMinute +
                         within('s', 0, 59) * kMicrosPerSecond + fields['S'].value_or(0);
  return valid ? std::optional(Parsed{days, micros, fields['X']}) : std::nullopt;
}

}  // namespace croupier
