// Every setting, under Spark's name where it means the same. settings.cc declares each one once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/units.h"

namespace croupier {

struct SettingText {
  std::string key;
  std::string value;  // empty where the engine decides
  std::string meaning;
  bool fixed_at_start = false;  // a running job cannot follow a change
};

// An empty optional means that the user set nothing, and the engine decides.
struct Settings {
  int64_t memory = 0;         // 0: from the cgroup limit, else from physical memory
  int64_t engine_memory = 0;  // 0: what `memory` leaves once the process has its share
  int64_t threads = 0;        // 0: one per usable core
  std::string temp_dir;       // empty: the system's
  std::string time_zone = "UTC";

  int64_t max_partition_bytes = 128 * kMiB;
  int64_t target_file_size = 128 * kMiB;
  int64_t max_records_per_file = 0;                 // 0: no limit
  std::string partition_overwrite_mode = "static";  // or "dynamic"
  bool auto_compact = false;
  std::optional<int64_t> auto_compact_file_size;  // empty: target_file_size

  bool shuffle_compress = true;
  bool spill_compress = true;
  std::string shuffle_codec = "lz4";      // or "zstd" or "snappy"
  int64_t bypass_merge_threshold = 1024;  // more partitions than this are split in two levels
  std::optional<int64_t> shuffle_partitions;
  std::optional<int64_t> default_parallelism;

  bool adaptive = true;
  bool coalesce_partitions = true;
  std::optional<int64_t> initial_partitions;
  std::optional<int64_t> advisory_partition_bytes;
  int64_t min_partition_bytes = kMiB;
  bool skew_join = true;
  double skew_factor = 5;
  std::optional<int64_t> skew_threshold_bytes;
  bool skew_in_rebalance = true;
  bool hot_keys = true;
  bool dynamic_pruning = true;
  bool use_buckets = true;

  std::optional<int64_t> broadcast_threshold;           // -1: never
  std::optional<int64_t> adaptive_broadcast_threshold;  // -1: never; empty: broadcast_threshold
  // For joins without a hint: "auto", "broadcast", "merge", "shuffle_hash" or "shuffle_replicate_nl". The
  // SQL analyzer applies it, as a hint.
  std::string join_strategy = "auto";
  bool reorder_joins = true;

  std::string parquet_codec = "snappy";
  bool parquet_filter_pushdown = true;
  bool parquet_native_pages = true;
  bool parquet_delta_encodings = true;

  // Returns a notice if `key` is a Spark setting that has no meaning here, and an empty string otherwise.
  // A bad value, or a key that is neither Spark's nor ours, is a usage error.
  Result<std::string> Set(std::string_view key, std::string_view value);

  // Every setting with its present value.
  std::vector<SettingText> List() const;
};

}  // namespace croupier
