// A finished column chunk in memory, with what a footer says about it. It can be appended to any file.
#pragma once

#include <arrow/io/type_fwd.h>
#include <parquet/size_statistics.h>
#include <parquet/statistics.h>
#include <parquet/types.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/pool_array.h"
#include "base/status.h"
#include "columns/batch.h"

namespace parquet {
class ColumnChunkMetaData;
}

namespace croupier {

struct EncodedChunk {
  std::vector<PoolArray<uint8_t>> pages;  // with their headers, the dictionary first
  int64_t compressed_bytes = 0;
  int64_t uncompressed_bytes = 0;
  int64_t dictionary_bytes = 0;  // 0 without a dictionary
  int64_t num_values = 0;
  std::map<parquet::Encoding::type, int32_t> dictionary_pages;  // counts by encoding
  std::map<parquet::Encoding::type, int32_t> data_pages;
  parquet::EncodedStatistics statistics;
  std::optional<parquet::SizeStatistics> sizes;
};
using EncodedChunks = std::vector<std::shared_ptr<const EncodedChunk>>;

// Encodes the chunks of one top-level column, one for each leaf. Used by one thread. It may throw.
class ColumnEncoder {
 public:
  virtual ~ColumnEncoder() = default;
  virtual Status Add(const Column& column) = 0;
  virtual int64_t encoded_bytes() const = 0;
  virtual int64_t memory_bytes() const = 0;
  // The next Add begins new chunks.
  virtual Status Finish(EncodedChunks& chunks) = 0;
};

// Where the chunk's first page is in its file.
int64_t ChunkStart(const parquet::ColumnChunkMetaData& chunk);

// Whether the metadata says enough about the chunk's pages for CopyChunk.
bool IsCopyable(const parquet::ColumnChunkMetaData& chunk);
Result<std::shared_ptr<const EncodedChunk>> CopyChunk(arrow::io::RandomAccessFile& file,
                                                      const parquet::ColumnChunkMetaData& chunk);

}  // namespace croupier
