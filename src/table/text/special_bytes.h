// The vectorized part of reading CSV.
#pragma once

#include <cstddef>
#include <cstdint>

namespace croupier {

// Sets a bit in `marks` for each delimiter, quote and line end among 64 * `words` bytes of text.
void MarkSpecialBytes(const char* text, size_t words, char delimiter, uint64_t* marks);

}  // namespace croupier
