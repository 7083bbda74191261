#include "base/printable.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace croupier {
namespace {

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  for (const char character : text) {
    const auto byte = static_cast<uint8_t>(character);
    shown += byte == '\n'                  ? "\\n"
             : byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte)
                                           : std::string(1, character);
  }
  return shown;
}

std::string Shortened(std::string_view text, size_t characters) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (StartsCharacter(text[i]) && characters-- == 0) return std::string(text.substr(0, i)) + "...";
  }
  return std::string(text);
}

size_t CountCharacters(std::string_view text) { return std::ranges::count_if(text, StartsCharacter); }

}  // namespace croupier
