#include "table/text/cell.h"

#include <strings.h>

#include "base/printable.h"

namespace croupier {

std::optional<bool> BooleanOf(std::string_view text) {
  if (text.size() == 4 && strncasecmp(text.data(), "true", text.size()) == 0) return true;
  if (text.size() == 5 && strncasecmp(text.data(), "false", text.size()) == 0) return false;
  return std::nullopt;
}

std::string ShowValue(std::string_view text) { return "'" + Printable(Shortened(text, 48)) + "'"; }

}  // namespace croupier
