// How an output table is arranged, as the user states it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "partition/partitioner.h"
#include "table/formats/format.h"

namespace croupier {

struct SortColumn {
  std::string name;
  bool descending = false;
  bool nulls_first = !descending;

  bool operator==(const SortColumn&) const = default;
};

// File size and records per file are settings.
struct Layout {
  std::vector<std::string> by;
  std::vector<SortColumn> range_by;
  std::optional<uint32_t> partitions;
  PartitionerPtr partitioner;  // the caller's own, in place of the three above

  std::vector<std::string> partition_by;
  std::vector<std::string> bucket_by;
  uint32_t buckets = 0;
  std::vector<SortColumn> sort_by;

  Format format = Format::kParquet;
  arrow::Compression::type codec = arrow::Compression::SNAPPY;
};

// Fails with a usage error for options that contradict each other.
Status CheckLayout(const Layout& layout);

// "a, `b,c`": names as Spark quotes them.
Result<std::vector<std::string>> ParseColumnNames(std::string_view text);
// "a DESC NULLS FIRST, b"
Result<std::vector<SortColumn>> ParseSortColumns(std::string_view text);
// The inverses. Names are quoted where they need it.
std::string FormatColumnNames(const std::vector<std::string>& names);
std::string FormatSortColumns(const std::vector<SortColumn>& columns);

// What footers record of a layout, for compaction and joins to use later.
struct DeclaredLayout {
  std::vector<std::string> bucket_by;
  uint32_t buckets = 0;
  std::vector<SortColumn> sort_by;

  bool operator==(const DeclaredLayout&) const = default;
};

inline constexpr std::string_view kLayoutMetadataKey = "croupier.layout";
std::string ToJson(const DeclaredLayout& layout);
Result<DeclaredLayout> ParseDeclaredLayout(std::string_view json);

}  // namespace croupier
