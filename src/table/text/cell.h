// One value of a text file, before it has a type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace croupier {

// Borrows its text, past which kSlackBytes may be read. Quotes and escapes have been removed.
struct Cell {
  const char* data;
  uint32_t size;
  bool quoted;

  bool is_null() const { return size == 0 && !quoted; }
  std::string_view text() const { return {data, size}; }
};

// One column of a table of cells that is stored row by row.
struct CellColumn {
  const Cell* first = nullptr;
  int64_t length = 0;
  int64_t stride = 1;

  const Cell& operator[](int64_t row) const { return first[row * stride]; }
};

inline std::string_view TrimSpaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// "true" or "false", in any case.
std::optional<bool> BooleanOf(std::string_view text);

// A value in quotes, cut short and kept to one line, for a message.
std::string ShowValue(std::string_view text);

}  // namespace croupier
