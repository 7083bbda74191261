// Cuts and packs segments of files into the work of tasks.
#pragma once

#include <cstdint>
#include <vector>

#include "table/read/file_reader.h"

namespace croupier {

struct FileShare {
  int64_t file = 0;
  std::vector<FileSegment> segments;
  bool can_split = false;
};

using Split = std::vector<FileShare>;

// Keeps the order of rows. Without a shuffle a split becomes about one row group of the output, so splits
// have 100,000 to a million rows where `max_bytes` allows, and are several to a thread. Gives at least one.
std::vector<Split> PlanSplits(const std::vector<FileShare>& files, int threads, int64_t max_bytes);

}  // namespace croupier
