// Repartition, compact and inspect, from their options as typed. The commands and the APIs only collect the
// options and show the outcome.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/write_options.h"
#include "report/inspect/inspection.h"
#include "runtime/compact.h"
#include "table/read/table.h"

namespace croupier {

// Files, or else a table that is already open, such as one of Arrow data.
struct TableInput {
  std::vector<std::string> paths;
  ReadOptions read;
  std::shared_ptr<const Table> table;

  Result<std::shared_ptr<const Table>> Open(Job& job) const;
};

struct WriteOutcome {
  std::vector<WrittenFile> files;
  std::optional<Compaction> compaction;
  std::string summary;       // empty after a dry run
  std::string plan;          // after a dry run; it ends with a line break
  std::string create_table;  // for buckets, the statements that register them with Spark
};

struct RepartitionOptions {
  TableInput input;
  std::string where;
  std::string select;
  WriteOptions write;
};
Result<WriteOutcome> Repartition(Job& job, const RepartitionOptions& options, bool dry_run = false);

// Writes rows as a table, and compacts it if that is asked for. `commit` comes from BeginWrite, or is null.
Result<WriteOutcome> WriteSource(Job& job, const SourcePtr& source, const WriteRequest& request,
                                 bool auto_compact, std::unique_ptr<TableCommit> commit = nullptr);

struct CompactOptions {
  std::string table;
  std::string target_file_size;
  std::string sort_by;
};
Result<WriteOutcome> Compact(Job& job, const CompactOptions& options, bool dry_run = false);

struct InspectOptions {
  TableInput input;
  std::string key;
  std::string partitions;
  std::string cores;
  std::string cluster_memory;
};
Result<Inspection> Inspect(Job& job, const InspectOptions& options);

}  // namespace croupier
