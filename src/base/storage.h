// The one seam for file I/O: Arrow's file systems, plus what a local commit needs. Every operation,
// including each read and write of an opened file, first passes Job::BeforeIo, so a test can fail the Nth.
// Errors name the path. Thread-safe.
#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/job.h"

namespace croupier {

struct FileEntry {
  std::string path;
  bool is_directory = false;
  int64_t size = 0;
};

class Storage;

struct Location {
  std::shared_ptr<Storage> storage;
  std::string path;  // within the storage; absolute when local
};

class Storage {
 public:
  // Takes a local path, or a file:// or s3:// URI. Glob characters are left as they are.
  static Result<Location> Resolve(Job& job, const std::string& path_or_uri);

  virtual ~Storage() = default;

  virtual bool is_local() const = 0;
  // The path as a user would write it: with its scheme, if it needs one.
  virtual std::string Display(const std::string& path) const = 0;

  // Empty if nothing is there. Follows symbolic links, as List does.
  virtual Result<std::optional<FileEntry>> Stat(const std::string& path) = 0;
  // One level, sorted by name.
  virtual Result<std::vector<FileEntry>> List(const std::string& directory) = 0;

  virtual Result<std::shared_ptr<arrow::io::RandomAccessFile>> OpenInput(const FileEntry& file) = 0;
  // Creates missing parent directories. The stream is not buffered.
  virtual Result<std::shared_ptr<arrow::io::OutputStream>> OpenOutput(const std::string& path) = 0;
  // The memory that one open output stream may hold for uploads.
  virtual int64_t output_buffer_bytes() const = 0;
};

}  // namespace croupier
