// The settings that findings depend on, with Spark's defaults. No other property of a log is kept.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/units.h"

namespace croupier::report {

inline constexpr char kAdaptiveKey[] = "spark.sql.adaptive.enabled";
inline constexpr char kCoalesceKey[] = "spark.sql.adaptive.coalescePartitions.enabled";
inline constexpr char kSkewJoinKey[] = "spark.sql.adaptive.skewJoin.enabled";
inline constexpr char kForceSkewJoinKey[] = "spark.sql.adaptive.forceOptimizeSkewedJoin";
inline constexpr char kSkewFactorKey[] = "spark.sql.adaptive.skewJoin.skewedPartitionFactor";
inline constexpr char kSkewThresholdKey[] = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes";
inline constexpr char kAdvisorySizeKey[] = "spark.sql.adaptive.advisoryPartitionSizeInBytes";
inline constexpr char kLeastSizeKey[] = "spark.sql.adaptive.coalescePartitions.minPartitionSize";
inline constexpr char kInitialPartitionsKey[] = "spark.sql.adaptive.coalescePartitions.initialPartitionNum";
inline constexpr char kPartitionsKey[] = "spark.sql.shuffle.partitions";
inline constexpr char kAveragedAboveKey[] = "spark.shuffle.minNumPartitionsToHighlyCompress";
inline constexpr char kBroadcastKey[] = "spark.sql.autoBroadcastJoinThreshold";
inline constexpr char kAdaptiveBroadcastKey[] = "spark.sql.adaptive.autoBroadcastJoinThreshold";
inline constexpr char kSplitSizeKey[] = "spark.sql.files.maxPartitionBytes";
inline constexpr char kForcedSpillKey[] = "spark.shuffle.spill.numElementsForceSpillThreshold";
inline constexpr char kSpeculationKey[] = "spark.speculation";
inline constexpr char kDynamicAllocationKey[] = "spark.dynamicAllocation.enabled";
inline constexpr char kExecutorMemoryKey[] = "spark.executor.memory";
inline constexpr char kDriverMemoryKey[] = "spark.driver.memory";
inline constexpr char kOwnMemoryKey[] = "spark.croupier.memory";

// 0 stands for "not set" where Spark has no fixed default.
struct Tuning {
  bool adaptive = true;  // false only if it was switched off
  bool coalesce = true;
  bool skew_join = true;
  bool force_skew_join = false;
  bool speculation = false;
  bool dynamic_allocation = false;
  bool is_local = false;
  double skew_factor = 5;
  double memory_fraction = 0.6;
  int64_t skew_threshold = 256 * kMiB;
  int64_t advisory_size = 64 * kMiB;
  int64_t least_size = kMiB;
  int64_t partitions = 0;
  int64_t initial_partitions = 0;
  int64_t averaged_above = 2000;
  int64_t broadcast_threshold = 10 * kMiB;  // -1: never
  int64_t adaptive_broadcast_threshold = 0;
  int64_t split_size = 128 * kMiB;
  int64_t forced_spill_rows = INT32_MAX;
  int64_t executor_memory = kGiB;
  int64_t driver_memory = kGiB;
  int64_t task_cpus = 1;

  // Other keys, and values that cannot be read, change nothing.
  void Set(std::string_view key, std::string_view value);

  // The memory of the process that runs tasks.
  int64_t heap() const { return is_local ? driver_memory : executor_memory; }
  const char* heap_key() const { return is_local ? kDriverMemoryKey : kExecutorMemoryKey; }
  bool operator==(const Tuning&) const = default;
};

}  // namespace croupier::report
