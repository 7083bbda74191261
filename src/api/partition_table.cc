#include "api/partition_table.h"

#include <arrow/array/array_dict.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <arrow/util/byte_size.h>

#include <algorithm>

#include "api/arrow_input.h"
#include "base/memory_pool.h"
#include "columns/concatenate.h"
#include "columns/engine_types.h"
#include "columns/key_table.h"
#include "columns/positions.h"
#include "columns/scatter.h"
#include "plan/write_plan.h"
#include "runtime/exchange.h"

namespace croupier {
namespace {

constexpr int64_t kTasksPerThread = 4;
// A round's arrays stay clear of Arrow's 2 GiB.
constexpr int64_t kRoundBytes = 3 * kGiB / 2;
constexpr int64_t kRoundRows = kGiB;

Status TooManyKeys() {
  return Status::CapacityError("--partition-by: there are more than ", FormatCount(kMaxPartitions),
                               " distinct values; use --by and --partitions to hash them");
}

// Those of the column that has the most. Views are not copied, so they count as nothing.
int64_t LargestColumnBytes(const arrow::RecordBatch& rows) {
  int64_t most = 0;
  for (const Column& column : rows.column_data()) {
    const arrow::Type::type id = column->type->id();
    if (arrow::is_fixed_width(id) || arrow::is_binary_view_like(id) || arrow::is_large_binary_like(id))
      continue;
    const int64_t bytes = arrow::is_binary_like(id)
                              ? DecodedBytes(*column, 0, column->length)
                              : arrow::util::ReferencedBufferSize(*column).ValueOr(column->length * 256);
    most = std::max(most, bytes);
  }
  return most;
}

class TablePartitioner {
 public:
  TablePartitioner(Job& job, WritePlan plan) : job_(job), plan_(std::move(plan)) {}

  Result<ArrowPartitions> Run(const arrow::Table& table) {
    ARROW_RETURN_NOT_OK(CutWindows(table));
    ArrowPartitions result;
    if (plan_.directory_columns.empty()) {
      ARROW_RETURN_NOT_OK(RouteByPartitioner(table));
    } else {
      ARROW_RETURN_NOT_OK(RouteByValue(result));
    }
    std::vector<arrow::RecordBatchVector> chunks(partitions_);
    for (size_t first = 0, end = 0; first < windows_.size(); first = end) {
      RowsAndBytes round;
      for (; end < windows_.size(); ++end) {
        round += {windows_[end]->num_rows(), LargestColumnBytes(*windows_[end])};
        if (end > first && (round.rows > kRoundRows || round.bytes > kRoundBytes)) break;
      }
      ARROW_RETURN_NOT_OK(MoveRows(first, end, chunks));
    }
    for (const arrow::RecordBatchVector& batches : chunks)
      ARROW_ASSIGN_OR_RAISE(result.tables.emplace_back(),
                            arrow::Table::FromRecordBatches(table.schema(), batches));
    return result;
  }

 private:
  Status CutWindows(const arrow::Table& table) {
    // Codes can move as they are once all chunks have one dictionary.
    std::vector<std::shared_ptr<arrow::ChunkedArray>> columns = table.columns();
    for (auto& column : columns) {
      if (column->type()->id() == arrow::Type::DICTIONARY && !HasOneDictionary(*column))
        column = arrow::DictionaryUnifier::UnifyChunkedArray(column, EnginePool()).ValueOr(column);
    }
    arrow::TableBatchReader reader(arrow::Table::Make(table.schema(), std::move(columns), table.num_rows()));
    reader.set_chunksize(kScatterWindowRows);
    ARROW_ASSIGN_OR_RAISE(windows_, reader.ToRecordBatches());
    std::erase_if(windows_, [](const auto& window) { return window->num_rows() == 0; });
    routes_.resize(windows_.size());
    return Status::OK();
  }

  static bool HasOneDictionary(const arrow::ChunkedArray& column) {
    return std::ranges::all_of(column.chunks(), [&](const auto& chunk) {
      return HaveSameDictionary(*chunk->data(), *column.chunk(0)->data());
    });
  }

  int64_t num_tasks() const { return std::min(std::ssize(windows_), kTasksPerThread * job_.threads()); }
  size_t FirstWindowOf(int64_t task) const { return windows_.size() * task / num_tasks(); }

  // Calls `assign` with the task, and with each of its windows' key columns and first row.
  Status Route(const std::vector<int>& keys,
               const std::function<Result<RowNumbers>(int64_t, const Batch&, int64_t)>& assign) {
    arrow::FieldVector fields;
    fields.reserve(keys.size());
    for (const int key : keys) fields.push_back(plan_.schema->field(key));
    key_schema_ = arrow::schema(std::move(fields));
    std::vector<int64_t> first_rows = {0};
    for (const auto& window : windows_) first_rows.push_back(first_rows.back() + window->num_rows());
    return job_.ParallelFor(num_tasks(), [&](int64_t task) -> Status {
      Router router;
      for (size_t index = FirstWindowOf(task); index < FirstWindowOf(task + 1); ++index) {
        ARROW_RETURN_NOT_OK(job_.CheckCancelled());
        ARROW_ASSIGN_OR_RAISE(const auto columns, windows_[index]->SelectColumns(keys));
        ARROW_ASSIGN_OR_RAISE(const Batch batch, FromRecordBatch(*columns, *key_schema_));
        ARROW_ASSIGN_OR_RAISE(const RowNumbers ids, assign(task, batch, first_rows[index]));
        routes_[index] = router.Route(ids);
      }
      return Status::OK();
    });
  }

  Status RouteByPartitioner(const arrow::Table& table) {
    PartitionerPtr partitioner = plan_.layout.partitioner;
    partitions_ = partitioner ? partitioner->num_partitions() : *plan_.layout.partitions;
    // The engine's partitioners are given only their keys, and the caller's own all columns.
    std::vector<int> keys = plan_.hash_keys;
    std::vector<SortKey> range_keys = plan_.range_keys;
    for (SortKey& key : range_keys) keys.push_back(std::exchange(key.column, static_cast<int>(keys.size())));
    for (int column = 0; partitioner && column < table.num_columns(); ++column) keys.push_back(column);
    if (!partitioner && keys.empty()) partitioner = MakeRoundRobinPartitioner(partitions_);
    if (!partitioner) {
      ARROW_ASSIGN_OR_RAISE(const auto wrapped, WrapArrowTable(table));
      ARROW_ASSIGN_OR_RAISE(TableScan scan, wrapped->Scan(job_, {keys}));
      ARROW_ASSIGN_OR_RAISE(
          partitioner,
          range_keys.empty()
              ? MakeHashPartitioner(*scan.source->schema(), FirstColumns(keys.size()), partitions_)
              : Result<PartitionerPtr>(SampleRanges(job_, scan.source, range_keys, partitions_)));
    }
    return Route(keys, [&](int64_t, const Batch& batch, int64_t first_row) -> Result<RowNumbers> {
      RowNumbers ids(batch.num_rows);
      ARROW_RETURN_NOT_OK(AssignChecked(*partitioner, batch, first_row, ids));
      return ids;
    });
  }

  // Each task numbers the values that it meets, and then its numbers are mapped to common ones.
  Status RouteByValue(ArrowPartitions& result) {
    struct Values {
      KeyTable numbers;
      std::vector<Batch> keys;

      Result<RowNumbers> Insert(const Batch& batch) {
        const uint32_t known = numbers.size();
        RowNumbers ids = numbers.Insert(batch);
        if (numbers.size() > kMaxPartitions) return TooManyKeys();
        if (numbers.size() > known) keys.push_back(Gather(batch, FirstRows(ids, known)));
        return ids;
      }
    };
    std::vector<Values> by_task(num_tasks());
    ARROW_RETURN_NOT_OK(Route(plan_.directory_columns, [&](int64_t task, const Batch& batch, int64_t) {
      return by_task[task].Insert(batch);
    }));
    Values all;
    for (int64_t task = 0; task < num_tasks(); ++task) {
      ARROW_ASSIGN_OR_RAISE(const RowNumbers common, all.Insert(Concatenate(by_task[task].keys)));
      for (size_t index = FirstWindowOf(task); index < FirstWindowOf(task + 1); ++index) {
        for (Routes::Run& run : routes_[index].runs) run.partition = common[run.partition];
      }
    }
    partitions_ = all.numbers.size();
    result.key_schema = key_schema_;
    if (partitions_ > 0) result.keys = Concatenate(all.keys);
    return Status::OK();
  }

  Status MoveRows(size_t first, size_t end, std::vector<arrow::RecordBatchVector>& chunks) {
    std::vector<std::vector<Column>> inputs;
    for (size_t index = first; index < end; ++index) inputs.push_back(windows_[index]->column_data());
    ARROW_ASSIGN_OR_RAISE(const Scattered moved,
                          Scatter(job_, inputs, std::span(routes_).subspan(first, end - first), partitions_));
    const auto rows = arrow::RecordBatch::Make(windows_[first]->schema(), moved.starts.back(), moved.columns);
    for (uint32_t partition = 0; partition < partitions_; ++partition) {
      const int64_t count = moved.starts[partition + 1] - moved.starts[partition];
      if (count > 0) chunks[partition].push_back(rows->Slice(moved.starts[partition], count));
    }
    return Status::OK();
  }

  Job& job_;
  const WritePlan plan_;
  arrow::RecordBatchVector windows_;
  std::vector<Routes> routes_;
  uint32_t partitions_ = 0;
  SchemaPtr key_schema_;
};

}  // namespace

Result<ArrowPartitions> PartitionTable(Job& job, const arrow::Table& table, const WriteOptions& options) {
  Settings unused;
  ARROW_ASSIGN_OR_RAISE(const WriteRequest request, options.Parse(unused));
  Layout layout = request.layout;
  const bool is_numbered = layout.partitions || layout.partitioner;
  const bool has_keys = !layout.by.empty() || !layout.range_by.empty();
  if (is_numbered == !layout.partition_by.empty() || (has_keys && !is_numbered) ||
      !layout.bucket_by.empty() || !layout.sort_by.empty()) {
    return UsageError(
        "give --partition-by alone, for a table of each value, or --partitions, alone or with --by or "
        "--range-by");
  }
  ARROW_ASSIGN_OR_RAISE(const SchemaPtr schema, EngineSchema(*table.schema()));
  // A write's plan would refuse values that cannot name a directory.
  const std::vector<std::string> names = std::exchange(layout.partition_by, {});
  ARROW_ASSIGN_OR_RAISE(WritePlan plan, WritePlan::Make(schema, layout));
  for (const std::string& name : names) {
    ARROW_ASSIGN_OR_RAISE(const int column, About("--partition-by", FindColumn(*schema, name)));
    const SortKey key{column};
    ARROW_RETURN_NOT_OK(About("--partition-by", CheckOrderable(*schema, {&key, 1})));
    plan.directory_columns.push_back(column);
  }
  return TablePartitioner(job, std::move(plan)).Run(table);
}

}  // namespace croupier
