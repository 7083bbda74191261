#include "base/storage_local.h"

#include <arrow/io/file.h>
#include <arrow/util/io_util.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/memory_pool.h"
#include "base/storage_path.h"
#include "base/storage_streams.h"

namespace croupier {
namespace {

using arrow::internal::FileDescriptor;

// One syncfs also waits for other programs' data, so it pays only in place of very many fsyncs.
constexpr size_t kMostSingleSyncs = 512;

bool IsMissing(int error) { return error == ENOENT || error == ENOTDIR; }

// `name` is relative to the descriptor `directory`. A link that leads nowhere counts as a file, so that
// opening it fails instead of its rows being skipped.
Result<std::optional<FileEntry>> Describe(int directory, const char* name, std::string path) {
  struct stat info = {};
  if (fstatat(directory, name, &info, AT_SYMLINK_NOFOLLOW) != 0) {
    if (IsMissing(errno)) return std::nullopt;
    return IoFailure(path, "look it up", errno);
  }
  const bool is_link = S_ISLNK(info.st_mode);
  if (struct stat target = {}; is_link && fstatat(directory, name, &target, 0) == 0) info = target;
  return FileEntry{.path = std::move(path),
                   .is_directory = S_ISDIR(info.st_mode),
                   .size = S_ISDIR(info.st_mode) ? 0 : info.st_size,
                   .modified_nanos = info.st_mtim.tv_sec * 1'000'000'000 + info.st_mtim.tv_nsec,
                   .is_link = is_link};
}

bool LinksToItsAncestor(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_symlink(path, ignored)) return false;
  for (std::string above = ParentPath(path); above.size() > 1; above = ParentPath(above)) {
    if (std::filesystem::equivalent(path, above, ignored)) return true;
  }
  return false;
}

int RenameWithoutReplacing(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL && errno != ENOSYS) return -1;
  if (access(to.c_str(), F_OK) != 0) return rename(from.c_str(), to.c_str());  // NFS takes no flags
  errno = EEXIST;
  return -1;
}

Status UnsupportedOrFailure(const std::string& path, std::string_view verb, int error) {
  Status failure = IoFailure(path, verb, error);
  for (const int unsupported : {EINVAL, ENOSYS, EOPNOTSUPP, EXDEV, EBUSY, EPERM, EMLINK}) {
    if (error == unsupported) return Status::NotImplemented(failure.message());
  }
  return failure;
}

// False if someone else holds it. Where a file system has no locks, jobs have to go without.
bool TryFlock(int descriptor, int kind) {
  return flock(descriptor, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool IsStillAt(int descriptor, const std::string& path) {
  struct stat opened = {};
  struct stat named = {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

class DescriptorLock final : public StorageLock {
 public:
  // A lock file is named by `own_file`, and goes with the lock.
  explicit DescriptorLock(FileDescriptor descriptor, std::string own_file = {})
      : descriptor_(std::move(descriptor)), own_file_(std::move(own_file)) {}
  ~DescriptorLock() override {
    if (own_file_.empty()) return;
    unlink(own_file_.c_str());
    std::ignore = descriptor_.Close();  // NFS keeps an open file in its directory under another name
    rmdir(ParentPath(own_file_).c_str());
  }

 private:
  FileDescriptor descriptor_;
  const std::string own_file_;
};

void CopyExtendedAttributes(const std::string& from, const std::string& to) {
  if (listxattr(from.c_str(), nullptr, 0) <= 0) return;
  constexpr size_t kKernelLimit = 64 * kKiB;
  std::string names(kKernelLimit, '\0');
  std::string value(kKernelLimit, '\0');
  const ssize_t names_size = listxattr(from.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < names_size; name += std::strlen(name) + 1) {
    const ssize_t size = getxattr(from.c_str(), name, value.data(), value.size());
    if (size >= 0) setxattr(to.c_str(), name, value.data(), size, 0);
  }
}

}  // namespace

Status LocalStorage::Before(std::string_view operation, const std::string& path) const {
  return About(path, job_.BeforeIo(operation, path));
}

Result<int> LocalStorage::CreateWithParents(const std::string& path, std::string_view verb,
                                            const std::function<int()>& call) {
  int result = call();
  if (result < 0 && errno == ENOENT) {
    ARROW_RETURN_NOT_OK(CreateDirectory(ParentPath(path)));
    result = call();
  }
  if (result < 0) return IoFailure(path, verb, errno);
  return result;
}

Result<std::optional<FileEntry>> LocalStorage::Stat(const std::string& path) {
  ARROW_RETURN_NOT_OK(Before("stat", path));
  return Describe(AT_FDCWD, path.c_str(), path);
}

Result<std::vector<FileEntry>> LocalStorage::List(const std::string& directory) {
  ARROW_RETURN_NOT_OK(Before("list", directory));
  if (LinksToItsAncestor(directory)) return IoFailure(directory, "list", ELOOP);
  const auto close_stream = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(close_stream)> stream(opendir(directory.c_str()));
  if (!stream) return IoFailure(directory, "list", errno);
  std::vector<FileEntry> entries;
  while (true) {
    errno = 0;
    const dirent* found = readdir(stream.get());
    if (found == nullptr && errno != 0) return IoFailure(directory, "list", errno);
    if (found == nullptr) break;
    const std::string_view name = found->d_name;
    if (name == "." || name == "..") continue;
    ARROW_ASSIGN_OR_RAISE(auto entry,
                          Describe(dirfd(stream.get()), found->d_name, ChildPath(directory, name)));
    if (entry) entries.push_back(std::move(*entry));
  }
  std::ranges::sort(entries, {}, &FileEntry::path);
  return entries;
}

Result<std::shared_ptr<arrow::io::RandomAccessFile>> LocalStorage::OpenInput(const FileEntry& file) {
  ARROW_RETURN_NOT_OK(Before("open", file.path));
  // Without O_NONBLOCK a named pipe would hang here instead of being refused for having no size.
  FileDescriptor descriptor(open(file.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (descriptor.closed()) return IoFailure(file.path, "open", errno);
  auto input = arrow::io::ReadableFile::Open(descriptor.fd(), EnginePool());
  if (!input.ok()) return Status::IOError(file.path, ": not a regular file; save the data to one first");
  descriptor.Detach();
  return WatchInput(job_, file.path, input.MoveValueUnsafe());
}

Result<std::shared_ptr<arrow::io::OutputStream>> LocalStorage::OpenOutput(const std::string& path) {
  ARROW_RETURN_NOT_OK(Before("create", path));
  const auto create = [&] { return open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666); };
  ARROW_ASSIGN_OR_RAISE(const int descriptor, CreateWithParents(path, "create", create));
  ARROW_ASSIGN_OR_RAISE(auto stream, arrow::io::FileOutputStream::Open(descriptor));
  return WatchOutput(job_, path, std::move(stream));
}

Status LocalStorage::CreateDirectory(const std::string& path) {
  ARROW_RETURN_NOT_OK(Before("mkdir", path));
  const auto create = [&] { return mkdir(path.c_str(), 0777) == 0 || errno == EEXIST ? 0 : -1; };
  return CreateWithParents(path, "create the directory", create).status();
}

Status LocalStorage::Rename(const std::string& from, const std::string& to) {
  ARROW_RETURN_NOT_OK(Before("rename", to));
  return CreateWithParents(to, "move " + from + " here", [&] { return RenameWithoutReplacing(from, to); })
      .status();
}

Status LocalStorage::RemoveFile(const std::string& path) {
  ARROW_RETURN_NOT_OK(Before("remove", path));
  return unlink(path.c_str()) == 0 || IsMissing(errno) ? Status::OK() : IoFailure(path, "remove", errno);
}

Status LocalStorage::RemoveTree(const std::string& path) {
  ARROW_RETURN_NOT_OK(Before("remove", path));
  std::error_code error;
  std::filesystem::remove_all(path, error);
  return error ? IoFailure(path, "remove", error.value()) : Status::OK();
}

Result<bool> LocalStorage::RemoveIfEmpty(const std::string& directory) {
  ARROW_RETURN_NOT_OK(Before("rmdir", directory));
  return rmdir(directory.c_str()) == 0 || errno == ENOENT;
}

Status LocalStorage::Sync(const std::vector<std::string>& paths) {
  const bool all_at_once = paths.size() > kMostSingleSyncs;
  for (const std::string& path : paths) {
    ARROW_RETURN_NOT_OK(Before("sync", path));
    const FileDescriptor descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (descriptor.closed()) return IoFailure(path, "sync", errno);
    // EINVAL: this file system has nothing to sync for a directory.
    if ((all_at_once ? syncfs : fsync)(descriptor.fd()) != 0 && errno != EINVAL) {
      return IoFailure(path, "sync", errno);
    }
    if (all_at_once) break;
  }
  return Status::OK();
}

Result<std::unique_ptr<StorageLock>> LocalStorage::TryLock(const std::string& directory) {
  const std::string path = ChildPath(directory, kLockName);
  ARROW_RETURN_NOT_OK(Before("lock", path));
  const auto create = [&] { return open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666); };
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const int opened, CreateWithParents(path, "create", create));
    FileDescriptor descriptor(opened);
    if (!TryFlock(opened, LOCK_EX)) return nullptr;
    // Otherwise the last holder removed the file after it was opened here.
    if (IsStillAt(opened, path)) return std::make_unique<DescriptorLock>(std::move(descriptor), path);
  }
}

Result<std::unique_ptr<StorageLock>> LocalStorage::TryLockDirectory(const std::string& directory,
                                                                    bool shared) {
  ARROW_RETURN_NOT_OK(Before("lock", directory));
  FileDescriptor descriptor(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (descriptor.closed()) return IoFailure(directory, "open", errno);
  if (!TryFlock(descriptor.fd(), shared ? LOCK_SH : LOCK_EX) || !IsStillAt(descriptor.fd(), directory)) {
    return nullptr;
  }
  return std::make_unique<DescriptorLock>(std::move(descriptor));
}

Status LocalStorage::ForEach(size_t count, const std::function<Status(size_t)>& operation) {
  for (size_t i = 0; i < count; ++i) ARROW_RETURN_NOT_OK(operation(i));
  return Status::OK();
}

Result<std::string> LocalStorage::RealPath(const std::string& path) {
  ARROW_RETURN_NOT_OK(Before("stat", path));
  std::error_code error;
  std::string real = std::filesystem::weakly_canonical(path, error);
  if (error) return IoFailure(path, "look it up", error.value());
  if (real.size() > 1 && real.back() == '/') real.pop_back();
  return real;
}

Status LocalStorage::CopyAttributes(const std::string& from, const std::string& to) {
  ARROW_RETURN_NOT_OK(Before("chmod", to));
  struct stat info = {};
  if (stat(from.c_str(), &info) != 0) return IoFailure(from, "look it up", errno);
  // Only root may give a directory away, but its owner may still choose the group.
  if (chown(to.c_str(), info.st_uid, info.st_gid) != 0) std::ignore = chown(to.c_str(), -1, info.st_gid);
  CopyExtendedAttributes(from, to);
  chmod(to.c_str(), info.st_mode);
  return Status::OK();
}

bool LocalStorage::CanRename(const std::string& directory) const {
  const std::string parent = ParentPath(directory);
  struct statx outer = {};
  struct statx inner = {};
  if (directory == "/" || access(parent.c_str(), W_OK | X_OK) != 0) return false;
  if (statx(AT_FDCWD, parent.c_str(), 0, STATX_BASIC_STATS, &outer) != 0) return false;
  if (statx(AT_FDCWD, directory.c_str(), 0, STATX_BASIC_STATS, &inner) != 0) return false;
  constexpr uint64_t kMountRoot = 0x2000;  // STATX_ATTR_MOUNT_ROOT, which older headers lack
  const bool is_mount = (inner.stx_attributes & kMountRoot) != 0 ||
                        inner.stx_dev_major != outer.stx_dev_major ||
                        inner.stx_dev_minor != outer.stx_dev_minor;
  const bool is_pinned = (outer.stx_mode & S_ISVTX) != 0 && geteuid() != 0 && geteuid() != inner.stx_uid;
  return !is_mount && !is_pinned;
}

Result<bool> LocalStorage::HardLink(const std::string& from, const std::string& to) {
  ARROW_RETURN_NOT_OK(Before("link", to));
  if (linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), 0) == 0) return true;
  if (errno == ENOENT) return false;
  return UnsupportedOrFailure(from, "link", errno);
}

Status LocalStorage::Exchange(const std::string& first, const std::string& second) {
  ARROW_RETURN_NOT_OK(Before("exchange", first));
  if (renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) == 0) return Status::OK();
  return UnsupportedOrFailure(first, "replace the directory", errno);
}

}  // namespace croupier
