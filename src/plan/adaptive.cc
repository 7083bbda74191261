#include "plan/adaptive.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "plan/write_plan.h"

namespace croupier {
namespace {

constexpr int64_t kSparkPartitions = 200;
constexpr int64_t kSparkAdvisoryBytes = 64 * kMiB;
constexpr int64_t kWeightPerRow = 24;
// Rows of this weight and their hash table stay in a core's own cache.
constexpr int64_t kCacheWeight = kMiB;
// Partitions cost little, so even a small estimate gets enough to survive being wrong.
constexpr int64_t kLeastPartitions = 128;
constexpr int64_t kMostPartitions = 1024;
// The last task of a stage then holds up the others for a small part of its time.
constexpr int64_t kTasksPerThread = 8;
constexpr int64_t kMostPieces = 1024;
constexpr int64_t kLeastClusterPartitions = 32;
// The driver keeps a size for each block, of which there are maps times partitions.
constexpr int64_t kMostClusterPartitions = 16384;
// Merging then lands near the advisory size, even if the estimate was a few times too low.
constexpr int64_t kPartitionsPerTask = 4;
// Below this, starting another job costs more than the partition does.
constexpr int64_t kLeastSecondPassWeight = 8 * kMiB;
// Arrow's offsets bound a table's columns.
constexpr int64_t kMostBroadcastBytes = kGiB;
// One thread indexes this many rows in the time it takes to start a few stages.
constexpr int64_t kQuickBroadcastRows = 1'000'000;

int64_t AdvisoryBytes(const Settings& settings) {
  return settings.advisory_partition_bytes.value_or(kSparkAdvisoryBytes);
}

int64_t TaskTarget(const Capacity& capacity, int64_t total, int64_t tasks_per_thread) {
  const int64_t advisory = AdvisoryBytes(capacity.settings);
  const int64_t share = CeilDiv(total, capacity.parallelism() * tasks_per_thread);
  return std::max<int64_t>(std::min(std::max(share, capacity.settings.min_partition_bytes), advisory), 1);
}

int64_t Median(std::span<const RowsAndBytes> sizes, int64_t RowsAndBytes::* measure) {
  std::vector<int64_t> values;
  values.reserve(sizes.size());
  for (const RowsAndBytes& size : sizes) values.push_back(size.*measure);
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// As PackRuns, but some items are runs of their own.
template <typename End>
std::vector<End> PackAround(const std::vector<int64_t>& weights, const std::vector<bool>& alone,
                            int64_t target) {
  std::vector<End> ends;
  for (size_t first = 0; first < weights.size(); first = ends.back()) {
    size_t end = first + 1;
    while (end < weights.size() && !alone[first] && !alone[end]) ++end;
    for (const size_t run : PackRuns({weights.begin() + first, weights.begin() + end}, target)) {
      ends.push_back(static_cast<End>(first + run));
    }
  }
  return ends;
}

std::vector<bool> FlagsOf(std::span<const SkewedPartition> partitions, size_t count) {
  std::vector<bool> flags(count, false);
  for (const SkewedPartition& skewed : partitions) flags[skewed.partition] = true;
  return flags;
}

std::string WhyMerged(std::span<const RowsAndBytes> sizes, size_t tasks) {
  if (tasks == sizes.size()) return "";
  return fmt::format("{} with {} in all are read by {}", FormatCount(std::ssize(sizes), "partition"),
                     DescribeSize(Sum(sizes)), FormatCount(static_cast<int64_t>(tasks), "task"));
}

}  // namespace

RowsAndBytes Sum(std::span<const RowsAndBytes> sizes) {
  RowsAndBytes total;
  for (const RowsAndBytes& size : sizes) total += size;
  return total;
}

int64_t WeightOf(const RowsAndBytes& size) { return size.bytes + kWeightPerRow * size.rows; }

std::string DescribeSize(const RowsAndBytes& size) {
  return FormatCount(size.rows, "row") + ", " + FormatSize(size.bytes);
}

uint32_t UserPartitions(const Settings& settings) {
  const int64_t plain = settings.shuffle_partitions.value_or(kSparkPartitions);
  return static_cast<uint32_t>(settings.adaptive && settings.coalesce_partitions
                                   ? settings.initial_partitions.value_or(plain)
                                   : plain);
}

uint32_t InternalPartitions(const Capacity& capacity, const RowsAndBytes& estimate) {
  const Settings& settings = capacity.settings;
  if (!capacity.coalesces() || settings.initial_partitions) return UserPartitions(settings);
  const int64_t wanted = std::max(
      {WeightOf(estimate) / kCacheWeight, kLeastPartitions, kTasksPerThread * capacity.parallelism()});
  const auto fine =
      static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::min(wanted, kMostPartitions))));
  // More than this would be stored in groups, and reading part of a group costs as much as all of it.
  const int64_t single_level = std::min(fine, std::max<int64_t>(settings.bypass_merge_threshold, 2));
  return static_cast<uint32_t>(std::max(single_level, settings.shuffle_partitions.value_or(0)));
}

uint32_t ClusterPartitions(const Capacity& capacity, const RowsAndBytes& estimate) {
  const int64_t each = std::max<int64_t>(AdvisoryBytes(capacity.settings) / kPartitionsPerTask, 1);
  const int64_t by_size = std::min(CeilDiv(WeightOf(estimate), each), kMostClusterPartitions);
  const int64_t wanted =
      std::max({by_size, kTasksPerThread * capacity.parallelism(), kLeastClusterPartitions});
  return static_cast<uint32_t>(std::bit_ceil(static_cast<uint64_t>(wanted)));
}

bool FitsOneTask(const Capacity& capacity, const RowsAndBytes& size) {
  return capacity.settings.adaptive &&
         WeightOf(size) <= std::min(4 * kCacheWeight, AdvisoryBytes(capacity.settings));
}

int64_t SkewThreshold(const Capacity& capacity, const RowsAndBytes& total) {
  const int64_t share = WeightOf(total) / (capacity.parallelism() * kTasksPerThread);
  return capacity.settings.skew_threshold_bytes.value_or(
      std::max(std::min(share, capacity.operator_memory), kCacheWeight));
}

std::vector<SkewedPartition> FindSkew(const Capacity& capacity, std::span<const RowsAndBytes> sizes) {
  if (!capacity.settings.adaptive || sizes.size() < 2) return {};
  const RowsAndBytes total = Sum(sizes);
  const RowsAndBytes median{Median(sizes, &RowsAndBytes::rows), Median(sizes, &RowsAndBytes::bytes)};
  const int64_t threshold = SkewThreshold(capacity, total);
  const int64_t target = TaskTarget(capacity, WeightOf(total), kTasksPerThread);
  const auto exceeds = [&](int64_t value, int64_t usual) {
    return static_cast<double>(value) > capacity.settings.skew_factor * static_cast<double>(usual);
  };
  std::vector<SkewedPartition> skewed;
  for (uint32_t partition = 0; partition < sizes.size(); ++partition) {
    const RowsAndBytes& size = sizes[partition];
    // A threshold that the user gives is in Spark's measure.
    const int64_t measure = capacity.settings.skew_threshold_bytes ? size.bytes : WeightOf(size);
    if (size.rows < 2 || measure <= threshold ||
        !(exceeds(size.rows, median.rows) || exceeds(size.bytes, median.bytes)))
      continue;
    const int64_t pieces =
        std::clamp<int64_t>(CeilDiv(WeightOf(size), target), 2, std::min(size.rows, kMostPieces));
    skewed.push_back({partition, pieces,
                      fmt::format("partition {} has {} against a median of {}", partition, DescribeSize(size),
                                  DescribeSize(median))});
  }
  return skewed;
}

bool WorthSecondPass(const Capacity& capacity, const RowsAndBytes& partition, const RowsAndBytes& total) {
  if (capacity.settings.skew_threshold_bytes) return true;
  const int64_t half_a_share = WeightOf(total) / (2 * capacity.parallelism());
  return WeightOf(partition) > std::max(half_a_share, kLeastSecondPassWeight);
}

std::vector<SkewedPartition> FindOversized(const Capacity& capacity, std::span<const RowsAndBytes> sizes) {
  const int64_t advisory = std::max<int64_t>(AdvisoryBytes(capacity.settings), 1);
  std::vector<SkewedPartition> oversized;
  for (uint32_t partition = 0;
       capacity.settings.adaptive && capacity.settings.skew_in_rebalance && partition < sizes.size();
       ++partition) {
    const RowsAndBytes& size = sizes[partition];
    if (size.bytes <= advisory || size.rows < 2) continue;
    oversized.push_back({partition, std::min(CeilDiv(size.bytes, advisory), size.rows),
                         fmt::format("partition {} has {}, above the advisory {}", partition,
                                     DescribeSize(size), FormatSize(advisory))});
  }
  return oversized;
}

ReadPlan TaskPerPartition(size_t partitions) {
  ReadPlan plan{std::vector<uint32_t>(partitions)};
  std::iota(plan.split_ends.begin(), plan.split_ends.end(), 1);
  return plan;
}

ReadPlan PlanReads(const Capacity& capacity, std::span<const RowsAndBytes> sizes,
                   std::span<const SkewedPartition> alone) {
  if (!capacity.coalesces()) return TaskPerPartition(sizes.size());
  const std::vector<bool> is_alone = FlagsOf(alone, sizes.size());
  const int64_t total = WeightOf(Sum(sizes));
  const int64_t task_target = TaskTarget(capacity, total, kTasksPerThread);
  int64_t usual = total;
  for (const SkewedPartition& skewed : alone) usual -= WeightOf(sizes[skewed.partition]);
  // Splits end at multiples of a power of two, so that those of two exchanges line up.
  const int64_t split_target = std::min({kCacheWeight, task_target, capacity.operator_memory / 4});
  const size_t stride = std::bit_floor(
      static_cast<size_t>(std::max<int64_t>(split_target * std::ssize(sizes) / (usual + 1), 1)));

  ReadPlan plan;
  std::vector<int64_t> weights = {0};
  std::vector<bool> split_is_alone;
  for (uint32_t end = 1; end <= sizes.size(); ++end) {
    weights.back() += WeightOf(sizes[end - 1]);
    if (end < sizes.size() && end % stride != 0 && !is_alone[end - 1] && !is_alone[end]) continue;
    plan.split_ends.push_back(end);
    split_is_alone.push_back(is_alone[end - 1]);
    if (end < sizes.size()) weights.push_back(0);
  }
  plan.task_ends = PackAround<int64_t>(weights, split_is_alone, task_target);
  plan.why = WhyMerged(sizes, plan.task_ends.size());
  return plan;
}

ReadPlan PlanVisibleReads(const Capacity& capacity, std::span<const RowsAndBytes> sizes,
                          std::span<const SkewedPartition> alone) {
  if (!capacity.coalesces()) return TaskPerPartition(sizes.size());
  std::vector<int64_t> bytes;
  bytes.reserve(sizes.size());
  for (const RowsAndBytes& size : sizes) bytes.push_back(std::max(size.bytes, size.rows));
  ReadPlan plan{
      PackAround<uint32_t>(bytes, FlagsOf(alone, sizes.size()), TaskTarget(capacity, Sum(sizes).bytes, 1))};
  plan.why = WhyMerged(sizes, plan.split_ends.size());
  return plan;
}

std::vector<PartitionPiece> CutPartition(std::span<const int64_t> rows_by_map, int64_t pieces) {
  const int64_t total = std::accumulate(rows_by_map.begin(), rows_by_map.end(), int64_t{0});
  const int64_t step = CeilDiv(total, pieces);
  std::vector<PartitionPiece> cut;
  int64_t map = 0;
  int64_t map_start = 0;
  for (int64_t first = 0; first < total; first += step) {
    while (map_start + rows_by_map[map] <= first) map_start += rows_by_map[map++];
    PartitionPiece& piece =
        cut.emplace_back(PartitionPiece{map, map, first - map_start, std::min(step, total - first)});
    for (int64_t covered = 0; covered < piece.skip + piece.rows;) covered += rows_by_map[piece.end_map++];
  }
  if (cut.empty()) cut.emplace_back();
  return cut;
}

BroadcastChoice ChooseBroadcast(const Capacity& capacity, const RowsAndBytes& build,
                                const RowsAndBytes& probe, SizeKind kind, bool hinted) {
  const Settings& settings = capacity.settings;
  const bool exact = kind == SizeKind::kExact;
  const std::string size =
      fmt::format("{} {}", exact ? "turned out to have" : "is estimated at", DescribeSize(build));
  if (hinted) return {true, kMostBroadcastBytes, "has a broadcast hint"};
  if (exact && !settings.adaptive) return {};

  const std::optional<int64_t> threshold = exact && settings.adaptive_broadcast_threshold
                                               ? settings.adaptive_broadcast_threshold
                                               : settings.broadcast_threshold;
  if (threshold) {
    if (*threshold < 0) return {};
    const int64_t most = std::min(*threshold, kMostBroadcastBytes);
    return {build.bytes <= most, settings.adaptive ? most : kMostBroadcastBytes,
            fmt::format("{}, within the broadcast threshold of {}", size, FormatSize(*threshold))};
  }
  // One thread builds the table, which must not take longer than all of them would need to shuffle both
  // sides.
  const bool quick =
      build.rows <= std::max(kQuickBroadcastRows, 2 * (build.rows + probe.rows) / capacity.threads);
  const int64_t most = std::min(capacity.free_shared_memory, kMostBroadcastBytes);
  return {quick && build.bytes <= most, most,
          fmt::format("{}, within the {} free for it", size, FormatSize(most))};
}

}  // namespace croupier
