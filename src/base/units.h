// Sizes and counts, as people type and read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"

namespace croupier {

inline constexpr int64_t kKiB = 1024;
inline constexpr int64_t kMiB = 1024 * kKiB;
inline constexpr int64_t kGiB = 1024 * kMiB;

constexpr int64_t CeilDiv(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

// Reads "512m", "2g" or "64MB" as Spark does: units are powers of 1024 and a bare number is bytes.
Result<int64_t> ParseSize(std::string_view text);
Result<int64_t> ParseInteger(std::string_view text, int64_t least, int64_t most);

std::string FormatSize(int64_t bytes);   // "1.5 GiB"
std::string FormatCount(int64_t count);  // "20,000,000"
// "1 file", "2 files". `plural` is needed only where adding an s is wrong.
std::string FormatCount(int64_t count, std::string_view noun, std::string_view plural = {});

}  // namespace croupier
