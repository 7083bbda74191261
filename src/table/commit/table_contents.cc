#include "table/commit/table_contents.h"

#include <algorithm>
#include <unordered_set>

#include "table/commit/work_area.h"

namespace croupier {
namespace {

bool IsHiddenName(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == name.npos);
}

bool IsSummary(std::string_view name) { return name == "_metadata" || name == "_common_metadata"; }

bool IsSideFile(std::string_view name) {
  return IsSummary(name) || name == kSuccessMarker || name.ends_with(".crc") ||
         name.starts_with("_committed") || name.starts_with("_started_") || name == ".DS_Store";
}

bool IsScratchDirectory(std::string_view name) {
  return name == kInnerWorkName || name.ends_with(kOuterWorkSuffix) || name == "_temporary" ||
         name.starts_with(".spark-staging") || name.starts_with(".hive-staging");
}

// ".x.crc" is the checksum of "x".
std::string CheckedFile(const std::string& side_file) {
  const std::string name = LastName(side_file);
  const bool is_checksum = name.size() > 5 && name.starts_with('.') && name.ends_with(".crc");
  return is_checksum ? ChildPath(ParentPath(side_file), name.substr(1, name.size() - 5)) : side_file;
}

// Partition directories go to `partitions`.
void Classify(FileEntry entry, TableContents& contents, std::vector<std::string>& partitions) {
  const std::string name = LastName(entry.path);
  if (entry.is_directory) {
    if (IsHiddenName(name) && IsScratchDirectory(name)) return;
    const bool is_partition = !IsHiddenName(name) && name.find('=') != std::string::npos;
    (is_partition ? partitions : contents.other_directories).push_back(entry.path);
    if (is_partition && entry.is_link) contents.linked_directories.push_back(entry.path);
  } else if (entry.path == kSuccessMarker) {
    contents.has_marker = true;
  } else if (IsHiddenName(name)) {
    (IsSideFile(name) ? contents.side_files : contents.other_hidden).push_back(entry.path);
  } else {
    contents.data_files.push_back(std::move(entry));
  }
}

}  // namespace

Result<TableContents> ListTable(const Location& table) {
  TableContents contents;
  for (std::vector<std::string> level = {""}; !level.empty();) {
    std::vector<std::vector<FileEntry>> listings(level.size());
    ARROW_RETURN_NOT_OK(table.storage->ForEach(level.size(), [&](size_t i) {
      return (level[i].empty() ? table.storage->ListIfPresent(table.path)
                               : table.storage->List(ChildPath(table.path, level[i])))
          .Value(&listings[i]);
    }));
    std::vector<std::string> next_level;
    for (size_t i = 0; i < level.size(); ++i) {
      for (FileEntry& entry : listings[i]) {
        entry.path = ChildPath(level[i], LastName(entry.path));
        Classify(std::move(entry), contents, next_level);
      }
    }
    level = std::move(next_level);
  }
  std::ranges::sort(contents.data_files, {}, &FileEntry::path);
  return contents;
}

std::vector<std::string> StaleSideFiles(const TableContents& contents,
                                        const std::vector<std::string>& removed) {
  const std::unordered_set<std::string_view> gone(removed.begin(), removed.end());
  std::vector<std::string> stale;
  for (const std::string& side_file : contents.side_files) {
    const std::string subject = CheckedFile(side_file);
    if (gone.contains(subject) || subject == "_metadata") stale.push_back(side_file);
  }
  return stale;
}

std::vector<std::string> PartitionColumnsOf(const std::string& file) {
  std::vector<std::string> columns;
  for (std::string path = ParentPath(file); !path.empty(); path = ParentPath(path)) {
    const std::string name = LastName(path);
    columns.insert(columns.begin(), name.substr(0, name.find('=')));
  }
  return columns;
}

}  // namespace croupier
