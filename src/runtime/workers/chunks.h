// A user's own objects cross the engine as chunks: runs of serialized rows that it moves, stores and spills
// without looking inside. Chunks stay readable when they are joined end to end. A batch of them has the
// bytes in its last column.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "columns/batch_stream.h"
#include "columns/bytes_builder.h"

namespace croupier {

// The partition that a chunk is meant for, and its bytes.
const SchemaPtr& ChunkSchema();

class ChunkBuilder {
 public:
  // Returns room for the chunk's bytes, which lasts until the next call.
  std::span<char> Add(uint32_t partition, size_t size);

  bool empty() const { return partitions_.empty(); }
  int64_t bytes() const { return chunks_.bytes(); }
  // REQUIRES: !empty(), and no further use of the builder
  Batch Finish();

 private:
  PoolArray<uint32_t> partitions_;
  BytesBuilder chunks_{0};
};

// All chunks of the batch, end to end. The view borrows from `batch`.
std::string_view JoinedChunks(Batch& batch);

// Sends each chunk of `source` to its partition. Split i of the result is partition i.
Result<SourcePtr> ShuffleChunks(Job& job, std::string name, const SourcePtr& source, uint32_t partitions);

struct Chunk {
  uint32_t partition = 0;
  std::string_view bytes;  // needed only until the next chunk is asked for
};

// The same for chunks that `next` gives on the calling thread, until it is empty. No stage is run.
Result<SourcePtr> StoreChunks(Job& job, uint32_t partitions,
                              const std::function<std::optional<Chunk>()>& next);

}  // namespace croupier
