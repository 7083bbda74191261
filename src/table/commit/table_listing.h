// What a directory holds that is about to be changed as a table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/storage.h"
#include "table/formats/format.h"

namespace croupier {

// Paths are relative to the table.
struct TableListing {
  std::vector<FileEntry> data_files;  // all that readers see, sorted
  // Checksums, summaries and commit notes that other writers keep beside the data.
  std::vector<std::string> side_files;
  // Directories that are neither partitions nor some writer's scratch space.
  std::vector<std::string> other_directories;
  std::vector<std::string> other_hidden_files;
  std::vector<std::string> linked_directories;
  bool has_marker = false;

  bool empty() const {
    return data_files.empty() && other_directories.empty() && other_hidden_files.empty() && !has_marker;
  }
  // The symbolic link through which `path` is reached, if any.
  std::optional<std::string> LinkAbove(const std::string& path) const;
};

enum class Descend { kIntoPartitions, kEverywhere };

// A directory that does not exist is empty. Fails for a table whose files are listed in a log, as Delta's
// are.
Result<TableListing> ListTable(const Location& table, Descend descend);

// The format that all data files share; empty if there are none. Fails if one is of another or of none.
Result<std::optional<Format>> FormatOfTable(const Location& table, const TableListing& listing);

// The refusal to change a directory that holds something else.
Status NotATable(const Location& table, const std::string& reason);

// Looks again at files that were listed earlier, and returns the paths of those that are still there. Fails
// if another program has changed one.
Result<std::vector<std::string>> StillUnchanged(const Location& table, const std::vector<FileEntry>& files);

// Adds to `removed` the checksums of its files and the summary that lists every file; or `all` side files.
Status AddStaleSideFiles(const Location& table, const TableListing& listing, bool all,
                         std::vector<std::string>& removed);

// The directories of which `path` may be a partition: for t/a=1/b=2 they are t/a=1 and t.
std::vector<std::string> EnclosingTables(std::string path);

// The entry under its full path.
FileEntry InTable(const Location& table, FileEntry file);

}  // namespace croupier
