// Numbers as text files spell them.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "columns/value_text.h"

namespace croupier {

// Reads 1 to 8 digits without a branch for each. Eight bytes from `text` must be readable.
inline bool ReadShortDigits(const char* text, size_t size, uint64_t& value) {
  uint64_t word;
  std::memcpy(&word, text, sizeof(word));
  word = (word ^ 0x3030303030303030) << (64 - 8 * size);
  const bool all_digits = ((word | (word + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) == 0;
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  value = (word * 10'000 + (word >> 32)) & 0xffffffff;
  return all_digits;
}

// The commonest case: 1 to 16 digits and nothing else. Eight bytes past the text must be readable.
[[gnu::always_inline]] inline bool ReadDigits(std::string_view text, uint64_t& value) {
  if (text.size() - 1 < 8) return ReadShortDigits(text.data(), text.size(), value);
  if (text.size() - 1 >= 16) return false;
  uint64_t high = 0;
  const size_t high_size = text.size() - 8;
  const bool valid =
      ReadShortDigits(&text[0], high_size, high) && ReadShortDigits(&text[high_size], 8, value);
  value += high * 100'000'000;
  return valid;
}

// [sign] digits [mark digits] [e [sign] digits], with at least one digit before the exponent.
struct NumberText {
  char sign = 0;
  std::string_view whole;
  char mark = 0;  // '.' or ','
  std::string_view fraction;
  std::string_view exponent;  // what follows the e
};
bool SplitNumber(std::string_view text, NumberText& number);

// NaN and the infinities, as Java, C, Python and R print them.
std::optional<double> SpecialFloat(std::string_view text);

// Empty if it overflows or underflows.
template <typename Float>
std::optional<Float> ToFloating(const NumberText& number);

// Whether printing the nearest double gives the same number again.
bool SurvivesAsDouble(const NumberText& number);

// The number times 10 to the `scale`, if that is whole and has at most `precision` digits.
std::optional<Int128> ToUnscaled(const NumberText& number, int precision, int scale);

// "1,234.5" as "1234.5". The text is returned as it is unless its groups all have three digits.
std::string WithoutGroupMarks(std::string_view text, char decimal_mark);

}  // namespace croupier
