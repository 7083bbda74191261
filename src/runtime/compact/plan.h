// Decides which files of a directory to rewrite. The writer leaves at most one small file for each group
// and none oversized, so planning its output again finds nothing to do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace croupier {

struct SizeTarget {
  int64_t bytes = 0;
  int64_t most_rows = 0;  // 0: no limit

  // Within a fifth of the target.
  bool IsMetBy(int64_t file_bytes) const {
    return file_bytes >= bytes - bytes / 5 && file_bytes <= bytes + bytes / 5;
  }
};

struct SizedFile {
  int64_t bytes = 0;
  std::optional<int64_t> rows;  // unset for a file that was not opened, and is to stay
  size_t kind = 0;              // only files of one kind can be merged
};

// Indices of files, ascending.
struct DirectoryPlan {
  std::vector<std::vector<size_t>> groups;  // each is rewritten as one sequence of files
  std::vector<size_t> dropped;              // they hold no rows
};

DirectoryPlan PlanCompaction(std::span<const SizedFile> files, const SizeTarget& target);

}  // namespace croupier
