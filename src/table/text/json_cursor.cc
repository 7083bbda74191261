#include "table/text/json_cursor.h"

#include <bit>
#include <charconv>

#include "columns/engine_types.h"
#include "table/text/number_text.h"

namespace croupier {
namespace {

// The first quote, backslash or line feed. The one after the window ends the search.
const char* FindStringBreak(const char* at) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (;; at += 8) {
    uint64_t word;
    std::memcpy(&word, at, sizeof(word));
    const auto find = [word](char c) {
      const uint64_t zeroed = word ^ (kOnes * c);
      return (zeroed - kOnes) & ~zeroed & (kOnes << 7);
    };
    if (const uint64_t found = find('"') | find('\\') | find('\n'); found != 0)
      return at + std::countr_zero(found) / 8;
  }
}

bool IsWordCharacter(char c) {
  return static_cast<unsigned char>(c - '0') < 10 || static_cast<unsigned char>((c | 0x20) - 'a') < 26 ||
         c == '.' || c == '-' || c == '+';
}

char* WriteUtf8(uint32_t code, char* out) {
  const int tails = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr uint8_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  *out++ = static_cast<char>(kLeads[tails] | (code >> (6 * tails)));
  for (int i = tails - 1; i >= 0; --i) *out++ = static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
  return out;
}

}  // namespace

JsonCursor::JsonCursor(const TextWindow& window, PoolArray<char>& unescaped)
    : begin_(window.text.data()),
      at_(begin_),
      end_(begin_ + window.text.size()),
      is_last_(window.is_last),
      unescaped_(unescaped) {
  unescaped.clear();
  unescaped.reserve(window.text.size());  // so that cells in it never move
}

void JsonCursor::Fail(Status status) {
  if (std::exchange(ok_, false)) status_ = std::move(status);
}

void JsonCursor::Unexpected(const char* wanted) {
  if (at_ == end_) {
    return Fail(is_last_
                    ? Status::Invalid("the JSON ends in the middle of a value; the file may be cut short")
                    : Status::OK());
  }
  const std::string_view rest(at_, end_);
  Fail(Status::Invalid("this is not JSON Lines: expected ", wanted, " at ",
                       ShowValue(rest.substr(0, rest.find('\n')))));
}

bool JsonCursor::MayNest(int depth) {
  if (depth > kMaxNestingDepth)
    Fail(Status::Invalid("values are nested more than ", kMaxNestingDepth, " levels deep"));
  return ok_;
}

bool JsonCursor::SkipRestOfLine() {
  const char* const before = at_;
  while (*at_ == ' ' || *at_ == '\t' || *at_ == '\r') ++at_;
  if (at_ != end_ && *at_ == '\n') ++at_;
  return at_ != before;
}

Cell JsonCursor::RestOfString() {
  const char* const begin = at_;
  at_ = FindStringBreak(at_);
  if (*at_ != '"') return RestOfEscapedString(begin);
  return {begin, static_cast<uint32_t>(at_++ - begin), true};
}

// With the cursor at \u. A character past U+FFFF is a pair of such escapes.
bool JsonCursor::ReadUnicodeEscape(char*& out) {
  uint32_t units[2] = {};
  const auto read = [&](const char* at, uint32_t& unit) {
    return end_ - at >= 6 && at[0] == '\\' && at[1] == 'u' &&
           std::from_chars(at + 2, at + 6, unit, 16).ptr == at + 6;
  };
  if (!read(at_, units[0])) return false;
  const bool is_pair = units[0] >> 11 == 0xd800 >> 11;
  if (is_pair && (units[0] >= 0xdc00 || !read(at_ + 6, units[1]) || units[1] >> 10 != 0xdc00 >> 10))
    return false;
  out = WriteUtf8(is_pair ? 0x10000 + ((units[0] & 0x3ff) << 10) + (units[1] & 0x3ff) : units[0], out);
  at_ += is_pair ? 12 : 6;
  return true;
}

// With the cursor at the string's first break.
Cell JsonCursor::RestOfEscapedString(const char* begin) {
  constexpr std::string_view kEscapes = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  constexpr int kLongestEscape = 12;
  char* const start = unescaped_.end();
  char* out = std::copy(begin, at_, start);
  while (*at_ == '\\') {
    if (const size_t which = kEscapes.find(at_[1]); which != std::string_view::npos) {
      *out++ = kMeanings[which];
      at_ += 2;
    } else if (!ReadUnicodeEscape(out)) {
      if (!is_last_ && end_ - at_ < kLongestEscape) at_ = end_;
      Unexpected("the escape of a whole character");
      return {start, 0, true};
    }
    const char* const plain = at_;
    at_ = FindStringBreak(at_);
    out = std::copy(plain, at_, out);
  }
  if (*at_ == '"') {
    ++at_;
  } else {
    Unexpected("a closing quote");
  }
  unescaped_.Extend(out - start);
  return {start, static_cast<uint32_t>(out - start), true};
}

Cell JsonCursor::Word() {
  const char* const begin = at_;
  while (IsWordCharacter(*at_)) ++at_;
  const std::string_view word(begin, at_);
  uint64_t digits = 0;
  NumberText number;
  if (at_ != end_) {
    if (word == "null") return {begin, 0, false};
    if (ReadDigits(word, digits) || SplitNumber(word, number) || word == "true" || word == "false" ||
        SpecialFloat(word)) {
      return {begin, static_cast<uint32_t>(word.size()), false};
    }
    at_ = begin;
  }
  Unexpected("a value");
  return {begin, 0, false};
}

Cell JsonCursor::Whole(int depth) {
  const char first = Peek();
  const char* const begin = at_;
  if (first == '{') {
    ForEachMember(depth, [&](const Cell&) { Whole(depth + 1); });
  } else if (first == '[') {
    ForEachElement(depth, [&] { Whole(depth + 1); });
  } else {
    return Scalar();
  }
  return {begin, static_cast<uint32_t>(at_ - begin), true};
}

bool JsonRowParser::SkipPunctuation(JsonCursor& cursor) {
  if (in_array_ && cursor.Take(',')) return true;
  if (!cursor.Take(in_array_ ? ']' : '[')) return false;
  in_array_ = !in_array_;
  return true;
}

}  // namespace croupier
