// Range partitioning with bounds that someone else has chosen.
#pragma once

#include "partition/partitioner.h"

namespace croupier {

// A row goes to the number of `bounds` below its key. They are EncodeKeys values, ascending and distinct.
PartitionerPtr MakeBoundsPartitioner(std::vector<SortKey> keys, const Column& bounds);

}  // namespace croupier
