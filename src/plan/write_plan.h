// A layout resolved against a schema: which columns route, order and fill the files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/settings.h"
#include "columns/batch.h"
#include "columns/sort_key.h"
#include "table/write/layout.h"

namespace croupier {

struct WritePlan {
  // Fails, naming the column, if the layout does not suit the schema.
  static Result<WritePlan> Make(const SchemaPtr& schema, const Layout& layout);

  Layout layout;  // with names spelled as in the schema
  SchemaPtr schema;
  std::vector<int> hash_keys;
  std::vector<SortKey> range_keys;
  std::vector<int> directory_columns;
  std::vector<int> bucket_keys;
  std::vector<SortKey> sort_keys;  // without directory columns, which are constant in a file

  std::vector<int> file_columns;
  SchemaPtr file_schema;
  OutputFormatOptions format_options;

  // Whether the user fixed the partitions. If not, keys only keep rows together, and size cuts the files.
  bool has_fixed_partitions() const { return layout.partitions || layout.partitioner != nullptr; }
  bool has_destinations() const {
    return has_fixed_partitions() || !directory_columns.empty() || !bucket_keys.empty();
  }
  bool clusters_by_size() const {
    return !has_fixed_partitions() && (!hash_keys.empty() || !range_keys.empty());
  }
  // Whether sorting each range on its own sorts neighbouring ranges together.
  bool sort_follows_ranges() const;

  // What the write will do, a step a line.
  std::vector<std::string> Describe(const Settings& settings) const;

  // The statements that register a bucketed table with Spark, whose catalog alone knows about buckets.
  std::string CreateTableStatement(const std::string& location) const;
};

// Joins neighbours into runs whose sizes come as near to `target` as they can. Returns the end of each run.
std::vector<size_t> PackRuns(const std::vector<int64_t>& sizes, int64_t target);
// The same for at most `count` runs of like size.
std::vector<size_t> PackEvenly(const std::vector<int64_t>& sizes, size_t count);

}  // namespace croupier
