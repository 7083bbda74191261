// An input table: its files, their merged schema, and scans over them.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/job.h"
#include "base/storage.h"
#include "columns/batch_stream.h"
#include "table/formats/format.h"

namespace croupier {

// What the user may say about input, where files do not settle it themselves. Empty means "find out".
struct ReadOptions {
  std::string format;
  std::string delimiter;
  std::string header;
  std::string schema;  // Spark DDL: "id BIGINT, name STRING"
  std::string encoding;
  std::string date_order;  // "dmy" or "mdy", for dates such as 01/02/2024
  std::string empty_rows;  // "keep" or "skip", for CSV rows of delimiters only
};

struct TableFile {
  std::shared_ptr<Storage> storage;
  FileEntry entry;
  Format format = Format::kParquet;
  int64_t rows = 0;
  int64_t partition = 0;  // its row in Table::partition_values()

  std::string name() const { return storage->Display(entry.path); }
};

// What a row's value must satisfy, in Spark's order (NaN is greatest). Values have the column's own type.
struct ColumnPredicate {
  int column = 0;
  bool null_passes = false;
  bool values_pass = true;  // false for IS NULL
  // One row each, and not null; unset for no bound.
  Column min;
  Column max;
  bool min_inclusive = true;
  bool max_inclusive = true;
  Column one_of;  // any number of rows; unset for no such demand
};

struct ScanOptions {
  // Of schema(), in the order wanted; may be empty.
  std::vector<int> columns;
  // One flag for each row of partition_values(), or empty for all. Files of the others are not read.
  std::vector<bool> partitions;
  // All must hold. They only skip directories and row groups: the caller still filters the rows.
  std::vector<ColumnPredicate> predicates;
  // If not 0, split i holds the files of bucket i, in name order. See Table::CheckBuckets.
  uint32_t buckets = 0;
};

struct TableScan {
  SourcePtr source;
  // What was skipped, as a sentence for Metrics::Decide(kPrune); empty if nothing was.
  std::string pruned;
};

struct ColumnStatistics {
  int64_t decoded_bytes = 0;  // an estimate
  // Unset where any file does not say. The bounds, one row each, leave out NaN and may be loose for strings.
  std::optional<int64_t> nulls;
  Column min;
  Column max;
  std::optional<int64_t> distinct;  // known for partition columns
};

// Immutable, so threads may share one. It must not outlive its job. Functions that take the job may use its
// threads, so tasks must not call them.
class Table {
 public:
  // Each input is a file, a directory, a glob or a URI.
  static Result<std::shared_ptr<const Table>> Open(Job& job, const std::vector<std::string>& inputs,
                                                   const ReadOptions& options);
  // Exactly these files, in this order, with no partition columns. REQUIRES: at least one file
  static Result<std::shared_ptr<const Table>> OpenFiles(Job& job, const std::shared_ptr<Storage>& storage,
                                                        const std::vector<FileEntry>& files,
                                                        const ReadOptions& options = {});
  virtual ~Table() = default;

  // Engine types: the files' columns, then the partition columns. Its metadata holds the footer entries on
  // which all files agree.
  virtual const SchemaPtr& schema() const = 0;
  virtual const std::vector<TableFile>& files() const = 0;
  // The last columns of schema(), with a row for each distinct directory. One row if there are none.
  virtual const Batch& partition_values() const = 0;
  // Exact rows.
  virtual RowsAndBytes size() const = 0;

  // From footers; no data is read. The answers are kept.
  virtual Result<std::vector<ColumnStatistics>> Statistics(Job& job, std::span<const int> columns) const = 0;

  // Fails, with the reason, unless the files can be `buckets` buckets of `columns`: each name carries an id
  // below that count, and each file stores those columns with the table's types.
  virtual Status CheckBuckets(std::span<const int> columns, uint32_t buckets) const = 0;

  // Rows come in the order of files(), and their count is exact. The source keeps the table alive.
  virtual Result<TableScan> Scan(Job& job, const ScanOptions& options) const = 0;
  // All rows and columns.
  Result<SourcePtr> ScanAll(Job& job) const;

  int num_file_columns() const {
    return schema()->num_fields() - static_cast<int>(partition_values().columns.size());
  }
};

}  // namespace croupier
