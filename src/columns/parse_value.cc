#include "columns/parse_value.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "columns/calendar.h"

namespace croupier {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> lower_case_words) {
  return std::ranges::any_of(lower_case_words, [&](std::string_view word) {
    return std::ranges::equal(
        text, word, [](char c, char lower) { return (c >= 'A' && c <= 'Z' ? c + 32 : c) == lower; });
  });
}

bool Take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

// Returns whether the sign is a minus.
bool TakeSign(std::string_view& text) { return !Take(text, '+') && Take(text, '-'); }

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

bool TakeNumber(std::string_view& text, size_t min_digits, size_t max_digits, int& number) {
  const std::string_view digits = TakeDigits(text);
  if (digits.size() < min_digits || digits.size() > max_digits) return false;
  number = 0;
  for (const char digit : digits) number = number * 10 + (digit - '0');
  return true;
}

// A year, a year and month, or a whole date; only that may be followed by more.
std::optional<int64_t> TakeDate(std::string_view& text, size_t max_year_digits) {
  const bool negative = TakeSign(text);
  int year = 0;
  CivilDate date;
  if (!TakeNumber(text, 4, max_year_digits, year)) return std::nullopt;
  for (int* part : {&date.month, &date.day}) {
    if (!text.empty() && !(Take(text, '-') && TakeNumber(text, 1, 2, *part))) return std::nullopt;
  }
  date.year = negative ? -year : year;
  if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > DaysInMonth(date.year, date.month)) {
    return std::nullopt;
  }
  if (!text.empty() && text[0] != ' ' && text[0] != 'T') return std::nullopt;
  return DaysFromCivil(date);
}

}  // namespace

std::string_view TrimBlanks(std::string_view text) {
  const auto is_blank = [](unsigned char c) { return c <= ' ' || c == 0x7f; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<bool> ParseBoolean(std::string_view text) {
  text = TrimBlanks(text);
  if (IsOneOf(text, {"true", "t", "yes", "y", "1"})) return true;
  if (IsOneOf(text, {"false", "f", "no", "n", "0"})) return false;
  return std::nullopt;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  text = TrimBlanks(text);
  if (Take(text, '+') && text.starts_with('-')) return std::nullopt;
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

template <typename T>
std::optional<T> ParseFloating(std::string_view text) {
  using Limits = std::numeric_limits<T>;
  const std::string_view whole = text = TrimBlanks(text);
  const T sign = TakeSign(text) ? -1 : 1;
  if (text.empty()) return std::nullopt;
  if (!IsDigit(text[0]) && text[0] != '.') {
    if (IsOneOf(text, {"inf", "infinity"})) return sign * Limits::infinity();
    return text == "NaN" || IsOneOf(whole, {"nan"}) ? std::optional(Limits::quiet_NaN()) : std::nullopt;
  }
  if (IsOneOf(text.substr(text.size() - 1), {"d", "f"})) text.remove_suffix(1);
  const bool hex = IsOneOf(text.substr(0, 2), {"0x"}) && text.find_first_of("pP") != std::string_view::npos;
  T value = 0;
  const auto [end, error] = std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value,
                                            hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    const auto number = DecimalText::Split(text);
    const bool huge = number ? number->whole_digits() > 0 : text.find('-') == std::string_view::npos;
    value = huge ? Limits::infinity() : 0;
  }
  return sign * value;
}
template std::optional<float> ParseFloating(std::string_view text);
template std::optional<double> ParseFloating(std::string_view text);

std::optional<DecimalText> DecimalText::Split(std::string_view text) {
  text = TrimBlanks(text);
  DecimalText number;
  number.negative_ = TakeSign(text);
  number.whole_ = TakeDigits(text);
  if (Take(text, '.')) number.fraction_ = TakeDigits(text);
  if (number.whole_.empty() && number.fraction_.empty()) return std::nullopt;
  while (Take(number.whole_, '0')) {
  }
  if (Take(text, 'e') || Take(text, 'E')) {
    const bool negative = TakeSign(text);
    int exponent = 0;
    if (!TakeNumber(text, 1, 9, exponent)) return std::nullopt;
    number.exponent_ = negative ? -exponent : exponent;
  }
  return text.empty() ? std::optional(number) : std::nullopt;
}

int64_t DecimalText::whole_digits() const {
  if (!whole_.empty()) return std::ssize(whole_) + exponent_;
  const size_t zeros = fraction_.find_first_not_of('0');
  return zeros == std::string_view::npos ? 0 : exponent_ - static_cast<int64_t>(zeros);
}

std::optional<Int128> DecimalText::Round(DecimalDigits digits) const {
  if (whole_digits() > digits.precision - digits.scale) return std::nullopt;
  const int64_t written = std::ssize(whole_) + std::ssize(fraction_);
  const auto digit = [&](int64_t i) {
    if (i < 0 || i >= written) return 0;
    return (i < std::ssize(whole_) ? whole_[i] : fraction_[i - whole_.size()]) - '0';
  };
  const int64_t kept = std::ssize(whole_) + exponent_ + digits.scale;
  Int128 value = 0;
  for (int64_t i = std::max<int64_t>(0, kept - digits.precision); i < kept; ++i)
    value = value * 10 + digit(i);
  if (digit(kept) >= 5 && ++value == PowerOfTen(digits.precision)) return std::nullopt;
  return negative_ ? -value : value;
}

std::optional<int32_t> ParseDate(std::string_view text) {
  text = TrimBlanks(text);
  const std::optional<int64_t> days = TakeDate(text, 7);
  if (!days || *days != static_cast<int32_t>(*days)) return std::nullopt;
  return static_cast<int32_t>(*days);
}

std::optional<TimestampText> ParseTimestamp(std::string_view text) {
  text = TrimBlanks(text);
  const std::optional<int64_t> days = TakeDate(text, 6);
  if (!days) return std::nullopt;
  TimestampText result{*days * kSecondsPerDay, 0, {}};
  for (int unit = 3600; unit > 0 && !text.empty(); unit /= 60) {
    if (unit < 3600 && text[0] != ':') return std::nullopt;
    text.remove_prefix(1);
    int value = 0;
    if (!TakeNumber(text, 1, 2, value) || value >= (unit == 3600 ? 24 : 60)) return std::nullopt;
    result.local_seconds += value * unit;
  }
  result.micros = TakeFraction(text);
  result.zone = TrimBlanks(text);
  return result;
}

int64_t TakeFraction(std::string_view& text) {
  if (!Take(text, '.')) return 0;
  const std::string_view digits = TakeDigits(text);
  int64_t micros = 0;
  for (size_t i = 0; i < 6; ++i) micros = micros * 10 + (i < digits.size() ? digits[i] - '0' : 0);
  return micros;
}

}  // namespace croupier
