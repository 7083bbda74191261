// Rewrites a table's small and oversized files to the target size, in place.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/job.h"
#include "table/write/layout.h"
#include "table/write/written_file.h"

namespace croupier {

// The target size and the record limit are settings.
struct CompactRequest {
  std::string table;  // a path or URI
  // Relative to the table; unset for all.
  std::optional<std::set<std::string>> directories;
  // The order of rewritten files. Empty keeps the one that they declare.
  std::vector<SortColumn> sort_by;
  bool dry_run = false;
};

struct Compaction {
  int64_t files_kept = 0;
  int64_t files_replaced = 0;
  int64_t bytes_replaced = 0;
  std::vector<std::string> steps;  // a line for each set of files that is rewritten together
  std::vector<WrittenFile> written;
};

// First finishes or undoes what a killed job left. Any failure leaves the table as it was.
Result<Compaction> CompactTable(Job& job, const CompactRequest& request);

// Text formats are refused, with a usage error.
Status CheckCompactable(Format format);

std::set<std::string> DirectoriesOf(const std::vector<WrittenFile>& files);

// Records the files in the job's metrics, as the work of its last stage.
void NoteWritten(Job& job, const std::string& table, const std::vector<WrittenFile>& files);

// One line: "Compacted 2,000 files (1.1 GiB) into 9; 3 files left alone."
std::string Describe(const Compaction& compaction);

}  // namespace croupier
