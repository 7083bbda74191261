// Walks JSON text. Unlike a general parser it hands over a number's own digits, which inference needs in
// order to lose none, and it accepts NaN and Infinity, as Spark does.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/pool_array.h"
#include "table/text/cell.h"
#include "table/text/text_input.h"

namespace croupier {

// After a fault, or on reaching the window's end inside a value, it is no longer ok() and all calls return
// at once. Used by one thread.
class JsonCursor {
 public:
  // Strings with escapes are decoded into `unescaped`, where they stay until its next use.
  JsonCursor(const TextWindow& window, PoolArray<char>& unescaped);

  bool ok() const { return ok_; }
  // Once not ok(): the fault, or no error if the rest of the value is in the next window.
  const Status& status() const { return status_; }
  size_t position() const { return at_ - begin_; }
  bool at_end() const { return at_ == end_; }
  void Fail(Status status);

  // The first character of the next token; 0 at the end.
  char Peek() {
    while (static_cast<unsigned char>(*at_) <= ' ') {
      if (at_ == end_ || (*at_ != ' ' && *at_ != '\n' && *at_ != '\r' && *at_ != '\t')) return 0;
      ++at_;
    }
    return *at_;
  }
  bool Take(char c) {
    if (Peek() != c) return false;
    ++at_;
    return true;
  }
  // Moves past spaces, and then past a line feed if one is next. Says whether it moved.
  bool SkipRestOfLine();

  // A string, a number, a boolean or null.
  Cell Scalar() { return Take('"') ? RestOfString() : Word(); }
  // Any value, with an object or an array as its text.
  Cell Whole(int depth);

  // Calls visit(key) with the cursor at each member's value, which it must read.
  template <typename Visit>
  void ForEachMember(int depth, const Visit& visit) {
    ForEachItem(depth, '{', '}', [&] {
      if (!Take('"')) return Unexpected("a key in double quotes");
      const Cell key = RestOfString();
      if (!Take(':')) return Unexpected("a colon");
      if (ok_) visit(key);
    });
  }
  template <typename Visit>
  void ForEachElement(int depth, const Visit& visit) {
    ForEachItem(depth, '[', ']', visit);
  }

  // Fails with what was wanted and what is there.
  void Unexpected(const char* wanted);

 private:
  template <typename Visit>
  void ForEachItem(int depth, char open, char close, const Visit& visit) {
    if (!Take(open)) return Unexpected(open == '{' ? "an object" : "an array");
    if (!MayNest(depth) || Take(close)) return;
    do {
      visit();
    } while (ok_ && Take(','));
    if (ok_ && !Take(close)) Unexpected("a comma or a closing bracket");
  }

  bool MayNest(int depth);
  Cell RestOfString();
  Cell RestOfEscapedString(const char* begin);
  bool ReadUnicodeEscape(char*& out);
  Cell Word();

  const char* const begin_;
  const char* at_;
  const char* const end_;
  const bool is_last_;
  PoolArray<char>& unescaped_;
  bool ok_ = true;
  Status status_;
};

// Finds the rows of a JSON file: objects one after another, or the elements of one array.
class JsonRowParser {
 public:
  // `read_row(cursor)` reads one object. If that leaves the cursor not ok, the row does not count.
  template <typename ReadRow>
  Status Parse(const TextWindow& window, ParsedRows& parsed, const ReadRow& read_row) {
    JsonCursor cursor(window, unescaped_);
    while (cursor.ok() && parsed.bytes < window.stop && parsed.rows < window.most_rows) {
      if (!cursor.SkipRestOfLine() && !SkipPunctuation(cursor)) {
        read_row(cursor);
        if (!cursor.ok()) break;
        cursor.SkipRestOfLine();
        ++parsed.rows;
      }
      parsed.bytes = cursor.position();
    }
    if (window.is_last && cursor.ok() && cursor.at_end() && in_array_) cursor.Unexpected("the array's end");
    if (!cursor.status().ok() && !cursor.at_end()) parsed.bytes = cursor.position();
    return cursor.status();
  }

  void ReleaseWindow() { unescaped_ = {}; }

 private:
  bool SkipPunctuation(JsonCursor& cursor);

  PoolArray<char> unescaped_;
  bool in_array_ = false;
};

}  // namespace croupier
