// Strings as sequences of characters. A character is a byte and the continuation bytes after it, so that
// malformed text is cut somewhere harmless and never read past.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "columns/batch.h"

namespace croupier {

using Text = std::string_view;

inline bool IsContinuation(char byte) { return static_cast<signed char>(byte) < -0x40; }

inline bool IsAscii(Text text) {
  unsigned char all = 0;
  for (const char byte : text) all |= static_cast<unsigned char>(byte);
  return all < 0x80;
}

inline int32_t CountCharacters(Text text) {
  int32_t count = 0;
  for (const char byte : text) count += IsContinuation(byte) ? 0 : 1;
  return count;
}

// The first `count` characters, or all.
inline Text FirstCharacters(Text text, int64_t count) {
  size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    do {
      ++end;
    } while (end < text.size() && IsContinuation(text[end]));
  }
  return text.substr(0, end);
}

// Removes the first character and returns it.
inline Text TakeCharacter(Text& text) {
  const Text first = FirstCharacters(text, 1);
  text.remove_prefix(first.size());
  return first;
}

// REQUIRES: the text is not empty.
inline Text LastCharacter(Text text) {
  size_t begin = text.size() - 1;
  while (begin > 0 && IsContinuation(text[begin])) --begin;
  return text.substr(begin);
}

inline constexpr char32_t kReplacementCharacter = 0xfffd;

// REQUIRES: one character.
inline char32_t CodePoint(Text character) {
  const auto lead = static_cast<unsigned char>(character[0]);
  const size_t size = lead < 0x80   ? 1
                      : lead < 0xc2 ? 0
                      : lead < 0xe0 ? 2
                      : lead < 0xf0 ? 3
                      : lead < 0xf5 ? 4
                                    : 0;
  if (size != character.size()) return kReplacementCharacter;
  char32_t code = size == 1 ? lead : lead & (0x7f >> size);
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

// Writes up to four bytes.
inline char* WriteCodePoint(char32_t code, char* out) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  *out++ = static_cast<char>(more == 0 ? code : (0xff80 >> more) | (code >> (6 * more)));
  for (int i = more - 1; i >= 0; --i) *out++ = static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
  return out;
}

// The characters of all rows of a string column.
inline Text AllCharacters(const arrow::ArrayData& column) {
  const ByteValues values(column);
  return {values.chars + values.offsets[0],
          static_cast<size_t>(values.offsets[column.length] - values.offsets[0])};
}

}  // namespace croupier
