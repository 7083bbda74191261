// Mounted file systems, with the operations that an atomic commit needs and object stores lack.
#pragma once

#include "base/storage.h"

namespace croupier {

class LocalStorage final : public Storage {
 public:
  explicit LocalStorage(Job& job) : job_(job) {}

  bool is_local() const override { return true; }
  std::string Display(const std::string& path) const override { return path; }
  Result<std::optional<FileEntry>> Stat(const std::string& path) override;
  Result<std::vector<FileEntry>> List(const std::string& directory) override;
  Result<std::shared_ptr<arrow::io::RandomAccessFile>> OpenInput(const FileEntry& file) override;
  Result<std::shared_ptr<arrow::io::OutputStream>> OpenOutput(const std::string& path) override;
  int64_t output_buffer_bytes() const override { return 0; }
  Status Rename(const std::string& from, const std::string& to) override;
  Status RemoveFile(const std::string& path) override;
  Status RemoveTree(const std::string& path) override;
  Result<bool> RemoveIfEmpty(const std::string& directory) override;
  Status Sync(const std::vector<std::string>& paths) override;
  Result<std::unique_ptr<StorageLock>> TryLock(const std::string& directory) override;
  Status ForEach(size_t count, const std::function<Status(size_t)>& operation) override;

  // Creates missing parents too. Succeeds if it is already there.
  Status CreateDirectory(const std::string& path);
  // Without symbolic links or "..". The path need not exist.
  Result<std::string> RealPath(const std::string& path);
  // Gives directory `to` the permissions, owner and extended attributes of `from`, as far as allowed.
  Status CopyAttributes(const std::string& from, const std::string& to);
  // Whether this process may rename `directory`: its parent is writable, and it is not a mount point.
  bool CanRename(const std::string& directory) const;

  // These two fail with NotImplemented where the file system, or its rules for this user, rule them out.
  // HardLink returns false if `from` is gone.
  Result<bool> HardLink(const std::string& from, const std::string& to);
  // Makes two directories trade places in one atomic step.
  Status Exchange(const std::string& first, const std::string& second);

  // Locks a directory itself, for as long as it lives under any name. Null if a conflicting lock is held.
  // Only processes on this machine are sure to see it.
  Result<std::unique_ptr<StorageLock>> TryLockDirectory(const std::string& directory, bool shared);

 private:
  Status Before(std::string_view operation, const std::string& path) const;
  // Runs a system call that creates `path`, and again after making its parents if they were missing.
  Result<int> CreateWithParents(const std::string& path, std::string_view verb,
                                const std::function<int()>& call);

  Job& job_;
};

}  // namespace croupier
