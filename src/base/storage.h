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
  int64_t modified_nanos = 0;
  bool is_link = false;  // the other fields describe what it points to
};

class Storage;

struct Location {
  std::shared_ptr<Storage> storage;
  std::string path;  // within the storage; absolute when local
};

// Held until it is destroyed or its process ends.
class StorageLock {
 public:
  virtual ~StorageLock() = default;
  // Fails if another job may have taken the lock over, which can happen only where locks are leases.
  virtual Status CheckHeld() { return Status::OK(); }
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

  // Creates missing parent directories. Locally it is atomic, and it refuses to replace `to`. On S3 it
  // copies one object and deletes it, so after a failure both may exist.
  virtual Status Rename(const std::string& from, const std::string& to) = 0;
  // These succeed if nothing is there, and remove a symbolic link itself, never what it points to.
  virtual Status RemoveFile(const std::string& path) = 0;
  virtual Status RemoveTree(const std::string& path) = 0;
  // False if it is still there.
  virtual Result<bool> RemoveIfEmpty(const std::string& directory) = 0;
  // Makes the files' contents and the directories' entries survive a power cut.
  virtual Status Sync(const std::vector<std::string>& paths) = 0;

  // Null if another job holds it. The lock lives in `directory`, under names that start with kLockName,
  // and removes the directory on release if nothing else is in it.
  virtual Result<std::unique_ptr<StorageLock>> TryLock(const std::string& directory) = 0;
  static constexpr std::string_view kLockName = "lock";

  // Runs `count` independent operations, several at once where each is a round trip, until one fails.
  // Unlike Job::ParallelFor it goes on in a cancelled job, which still has to clean up.
  virtual Status ForEach(size_t count, const std::function<Status(size_t)>& operation) = 0;

  Result<bool> Exists(const std::string& path);
  // As List, but a directory that is not there is empty.
  Result<std::vector<FileEntry>> ListIfPresent(const std::string& directory);
  // For small files.
  Result<std::string> ReadText(const FileEntry& file);
  Status WriteText(const std::string& path, std::string_view text);
};

}  // namespace croupier
