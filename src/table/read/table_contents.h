// Everything that opening a table finds out, for scans and statistics to work from.
#pragma once

#include <memory>
#include <vector>

#include "table/read/file_reader.h"
#include "table/read/table.h"

namespace croupier {

// Shared by the files that have one schema.
struct FileColumns {
  SchemaPtr schema;
  // For each of the table's file columns, its index in `schema`, or -1.
  std::vector<int> sources;
};

struct FileContents {
  std::shared_ptr<const FileColumns> columns;  // null only if there are no segments
  std::shared_ptr<const FileReader> reader;
  std::vector<FileSegment> segments;
};

struct TableContents {
  SchemaPtr schema;
  std::vector<TableFile> files;
  std::vector<FileContents> contents;  // as `files`
  Batch partition_values;
  int64_t rows = 0;
  std::vector<int64_t> column_bytes;  // decoded, by column of `schema`

  int num_file_columns() const {
    return schema->num_fields() - static_cast<int>(partition_values.columns.size());
  }
};

// `root_lengths` has ListedFile::root_length for each file, or is empty for a table without partition
// columns.
Result<TableContents> SurveyTable(Job& job, std::vector<TableFile> files,
                                  std::span<const size_t> root_lengths, const ReadOptions& options);

}  // namespace croupier
