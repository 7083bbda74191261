// How many partitions a shuffle of a table should have.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace croupier {

struct PartitionAdvice {
  int64_t cores = 0;
  int64_t memory = 0;
  int64_t partition_bytes = 0;  // decoded; what one task should be given
  uint32_t partitions = 0;
  std::vector<std::string> arithmetic;  // a step a line
};

PartitionAdvice AdvisePartitions(int64_t decoded_bytes, int64_t cores, int64_t memory);

}  // namespace croupier
