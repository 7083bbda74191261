#include "table/text/cell.h"

#include <strings.h>

#include <algorithm>

namespace croupier {

std::optional<bool> BooleanOf(std::string_view text) {
  if (text.size() == 4 && strncasecmp(text.data(), "true", 4) == 0) return true;
  if (text.size() == 5 && strncasecmp(text.data(), "false", 5) == 0) return false;
  return std::nullopt;
}

std::string ShowValue(std::string_view text) {
  size_t size = std::min<size_t>(text.size(), 48);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;  // stay between characters
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return "'" + shown + (size < text.size() ? "...'" : "'");
}

}  // namespace croupier
