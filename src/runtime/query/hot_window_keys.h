// Window partitions that are too long for one task. Their rows are cut into ranges of the window's order,
// each range gets a shuffle partition of its own, and the ranges are sorted and evaluated side by side.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "operators/window/window_spec.h"
#include "runtime/query/exchanges.h"

namespace croupier {

struct HotWindowKey {
  Batch key;  // one row
  double share = 0;
  PartitionerPtr ranges;
  uint32_t first_partition = 0;  // of the shuffle
};

// Reads the start of a few splits. The keys' ranges get the partitions from `first_partition` on.
Result<std::vector<HotWindowKey>> SampleHotKeys(const Query& query, const Relation& input,
                                                const WindowSpec& spec, uint32_t first_partition);

// Sends the hot keys' rows to their ranges, and all others where `others` would.
PartitionerPtr IsolateHotKeys(std::shared_ptr<const KeyPartitioner> others,
                              const std::vector<HotWindowKey>& hot, const WindowSpec& spec);

// The window's output for one hot key.
Result<Relation> EvaluateHotKey(const Query& query, const Exchanged& exchanged, const HotWindowKey& hot,
                                const WindowSpecPtr& spec);

}  // namespace croupier
