// Makes a write all or nothing: files are written under a hidden name, then published together.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/job.h"
#include "base/storage.h"
#include "table/write/written_file.h"

namespace croupier {

enum class WriteMode { kError, kAppend, kOverwrite, kOverwritePartitions };
Result<WriteMode> ParseWriteMode(std::string_view name);

struct CommitOptions {
  std::string output;  // a path or URI
  WriteMode mode = WriteMode::kError;
  // The names of the directory levels to be written. A table that is kept must have the same ones.
  std::vector<std::string> partition_columns;
  // With kOverwritePartitions: all below this relative directory is replaced, also where no rows arrive.
  std::optional<std::string> replaced_directory;
};

// Destroying a commit that was not published leaves the target as it was, and nothing staged.
class TableCommit {
 public:
  // The checks of Begin, with nothing changed: for a dry run.
  static Status Check(Job& job, const CommitOptions& options);
  // Locks the table, finishes or undoes what a killed job left, and checks that the mode allows the write.
  static Result<std::unique_ptr<TableCommit>> Begin(Job& job, const CommitOptions& options);
  virtual ~TableCommit() = default;

  // Where to write the files, laid out as they will be in the table.
  virtual const Location& staging() const = 0;
  virtual Status Publish(const std::vector<WrittenFile>& files) = 0;
};

}  // namespace croupier
