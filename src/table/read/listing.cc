#include "table/read/listing.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "base/storage_path.h"
#include "table/commit/table_claim.h"

namespace croupier {
namespace {

constexpr size_t kMostGlobAlternatives = 10'000;

// Fails if `marker` is the directory that holds a lakehouse table's log.
Status RefuseMarker(Storage& storage, const FileEntry& marker) {
  if (!marker.is_directory) return Status::OK();
  const std::string name = LastName(marker.path);
  const char* kind = name == "_delta_log" ? "a Delta" : name == ".hoodie" ? "a Hudi" : nullptr;
  if (name == "metadata") {
    ARROW_ASSIGN_OR_RAISE(const std::vector<FileEntry> entries, storage.List(marker.path));
    for (const FileEntry& entry : entries) {
      if (entry.path.ends_with(".metadata.json") || entry.path.ends_with(".metadata.json.gz"))
        kind = "an Iceberg";
    }
  }
  if (kind == nullptr) return Status::OK();
  return Status::Invalid(
      storage.Display(ParentPath(marker.path)), " is ", kind,
      " table: only its log says which files are live, so treating them as plain files would "
      "bring deleted rows back or break the table; use the format's own tools, or export it "
      "to Parquet");
}

bool HasGlob(std::string_view text) { return text.find_first_of("*?[{") != std::string_view::npos; }

// "a{b,c}" gives "ab" and "ac".
Status ExpandBraces(const std::string& pattern, std::vector<std::string>& patterns) {
  const size_t close = pattern.find('}', pattern.find('{'));
  if (close == std::string::npos) {
    patterns.push_back(pattern);
    if (patterns.size() <= kMostGlobAlternatives) return Status::OK();
    return UsageError("a glob may have at most " + std::to_string(kMostGlobAlternatives) + " alternatives");
  }
  const size_t open = pattern.rfind('{', close);
  for (size_t begin = open + 1; begin <= close;) {
    const size_t end = std::min(pattern.find(',', begin), close);
    ARROW_RETURN_NOT_OK(ExpandBraces(
        pattern.substr(0, open) + pattern.substr(begin, end - begin) + pattern.substr(close + 1), patterns));
    begin = end + 1;
  }
  return Status::OK();
}

Result<std::vector<FileEntry>> VisibleEntries(Storage& storage, const std::string& directory) {
  ARROW_ASSIGN_OR_RAISE(std::vector<FileEntry> entries, storage.List(directory));
  for (const FileEntry& entry : entries) ARROW_RETURN_NOT_OK(RefuseMarker(storage, entry));
  std::erase_if(entries, [](const FileEntry& entry) { return IsHiddenName(LastName(entry.path)); });
  return entries;
}

// Adds what `pattern` matches below `directory`. "**" stands for any number of levels.
Status MatchGlob(Storage& storage, const std::string& directory, std::string_view pattern,
                 std::vector<FileEntry>& matches) {
  const size_t slash = pattern.find('/');
  const std::string level(pattern.substr(0, slash));
  const std::string_view rest = slash == std::string_view::npos ? "" : pattern.substr(slash + 1);
  const bool any_depth = level == "**" && !rest.empty();
  if (any_depth) ARROW_RETURN_NOT_OK(MatchGlob(storage, directory, rest, matches));
  ARROW_ASSIGN_OR_RAISE(std::vector<FileEntry> entries, VisibleEntries(storage, directory));
  for (FileEntry& entry : entries) {
    if (fnmatch(level.c_str(), LastName(entry.path).c_str(), 0) != 0) continue;
    if (rest.empty()) {
      matches.push_back(std::move(entry));
    } else if (entry.is_directory) {
      ARROW_RETURN_NOT_OK(MatchGlob(storage, entry.path, any_depth ? pattern : rest, matches));
    }
  }
  return Status::OK();
}

// `root` is the longest leading directory without glob characters.
Result<std::vector<FileEntry>> ExpandGlob(Storage& storage, const std::string& path, std::string& root) {
  std::vector<FileEntry> matches;
  root = path;
  std::optional<FileEntry> found;
  // Climbing until something exists also lets the directories above a glob have brackets in their names.
  while (!found && HasGlob(root) && !ParentPath(root).empty()) {
    root = ParentPath(root);
    ARROW_ASSIGN_OR_RAISE(found, storage.Stat(root));
  }
  if (!found || !found->is_directory) return matches;
  std::vector<std::string> patterns;
  ARROW_RETURN_NOT_OK(ExpandBraces(path.substr(root.size() + (root.ends_with('/') ? 0 : 1)), patterns));
  for (const std::string& pattern : patterns) ARROW_RETURN_NOT_OK(MatchGlob(storage, root, pattern, matches));
  return matches;
}

}  // namespace

bool IsHiddenName(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string_view::npos) ||
         name.ends_with("._COPYING_") || name.ends_with("_$folder$");
}

std::optional<uint32_t> BucketIdOf(std::string_view path) {
  const std::string name = LastName(path);
  const char* const end = name.data() + name.size();
  for (size_t i = name.size(); i-- > 0;) {
    if (name[i] != '_') continue;
    uint32_t id = 0;
    const auto [after, error] = std::from_chars(name.data() + i + 1, end, id);
    if (error == std::errc() && (after == end || *after == '.')) return id;
  }
  return std::nullopt;
}

Status RefuseLakehouse(Storage& storage, const std::string& path) {
  for (std::string directory = path; !directory.empty();
       directory = directory == "/" ? "" : ParentPath(directory)) {
    for (const char* name : {"_delta_log", ".hoodie", "metadata"}) {
      // The user may have no right to look into the directories above a table.
      const Result<std::optional<FileEntry>> marker = storage.Stat(ChildPath(directory, name));
      if (marker.ok() && marker->has_value()) ARROW_RETURN_NOT_OK(RefuseMarker(storage, **marker));
    }
  }
  return Status::OK();
}

Status ForEachRequest(Job& job, Storage& storage, int64_t count,
                      const std::function<Status(int64_t)>& request) {
  if (storage.is_local()) return job.ParallelFor(count, request);
  return storage.ForEach(count, [&](size_t i) {
    ARROW_RETURN_NOT_OK(job.CheckCancelled());
    return CatchExceptions([&] { return request(static_cast<int64_t>(i)); });
  });
}

Result<std::vector<FileEntry>> ListDataFiles(Job& job, Storage& storage, const std::string& directory) {
  std::vector<FileEntry> files;
  for (std::vector<std::string> level = {directory}; !level.empty();) {
    std::vector<std::vector<FileEntry>> listings(level.size());
    ARROW_RETURN_NOT_OK(ForEachRequest(job, storage, std::ssize(level), [&](int64_t i) {
      return VisibleEntries(storage, level[i]).Value(&listings[i]);
    }));
    level.clear();
    for (std::vector<FileEntry>& listing : listings) {
      for (FileEntry& entry : listing) {
        if (entry.is_directory) {
          level.push_back(std::move(entry.path));
        } else {
          files.push_back(std::move(entry));
        }
      }
    }
  }
  std::ranges::sort(files, {}, &FileEntry::path);
  return files;
}

Result<ListedInput> ListInput(Job& job, const std::string& input) {
  ARROW_ASSIGN_OR_RAISE(const Location location, Storage::Resolve(job, input));
  Storage& storage = *location.storage;
  ARROW_ASSIGN_OR_RAISE(const std::optional<FileEntry> named, storage.Stat(location.path));
  std::string root = location.path;
  std::vector<FileEntry> matches;
  if (named) {
    matches.push_back(*named);
  } else if (HasGlob(input)) {
    ARROW_ASSIGN_OR_RAISE(matches, ExpandGlob(storage, location.path, root));
    if (matches.empty()) return Status::Invalid(input, ": nothing matches this pattern");
  } else {
    return Status::IOError(input, ": no such file or directory");
  }
  ARROW_RETURN_NOT_OK(RefuseLakehouse(storage, root));

  if (!named || named->is_directory) ARROW_RETURN_NOT_OK(CheckNoCommitUnderWay({location.storage, root}));

  ListedInput listed{location.storage};
  for (FileEntry& match : matches) {
    std::vector<FileEntry> files;
    if (match.is_directory) {
      ARROW_ASSIGN_OR_RAISE(files, ListDataFiles(job, storage, match.path));
    } else {
      files.push_back(std::move(match));
    }
    for (FileEntry& file : files) listed.files.push_back({std::move(file), root.size()});
  }
  // A glob's alternatives may overlap.
  const auto path = [](const ListedFile& file) -> const std::string& { return file.entry.path; };
  std::ranges::sort(listed.files, {}, path);
  listed.files.erase(std::ranges::unique(listed.files, {}, path).begin(), listed.files.end());
  if (listed.files.empty()) {
    return Status::Invalid(input, ": no data files are there (names that start with . or _ are skipped)");
  }
  return listed;
}

}  // namespace croupier
