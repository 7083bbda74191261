// The file formats, and what each must provide to be written.
#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/job.h"
#include "columns/batch.h"
#include "columns/sort_key.h"

namespace croupier {

enum class Format { kParquet, kCsv, kTsv, kJson, kOrc, kArrow };

// Usage errors list what is accepted.
Result<Format> ParseFormat(std::string_view name);
// An empty name gives the format's default. Fails for a codec that the format does not allow.
Result<arrow::Compression::type> ParseCompression(Format format, std::string_view name);
const char* NameOf(Format format);

struct OutputFormatOptions {
  Format format = Format::kParquet;
  arrow::Compression::type codec = arrow::Compression::SNAPPY;
  // For formats that can record them.
  std::vector<SortKey> sorted_by;
  std::vector<std::pair<std::string, std::string>> footer_metadata;
};

// Rows ready to be appended to any file of an output: a row group, a stripe, a run of lines. Tasks encode
// pieces in parallel, and files are cut between pieces.
struct Piece {
  virtual ~Piece() = default;
  int64_t num_rows = 0;
  int64_t file_bytes = 0;    // what it adds to a file, within a few percent
  int64_t memory_bytes = 0;  // what it holds until then
};

// Used by one thread.
class PieceEncoder {
 public:
  virtual ~PieceEncoder() = default;
  virtual Status Add(const Batch& batch) = 0;
  // Of the piece so far.
  virtual int64_t file_bytes() const = 0;
  virtual int64_t memory_bytes() const = 0;
  // Ends the piece; the next Add begins another.
  virtual Result<std::unique_ptr<Piece>> Finish() = 0;
};

// Used by one thread at a time.
class FileWriter {
 public:
  virtual ~FileWriter() = default;
  virtual Status Append(const Piece& piece) = 0;
  // A file without pieces is still valid and has the schema. The caller closes the stream.
  virtual Status Finish() = 0;
};

// Thread-safe; it must outlive what it makes.
class OutputFormat {
 public:
  // Fails, naming the column, if the format cannot hold a type without altering values.
  static Result<std::unique_ptr<OutputFormat>> Make(Job& job, const SchemaPtr& schema,
                                                    const OutputFormatOptions& options);
  virtual ~OutputFormat() = default;

  // As Spark ends its names: ".snappy.parquet", ".csv.gz".
  virtual std::string extension() const = 0;
  virtual int64_t empty_file_bytes() const = 0;
  virtual Result<std::unique_ptr<PieceEncoder>> NewEncoder() const = 0;
  virtual Result<std::unique_ptr<FileWriter>> OpenFile(
      std::shared_ptr<arrow::io::OutputStream> out) const = 0;
};

}  // namespace croupier
