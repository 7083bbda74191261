// What `croupier inspect` finds out: is this table healthy, and how should it be partitioned?
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/inspect/partition_advice.h"
#include "table/read/table.h"

namespace croupier {

struct Spread {
  int64_t min = 0;
  int64_t median = 0;
  int64_t max = 0;
};
// REQUIRES: at least one value
Spread SpreadOf(std::vector<int64_t> values);

struct SizeClass {
  int64_t from = 0;
  std::optional<int64_t> below;
  int64_t files = 0;
};

struct FilesHealth {
  int64_t count = 0;
  int64_t bytes = 0;
  Spread sizes;
  std::vector<SizeClass> histogram;
  int64_t target_size = 0;
  int64_t small = 0;                  // under a quarter of the target size
  int64_t small_with_neighbours = 0;  // that share a directory and bucket with another small one
  int64_t oversized = 0;              // over twice the target size
};

struct DirectoryLoad {
  std::string name;  // "day=2025-01-01/kind=a"
  int64_t files = 0;
  int64_t rows = 0;
  int64_t bytes = 0;
};

struct PartitionsHealth {
  std::vector<std::string> columns;
  std::vector<DirectoryLoad> directories;  // the most rows first
  Spread rows;
};

struct ColumnHealth {
  std::string name;
  std::string type;
  int64_t decoded_bytes = 0;
  int64_t nulls = 0;
  // As Spark prints them. Unset for a column without values or without an order.
  std::optional<std::string> min;
  std::optional<std::string> max;
};

struct KeyShare {
  std::vector<std::optional<std::string>> values;
  int64_t rows = 0;
  uint32_t partition = 0;
};

struct KeyHealth {
  std::vector<std::string> columns;
  int64_t distinct = 0;   // within about 1%; a null counts as a value
  int64_t null_rows = 0;  // with a null in any key column
  std::vector<KeyShare> hottest;
  int64_t hottest_error = 0;            // their rows may be short by this many
  std::vector<int64_t> partition_rows;  // under Spark's hash
};

struct Inspection {
  std::vector<std::string> formats;
  RowsAndBytes size;
  FilesHealth files;
  std::optional<PartitionsHealth> partitions;
  std::vector<ColumnHealth> columns;
  PartitionAdvice advice;
  std::optional<KeyHealth> key;
  std::vector<std::string> findings;  // what is wrong, and what to do
};

struct InspectRequest {
  std::vector<std::string> key;        // may be empty
  std::optional<uint32_t> partitions;  // to hash the key into; by default, the advised count
  int64_t cores = 1;
  int64_t memory = 0;
};

// Reads the key columns, and those whose files record no statistics, in bounded memory.
Result<Inspection> InspectTable(Job& job, const Table& table, const InspectRequest& request);

// With bar charts, for a terminal.
std::string FormatInspection(const Inspection& inspection);
std::string InspectionToJson(const Inspection& inspection);

inline double ShareOf(int64_t part, int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

// "7", "NULL" or "(7, web)", on one line.
std::string FormatKey(const KeyShare& key);

}  // namespace croupier
