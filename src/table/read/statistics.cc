#include "table/read/statistics.h"

#include <arrow/type_traits.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "columns/engine_types.h"

namespace croupier {
namespace {

ColumnBounds PartitionBounds(const TableContents& table, int column, int64_t partition, int64_t rows) {
  const Column value = table.partition_values.columns[column - table.num_file_columns()]->Slice(partition, 1);
  return value->GetNullCount() > 0 ? ColumnBounds{rows} : ColumnBounds{0, value, value};
}

// For each of the file's segments, the bounds of each of these table columns, in the table's types.
Result<std::vector<std::vector<ColumnBounds>>> BoundsOf(const TableContents& table, int64_t index,
                                                        std::span<const int> columns) {
  const TableFile& file = table.files[index];
  const FileContents& contents = table.contents[index];
  std::vector<std::vector<ColumnBounds>> result;
  if (contents.segments.empty()) return result;
  std::vector<int> stored;
  for (const int column : columns) {
    if (column < table.num_file_columns() && contents.columns->sources[column] >= 0) {
      stored.push_back(contents.columns->sources[column]);
    }
  }
  std::vector<std::vector<ColumnBounds>> recorded;
  if (!stored.empty())
    ARROW_ASSIGN_OR_RAISE(recorded, About(file.name(), contents.reader->Bounds(file, stored)));

  for (const FileSegment& segment : contents.segments) {
    std::vector<ColumnBounds>& bounds = result.emplace_back();
    size_t next_stored = 0;
    for (const int column : columns) {
      if (column >= table.num_file_columns()) {
        bounds.push_back(PartitionBounds(table, column, file.partition, segment.rows));
      } else if (contents.columns->sources[column] < 0) {
        bounds.push_back({segment.rows});
      } else if (segment.index >= std::ssize(recorded)) {
        bounds.emplace_back();
      } else {
        ColumnBounds& own = bounds.emplace_back(recorded[segment.index][next_stored++]);
        const TypePtr& type = table.schema->field(column)->type();
        if (own.min == nullptr || own.min->type->Equals(*type)) continue;
        // Numbers and times keep their order when they widen; to and from text they do not.
        const bool keeps_order = ShapeOf(*own.min->type) == Shape::kFixed && ShapeOf(*type) == Shape::kFixed;
        const Result<Column> min = ConvertColumn(own.min, type);
        const Result<Column> max = ConvertColumn(own.max, type);
        own = keeps_order && min.ok() && max.ok() ? ColumnBounds{own.nulls, *min, *max}
                                                  : ColumnBounds{own.nulls};
      }
    }
  }
  return result;
}

std::string DescribePruning(const TableContents& table, const std::vector<FileShare>& kept) {
  int64_t rows = 0;
  int64_t segments = 0;
  int64_t all_segments = 0;
  for (const FileContents& contents : table.contents) all_segments += std::ssize(contents.segments);
  for (const FileShare& file : kept) {
    segments += std::ssize(file.segments);
    for (const FileSegment& segment : file.segments) rows += segment.rows;
  }
  if (rows == table.rows) return "";
  return "partition values and statistics rule out " +
         FormatCount(std::ssize(table.files) - std::ssize(kept)) + " of " +
         FormatCount(std::ssize(table.files), "file") + " and " + FormatCount(all_segments - segments) +
         " of " + FormatCount(all_segments, "row group") + ", leaving " + FormatCount(rows) + " of " +
         FormatCount(table.rows, "row");
}

}  // namespace

Result<std::vector<FileShare>> SelectSegments(Job& job, const TableContents& table,
                                              const ScanOptions& options, std::string& pruned) {
  std::vector<int> columns;
  std::vector<BoundsTest> tests;
  for (const ColumnPredicate& predicate : options.predicates) {
    const arrow::Field& field = *table.schema->field(predicate.column);
    if (arrow::is_nested(field.type()->id())) continue;
    for (const Column& value : {predicate.min, predicate.max, predicate.one_of}) {
      if (value != nullptr && !ValueType(*value)->Equals(*field.type())) {
        return Status::TypeError("a predicate on column ", field.name(), " has values of another type");
      }
    }
    columns.push_back(predicate.column);
    tests.emplace_back(predicate, field.type());
  }

  std::vector<FileShare> kept(table.files.size());
  const auto select = [&](int64_t file) -> Status {
    const FileContents& contents = table.contents[file];
    if (contents.segments.empty()) return Status::OK();
    if (!options.partitions.empty() && !options.partitions[table.files[file].partition]) return Status::OK();
    kept[file] = {.file = file, .can_split = contents.reader->can_split_segments()};
    ARROW_ASSIGN_OR_RAISE(const auto bounds, BoundsOf(table, file, columns));
    for (size_t i = 0; i < contents.segments.size(); ++i) {
      bool may_pass = true;
      for (size_t test = 0; test < tests.size() && may_pass; ++test) {
        may_pass = tests[test].MayPass(bounds[i][test], contents.segments[i].rows);
      }
      if (may_pass) kept[file].segments.push_back(contents.segments[i]);
    }
    return Status::OK();
  };
  if (tests.empty()) {
    for (int64_t file = 0; file < std::ssize(kept); ++file) ARROW_RETURN_NOT_OK(select(file));
  } else {
    ARROW_RETURN_NOT_OK(job.ParallelFor(std::ssize(kept), select));
  }
  std::erase_if(kept, [](const FileShare& file) { return file.segments.empty(); });
  pruned = DescribePruning(table, kept);
  return kept;
}

Result<std::vector<ColumnStatistics>> GatherStatistics(Job& job, const TableContents& table,
                                                       std::span<const int> columns) {
  std::vector<BoundsUnion> unions(columns.size());
  std::mutex mutex;
  ARROW_RETURN_NOT_OK(job.ParallelFor(std::ssize(table.files), [&](int64_t file) -> Status {
    ARROW_ASSIGN_OR_RAISE(const auto bounds, BoundsOf(table, file, columns));
    const std::scoped_lock lock(mutex);
    for (size_t segment = 0; segment < bounds.size(); ++segment) {
      for (size_t i = 0; i < columns.size(); ++i) {
        unions[i].Add(bounds[segment][i], table.contents[file].segments[segment].rows);
      }
    }
    return Status::OK();
  }));
  std::vector<ColumnStatistics> statistics;
  for (size_t i = 0; i < columns.size(); ++i) {
    const ColumnBounds bounds = unions[i].bounds();
    statistics.push_back({table.column_bytes[columns[i]], bounds.nulls, bounds.min, bounds.max});
    const int level = columns[i] - table.num_file_columns();
    if (level < 0) continue;
    const std::vector<std::string> keys = KeysOf(table.partition_values.columns[level]);
    statistics.back().distinct = std::set(keys.begin(), keys.end()).size();
  }
  return statistics;
}

}  // namespace croupier
