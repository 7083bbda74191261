#include "table/text/number_text.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace croupier {
namespace {

constexpr int kAlwaysExactDigits = 15;
constexpr size_t kMostExponentDigits = 4;

bool IsDigit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

std::string_view TakeDigits(const char*& at, const char* end) {
  const char* const begin = at;
  while (at != end && IsDigit(*at)) ++at;
  return {begin, at};
}

int ExponentOf(const NumberText& number) {
  int exponent = 0;
  const std::string_view text = number.exponent.substr(number.exponent.starts_with('+') ? 1 : 0);
  if (!text.empty()) std::from_chars(text.data(), text.data() + text.size(), exponent);
  return exponent;
}

// Without zeros at either end.
std::string SignificantDigits(const NumberText& number) {
  std::string digits = std::string(number.whole).append(number.fraction);
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

}  // namespace

bool SplitNumber(std::string_view text, NumberText& number) {
  const char* at = text.data();
  const char* const end = at + text.size();
  number = {};
  if (at != end && (*at == '-' || *at == '+')) number.sign = *at++;
  number.whole = TakeDigits(at, end);
  if (at != end && (*at == '.' || *at == ',')) {
    number.mark = *at++;
    number.fraction = TakeDigits(at, end);
  }
  if (number.whole.empty() && number.fraction.empty()) return false;
  if (at == end) return true;
  if (*at != 'e' && *at != 'E') return false;
  number.exponent = {++at, end};
  if (at != end && (*at == '-' || *at == '+')) ++at;
  const size_t digits = TakeDigits(at, end).size();
  return digits > 0 && digits <= kMostExponentDigits && at == end;
}

std::optional<double> SpecialFloat(std::string_view text) {
  if (text == "NaN" || text == "nan") return std::numeric_limits<double>::quiet_NaN();
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text != "Infinity" && text != "inf" && text != "Inf") return std::nullopt;
  return (negative ? -1 : 1) * std::numeric_limits<double>::infinity();
}

template <typename Float>
std::optional<Float> ToFloating(const NumberText& number) {
  Float value = 0;
  if (std::is_same_v<Float, double> && number.exponent.empty() &&
      number.whole.size() + number.fraction.size() <= kAlwaysExactDigits) {
    // Both operands are exact, so the quotient is rounded correctly.
    int64_t digits = 0;
    int64_t divisor = 1;
    for (const char c : number.whole) digits = digits * 10 + (c - '0');
    for (const char c : number.fraction) {
      digits = digits * 10 + (c - '0');
      divisor *= 10;
    }
    value = static_cast<Float>(digits) / static_cast<Float>(divisor);
  } else {
    const std::string_view last = !number.exponent.empty() ? number.exponent
                                  : number.mark != 0       ? number.fraction
                                                           : number.whole;
    std::string_view text(number.whole.begin(), last.end());
    std::string pointed;
    if (number.mark == ',') text = pointed.assign(text).replace(number.whole.size(), 1, ".");
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return std::nullopt;
  }
  return number.sign == '-' ? -value : value;
}
template std::optional<float> ToFloating(const NumberText&);
template std::optional<double> ToFloating(const NumberText&);

bool SurvivesAsDouble(const NumberText& number) {
  if (number.exponent.empty() && number.whole.size() + number.fraction.size() <= kAlwaysExactDigits)
    return true;
  const std::optional<double> value = ToFloating<double>(number);
  const std::string digits = SignificantDigits(number);
  constexpr size_t kMostPrintedDigits = 20;
  if (!value || digits.size() > kMostPrintedDigits) return false;
  char buffer[kMaxValueText];
  const auto prints_same = [&](std::to_chars_result result) {
    NumberText printed;
    return SplitNumber({buffer, result.ptr}, printed) && SignificantDigits(printed) == digits;
  };
  if (prints_same(std::to_chars(buffer, std::end(buffer), *value, std::chars_format::scientific)))
    return true;
  // Without an exponent a decimal can hold it. With one, it is a double printed with digits to spare.
  return !number.exponent.empty() &&
         prints_same(std::to_chars(buffer, std::end(buffer), *value, std::chars_format::scientific,
                                   std::ssize(digits) - 1));
}

std::optional<Int128> ToUnscaled(const NumberText& number, int precision, int scale) {
  // How many of the digits, counted from the left, lie above the last decimal place.
  int64_t wanted = std::ssize(number.whole) + ExponentOf(number) + scale;
  Int128 value = 0;
  int digits = 0;
  const auto append = [&](int digit) {
    if (digits > 0 || digit > 0) ++digits;
    if (digits > precision) return false;
    value = value * 10 + digit;
    return true;
  };
  for (const std::string_view part : {number.whole, number.fraction}) {
    for (const char c : part) {
      if (wanted-- > 0 ? !append(c - '0') : c != '0') return std::nullopt;
    }
  }
  for (; wanted > 0 && value != 0; --wanted) {
    if (!append(0)) return std::nullopt;
  }
  return number.sign == '-' ? -value : value;
}

std::string WithoutGroupMarks(std::string_view text, char decimal_mark) {
  const char* at = text.data();
  const char* const end = at + text.size();
  if (at != end && (*at == '-' || *at == '+')) ++at;
  const std::string_view first = TakeDigits(at, end);
  if (first.empty() || first.size() > 3 || first[0] == '0') return std::string(text);
  std::string plain(text.begin(), at);
  const std::string_view marks[] = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f"};
  while (true) {
    const auto* const mark =
        std::ranges::find_if(marks, [&](auto each) { return std::string_view(at, end).starts_with(each); });
    if (mark == std::end(marks)) return plain.append(at, end);
    at += mark->size();
    const std::string_view group = TakeDigits(at, end);
    if (group.size() != 3) return std::string(text);
    plain += group;
  }
}

}  // namespace croupier
