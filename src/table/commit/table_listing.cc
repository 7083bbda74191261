#include "table/commit/table_listing.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "table/commit/work_area.h"
#include "table/read/detect_format.h"
#include "table/read/listing.h"

namespace croupier {
namespace {

constexpr std::string_view kStreamLog = "_spark_metadata";

bool IsSideFile(std::string_view name) {
  return name == "_metadata" || name == "_common_metadata" || name == kSuccessMarker ||
         name.ends_with(".crc") || name.starts_with("_committed") || name.starts_with("_started_") ||
         name.ends_with("_$folder$") || name == ".DS_Store";
}

bool IsScratchDirectory(std::string_view name) {
  return name == kInnerWorkName || (name.starts_with('.') && name.ends_with(kOuterWorkSuffix)) ||
         name == "_temporary" || name.starts_with(".spark-staging") || name.starts_with(".hive-staging");
}

// ".x.crc" is the checksum of "x". Any other side file is its own subject.
std::string SubjectOf(const std::string& side_file) {
  const std::string name = LastName(side_file);
  const bool is_checksum = name.size() > 5 && name.starts_with('.') && name.ends_with(".crc");
  return is_checksum ? ChildPath(ParentPath(side_file), name.substr(1, name.size() - 5)) : side_file;
}

Status RefuseLog(const Location& table, const FileEntry& entry) {
  const std::string name = LastName(entry.path);
  if (name == kStreamLog || name == "_orc_acid_version") {
    return Status::Invalid(table.storage->Display(table.path), " is ",
                           name == kStreamLog ? "the output of a Spark stream" : "a transactional Hive table",
                           ", whose readers would not see a change to its files; write to another directory");
  }
  const bool may_be_log =
      entry.is_directory && !IsScratchDirectory(name) && (IsHiddenName(name) || name == "metadata");
  return may_be_log ? RefuseLakehouse(*table.storage, ChildPath(table.path, ParentPath(entry.path)))
                    : Status::OK();
}

// Returns whether it is a directory to descend into.
bool Classify(const FileEntry& entry, Descend descend, TableListing& listing) {
  const std::string name = LastName(entry.path);
  const bool hidden = IsHiddenName(name);
  if (entry.is_directory) {
    if (IsScratchDirectory(name)) return false;
    const bool is_partition = !hidden && name.find('=') != std::string::npos;
    if (!is_partition) listing.other_directories.push_back(entry.path);
    if (entry.is_link) listing.linked_directories.push_back(entry.path);
    return is_partition || (!hidden && descend == Descend::kEverywhere);
  }
  if (entry.path == kSuccessMarker) {
    listing.has_marker = true;
  } else if (hidden) {
    (IsSideFile(name) ? listing.side_files : listing.other_hidden_files).push_back(entry.path);
  } else {
    listing.data_files.push_back(entry);
  }
  return false;
}

// The entries of each directory, with paths relative to the table.
Result<std::vector<std::vector<FileEntry>>> ListEach(const Location& table,
                                                     const std::vector<std::string>& directories) {
  std::vector<std::vector<FileEntry>> listings(directories.size());
  ARROW_RETURN_NOT_OK(table.storage->ForEach(directories.size(), [&](size_t i) {
    ARROW_ASSIGN_OR_RAISE(listings[i], table.storage->ListIfPresent(ChildPath(table.path, directories[i])));
    for (FileEntry& entry : listings[i]) entry.path = ChildPath(directories[i], LastName(entry.path));
    return Status::OK();
  }));
  return listings;
}

// Any text would pass for CSV, so text must also say by its name what it is.
Result<std::optional<Format>> FormatOfFile(const Location& table, const FileEntry& file) {
  if (const std::optional<Format> named = FormatOfName(file.path)) return named;
  const Result<Format> sniffed = SniffFormat(*table.storage, InTable(table, file));
  if (sniffed.status().IsIOError()) return sniffed.status();
  return sniffed.ok() && !IsText(*sniffed) ? std::optional(*sniffed) : std::nullopt;
}

}  // namespace

std::vector<std::string> EnclosingTables(std::string path) {
  std::vector<std::string> tables;
  while (LastName(path).find('=') != std::string::npos && !ParentPath(path).empty()) {
    tables.push_back(path = ParentPath(path));
  }
  return tables;
}

FileEntry InTable(const Location& table, FileEntry file) {
  file.path = ChildPath(table.path, file.path);
  return file;
}

std::optional<std::string> TableListing::LinkAbove(const std::string& path) const {
  const auto link = std::ranges::find_if(
      linked_directories, [&](const std::string& directory) { return IsWithin(path, directory); });
  return link == linked_directories.end() ? std::nullopt : std::optional(*link);
}

Status AddStaleSideFiles(const Location& table, const TableListing& listing, bool all,
                         std::vector<std::string>& removed) {
  const std::unordered_set<std::string> gone(removed.begin(), removed.end());
  for (const std::string& side_file : listing.side_files) {
    const std::string subject = SubjectOf(side_file);
    if (!all && !gone.contains(subject) && subject != "_metadata") continue;
    ARROW_ASSIGN_OR_RAISE(const bool present, table.storage->Exists(ChildPath(table.path, side_file)));
    if (present) removed.push_back(side_file);
  }
  return Status::OK();
}

Result<TableListing> ListTable(const Location& table, Descend descend) {
  for (const std::string& enclosing : EnclosingTables(table.path)) {
    ARROW_ASSIGN_OR_RAISE(const auto log, table.storage->Stat(ChildPath(enclosing, kStreamLog)));
    if (log) return RefuseLog({table.storage, enclosing}, *log);
  }
  TableListing listing;
  for (std::vector<std::string> level = {""}; !level.empty();) {
    ARROW_ASSIGN_OR_RAISE(const auto listings, ListEach(table, std::exchange(level, {})));
    for (const std::vector<FileEntry>& entries : listings) {
      for (const FileEntry& entry : entries) {
        ARROW_RETURN_NOT_OK(RefuseLog(table, entry));
        if (Classify(entry, descend, listing)) level.push_back(entry.path);
      }
    }
  }
  std::ranges::sort(listing.data_files, {}, &FileEntry::path);
  return listing;
}

Result<std::optional<Format>> FormatOfTable(const Location& table, const TableListing& listing) {
  const std::vector<FileEntry>& files = listing.data_files;
  std::vector<std::optional<Format>> formats(files.size());
  ARROW_RETURN_NOT_OK(table.storage->ForEach(files.size(), [&](size_t i) {
    ARROW_ASSIGN_OR_RAISE(formats[i], FormatOfFile(table, files[i]));
    return formats[i] ? Status::OK() : NotATable(table, files[i].path + " is not a data file");
  }));
  for (size_t i = 1; i < files.size(); ++i) {
    if (formats[i] == formats[0]) continue;
    return NotATable(table, files[0].path + " and " + files[i].path + " have different formats");
  }
  return files.empty() ? std::nullopt : formats[0];
}

Status NotATable(const Location& table, const std::string& reason) {
  return Status::Invalid(table.storage->Display(table.path), " is not a table: ", reason,
                         ". Nothing was changed; name another directory, or move that away");
}

// Listing, not Stat, because S3 gives their times with different precision.
Result<std::vector<std::string>> StillUnchanged(const Location& table, const std::vector<FileEntry>& files) {
  std::map<std::string, const FileEntry*> expected;
  std::vector<std::string> directories;
  for (const FileEntry& file : files) {
    expected[file.path] = &file;
    directories.push_back(ParentPath(file.path));
  }
  std::ranges::sort(directories);
  directories.erase(std::unique(directories.begin(), directories.end()), directories.end());
  ARROW_ASSIGN_OR_RAISE(const auto listings, ListEach(table, directories));
  std::vector<std::string> present;
  for (const std::vector<FileEntry>& entries : listings) {
    for (const FileEntry& now : entries) {
      const auto before = expected.find(now.path);
      if (before == expected.end()) continue;
      if (now.size != before->second->size || now.modified_nanos != before->second->modified_nanos) {
        return Status::IOError(table.storage->Display(ChildPath(table.path, now.path)),
                               ": another program changed it while the job ran; run the command again");
      }
      present.push_back(now.path);
    }
  }
  return present;
}

}  // namespace croupier
