// The options of the C++ API. Each means what the command's option of that name means, and takes the same
// text. An empty text or a zero is an option that was left out.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "croupier/arrow_c.h"

namespace croupier {
inline namespace v1 {

struct ContextOptions {
  std::string memory{};  // "2g"; bounds the engine's allocations; left out, half of what the process may use
  int threads = 0;
  std::string temp_dir{};
  std::string time_zone{};
  std::map<std::string, std::string> conf{};  // Spark's settings and Croupier's
};

struct InputOptions {
  std::string format{};
  std::string delimiter{};
  std::string header{};  // "true" or "false"
  std::string schema{};  // "id BIGINT, name STRING"
  std::string encoding{};
  std::string date_order{};
  std::string empty_rows{};
};

// Your own rule for where rows go.
struct CustomPartitioner {
  uint32_t partitions = 0;
  // The columns that `assign` gets, in this order. Left out, it gets all.
  std::vector<std::string> columns{};
  // Stores the partition of row i in ids[i]. `rows` is a struct array with a child for each column. A child
  // may have an offset and nulls, and its type is the one in `schema`. Both are lent for the call.
  // Several threads call it at once. What it throws ends the job and reaches the caller.
  std::function<void(const ArrowSchema& schema, const ArrowArray& rows, std::span<uint32_t> ids)> assign{};
};

struct OutputOptions {
  std::string by{};  // "a, b"
  std::string range_by{};
  int partitions = 0;
  std::optional<CustomPartitioner> partitioner{};  // in place of the three above
  std::string partition_by{};
  std::string bucket_by{};
  int buckets = 0;
  std::string sort_by{};  // "a DESC NULLS FIRST, b"
  std::string target_file_size{};
  int64_t max_records_per_file = 0;
  std::string mode{};
  std::string format{};
  std::string compression{};
};

}  // namespace v1
}  // namespace croupier
