// The groups of options that commands which read or write tables share.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "runtime/write_table.h"
#include "table/read/table.h"

namespace croupier {

// --input-format, --delimiter, --header, --schema, --encoding and --date-order.
void AddReadOptions(ReadOptions& read, std::vector<Option>& options);

// -o and the layout options, as typed.
struct WriteOptions {
  std::string output;
  std::string by;
  std::string range_by;
  std::string partitions;
  std::string partition_by;
  std::string bucket_by;
  std::string buckets;
  std::string sort_by;
  std::string target_file_size;
  std::string max_records_per_file;
  std::string mode;
  std::string format;
  std::string compression;
  bool auto_compact = false;

  void AddTo(std::vector<Option>& options, bool output_required);
  // Also stores the file size and the record limit in `settings`.
  Result<WriteRequest> Parse(Settings& settings) const;
};

// Writes the table, or prints the plan on a dry run; then prints the summary and, for buckets, the
// statement that registers them with Spark.
Status WriteAndReport(Invocation& invocation, const SourcePtr& source, const WriteRequest& request,
                      bool auto_compact, std::unique_ptr<TableCommit> commit = nullptr);

// Rows, files and their size spread, shuffle and spill bytes, peak memory and time.
std::string Summarize(Job& job, const std::vector<WrittenFile>& files);

}  // namespace croupier
