// The block format, in which rows are spilled and sent between executors. docs/formats.md describes it.
// A block carries its own length and checksum but no schema, so blocks can be concatenated in any order.
#pragma once

#include <arrow/util/type_fwd.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/pool_array.h"
#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

enum class BlockCodec : uint8_t { kNone, kLz4, kZstd, kSnappy };
Result<BlockCodec> ParseBlockCodec(std::string_view name);

// Whether a block holds the dictionary entries that it uses, or only codes, for a reader that has the
// dictionaries.
enum class BlockDictionaries { kSelfContained, kShared };

// Used by one thread. It learns which columns repay compression, so keep one for many blocks.
class BlockWriter {
 public:
  // A codec is several times slower than a disk cache, so it has to save this share to earn its place.
  BlockWriter(BlockCodec codec, BlockDictionaries dictionaries, double least_savings = 0.5);
  ~BlockWriter();

  // Appends one block to `out`.
  Status Write(const Batch& batch, PoolArray<uint8_t>& out);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Reads the block at the start of `bytes` and advances past it. Damaged input gives an error.
// `shared_dictionaries` is empty, or has an entry per column, which is null for columns never encoded.
// A block that would need more than `most_bytes` of memory is refused.
Result<Batch> ReadBlock(std::span<const uint8_t>& bytes, const arrow::Schema& schema,
                        std::span<const Column> shared_dictionaries = {},
                        int64_t most_bytes = int64_t{1} << 36);

}  // namespace croupier
