// What a table needs of each of its files, whatever the format. Errors leave it to the caller to name the
// file.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "table/read/bounds.h"
#include "table/read/table.h"

namespace croupier {

// Rows that can be read on their own: a row group, a stripe, a run of lines, or a part of one of those.
struct FileSegment {
  int64_t index = 0;      // of the row group, stripe or run within its file
  int64_t first_row = 0;  // within that
  int64_t rows = 0;
  int64_t stored_bytes = 0;
  int64_t decoded_bytes = 0;  // an estimate
};

// Holds no descriptor open. Thread-safe.
class FileReader {
 public:
  virtual ~FileReader() = default;

  // Whether Read accepts a part of a segment.
  virtual bool can_split_segments() const { return false; }

  // Streams these top-level columns of the file's schema, which are distinct, ascending and maybe none.
  // The segments are in file order.
  virtual Result<StreamPtr> Read(const TableFile& file, std::span<const FileSegment> segments,
                                 std::vector<int> columns, TaskContext& task) const = 0;

  // Indexed by FileSegment::index, then as `columns`. Empty if the format records none.
  virtual Result<std::vector<std::vector<ColumnBounds>>> Bounds(const TableFile& /*file*/,
                                                                std::span<const int> /*columns*/) const {
    return std::vector<std::vector<ColumnBounds>>();
  }
};

// The outcome of a first look at a file.
struct FileSurvey {
  SchemaPtr schema;  // engine types; null for a text file that is empty
  std::vector<FileSegment> segments;
  std::vector<int64_t> column_bytes;  // decoded, by top-level column; empty if unknown
  std::shared_ptr<const FileReader> reader;
};

// For formats that record no decoded sizes: sets them from some rows, and returns the bytes of a row.
int64_t EstimateSizes(const Batch& sample, FileSurvey& survey);

Result<FileSurvey> SurveyOrcFile(const TableFile& file);
Result<FileSurvey> SurveyIpcFile(const TableFile& file);

}  // namespace croupier
