#include "table/read/statistics.h"

#include <arrow/type_traits.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/sort_key.h"

namespace croupier {
namespace {

// Values as keys that compare bytewise in Spark's order. Nulls are left out.
std::vector<std::string> KeysOf(const Column& values) {
  const SortKey key;
  const Column plain = Decode(values);
  const Column encoded = EncodeKeys({plain->length, {plain}}, {&key, 1});
  std::vector<std::string> keys;
  if (plain->type->id() == arrow::Type::NA) return keys;
  for (int64_t i = 0; i < plain->length; ++i) {
    if (Validity(*plain)[i]) keys.emplace_back(ByteValues(*encoded)[i]);
  }
  return keys;
}

std::optional<std::string> KeyOf(const Column& value) {
  std::vector<std::string> keys = value == nullptr ? std::vector<std::string>() : KeysOf(value);
  return keys.empty() ? std::nullopt : std::optional(std::move(keys[0]));
}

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

  for (const Segment& segment : contents.segments) {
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

// A ColumnPredicate, ready to be tried against many bounds.
class BoundsTest {
 public:
  BoundsTest(const ColumnPredicate& predicate, const arrow::DataType& type)
      : predicate_(predicate),
        may_hide_nan_(arrow::is_floating(type.id())),
        min_(KeyOf(predicate.min)),
        max_(KeyOf(predicate.max)) {
    if (predicate.one_of != nullptr) one_of_ = KeysOf(predicate.one_of);
    std::ranges::sort(one_of_);
    if (may_hide_nan_) {
      const Column nan = MakeColumn(arrow::float64(), 1, {nullptr, arrow::Buffer::FromVector<double>({NAN})});
      nan_ = KeyOf(ConvertColumn(nan, type.GetSharedPtr()).ValueOr(nullptr));
    }
  }

  bool MayPass(const ColumnBounds& bounds, int64_t rows) const {
    if (predicate_.null_passes && bounds.nulls != 0) return true;
    if (!predicate_.values_pass || bounds.nulls == rows) return false;
    if (bounds.min == nullptr) return true;
    // Bounds leave NaN out, so any row group may hold one.
    if (may_hide_nan_ && (!nan_ || Overlaps(*nan_, *nan_))) return true;
    return Overlaps(*KeyOf(bounds.min), *KeyOf(bounds.max));
  }

 private:
  bool Overlaps(const std::string& low, const std::string& high) const {
    if (min_ && (predicate_.min_inclusive ? high < *min_ : high <= *min_)) return false;
    if (max_ && (predicate_.max_inclusive ? low > *max_ : low >= *max_)) return false;
    if (predicate_.one_of == nullptr) return true;
    const auto first = std::ranges::lower_bound(one_of_, low);
    return first != one_of_.end() && *first <= high;
  }

  const ColumnPredicate& predicate_;
  const bool may_hide_nan_;
  const std::optional<std::string> min_;
  const std::optional<std::string> max_;
  std::optional<std::string> nan_;
  std::vector<std::string> one_of_;
};

// Folds the bounds of segments into those of a column.
class BoundsUnion {
 public:
  void Add(const ColumnBounds& bounds, int64_t rows) {
    nulls_ = nulls_ && bounds.nulls ? std::optional(*nulls_ + *bounds.nulls) : std::nullopt;
    if (bounds.nulls == rows || unbounded_) return;
    unbounded_ = bounds.min == nullptr;
    if (unbounded_) return;
    if (std::string key = *KeyOf(bounds.min); min_ == nullptr || key < min_key_) {
      min_ = bounds.min;
      min_key_ = std::move(key);
    }
    if (std::string key = *KeyOf(bounds.max); max_ == nullptr || key > max_key_) {
      max_ = bounds.max;
      max_key_ = std::move(key);
    }
  }

  ColumnStatistics Finish(int64_t decoded_bytes) const {
    return {decoded_bytes, nulls_, unbounded_ ? nullptr : min_, unbounded_ ? nullptr : max_};
  }

 private:
  std::optional<int64_t> nulls_ = 0;
  bool unbounded_ = false;
  Column min_;
  Column max_;
  std::string min_key_;
  std::string max_key_;
};

std::string DescribePruning(const TableContents& table, const std::vector<FileSegments>& kept) {
  int64_t rows = 0;
  int64_t segments = 0;
  int64_t all_segments = 0;
  for (const FileContents& contents : table.contents) all_segments += std::ssize(contents.segments);
  for (const FileSegments& file : kept) {
    segments += std::ssize(file.segments);
    for (const Segment& segment : file.segments) rows += segment.rows;
  }
  if (rows == table.rows) return "";
  return "partition values and statistics rule out " +
         FormatCount(std::ssize(table.files) - std::ssize(kept)) + " of " +
         FormatCount(std::ssize(table.files), "file") + " and " + FormatCount(all_segments - segments) +
         " of " + FormatCount(all_segments, "row group") + ", leaving " + FormatCount(rows) + " of " +
         FormatCount(table.rows, "row");
}

}  // namespace

Result<std::vector<FileSegments>> SelectSegments(Job& job, const TableContents& table,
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
    tests.emplace_back(predicate, *field.type());
  }

  std::vector<FileSegments> kept(table.files.size());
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
  std::erase_if(kept, [](const FileSegments& file) { return file.segments.empty(); });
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
    statistics.push_back(unions[i].Finish(table.column_bytes[columns[i]]));
    const int level = columns[i] - table.num_file_columns();
    if (level < 0) continue;
    const std::vector<std::string> keys = KeysOf(table.partition_values.columns[level]);
    statistics.back().distinct = std::set(keys.begin(), keys.end()).size();
  }
  return statistics;
}

}  // namespace croupier
