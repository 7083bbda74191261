// What compaction has to keep of a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/job.h"
#include "base/storage.h"
#include "table/write/layout.h"

namespace croupier {

struct FileKind {
  size_t columns = 0;  // equal for files with the same names and types
  arrow::Compression::type codec = arrow::Compression::UNCOMPRESSED;
  std::optional<uint32_t> bucket;
  bool named_for_hive = false;
  DeclaredLayout layout;

  bool operator==(const FileKind&) const = default;
};

struct FileTraits {
  FileKind kind;
  int64_t rows = 0;
};

// Reads footers, on the job's threads. REQUIRES: `format` is not a text format
Result<std::vector<FileTraits>> ReadTraits(Job& job, const std::shared_ptr<Storage>& storage, Format format,
                                           const std::vector<FileEntry>& files);

}  // namespace croupier
