// The stages of a compaction.
#pragma once

#include <string>
#include <vector>

#include "base/storage.h"
#include "runtime/compact/file_traits.h"
#include "table/write/written_file.h"

namespace croupier {

// Files of one directory and kind, which become one sequence of files.
struct FileGroup {
  std::string directory;         // relative to the table
  std::vector<FileEntry> files;  // with full paths
  FileKind kind;
  int64_t rows = 0;
};

// Rows keep their order, unless the group's layout gives one. `staging` is on the same storage as the files.
Result<std::vector<WrittenFile>> RewriteGroups(Job& job, Format format, std::span<const FileGroup> groups,
                                               const Location& staging);

}  // namespace croupier
