// A shuffle brings each destination's rows together. A destination that is too large for one task is then
// divided: by map task if order is free, else by a second shuffle into fine slots. A write without
// destinations is the same division applied to the input.
#include "runtime/layout_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/metrics.h"
#include "runtime/exchange.h"
#include "runtime/write_stage.h"

namespace croupier {
namespace {

using ShufflePtr = std::shared_ptr<const Shuffle>;

// A task that shares a destination makes about one row group.
constexpr int64_t kLeastTaskRows = 128 * kKiB;
constexpr int64_t kMostTaskRows = kMiB;
constexpr int64_t kLeastTaskBytes = 16 * kMiB;
constexpr int64_t kMostTaskBytes = 256 * kMiB;
constexpr int64_t kTasksPerThread = 4;
// Slots of this size are sorted within a core's cache.
constexpr int64_t kSlotBytes = 4 * kMiB;
constexpr int64_t kCalibrationBytes = 24 * kMiB;

std::vector<int64_t> Sizes(const std::vector<RowRun>& runs, int64_t RowsAndBytes::* measure) {
  std::vector<int64_t> sizes;
  sizes.reserve(runs.size());
  for (const RowRun& run : runs) sizes.push_back(run.size.*measure);
  return sizes;
}

std::vector<int> ColumnsOf(const std::vector<SortKey>& keys) {
  std::vector<int> columns;
  columns.reserve(keys.size());
  for (const SortKey& key : keys) columns.push_back(key.column);
  return columns;
}

RowRun ShuffleRun(const ShufflePtr& shuffle, ShuffleRange range, RowsAndBytes size, bool needs_sort,
                  bool with_ids = false) {
  return {[=](TaskContext& task) { return shuffle->Read(range, task, with_ids); }, size, needs_sort};
}

RowRun SplitRun(const SourcePtr& source, int64_t split, bool needs_sort) {
  return {[=](TaskContext& task) { return source->Open(split, task); }, source->size(split), needs_sort};
}

// Some neighbouring partitions of a shuffle.
struct Slots {
  ShufflePtr shuffle;
  std::span<const PartitionSize> partitions;

  Slots Part(size_t first, size_t end) const { return {shuffle, partitions.subspan(first, end - first)}; }
  ShuffleRange range() const { return {partitions.front().partition, partitions.back().partition + 1}; }

  RowsAndBytes size() const {
    RowsAndBytes total;
    for (const PartitionSize& partition : partitions) total += partition.size;
    return total;
  }

  std::vector<int64_t> Each(int64_t RowsAndBytes::* measure) const {
    std::vector<int64_t> sizes;
    for (const PartitionSize& partition : partitions) sizes.push_back(partition.size.*measure);
    return sizes;
  }

  // The rows with a split for every few map tasks, in their input order.
  Result<SourcePtr> ByMap(int64_t split_bytes) const {
    const int64_t step = std::max<int64_t>(shuffle->num_maps() / CeilDiv(size().bytes + 1, split_bytes), 1);
    std::vector<ShuffleRange> ranges;
    for (int64_t map = 0; map < shuffle->num_maps(); map += step) {
      ranges.push_back({range().first_partition, range().end_partition, map, map + step});
    }
    return MakeShuffleSource(shuffle, std::move(ranges));
  }
};

class LayoutWriter {
 public:
  LayoutWriter(const WritePlan& plan, OutputFiles& output)
      : plan_(plan), job_(output.job()), stage_(plan, output), sorts_(!plan.sort_keys.empty()) {}

  Status Write(SourcePtr source, bool keep_splits) {
    SizeTasks(source->total_size());
    if (plan_.has_destinations()) return WriteDestinations(std::move(source));
    if (plan_.clusters_by_size()) {
      ARROW_RETURN_NOT_OK(AddClustered({}, std::move(source)));
    } else if (keep_splits) {
      for (uint32_t split = 0; split < source->num_splits(); ++split) {
        stage_.AddDestination({.partition = split}, {SplitRun(source, split, sorts_)}, {1});
      }
    } else {
      if (!sorts_)
        Decide(DecisionKind::kSkipShuffle, "the rows keep their order and are only cut into files");
      ARROW_RETURN_NOT_OK(AddDivided({.number_files_as_partitions = true}, std::move(source)));
    }
    return stage_.Run();
  }

 private:
  void Decide(DecisionKind kind, std::string why) { job_.metrics().Decide(kind, std::move(why)); }

  void SizeTasks(RowsAndBytes total) {
    const int64_t row_bytes = total.bytes / std::max<int64_t>(total.rows, 1) + 1;
    const int64_t most = std::min(kMostTaskRows * row_bytes, kMostTaskBytes);
    const int64_t least = std::min(kLeastTaskRows * row_bytes, kLeastTaskBytes);
    fair_share_bytes_ = std::max(total.bytes / (job_.threads() * kTasksPerThread), least);
    task_bytes_ = std::min(fair_share_bytes_, most);
  }

  // The most slots that a shuffle keeps apart in one level, unless fewer are enough.
  uint32_t SlotsFor(int64_t bytes, int64_t slot_bytes) const {
    const uint32_t most = kMaxDestinations / PartitionsPerGroup(kMaxDestinations, job_.settings());
    return static_cast<uint32_t>(std::clamp<int64_t>(bytes / std::max<int64_t>(slot_bytes, 1), 1, most));
  }

  // Whether a task that had these rows to itself would hold up the others.
  bool IsHot(RowsAndBytes size) const { return size.bytes > 2 * fair_share_bytes_; }

  Status WriteDestinations(SourcePtr source) {
    const uint32_t count = plan_.layout.partitions.value_or(1);
    constexpr uint32_t kLeastSlotsPerPartition = 4;
    const uint32_t slots = SlotsFor(source->total_size().bytes, kSlotBytes);
    if (plan_.sort_follows_ranges() && plan_.directory_columns.empty() && plan_.bucket_keys.empty() &&
        slots >= count * kLeastSlotsPerPartition) {
      return WriteSortedRanges(std::move(source), count);
    }

    PartitionerPtr partitions = plan_.layout.partitioner;
    if (plan_.layout.partitions) {
      ARROW_ASSIGN_OR_RAISE(partitions, KeyPartitioner(source, count));
    }
    PartitionerPtr buckets;
    if (!plan_.bucket_keys.empty()) {
      ARROW_ASSIGN_OR_RAISE(buckets,
                            MakeHashPartitioner(*plan_.schema, plan_.bucket_keys, plan_.layout.buckets));
    }
    const auto router = std::make_shared<DestinationRouter>(job_, *plan_.schema, plan_.directory_columns,
                                                            partitions, buckets);
    ARROW_ASSIGN_OR_RAISE(
        const ShufflePtr shuffle,
        RunShuffle(job_, "read and shuffle", std::exchange(source, nullptr), router, FinestKeys()));
    const std::vector<PartitionSize> sizes = shuffle->PartitionSizes();
    const Slots all{shuffle, sizes};
    SizeTasks(all.size());

    // Small neighbours in one group are written by one task, since reading any of them reads the group.
    const auto is_small = [&](size_t index) {
      return !IsHot(sizes[index].size) && !NeedsClusters(sizes[index].size) &&
             sizes[index].size.bytes < job_.task_memory() / 8;
    };
    const auto group_of = [&](size_t index) {
      return sizes[index].partition / shuffle->partitions_per_group();
    };
    for (size_t first = 0, end = 0; first < sizes.size(); first = end) {
      end = first + 1;
      while (end < sizes.size() && group_of(end) == group_of(first) && is_small(first) && is_small(end))
        ++end;
      const Slots rows = all.Part(first, end);
      const Destination destination = router->DestinationOf(sizes[first].partition);
      if (end - first > 1) {
        stage_.AddMixedDestinations(ShuffleRun(shuffle, rows.range(), rows.size(), sorts_, true), *router);
      } else if (NeedsClusters(rows.size())) {
        ARROW_ASSIGN_OR_RAISE(SourcePtr by_map, rows.ByMap(task_bytes_));
        ARROW_RETURN_NOT_OK(AddClustered(destination, std::move(by_map)));
      } else {
        ARROW_RETURN_NOT_OK(AddWhole(destination, rows));
      }
    }
    return stage_.Run();
  }

  // The columns whose hot values would overload a destination.
  std::vector<int> FinestKeys() const {
    if (!plan_.hash_keys.empty()) return plan_.hash_keys;
    if (!plan_.bucket_keys.empty()) return plan_.bucket_keys;
    return plan_.range_keys.empty() ? plan_.directory_columns : ColumnsOf(plan_.range_keys);
  }

  bool NeedsClusters(RowsAndBytes size) const {
    // Text can be larger than the decoded rows.
    return plan_.clusters_by_size() && 3 * size.bytes > job_.settings().target_file_size;
  }

  Result<PartitionerPtr> KeyPartitioner(SourcePtr& source, uint32_t count) {
    if (!plan_.hash_keys.empty()) return MakeHashPartitioner(*plan_.schema, plan_.hash_keys, count);
    if (plan_.range_keys.empty()) return MakeRoundRobinPartitioner(count);
    return SampleRanges(job_, source, plan_.range_keys, count);
  }

  // Fine ranges serve both the sort and the partitions, which are then balanced on exact counts.
  Status WriteSortedRanges(SourcePtr source, uint32_t count) {
    ARROW_ASSIGN_OR_RAISE(const SortedSlots slots, ShuffleIntoRanges(std::move(source), plan_.range_keys));
    size_t first = 0;
    uint32_t partition = 0;
    for (const size_t end : PackEvenly(Slots{slots.shuffle, slots.sizes}.Each(&RowsAndBytes::rows), count)) {
      ARROW_RETURN_NOT_OK(
          AddSortedSlots({.partition = partition++}, slots, std::exchange(first, end), end, task_bytes_));
    }
    return stage_.Run();
  }

  // A destination whose rows are these slots, in one order.
  Status AddWhole(const Destination& destination, const Slots& rows) {
    const RowsAndBytes size = rows.size();
    if (!IsHot(size)) {
      stage_.AddDestination(destination, {ShuffleRun(rows.shuffle, rows.range(), size, sorts_)}, {1});
      return Status::OK();
    }
    const std::string name = !destination.directory.empty() ? destination.directory
                             : destination.bucket ? fmt::format("bucket {}", *destination.bucket)
                                                  : fmt::format("partition {}", destination.partition);
    Decide(DecisionKind::kSplitSkew,
           fmt::format("{} has {}, and a task's fair share is {}, so all threads write it", name,
                       FormatSize(size.bytes), FormatSize(fair_share_bytes_)));
    ARROW_ASSIGN_OR_RAISE(SourcePtr by_map, rows.ByMap(task_bytes_));
    return AddDivided(destination, std::move(by_map));
  }

  // A destination that several tasks fill in turn.
  Status AddDivided(const Destination& destination, SourcePtr source) {
    if (sorts_) {
      ARROW_ASSIGN_OR_RAISE(const SortedSlots slots, ShuffleIntoRanges(std::move(source), plan_.sort_keys));
      return AddSortedSlots(destination, slots, 0, slots.sizes.size(), task_bytes_);
    }
    std::vector<RowRun> runs;
    runs.reserve(source->num_splits());
    for (int64_t split = 0; split < source->num_splits(); ++split)
      runs.push_back(SplitRun(source, split, false));
    const std::vector<size_t> ends = PackRuns(Sizes(runs, &RowsAndBytes::bytes), task_bytes_);
    stage_.AddDestination(destination, std::move(runs), ends, source->has_exact_rows());
    return Status::OK();
  }

  struct SortedSlots {
    ShufflePtr shuffle;
    std::vector<PartitionSize> sizes;
    RangePartitionerPtr ranges;
    bool on_all_sort_keys = false;
  };

  Result<SortedSlots> ShuffleIntoRanges(SourcePtr source, const std::vector<SortKey>& keys,
                                        int64_t slot_bytes = kSlotBytes) {
    SortedSlots slots{.on_all_sort_keys = keys == plan_.sort_keys};
    ARROW_ASSIGN_OR_RAISE(slots.ranges,
                          SampleRanges(job_, source, keys, SlotsFor(source->total_size().bytes, slot_bytes)));
    ARROW_ASSIGN_OR_RAISE(slots.shuffle,
                          RunShuffle(job_, "shuffle by range", source, slots.ranges, ColumnsOf(keys)));
    slots.sizes = slots.shuffle->PartitionSizes();
    return slots;
  }

  // Sorts slots [first, end) one by one. A slot of one key needs no sort, so it can be divided further.
  Status AddSortedSlots(const Destination& destination, const SortedSlots& slots, size_t first, size_t end,
                        int64_t task_bytes) {
    std::vector<RowRun> runs;
    for (size_t index = first; index < end; ++index) {
      const Slots slot = Slots{slots.shuffle, slots.sizes}.Part(index, index + 1);
      const bool one_key = slots.on_all_sort_keys && slots.ranges->HoldsOneKey(slots.sizes[index].partition);
      if (!one_key || slot.size().bytes <= task_bytes_) {
        runs.push_back(ShuffleRun(slots.shuffle, slot.range(), slot.size(), !one_key));
        continue;
      }
      Decide(DecisionKind::kSplitSkew,
             fmt::format("one sort key has {}, which need no sorting and are shared among tasks",
                         FormatCount(slot.size().rows, "row")));
      ARROW_ASSIGN_OR_RAISE(const SourcePtr by_map, slot.ByMap(task_bytes));
      for (int64_t split = 0; split < by_map->num_splits(); ++split)
        runs.push_back(SplitRun(by_map, split, false));
    }
    const std::vector<size_t> ends = PackRuns(Sizes(runs, &RowsAndBytes::bytes), task_bytes);
    stage_.AddDestination(destination, std::move(runs), ends);
    return Status::OK();
  }

  // Keys without a partition count: rows go into fine slots, and neighbouring slots make up a file.
  Status AddClustered(Destination destination, SourcePtr source) {
    const int64_t target = job_.settings().target_file_size;
    const int64_t slot_bytes = std::min(kSlotBytes, target / 16);
    SortedSlots slots;
    if (plan_.range_keys.empty()) {
      ARROW_ASSIGN_OR_RAISE(auto hash,
                            KeyPartitioner(source, SlotsFor(source->total_size().bytes, slot_bytes)));
      ARROW_ASSIGN_OR_RAISE(slots.shuffle,
                            RunShuffle(job_, "shuffle by hash", source, std::move(hash), plan_.hash_keys));
      slots.sizes = slots.shuffle->PartitionSizes();
    } else {
      ARROW_ASSIGN_OR_RAISE(slots, ShuffleIntoRanges(std::move(source), plan_.range_keys, slot_bytes));
    }
    if (slots.sizes.empty()) return Status::OK();
    const Slots all{slots.shuffle, slots.sizes};
    const Slots sample = all.Part(slots.sizes.size() / 3, slots.sizes.size());
    ARROW_ASSIGN_OR_RAISE(const double stored_share,
                          stage_.MeasureStoredShare(ShuffleRun(all.shuffle, sample.range(), {}, sorts_),
                                                    std::min(kCalibrationBytes, 2 * target)));
    const auto file_bytes = static_cast<int64_t>(static_cast<double>(target) / stored_share);
    const std::vector<int64_t> bytes = all.Each(&RowsAndBytes::bytes);
    const std::vector<size_t> file_ends = PackRuns(bytes, file_bytes);
    Decide(DecisionKind::kCoalesce,
           fmt::format("{} in {} make about {} of {}, since a sample is stored in {:.0f}% of its size",
                       FormatSize(all.size().bytes), FormatCount(std::ssize(bytes), "fine partition"),
                       FormatCount(std::ssize(file_ends), "file"), FormatSize(target), 100 * stored_share));

    // Where slots can be written one after another, files are cut by their real size. Tasks smaller than a
    // piece make the cuts fall between slots, so that no key is in two files.
    const int64_t piece_bytes = std::min(task_bytes_, file_bytes / 7);
    destination.number_files_as_partitions =
        plan_.sort_follows_ranges() || (!sorts_ && std::ranges::max(bytes) <= file_bytes / 7);
    if (destination.number_files_as_partitions && sorts_)
      return AddSortedSlots(destination, slots, 0, bytes.size(), piece_bytes);
    if (destination.number_files_as_partitions) {
      std::vector<RowRun> runs;
      runs.reserve(slots.sizes.size());
      for (const auto& [slot, size] : slots.sizes)
        runs.push_back(ShuffleRun(slots.shuffle, {slot, slot + 1}, size, false));
      stage_.AddDestination(
          destination, std::move(runs),
          file_ends.size() > 1 || IsHot(all.size()) ? PackRuns(bytes, piece_bytes) : file_ends);
      return Status::OK();
    }
    size_t first = 0;
    for (const size_t end : file_ends) {
      ARROW_RETURN_NOT_OK(AddWhole(destination, all.Part(std::exchange(first, end), end)));
      ++destination.partition;
    }
    return Status::OK();
  }

  const WritePlan& plan_;
  Job& job_;
  WriteStage stage_;
  const bool sorts_;
  int64_t fair_share_bytes_ = 0;
  int64_t task_bytes_ = 0;
};

}  // namespace

Status WriteLayout(const WritePlan& plan, SourcePtr source, bool keep_splits, OutputFiles& output) {
  return CatchExceptions([&] { return LayoutWriter(plan, output).Write(std::move(source), keep_splits); });
}

}  // namespace croupier
