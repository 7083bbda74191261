// The codecs of event logs. Spark's LZ4 and Snappy streams are those of their Java libraries, which no C
// library reads.
#pragma once

#include <arrow/util/type_fwd.h>

#include "report/event_log/byte_window.h"

namespace croupier::report {

inline constexpr std::string_view kLz4Magic = "LZ4Block";
inline constexpr std::string_view kSnappyMagic = "\x82SNAPPY";

// Frames and streams may follow one another. An LZ4 or Snappy block may have up to `most_block_bytes`.
Result<ReadBytes> Decompress(arrow::Compression::type codec, ReadBytes stored, size_t most_block_bytes);

}  // namespace croupier::report
