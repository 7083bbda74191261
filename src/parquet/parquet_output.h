// Writes Parquet. Row groups are encoded in memory, on any thread, and then appended to a file.
// No function here throws.
#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/job.h"
#include "columns/batch.h"
#include "columns/sort_key.h"
#include "parquet/parquet_input.h"

namespace croupier {

struct ParquetOutputOptions {
  arrow::Compression::type codec = arrow::Compression::SNAPPY;
  std::vector<SortKey> sorted_by;  // declared in each row group
  std::vector<std::pair<std::string, std::string>> footer_metadata;
  bool native_pages = true;
  bool delta_encodings = true;
  std::optional<int> codec_level;  // empty: the codec's default
  std::string writer_name = "croupier";
  std::string root_name = "schema";
};

struct EncodedChunk;

struct EncodedRowGroup {
  int64_t num_rows = 0;
  int64_t bytes = 0;  // what it adds to a file, its share of the footer included
  std::vector<std::shared_ptr<const EncodedChunk>> chunks;
};

// Used by one thread.
class RowGroupEncoder {
 public:
  virtual ~RowGroupEncoder() = default;
  // Each call makes at least one page per column, so batches should not be tiny.
  virtual Status Add(const Batch& batch) = 0;
  // Close to what Finish would report as `bytes`.
  virtual int64_t encoded_bytes() const = 0;
  // What it holds, the working memory of dictionaries included.
  virtual int64_t memory_bytes() const = 0;
  // Ends the row group; the next Add begins another.
  virtual Result<EncodedRowGroup> Finish() = 0;
};

// Used by one thread at a time.
class ParquetFileWriter {
 public:
  virtual ~ParquetFileWriter() = default;
  virtual Status Append(const EncodedRowGroup& row_group) = 0;
  // Writes the footer. The caller closes the stream.
  virtual Status Finish() = 0;
};

// What all files of one output share. Thread-safe; it must outlive what it makes.
class ParquetOutput {
 public:
  static Result<std::unique_ptr<ParquetOutput>> Make(const SchemaPtr& schema, ParquetOutputOptions options);
  virtual ~ParquetOutput() = default;

  // The size of a file without rows.
  virtual int64_t empty_file_bytes() const = 0;

  virtual Result<std::unique_ptr<RowGroupEncoder>> NewEncoder() const = 0;
  virtual Result<std::unique_ptr<ParquetFileWriter>> OpenFile(
      std::shared_ptr<arrow::io::OutputStream> out) const = 0;

  // Whether a row group's chunks are valid in this output as they are: same columns, types and codec.
  virtual bool CanCopy(const ParquetFooter& footer, int row_group) const = 0;
  // Reads the chunks without decoding them. REQUIRES: CanCopy(footer, row_group)
  virtual Result<EncodedRowGroup> Copy(arrow::io::RandomAccessFile& file, const ParquetFooter& footer,
                                       int row_group) const = 0;
};

}  // namespace croupier
