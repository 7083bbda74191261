#include "runtime/query/hot_window_keys.h"

#include <algorithm>
#include <atomic>

#include "columns/key_hash.h"
#include "columns/key_table.h"
#include "operators/holding.h"
#include "operators/window/window.h"

namespace croupier {
namespace {

constexpr int64_t kSampledSplits = 8;
constexpr int64_t kSampledRowsPerSplit = 8192;
// With the other keys' partitions, the shuffle then stays single-level.
constexpr int64_t kMostRanges = 512;
constexpr double kLeastHotShare = 0.01;
// Without an order, rows are dealt to the ranges in runs of this many.
constexpr int64_t kDealtRows = 1024;

// Any later operator of the stage shares the task's memory, so a chunk counts on half of it.
int64_t MostChunkRows(const Query& query, const RowsAndBytes& size) {
  return RowsPerChunk(size.bytes / std::max<int64_t>(size.rows, 1), query.capacity().operator_memory / 2);
}

// Only the key and order columns of the sample have values.
Result<Batch> Sample(const Query& query, const Relation& input, const WindowSpec& spec) {
  const int64_t count = std::min(kSampledSplits, input.num_splits());
  std::vector<int> wanted = spec.OrderColumns();
  wanted.insert(wanted.end(), spec.partition_by.begin(), spec.partition_by.end());
  Relation starts{input.columns, std::vector<RowsAndBytes>(count)};
  starts.holders = input.holders;
  starts.scans = input.scans;
  starts.open = [&](int64_t index, const Pipeline& pipeline) -> Result<StreamPtr> {
    ARROW_ASSIGN_OR_RAISE(const StreamPtr rows, input.open(index * input.num_splits() / count, pipeline));
    ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, rows->Next());
    if (!batch) return StreamOf({});
    const int64_t fitting = RowsWithin({&*batch, 0, batch->num_rows}, pipeline.task.batch_bytes() / 4);
    RowNumbers picks(std::min(fitting, kSampledRowsPerSplit));
    for (size_t i = 0; i < picks.size(); ++i) picks[i] = BucketOf(i, batch->num_rows);
    Batch sample{std::ssize(picks),
                 std::vector(batch->columns.size(), MakeColumn(arrow::null(), std::ssize(picks), {nullptr}))};
    for (const int column : wanted) sample.columns[column] = Decode(Gather(batch->columns[column], picks));
    return StreamOf({std::move(sample)});
  };
  std::vector<Batch> samples(count);
  ARROW_RETURN_NOT_OK(query.Consume("sample window keys", starts, [&](int64_t task, Batch batch) {
    samples[task] = std::move(batch);
    return Status::OK();
  }));
  std::erase_if(samples, [](const Batch& sample) { return sample.num_rows == 0; });
  return JoinBatches(std::move(samples), *spec.schema);
}

class RunDealer final : public Partitioner {
 public:
  explicit RunDealer(uint32_t count) : count_(count) {}

  uint32_t num_partitions() const override { return count_; }
  Status Assign(const Batch&, int64_t first_row, std::span<uint32_t> ids) const override {
    for (size_t first = 0; first < ids.size(); first += kDealtRows) {
      std::ranges::fill(ids.subspan(first, std::min<size_t>(kDealtRows, ids.size() - first)),
                        BucketOf(first_row + first, count_));
    }
    return Status::OK();
  }

 private:
  const uint32_t count_;
};

// The window's order over a batch of just its order columns.
std::vector<SortKey> NarrowedOrder(const WindowSpec& spec) {
  std::vector<SortKey> order = spec.order_by;
  for (int index = 0; index < std::ssize(order); ++index) order[index].column = index;
  return order;
}

class IsolatingPartitioner final : public Partitioner {
 public:
  IsolatingPartitioner(std::shared_ptr<const KeyPartitioner> others, std::vector<HotWindowKey> hot,
                       const WindowSpec& spec)
      : others_(std::move(others)),
        hot_(std::move(hot)),
        keys_(spec.partition_by),
        order_(spec.OrderColumns()) {
    for (const HotWindowKey& key : hot_) {
      table_.Insert(key.key);
      homes_.push_back(BucketOf(HashKeys(key.key)[0], others_->num_partitions()));
    }
  }

  uint32_t num_partitions() const override {
    return hot_.back().first_partition + hot_.back().ranges->num_partitions();
  }

  Status Assign(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const override {
    ARROW_RETURN_NOT_OK(others_->Assign(batch, first_row, ids));
    const Batch order = batch.Select(order_);
    for (uint32_t key = 0; key < hot_.size(); ++key) {
      // Only the rows that were sent to the key's own partition need to be compared with it.
      RowNumbers rows =
          RowsWhere(batch.num_rows, [&, home = homes_[key]](uint32_t row) { return ids[row] == home; });
      const RowNumbers keys = table_.Find(KeepRows(batch.Select(keys_), rows));
      size_t kept = 0;
      for (size_t i = 0; i < keys.size(); ++i) {
        rows[kept] = rows[i];
        kept += keys[i] == key ? 1 : 0;
      }
      if (kept == 0) continue;
      rows.resize(kept);
      RowNumbers ranges(rows.size());
      ARROW_RETURN_NOT_OK(hot_[key].ranges->Assign(KeepRows(order, rows), first_row, ranges));
      for (size_t i = 0; i < rows.size(); ++i) ids[rows[i]] = hot_[key].first_partition + ranges[i];
    }
    return Status::OK();
  }

 private:
  const PartitionerPtr others_;
  const std::vector<HotWindowKey> hot_;
  const std::vector<int> keys_;
  const std::vector<int> order_;
  KeyTable table_;
  std::vector<uint32_t> homes_;
};

Result<Batch> ReadRange(const Shuffle& shuffle, uint32_t partition, TaskContext& task) {
  std::vector<Batch> batches;
  ARROW_RETURN_NOT_OK(ForEachBatch(*shuffle.Read({partition, partition + 1}, task), [&](Batch batch) {
    batches.push_back(std::move(batch));
    return Status::OK();
  }));
  return JoinBatches(std::move(batches), *shuffle.schema());
}

// A range that fits memory is one chunk, which stays in the shuffle and is sorted whenever it is loaded. A
// larger one, where the sample was off or many rows tie, is sorted once into chunks on disk.
Result<std::vector<WindowChunk>> ChunksOfRange(const Exchanged& exchanged, uint32_t partition,
                                               const WindowSpecPtr& spec, bool fits,
                                               const std::shared_ptr<SpillFile>& file,
                                               const Pipeline& pipeline) {
  TaskContext& task = pipeline.task;
  if (!fits)
    return ParkChunks(exchanged.shuffle->Read({partition, partition + 1}, task), *spec, file, pipeline.memory,
                      task);
  WindowChunk chunk{.rows = exchanged.sizes[partition].rows};
  if (NeedsSummaries(*spec)) {
    const bool in_order = SummariesNeedOrder(*spec);
    ARROW_ASSIGN_OR_RAISE(const Batch rows, ReadRange(*exchanged.shuffle, partition, task));
    ARROW_ASSIGN_OR_RAISE(chunk, Summarize(*spec, in_order ? SortChunk(rows, *spec) : rows, in_order));
  }
  chunk.load = [shuffle = exchanged.shuffle, partition, spec](TaskContext& reader) -> Result<Batch> {
    ARROW_ASSIGN_OR_RAISE(const Batch rows, ReadRange(*shuffle, partition, reader));
    return SortChunk(rows, *spec);
  };
  return std::vector{std::move(chunk)};
}

}  // namespace

Result<std::vector<HotWindowKey>> SampleHotKeys(const Query& query, const Relation& input,
                                                const WindowSpec& spec, uint32_t first_partition) {
  ARROW_ASSIGN_OR_RAISE(const Batch sample, Sample(query, input, spec));
  if (sample.num_rows == 0) return std::vector<HotWindowKey>();
  const Batch keys = sample.Select(spec.partition_by);
  const PoolArray<uint64_t> hashes = HashKeys(keys);
  HotKeySketch sketch;
  sketch.Add(keys, hashes);

  const RowsAndBytes total = input.size();
  const double least_share =
      static_cast<double>(SkewThreshold(query.capacity(), total)) / static_cast<double>(WeightOf(total) + 1);
  // A range aims at half of what a chunk may hold, which leaves room for the sample's error.
  const int64_t range_rows =
      std::max<int64_t>(std::min({MostChunkRows(query, total) / 2, kBatchRows / 2, total.rows / 16}), 1);
  const auto ranges_for_all = static_cast<double>(std::min(CeilDiv(total.rows, range_rows), kMostRanges));
  std::vector<HotWindowKey> hot;
  for (const HotKey& key : sketch.Hottest(std::clamp(least_share, kLeastHotShare, 1.0))) {
    const auto ranges = static_cast<uint32_t>(std::max(key.share * ranges_for_all, 2.0));
    const RowNumbers rows = RowsWhere(sample.num_rows, [&](uint32_t row) { return hashes[row] == key.hash; });
    PartitionerPtr partitioner =
        spec.order_by.empty() ? PartitionerPtr(std::make_shared<RunDealer>(ranges))
                              : MakeRangePartitioner(NarrowedOrder(spec),
                                                     EncodeKeys(Gather(sample, rows), spec.order_by), ranges);
    hot.push_back({key.key, key.share, std::move(partitioner), first_partition});
    first_partition += hot.back().ranges->num_partitions();
  }
  return hot;
}

PartitionerPtr IsolateHotKeys(std::shared_ptr<const KeyPartitioner> others,
                              const std::vector<HotWindowKey>& hot, const WindowSpec& spec) {
  if (hot.empty()) return others;
  return std::make_shared<IsolatingPartitioner>(std::move(others), hot, spec);
}

Result<Relation> EvaluateHotKey(const Query& query, const Exchanged& exchanged, const HotWindowKey& hot,
                                const WindowSpecPtr& spec) {
  const auto sizes = std::span(exchanged.sizes).subspan(hot.first_partition, hot.ranges->num_partitions());
  std::vector<std::vector<WindowChunk>> by_range(sizes.size());
  const auto fits = [&](const RowsAndBytes& size) { return size.rows <= MostChunkRows(query, size); };
  // The tasks are few, since each leaves a file open.
  Relation ranges{{}, std::vector<RowsAndBytes>(query.job.threads())};
  std::atomic<size_t> next_range = 0;
  ranges.open = [&](int64_t, const Pipeline& pipeline) -> Result<StreamPtr> {
    const auto file = std::make_shared<SpillFile>(spec->schema, pipeline.task);
    for (size_t range = next_range++; range < sizes.size(); range = next_range++) {
      ARROW_RETURN_NOT_OK(query.job.CheckCancelled());
      if (sizes[range].rows == 0) continue;
      ARROW_ASSIGN_OR_RAISE(by_range[range], ChunksOfRange(exchanged, hot.first_partition + range, spec,
                                                           fits(sizes[range]), file, pipeline));
    }
    return StreamOf({});
  };
  ARROW_RETURN_NOT_OK(query.Consume("summarize a hot window key", ranges, {}));

  std::vector<WindowChunk> chunks;
  for (std::vector<WindowChunk>& some : by_range) std::ranges::move(some, std::back_inserter(chunks));
  const auto partition = std::make_shared<const ChunkedPartition>(std::move(chunks));
  // A task may also load the chunk on either side of its own, so it should have many.
  constexpr int64_t kTasksPerThread = 4;
  const auto num_chunks = static_cast<int64_t>(partition->num_chunks());
  const int64_t tasks = std::clamp<int64_t>(num_chunks, 1, kTasksPerThread * query.job.threads());
  const RowsAndBytes total = Sum(sizes);
  Relation rows{{}, std::vector<RowsAndBytes>(tasks, {total.rows / tasks, total.bytes / tasks})};
  rows.holders = 1;
  rows.open = [partition, spec, num_chunks, tasks](int64_t split, const Pipeline& pipeline) {
    return EvaluateChunks(partition, split * num_chunks / tasks, (split + 1) * num_chunks / tasks, spec,
                          pipeline.task);
  };
  return rows;
}

}  // namespace croupier
