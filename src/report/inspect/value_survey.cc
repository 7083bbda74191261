#include "report/inspect/value_survey.h"

#include <arrow/type_traits.h>
#include <arrow/util/string.h>

#include <mutex>

#include "columns/gather.h"
#include "columns/key_hash.h"
#include "columns/positions.h"
#include "columns/sketches.h"
#include "columns/spark_text.h"
#include "partition/partitioner.h"
#include "runtime/scheduler.h"
#include "table/read/bounds.h"

namespace croupier {
namespace {

constexpr size_t kHotKeyCounters = 8192;
constexpr size_t kHotKeysShown = 10;

// A task's `Tally` takes its batches, and is then merged into the total.
template <typename Tally>
class TallySink final : public BatchSink {
 public:
  TallySink(Tally own, Tally& total, std::mutex& mutex)
      : own_(std::move(own)), total_(total), mutex_(mutex) {}

  Status Add(Batch batch) override { return own_.Add(batch); }
  Status Finish() override {
    const std::scoped_lock lock(mutex_);
    total_.Merge(own_);
    return Status::OK();
  }

 private:
  Tally own_;
  Tally& total_;
  std::mutex& mutex_;
};

template <typename Tally>
Result<Tally> TallyRows(Job& job, std::string name, const SourcePtr& source, const Tally& empty) {
  Tally total = empty;
  std::mutex mutex;
  ARROW_RETURN_NOT_OK(RunStage(job, {std::move(name), source, [&](TaskContext&) -> Result<SinkPtr> {
                                       return std::make_unique<TallySink<Tally>>(empty, total, mutex);
                                     }}));
  return total;
}

// The rows of the least and the greatest value. REQUIRES: one is not null
template <typename Values>
std::pair<uint32_t, uint32_t> ExtremeRows(const arrow::ArrayData& column, const Values& values) {
  const Validity valid(column);
  uint32_t least = 0;
  while (!valid[least]) ++least;
  uint32_t greatest = least;
  for (uint32_t row = least; row < column.length; ++row) {
    if (!valid[row]) continue;
    if (values[row] < values[least]) least = row;
    if (values[greatest] < values[row]) greatest = row;
  }
  return {least, greatest};
}

Column SortKeys(const Column& column) {
  const SortKey key;
  return EncodeKeys({column->length, {column}}, {&key, 1});
}

class ColumnsTally {
 public:
  explicit ColumnsTally(size_t columns) : unions_(columns) {}

  Status Add(const Batch& batch) {
    for (size_t i = 0; i < unions_.size(); ++i) {
      const Column column = Decode(batch.columns[i]);
      ColumnBounds bounds{column->GetNullCount()};
      if (bounds.nulls < batch.num_rows && !arrow::is_nested(column->type->id())) {
        const auto [least, greatest] =
            HasOrderWords(*column->type)
                ? ExtremeRows(*column, OrderWords(*column, false))
                : ExtremeRows(
                      *column,
                      ByteValues(*(ShapeOf(*column->type) == Shape::kBytes ? column : SortKeys(column))));
        bounds = {bounds.nulls, Gather(column, {&least, 1}), Gather(column, {&greatest, 1})};
      }
      unions_[i].Add(bounds, batch.num_rows);
    }
    rows_ += batch.num_rows;
    return Status::OK();
  }

  void Merge(const ColumnsTally& other) {
    for (size_t i = 0; i < unions_.size(); ++i) unions_[i].Add(other.unions_[i].bounds(), other.rows_);
    rows_ += other.rows_;
  }

  ColumnBounds bounds(size_t column) const { return unions_[column].bounds(); }

 private:
  std::vector<BoundsUnion> unions_;
  int64_t rows_ = 0;
};

struct KeyTally {
  Status Add(const Batch& keys) {
    const PoolArray<uint64_t> hashes = HashKeys(keys);
    distinct.Add(hashes);
    hot.Add(keys, hashes);
    PoolArray<uint32_t> ids(keys.num_rows);
    ARROW_RETURN_NOT_OK(partitioner->Assign(keys, 0, ids));
    for (const uint32_t id : ids) ++partition_rows[id];
    std::vector<bool> has_null(keys.num_rows);
    for (const Column& column : keys.columns) {
      if (column->GetNullCount() == 0) continue;
      const bool all_null = column->GetNullCount() == keys.num_rows;
      for (int64_t row = 0; row < keys.num_rows; ++row) {
        if (all_null || !Validity(*column)[row]) has_null[row] = true;
      }
    }
    null_rows += std::ranges::count(has_null, true);
    return Status::OK();
  }

  void Merge(const KeyTally& other) {
    distinct.Merge(other.distinct);
    hot.Merge(other.hot);
    null_rows += other.null_rows;
    for (size_t i = 0; i < partition_rows.size(); ++i) partition_rows[i] += other.partition_rows[i];
  }

  PartitionerPtr partitioner;
  std::vector<int64_t> partition_rows;
  DistinctSketch distinct;
  HotKeySketch hot{kHotKeyCounters};
  int64_t null_rows = 0;
};

}  // namespace

Result<std::optional<std::string>> ValueText(const Column& column, int64_t row, const Job& job) {
  if (column == nullptr) return std::nullopt;
  ARROW_ASSIGN_OR_RAISE(const Column text, ToSparkText(column->Slice(row, 1), job.settings().time_zone));
  if (!Validity(*text)[0]) return std::nullopt;
  const std::string_view value = ByteValues(*text)[0];
  const arrow::Type::type id = ValueType(*column)->id();
  return id == arrow::Type::BINARY || id == arrow::Type::FIXED_SIZE_BINARY ? "0x" + arrow::HexEncode(value)
                                                                           : std::string(value);
}

Result<std::vector<ColumnHealth>> InspectColumns(Job& job, const Table& table) {
  const std::vector<int> all = FirstColumns(table.schema()->num_fields());
  ARROW_ASSIGN_OR_RAISE(std::vector<ColumnStatistics> statistics, table.Statistics(job, all));
  std::vector<int> untold = all;
  std::erase_if(untold, [&](int column) {
    const ColumnStatistics& known = statistics[column];
    return known.nulls && (known.min != nullptr || known.nulls == table.size().rows);
  });
  if (!untold.empty()) {
    ARROW_ASSIGN_OR_RAISE(const TableScan scan, table.Scan(job, {.columns = untold}));
    ARROW_ASSIGN_OR_RAISE(const ColumnsTally tally,
                          TallyRows(job, "read columns", scan.source, ColumnsTally(untold.size())));
    for (size_t i = 0; i < untold.size(); ++i) {
      const ColumnBounds bounds = tally.bounds(i);
      statistics[untold[i]] = {statistics[untold[i]].decoded_bytes, bounds.nulls, bounds.min, bounds.max};
    }
  }
  std::vector<ColumnHealth> columns;
  for (const int index : all) {
    const arrow::Field& field = *table.schema()->field(index);
    const ColumnStatistics& known = statistics[index];
    ColumnHealth& column = columns.emplace_back(ColumnHealth{field.name(), SparkTypeName(*field.type()),
                                                             known.decoded_bytes, known.nulls.value_or(0)});
    // A few of Arrow's types have no text.
    column.min = ValueText(known.min, 0, job).ValueOr(std::nullopt);
    column.max = ValueText(known.max, 0, job).ValueOr(std::nullopt);
  }
  return columns;
}

Result<KeyHealth> InspectKey(Job& job, const Table& table, const std::vector<int>& columns,
                             uint32_t partitions) {
  ARROW_ASSIGN_OR_RAISE(const TableScan scan, table.Scan(job, {.columns = columns}));
  const std::vector<int> keys = FirstColumns(columns.size());
  ARROW_ASSIGN_OR_RAISE(const PartitionerPtr partitioner,
                        MakeHashPartitioner(*scan.source->schema(), keys, partitions));
  ARROW_ASSIGN_OR_RAISE(KeyTally tally, TallyRows(job, "count keys", scan.source,
                                                  KeyTally{partitioner, std::vector<int64_t>(partitions)}));
  KeyHealth key{.columns = scan.source->schema()->field_names(),
                .distinct = std::min(tally.distinct.Estimate(), tally.hot.rows()),
                .null_rows = tally.null_rows,
                .hottest_error = tally.hot.error(),
                .partition_rows = std::move(tally.partition_rows)};
  const std::vector<HotKey> counted = tally.hot.Hottest(0);
  if (key.hottest_error == 0) key.distinct = std::ssize(counted);
  for (const HotKey& hot : counted) {
    // Below the error, the order says nothing.
    if (key.hottest.size() == kHotKeysShown || hot.rows <= key.hottest_error) break;
    KeyShare& share = key.hottest.emplace_back(KeyShare{.rows = hot.rows});
    for (const Column& column : hot.key.columns)
      ARROW_ASSIGN_OR_RAISE(share.values.emplace_back(), ValueText(column, 0, job));
    ARROW_RETURN_NOT_OK(partitioner->Assign(hot.key, 0, {&share.partition, 1}));
  }
  return key;
}

}  // namespace croupier
