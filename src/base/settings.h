// Every setting, under Spark's name where it means the same. settings.cc declares each one once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"
#include "base/units.h"

namespace croupier {

struct Settings {
  int64_t memory = 0;   // 0: from the cgroup limit, else from physical memory
  int64_t threads = 0;  // 0: one per usable core
  std::string temp_dir;  // empty: the system's
  std::string time_zone = "UTC";

  int64_t max_partition_bytes = 128 * kMiB;
  int64_t target_file_size = 128 * kMiB;
  int64_t max_records_per_file = 0;  // 0: no limit

  bool shuffle_compress = true;
  bool spill_compress = true;
  std::string shuffle_codec = "lz4";
  int64_t bypass_merge_threshold = 1024;  // more partitions than this are split in two levels

  bool parquet_native_pages = true;
  bool parquet_delta_encodings = true;

  // Returns a notice if `key` is a Spark setting that has no meaning here, and an empty string otherwise.
  // A bad value, or a key that is neither Spark's nor ours, is a usage error.
  Result<std::string> Set(std::string_view key, std::string_view value);
};

}  // namespace croupier
