#include "base/storage_s3.h"

#include <arrow/buffer.h>
#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/uri.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <map>
#include <thread>

#include "base/memory_pool.h"
#include "base/storage_lease.h"
#include "base/storage_path.h"
#include "base/storage_streams.h"

namespace croupier {
namespace {

using FileSystemPtr = std::shared_ptr<arrow::fs::FileSystem>;

constexpr int64_t kUploadPartBytes = 10 * kMiB;  // fixed by Arrow
constexpr int64_t kLargestServerCopy = 5 * kGiB;
constexpr size_t kParallelRequests = 16;

std::string FirstSetOf(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') return value;
  }
  return {};
}

// Arrow reads the credentials and the endpoint from the environment itself. Without a region it asks AWS
// where the bucket is, which it skips for a custom endpoint.
std::string BucketUri(const std::string& bucket) {
  std::string uri = "s3://" + bucket + "?allow_delayed_open=true";
  const std::string region = FirstSetOf({"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (!region.empty() && !FirstSetOf({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}).empty()) {
    uri += "&region=" + arrow::util::UriEscape(region);
  }
  return uri;
}

// Arrow's own copy of OpenSSL looks for certificates only where the system that built it kept them.
std::string CertificateBundle() {
  std::string chosen = FirstSetOf({"AWS_CA_BUNDLE", "SSL_CERT_FILE"});
  for (const char* usual : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                            "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (chosen.empty() && access(usual, R_OK) == 0) chosen = usual;
  }
  return chosen;
}

// Packages carry Arrow's libraries under other names, so this one is named after the main one.
std::string LibraryPath() {
  Dl_info arrow_library = {};
  dladdr(reinterpret_cast<void*>(&arrow::fs::LoadFileSystemFactories), &arrow_library);
  std::string path = arrow_library.dli_fname;
  return path.insert(path.rfind(".so"), "_s3");
}

Status LoadLibrary() {
  ARROW_RETURN_NOT_OK(arrow::fs::Initialize({.tls_ca_file_path = CertificateBundle()}));
  // A connection that the server has closed would otherwise end the process.
  struct sigaction on_broken_pipe = {};
  sigaction(SIGPIPE, nullptr, &on_broken_pipe);
  if (on_broken_pipe.sa_handler == SIG_DFL) std::signal(SIGPIPE, SIG_IGN);
  return arrow::fs::LoadFileSystemFactories(LibraryPath().c_str());
}

// Clients are kept for the life of the process, since finding credentials and the region is slow.
Result<FileSystemPtr> Connect(const std::string& bucket) {
  static const Status loaded = LoadLibrary();
  ARROW_RETURN_NOT_OK(loaded);
  static std::mutex mutex;
  static std::map<std::string, FileSystemPtr> clients;
  const std::scoped_lock lock(mutex);
  const std::string uri = BucketUri(bucket);
  if (const auto known = clients.find(uri); known != clients.end()) return known->second;
  ARROW_ASSIGN_OR_RAISE(auto client, arrow::fs::FileSystemFromUri(uri, arrow::io::IOContext(EnginePool())));
  // The AWS library must be shut down before its own static objects are destroyed.
  if (clients.empty()) std::atexit(arrow::fs::EnsureFinalized);
  return clients[uri] = std::move(client);
}

FileEntry EntryOf(const arrow::fs::FileInfo& info) {
  return {.path = info.path(),
          .is_directory = info.IsDirectory(),
          .size = info.IsFile() ? info.size() : 0,
          .modified_nanos = info.mtime().time_since_epoch().count()};
}

class S3Storage final : public Storage {
 public:
  S3Storage(Job& job, FileSystemPtr files) : job_(job), files_(std::move(files)) {}

  bool is_local() const override { return false; }
  std::string Display(const std::string& path) const override { return "s3://" + path; }
  int64_t output_buffer_bytes() const override { return 2 * kUploadPartBytes; }

  Result<std::optional<FileEntry>> Stat(const std::string& path) override {
    ARROW_ASSIGN_OR_RAISE(const auto info, Request("stat", path, [&] { return files_->GetFileInfo(path); }));
    if (info.type() == arrow::fs::FileType::NotFound) return std::nullopt;
    return EntryOf(info);
  }

  Result<std::vector<FileEntry>> List(const std::string& directory) override {
    arrow::fs::FileSelector selector;
    selector.base_dir = directory;
    ARROW_ASSIGN_OR_RAISE(const auto infos,
                          Request("list", directory, [&] { return files_->GetFileInfo(selector); }));
    std::vector<FileEntry> entries(infos.size());
    std::ranges::transform(infos, entries.begin(), EntryOf);
    std::ranges::sort(entries, {}, &FileEntry::path);
    return entries;
  }

  Result<std::shared_ptr<arrow::io::RandomAccessFile>> OpenInput(const FileEntry& file) override {
    arrow::fs::FileInfo info(file.path, arrow::fs::FileType::File);
    info.set_size(file.size);  // saves a request
    ARROW_ASSIGN_OR_RAISE(auto input,
                          Request("open", file.path, [&] { return files_->OpenInputFile(info); }));
    return WatchInput(job_, Display(file.path), std::move(input));
  }

  Result<std::shared_ptr<arrow::io::OutputStream>> OpenOutput(const std::string& path) override {
    ARROW_ASSIGN_OR_RAISE(auto output,
                          Request("create", path, [&] { return files_->OpenOutputStream(path); }));
    return WatchOutput(job_, Display(path), std::move(output), kUploadPartBytes);
  }

  Status Rename(const std::string& from, const std::string& to) override {
    ARROW_ASSIGN_OR_RAISE(const auto source, Stat(from));
    if (source && source->size > kLargestServerCopy) {
      ARROW_RETURN_NOT_OK(CopyThroughMemory(*source, to));
    } else {
      ARROW_RETURN_NOT_OK(Request("copy", to, [&] { return files_->CopyFile(from, to); }));
    }
    return RemoveFile(from);
  }

  Status RemoveFile(const std::string& path) override {
    return UnlessGone(path, Request("remove", path, [&] { return files_->DeleteFile(path); }));
  }

  Status RemoveTree(const std::string& path) override {
    return UnlessGone(path, Request("remove", path, [&] { return files_->DeleteDir(path); }));
  }

  // A directory outlives its last file only as the marker object that Arrow writes after each deletion.
  Result<bool> RemoveIfEmpty(const std::string& directory) override {
    if (ParentPath(directory).empty()) return false;
    ARROW_ASSIGN_OR_RAISE(const auto entries, ListIfPresent(directory));
    if (!entries.empty()) return false;
    ARROW_RETURN_NOT_OK(RemoveTree(directory));
    return true;
  }

  Status Sync(const std::vector<std::string>& /*paths*/) override { return Status::OK(); }

  Result<std::unique_ptr<StorageLock>> TryLock(const std::string& directory) override {
    return TryLease(*this, directory);
  }

  Status ForEach(size_t count, const std::function<Status(size_t)>& operation) override {
    std::atomic<size_t> next = 0;
    std::vector<Status> outcomes(std::min(count, kParallelRequests));
    std::vector<std::jthread> workers;
    workers.reserve(outcomes.size());
    for (Status& outcome : outcomes) {
      workers.emplace_back([&] {
        for (size_t i = next++; i < count; i = next++) {
          outcome = CatchExceptions([&] { return operation(i); });
          if (!outcome.ok()) next = count;
        }
      });
    }
    workers.clear();
    for (const Status& outcome : outcomes) ARROW_RETURN_NOT_OK(outcome);
    return Status::OK();
  }

 private:
  template <typename Call>
  std::invoke_result_t<Call> Request(std::string_view operation, const std::string& path, const Call& call) {
    ARROW_RETURN_NOT_OK(About(Display(path), job_.BeforeIo(operation, Display(path))));
    auto result = call();
    if (!result.ok()) return IoFailure(Display(path), operation, arrow::ToStatus(result));
    return result;
  }

  Status UnlessGone(const std::string& path, const Status& removal) {
    return removal.ok() || !Exists(path).ValueOr(true) ? Status::OK() : removal;
  }

  Status CopyThroughMemory(const FileEntry& from, const std::string& to) {
    const std::scoped_lock one_at_a_time(large_copy_mutex_);
    ARROW_ASSIGN_OR_RAISE(const auto input, OpenInput(from));
    ARROW_ASSIGN_OR_RAISE(const auto output, OpenOutput(to));
    for (int64_t done = 0; done < from.size; done += kUploadPartBytes) {
      const int64_t size = std::min(kUploadPartBytes, from.size - done);
      ARROW_ASSIGN_OR_RAISE(const auto part, input->ReadAt(done, size, /*allow_short_read=*/false));
      ARROW_RETURN_NOT_OK(output->Write(part));
    }
    return output->Close();
  }

  Job& job_;
  const FileSystemPtr files_;
  std::mutex large_copy_mutex_;
};

}  // namespace

Result<std::shared_ptr<Storage>> OpenS3Bucket(Job& job, const std::string& bucket) {
  ARROW_ASSIGN_OR_RAISE(auto files, Connect(bucket));
  return std::make_shared<S3Storage>(job, std::move(files));
}

}  // namespace croupier
