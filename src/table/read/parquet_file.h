// Parquet files as parts of a table.
#pragma once

#include <memory>
#include <mutex>

#include "table/read/file_reader.h"

namespace parquet {
class ColumnChunkMetaData;
}

namespace croupier {

class ParquetFooter;

// What a flat column's statistics say, as values of `type`. It throws if they are damaged.
ColumnBounds BoundsOfChunk(const parquet::ColumnChunkMetaData& chunk, const TypePtr& type);

// For a small file, one read of it all beats one for each column.
Result<std::shared_ptr<arrow::io::RandomAccessFile>> InMemoryIfSmall(
    std::shared_ptr<arrow::io::RandomAccessFile> input, int64_t size);

// Surveys the files of one table. It keeps their footers while they fit in a quarter of the job's shared
// memory, and the others are read again when needed. Thread-safe.
class ParquetSurveyor {
 public:
  explicit ParquetSurveyor(Job& job) : job_(job) {}

  Result<FileSurvey> Survey(const TableFile& file);

 private:
  Job& job_;
  std::mutex mutex_;
  std::shared_ptr<const ParquetFooter> latest_;  // whose schema the next file probably shares
};

}  // namespace croupier
