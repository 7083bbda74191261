#pragma once

#include <string>
#include <string_view>

namespace croupier {

// The text with control characters made visible, so that a name cannot break a line or drive the terminal.
std::string Printable(std::string_view text);

// The first `characters` of UTF-8 text, and "..." if there are more.
std::string Shortened(std::string_view text, size_t characters);

size_t CountCharacters(std::string_view text);

}  // namespace croupier
