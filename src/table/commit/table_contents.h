// What a directory holds that is about to be changed as a table.
#pragma once

#include <string>
#include <vector>

#include "base/storage.h"

namespace croupier {

// Paths are relative to the table, and sorted.
struct TableContents {
  std::vector<FileEntry> data_files;
  // Checksums, summaries and commit notes that other writers keep beside the data.
  std::vector<std::string> side_files;
  // Directories that are neither partitions nor some writer's scratch space, and hidden files of no known
  // kind. They are never deleted.
  std::vector<std::string> other_directories;
  std::vector<std::string> other_hidden;
  std::vector<std::string> linked_directories;  // partitions that are symbolic links
  bool has_marker = false;

  bool empty() const {
    return data_files.empty() && other_directories.empty() && other_hidden.empty() && !has_marker;
  }
};

// A directory that does not exist is empty. Fails for a Delta, Iceberg or Hudi table.
Result<TableContents> ListTable(const Location& table);

// The side files that are wrong once the files `removed` are gone or any file is added.
std::vector<std::string> StaleSideFiles(const TableContents& contents,
                                        const std::vector<std::string>& removed);

// The partition columns in a relative file path, spelled as they are there: {"a", "b"} for "a=1/b=2/x".
std::vector<std::string> PartitionColumnsOf(const std::string& file);

}  // namespace croupier
