// The output and layout options of every command and API call that writes a table.
#pragma once

#include <string>

#include "runtime/write_table.h"

namespace croupier {

// As typed. An empty text is an option that was left out.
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
  PartitionerPtr partitioner;  // the caller's own, in place of by, range_by and partitions

  // Also stores the file size and the record limit in `settings`.
  Result<WriteRequest> Parse(Settings& settings) const;
};

// Makes an overwrite replace only the directories that get rows, if the settings say so.
void FollowOverwriteMode(const Settings& settings, WriteRequest& request);

// Puts a job's settings back, so that the options of one write do not outlast it.
class SettingsKeeper {
 public:
  explicit SettingsKeeper(Job& job) : job_(job), kept_(job.settings()) {}
  ~SettingsKeeper() { job_.mutable_settings() = std::move(kept_); }

 private:
  Job& job_;
  Settings kept_;
};

}  // namespace croupier
