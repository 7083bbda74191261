#include "columns/value_text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "columns/calendar.h"

namespace croupier {
namespace {

char* Write(std::string_view text, char* out) { return std::ranges::copy(text, out).out; }

char* WriteTwoDigits(uint32_t value, char* out) {
  out[0] = static_cast<char>('0' + value / 10);
  out[1] = static_cast<char>('0' + value % 10);
  return out + 2;
}

char* WriteFraction(uint64_t fraction, uint64_t per_second, char* out) {
  if (fraction == 0) return out;
  // The leading 1 of the sum keeps the zeros after it, and then gives way to the point.
  char* end = std::to_chars(out, out + 20, per_second + fraction).ptr;
  *out = '.';
  while (end[-1] == '0') --end;
  return end;
}

uint64_t Magnitude(int64_t value) { return value < 0 ? 0 - static_cast<uint64_t>(value) : value; }

// The number d.ddd times ten to the `exponent`.
struct Digits {
  char text[24];
  int count = 0;
  int exponent = 0;
};

Digits FromScientific(const char* begin, const char* end) {
  Digits digits;
  const char* mark = begin;
  for (; *mark != 'e'; ++mark) {
    if (*mark != '.') digits.text[digits.count++] = *mark;
  }
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, digits.exponent);
  return digits;
}

// Java spells out a whole number below 2^63, but rounds off the digits that a quarter of its spacing covers.
Digits WholeNumberDigits(uint64_t value, int significant_bits) {
  const int spare_bits = static_cast<int>(std::bit_width(value)) - significant_bits - 2;
  uint64_t unit = 1;
  while (spare_bits > 0 && unit * 10 <= (uint64_t{1} << spare_bits)) unit *= 10;
  if (unit > 1) value = (value + unit / 2) / unit * unit;
  Digits digits;
  digits.count = static_cast<int>(std::to_chars(digits.text, std::end(digits.text), value).ptr - digits.text);
  digits.exponent = digits.count - 1;
  return digits;
}

// Java takes the fewest digits, but at least two, that lie strictly within half the smaller gap to a
// neighbour. Only beside a power of two, or for huge and tiny numbers, is that not the shortest spelling.
template <typename T>
Digits DigitsWithinSmallerGap(T value, int at_least) {
  const long double margin = (static_cast<long double>(value) - std::nextafter(value, T{0})) / 2;
  char text[40];
  for (int count = std::max(at_least, 2);; ++count) {
    char* end = std::to_chars(text, std::end(text), value, std::chars_format::scientific, count - 1).ptr;
    long double spelled = 0;
    std::from_chars(text, end, spelled);
    // Past about 2^87 Java's arithmetic also accepts the upper edge.
    const bool on_upper_edge = spelled - value == margin && value > T{0x1p87};
    if (std::abs(spelled - value) < margin || on_upper_edge ||
        count >= std::numeric_limits<T>::max_digits10) {
      return FromScientific(text, end);
    }
  }
}

template <typename T>
Digits JavaDigits(T value) {
  constexpr T kTwoTo63 = 0x1p63;
  if (value < kTwoTo63 && value == static_cast<T>(static_cast<int64_t>(value))) {
    return WholeNumberDigits(static_cast<int64_t>(value), std::numeric_limits<T>::digits);
  }
  char text[40];
  const Digits shortest =
      FromScientific(text, std::to_chars(text, std::end(text), value, std::chars_format::scientific).ptr);
  const bool power_of_two = (std::bit_cast<uint64_t>(static_cast<double>(value)) << 12) == 0;
  if (power_of_two || value >= kTwoTo63 || value < std::numeric_limits<T>::min()) {
    return DigitsWithinSmallerGap(value, shortest.count);
  }
  return shortest;
}

template <typename T>
char* WriteAsJava(T value, char* out) {
  if (std::isnan(value)) return Write("NaN", out);
  if (std::signbit(value)) *out++ = '-';
  if (std::isinf(value)) return Write("Infinity", out);
  Digits digits = JavaDigits(std::abs(value));
  while (digits.count > 1 && digits.text[digits.count - 1] == '0') --digits.count;
  const std::string_view text(digits.text, digits.count);

  const bool scientific = digits.exponent < -3 || digits.exponent >= 7;
  if (!scientific && digits.exponent < 0)
    return Write(text, Write({"0.00", size_t(1 - digits.exponent)}, out));
  const int whole = scientific ? 1 : digits.exponent + 1;
  for (int i = 0; i < whole; ++i) *out++ = i < digits.count ? text[i] : '0';
  *out++ = '.';
  out = Write(whole < digits.count ? text.substr(whole) : "0", out);
  if (!scientific) return out;
  *out++ = 'E';
  return std::to_chars(out, out + 8, digits.exponent).ptr;
}

char* FinishInterval(IntervalFields fields, char* out) {
  return Write(IntervalFieldsName(fields), Write("' ", out));
}

}  // namespace

char* WritePadded(uint64_t value, int width, char* out) {
  char* end = std::to_chars(out, out + 20, value).ptr;
  const ptrdiff_t missing = width - (end - out);
  if (missing <= 0) return end;
  std::memmove(out + missing, out, end - out);
  std::memset(out, '0', missing);
  return out + width;
}

char* WriteFloating(double value, char* out) { return WriteAsJava(value, out); }
char* WriteFloating(float value, char* out) { return WriteAsJava(value, out); }

char* WriteDecimal(Int128 unscaled, int scale, char* out) {
  constexpr uint64_t kTenTo19 = 10'000'000'000'000'000'000ULL;
  if (unscaled < 0) *out++ = '-';
  const UInt128 magnitude = unscaled < 0 ? 0 - static_cast<UInt128>(unscaled) : unscaled;
  if (magnitude <= UINT64_MAX) {
    out = WritePadded(magnitude, scale + 1, out);
  } else {
    out = WritePadded(magnitude % kTenTo19, 19, WritePadded(magnitude / kTenTo19, scale + 1 - 19, out));
  }
  if (scale == 0) return out;
  std::memmove(out - scale + 1, out - scale, scale);
  out[-scale] = '.';
  return out + 1;
}

char* WriteDate(int64_t days, char* out) {
  const CivilDate date = CivilFromDays(days);
  if (date.year >= 0 && date.year <= 9999) {
    out = WriteTwoDigits(date.year % 100, WriteTwoDigits(date.year / 100, out));
  } else {
    *out++ = date.year < 0 ? '-' : '+';
    out = WritePadded(Magnitude(date.year), 4, out);
  }
  return WriteTwoDigits(date.day, Write("-", WriteTwoDigits(date.month, Write("-", out))));
}

char* WriteTimeOfDay(int64_t seconds, int64_t fraction, int64_t per_second, char* out) {
  out = Write(":", WriteTwoDigits(seconds / 3600, out));
  out = Write(":", WriteTwoDigits(seconds / 60 % 60, out));
  return WriteFraction(fraction, per_second, WriteTwoDigits(seconds % 60, out));
}

char* WriteYearMonthInterval(int32_t months, IntervalFields fields, char* out) {
  const uint64_t magnitude = Magnitude(months);
  out = Write(months < 0 ? "INTERVAL '-" : "INTERVAL '", out);
  out = WritePadded(fields.first == IntervalField::kYear ? magnitude / 12 : magnitude, 1, out);
  if (fields.first != fields.last) out = WritePadded(magnitude % 12, 1, Write("-", out));
  return FinishInterval(fields, out);
}

char* WriteDayTimeInterval(int64_t units, int64_t per_second, IntervalFields fields, char* out) {
  constexpr uint64_t kSecondsIn[] = {0, 0, kSecondsPerDay, 3600, 60, 1};
  uint64_t seconds = Magnitude(units) / per_second;
  out = Write(units < 0 ? "INTERVAL '-" : "INTERVAL '", out);
  for (auto i = static_cast<int>(fields.first); i <= static_cast<int>(fields.last); ++i) {
    const auto field = static_cast<IntervalField>(i);
    if (field != fields.first) *out++ = field == IntervalField::kHour ? ' ' : ':';
    out = WritePadded(seconds / kSecondsIn[i], field == IntervalField::kDay ? 1 : 2, out);
    seconds %= kSecondsIn[i];
  }
  if (fields.last == IntervalField::kSecond)
    out = WriteFraction(Magnitude(units) % per_second, per_second, out);
  return FinishInterval(fields, out);
}

std::string IntervalFieldsName(IntervalFields fields) {
  constexpr const char* kNames[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
  std::string name = kNames[static_cast<int>(fields.first)];
  if (fields.last != fields.first) name.append(" TO ").append(kNames[static_cast<int>(fields.last)]);
  return name;
}

}  // namespace croupier
