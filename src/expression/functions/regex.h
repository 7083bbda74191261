// Java's regular expressions, run by PCRE2. What the two would read differently is refused.
#pragma once

#include <memory>
#include <string>

#include "base/status.h"
#include "expression/functions/utf8.h"

namespace croupier {

// Walks the matches in one text after another, as Java's Matcher does. Used by one thread.
class Regex {
 public:
  Regex();
  ~Regex();

  // Compiles the pattern, unless it is the last one.
  void Reset(Text pattern, Text text);
  // Moves to the next match.
  bool Find();

  int num_groups() const { return num_groups_; }
  // Of the current match. Group 0 is all of it, and a group that took no part is empty.
  Text Group(int group) const;
  size_t begin() const;
  size_t end() const;

  // The first error since the last call. Nothing is found after an error.
  Status TakeStatus() { return std::exchange(status_, Status::OK()); }

 private:
  struct Compiled;
  Status Compile();

  std::string pattern_;
  std::unique_ptr<Compiled> compiled_;
  int num_groups_ = 0;
  Text text_;
  size_t next_ = 0;
  Status status_;
};

}  // namespace croupier
