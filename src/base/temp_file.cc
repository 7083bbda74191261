#include "base/temp_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/host.h"
#include "base/pool_array.h"
#include "base/storage_streams.h"

namespace croupier {
namespace {

std::string TempDirectory(const Settings& settings) {
  if (!settings.temp_dir.empty()) return settings.temp_dir;
  const char* from_environment = std::getenv("TMPDIR");
  return from_environment != nullptr && *from_environment != '\0' ? from_environment : "/tmp";
}

// For file systems without O_TMPFILE: the name is private, and gone before the file holds anything.
int CreateAndUnlink(const std::string& directory) {
  std::string path = directory + "/.croupier-spill-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return descriptor;
}

Status SpillFailure(const std::string& directory, std::string_view verb, int error) {
  const Status failure = IoFailure(directory, verb, error);
  return failure.WithMessage(failure.message(), "; choose another place with --temp-dir");
}

// Null unless spills are encrypted.
Host* CipherOf(const Job& job) {
  return job.host() != nullptr && job.host()->encrypts_spills() ? job.host() : nullptr;
}

int64_t NextFileNumber() {
  static std::atomic<int64_t> next = 0;
  return next++;
}

}  // namespace

Result<std::unique_ptr<TempFile>> TempFile::Create(Job& job) {
  std::string directory = TempDirectory(job.settings());
  const Status allowed = About(directory, job.BeforeIo("create-temp", directory));
  if (!allowed.IsNotImplemented()) ARROW_RETURN_NOT_OK(allowed);
  int descriptor = allowed.ok() ? open(directory.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600) : -1;
  if (descriptor < 0) descriptor = CreateAndUnlink(directory);
  if (descriptor < 0) return SpillFailure(directory, "create a spill file", errno);
  return std::make_unique<TempFile>(job, std::move(directory), descriptor);
}

TempFile::TempFile(Job& job, std::string directory, int descriptor)
    : job_(job), directory_(std::move(directory)), descriptor_(descriptor), number_(NextFileNumber()) {}

TempFile::~TempFile() { close(descriptor_); }

Result<int64_t> TempFile::Append(std::span<const uint8_t> bytes) {
  ARROW_RETURN_NOT_OK(About(directory_, job_.BeforeIo("write-temp", directory_)));
  const int64_t start = size_.fetch_add(std::ssize(bytes));
  PoolArray<uint8_t> encrypted;
  if (Host* cipher = CipherOf(job_)) {
    encrypted.Append(bytes.data(), bytes.size());
    ARROW_RETURN_NOT_OK(cipher->Crypt(number_, start, encrypted));
    bytes = encrypted;
  }
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, start + done);
    if (written < 0 && errno != EINTR) return SpillFailure(directory_, "write a spill file", errno);
    if (written > 0) done += written;
  }
  return start;
}

Status TempFile::ReadAt(int64_t offset, std::span<uint8_t> bytes) const {
  ARROW_RETURN_NOT_OK(About(directory_, job_.BeforeIo("read-temp", directory_)));
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t read = pread(descriptor_, bytes.data() + done, bytes.size() - done, offset + done);
    if (read == 0)
      return Status::IOError(directory_, ": a spill file is shorter than what was written to it");
    if (read < 0 && errno != EINTR) return SpillFailure(directory_, "read a spill file", errno);
    if (read > 0) done += read;
  }
  Host* cipher = CipherOf(job_);
  return cipher != nullptr ? cipher->Crypt(number_, offset, bytes) : Status::OK();
}

}  // namespace croupier
