#include "report/inspect/partition_advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.h"
#include "partition/partitioner.h"

namespace croupier {
namespace {

constexpr int64_t kLargestPartitionBytes = 128 * kMiB;
// A sort or a join holds a partition a few times over, beside its buffers.
constexpr int64_t kMemoryPerPartitionByte = 4;

}  // namespace

PartitionAdvice AdvisePartitions(int64_t decoded_bytes, int64_t cores, int64_t memory) {
  const int64_t per_core = memory / cores;
  const int64_t size = std::clamp<int64_t>(per_core / kMemoryPerPartitionByte, 1, kLargestPartitionBytes);
  const int64_t by_size = std::max<int64_t>(CeilDiv(decoded_bytes, size), 1);
  const int64_t waves = CeilDiv(by_size, cores);
  PartitionAdvice advice{cores, memory, size,
                         static_cast<uint32_t>(std::min<int64_t>(waves * cores, kMaxPartitions))};
  advice.arithmetic = {
      fmt::format("memory for a task: {} / {} = {}", FormatSize(memory), FormatCount(cores, "core"),
                  FormatSize(per_core)),
      fmt::format("size of a partition: min({} / {}, {}) = {}", FormatSize(per_core), kMemoryPerPartitionByte,
                  FormatSize(kLargestPartitionBytes), FormatSize(size)),
      fmt::format("partitions needed: {} decoded / {} = {}", FormatSize(decoded_bytes), FormatSize(size),
                  FormatCount(by_size)),
      fmt::format("to keep all cores busy: {} x {} = {}", FormatCount(waves, "wave"),
                  FormatCount(cores, "core"), FormatCount(waves * cores))};
  if (advice.partitions < waves * cores)
    advice.arithmetic.push_back("at most: " + FormatCount(kMaxPartitions));
  return advice;
}

}  // namespace croupier
