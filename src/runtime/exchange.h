// The stages that move rows between tasks.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/job.h"
#include "columns/batch_stream.h"
#include "columns/sketches.h"
#include "columns/sort_key.h"
#include "partition/partitioner.h"
#include "shuffle/shuffle.h"

namespace croupier {

// Runs the map stage of a shuffle, with one map for each split. The hot values of the columns `keys` go to
// the job's metrics, and to `hot_keys` if that is given.
Result<std::shared_ptr<const Shuffle>> RunShuffle(Job& job, std::string name, const SourcePtr& source,
                                                  PartitionerPtr partitioner, std::vector<int> keys = {},
                                                  std::vector<HotKey>* hot_keys = nullptr);

// Runs `source` once and keeps its rows, in memory or spilled, with the same splits and order.
Result<SourcePtr> Materialize(Job& job, std::string name, const SourcePtr& source);

// Samples the keys and returns a partitioner of at most `most_partitions` balanced ranges. If the source
// cannot be read twice it is materialized first, and `source` is replaced.
Result<RangePartitionerPtr> SampleRanges(Job& job, SourcePtr& source, const std::vector<SortKey>& keys,
                                         uint32_t most_partitions);

}  // namespace croupier
