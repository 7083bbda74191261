// An input table: its files, their merged schema, and scans over them.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>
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
};

struct TableFile {
  std::shared_ptr<Storage> storage;
  FileEntry entry;
  Format format = Format::kParquet;
};

// Immutable, so threads may share one.
class Table {
 public:
  // Each input is a file, a directory, a glob or a URI.
  static Result<std::shared_ptr<const Table>> Open(Job& job, const std::vector<std::string>& inputs,
                                                   const ReadOptions& options);
  virtual ~Table() = default;

  // Engine types: the files' columns, then the partition columns. Its metadata holds the footer entries on
  // which all files agree.
  virtual const SchemaPtr& schema() const = 0;
  virtual const std::vector<TableFile>& files() const = 0;

  // All rows and columns, in the order of files(). The source keeps the table alive.
  virtual Result<SourcePtr> ScanAll(Job& job) const = 0;
};

}  // namespace croupier
