// A shuffle as its user sees it: a split for each partition, also for those without rows.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "shuffle/shuffle.h"

namespace croupier {

inline Result<SourcePtr> SplitByPartition(std::shared_ptr<const Shuffle> shuffle) {
  std::vector<ShuffleRange> ranges;
  ranges.reserve(shuffle->num_partitions());
  for (uint32_t partition = 0; partition < shuffle->num_partitions(); ++partition)
    ranges.push_back({partition, partition + 1});
  return MakeShuffleSource(std::move(shuffle), std::move(ranges));
}

}  // namespace croupier
