// Spark's datetime patterns, such as "yyyy-MM-dd HH:mm:ss", with English names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "columns/bytes_builder.h"

namespace croupier {

class DatePattern {
 public:
  // Fails, naming the letters, for what Spark or we do not support.
  static Result<DatePattern> Compile(std::string_view pattern, bool for_parsing);

  void Format(int64_t local_micros, int64_t offset_seconds, BytesBuilder& out) const;

  struct Parsed {
    int64_t days = 0;
    int64_t micros_of_day = 0;
    std::optional<int64_t> offset_seconds;
  };
  std::optional<Parsed> Parse(std::string_view text) const;

 private:
  struct Token {
    char letter = 0;  // or none, for a character that stands for itself
    int count = 0;
    char literal = 0;
  };
  struct Fields;

  // `reserved` digits are left for the fixed-width numbers that follow without a separator.
  static bool ReadToken(const Token& token, size_t reserved, std::string_view& text, Fields& fields);

  std::vector<Token> tokens_;
};

}  // namespace croupier
