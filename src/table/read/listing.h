// Finds the data files of an input, by Spark's rules.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/job.h"
#include "base/storage.h"

namespace croupier {

// Markers, checksums, summaries and unfinished copies. Applies to the names of files and of directories.
bool IsHiddenName(std::string_view name);

// The bucket id in a file name, as Spark reads it.
std::optional<uint32_t> BucketIdOf(std::string_view path);

// Fails, with the reason, if `path` is or lies inside a Delta, Iceberg or Hudi table. It need not exist.
Status RefuseLakehouse(Storage& storage, const std::string& path);

// Runs requests to a storage side by side: on the job's threads, or more at once where each is a round trip.
Status ForEachRequest(Job& job, Storage& storage, int64_t count,
                      const std::function<Status(int64_t)>& request);

// The files below a directory that are not hidden, at any depth, in name order. Refuses a lakehouse table in
// or below the directory.
Result<std::vector<FileEntry>> ListDataFiles(Job& job, Storage& storage, const std::string& directory);

struct ListedFile {
  FileEntry entry;
  // The length of the path's prefix that the user named. Directories after it may be partitions.
  size_t root_length = 0;
};

struct ListedInput {
  std::shared_ptr<Storage> storage;
  std::vector<ListedFile> files;
};

// Takes a file, a directory, a glob or a URI. Fails if it holds no files.
Result<ListedInput> ListInput(Job& job, const std::string& input);

}  // namespace croupier
