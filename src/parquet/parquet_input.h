// Reads a Parquet file: flat columns through our page decoder, the rest through libparquet.
#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "base/job.h"
#include "columns/batch_stream.h"

namespace parquet {
class FileMetaData;
namespace arrow {
struct SchemaManifest;
}
}  // namespace parquet

namespace croupier {

// A parsed footer. It holds no descriptor open. Immutable, so threads may share one. No function here
// throws, and errors leave it to the caller to name the file.
class ParquetFooter {
 public:
  // kStored ignores the types that Arrow's writers declare, and reads INT96 in microseconds, as Spark does.
  enum class Types { kDeclared, kStored };

  // `like` may be another file's footer, read with the same `types`; if the schemas are equal, its conversion
  // is shared, not repeated.
  static Result<std::shared_ptr<const ParquetFooter>> Read(
      const std::shared_ptr<arrow::io::RandomAccessFile>& file, const ParquetFooter* like = nullptr,
      Types types = Types::kDeclared);

  // The same file with other top-level columns: some of its own, with structs cut down to these leaves.
  std::shared_ptr<const ParquetFooter> Narrowed(SchemaPtr schema, std::vector<std::vector<int>> leaves) const;

  // Engine types. Its metadata is the footer's key-value metadata. INT96 is a UTC timestamp in microseconds,
  // or in nanoseconds if this file has such digits, and its field is marked (IsInt96) to be written so again.
  const SchemaPtr& schema() const { return schema_; }
  const std::shared_ptr<parquet::FileMetaData>& metadata() const { return metadata_; }

  int num_row_groups() const;
  // The indices of a top-level column's leaves, which are what a row group's chunks are numbered by.
  const std::vector<int>& leaves(int column) const;
  // Exact rows; estimated decoded bytes of these top-level columns.
  RowsAndBytes RowGroupSize(int row_group, const std::vector<int>& columns) const;

 private:
  friend class RowGroupStream;
  struct Columns;

  std::shared_ptr<parquet::FileMetaData> metadata_;
  SchemaPtr schema_;
  std::shared_ptr<const Columns> columns_;
};

struct RowGroupRange {
  int row_group = 0;
  int64_t first_row = 0;
  int64_t num_rows = 0;
};

// Streams the top-level `columns`, in that order, within task.source_memory(). `columns` may be empty.
// Starting inside a row group skips the pages before that row without decompressing them.
StreamPtr ReadRowGroup(std::shared_ptr<arrow::io::RandomAccessFile> file,
                       std::shared_ptr<const ParquetFooter> footer, const RowGroupRange& range,
                       std::vector<int> columns, TaskContext& task);

// How many of Parquet's columns a type takes.
int CountLeaves(const arrow::DataType& type);

// Whether the field's timestamps were INT96 in the input.
bool IsInt96(const arrow::Field& field);

}  // namespace croupier
