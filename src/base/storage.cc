#include "base/storage.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/uri.h>

#include <algorithm>
#include <filesystem>

#include "base/storage_local.h"
#include "base/storage_path.h"
#include "base/storage_s3.h"

namespace croupier {
namespace {

// Drops empty and "." names. ".." stays, because what it means depends on symbolic links.
std::string Tidy(const std::filesystem::path& path) {
  std::string tidy;
  for (const std::filesystem::path& name : path) {
    if (name != ".") tidy = ChildPath(tidy, name.native());
  }
  return tidy;
}

Result<Location> ResolveLocal(Job& job, const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (error) return Status::IOError(path, ": cannot find the current directory: ", error.message());
  return Location{std::make_shared<LocalStorage>(job), Tidy(absolute)};
}

}  // namespace

Result<Location> Storage::Resolve(Job& job, const std::string& path_or_uri) {
  if (path_or_uri.empty()) return UsageError("a path is empty; use . for the current directory");
  if (path_or_uri.starts_with("file:/")) {
    std::string_view path = std::string_view(path_or_uri).substr(5);
    if (path.starts_with("//localhost/")) path.remove_prefix(11);
    if (path.starts_with("//") && !path.starts_with("///")) {
      return UsageError(path_or_uri + ": a file URI needs an absolute path, as in file:///data/events");
    }
    return ResolveLocal(job, arrow::util::UriUnescape(path));
  }
  const size_t scheme_end = path_or_uri.find("://");
  if (scheme_end == std::string::npos || path_or_uri.find('/') < scheme_end) {
    return ResolveLocal(job, path_or_uri);
  }
  const std::string scheme = path_or_uri.substr(0, scheme_end);
  if (scheme != "s3" && scheme != "s3a") {
    return UsageError(path_or_uri + ": " + scheme + ":// is not supported; use a local path or s3://");
  }
  const std::string path = Tidy(path_or_uri.substr(scheme_end + 3));
  const std::string bucket = path.substr(0, path.find('/'));
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
  };
  if (bucket.empty() || !std::ranges::all_of(bucket, is_allowed)) {
    return UsageError("an S3 URI starts with the name of a bucket, as in s3://bucket/events");
  }
  ARROW_ASSIGN_OR_RAISE(auto storage, About(path_or_uri, OpenS3Bucket(job, bucket)));
  return Location{std::move(storage), path};
}

Result<bool> Storage::Exists(const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(const auto entry, Stat(path));
  return entry.has_value();
}

Result<std::vector<FileEntry>> Storage::ListIfPresent(const std::string& directory) {
  ARROW_ASSIGN_OR_RAISE(const auto entry, Stat(directory));
  if (!entry || !entry->is_directory) return std::vector<FileEntry>();
  return List(directory);
}

Result<std::string> Storage::ReadText(const FileEntry& file) {
  ARROW_ASSIGN_OR_RAISE(const auto input, OpenInput(file));
  ARROW_ASSIGN_OR_RAISE(const auto bytes, input->ReadAt(0, file.size));
  return bytes->ToString();
}

Status Storage::WriteText(const std::string& path, std::string_view text) {
  ARROW_ASSIGN_OR_RAISE(const auto output, OpenOutput(path));
  if (!text.empty()) ARROW_RETURN_NOT_OK(output->Write(text));
  return output->Close();
}

}  // namespace croupier
